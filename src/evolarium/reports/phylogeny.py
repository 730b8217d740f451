"""A run's pedigree in the ALife phylogeny standard, and in Newick."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.genome import Operator
from evolarium.engine.organisms import NOBODY
from evolarium.errors import InputError
from evolarium.runs.simulation import Simulation


def lineages(simulation: Simulation, species: Sequence[str], *, survivors: bool) -> list[Lineage]:
    """With `survivors`, only the living and their ancestors."""
    pedigree, world = simulation.pedigree(), simulation.world
    whole = (Lineage.of(pedigree, type(world), name) for name in species)
    return [one.ancestors(one.rows_of(world.members(one.species).id)) if survivors else one for one in whole]


def alife_table(lineages: Sequence[Lineage], *, living_inf: bool = False) -> "pa.Table":
    """By rising id, so that every ancestor comes before its descendants.

    The living have no `destruction_time` or, with `living_inf`, an infinite one, as phylotrackpy needs.
    """
    return pa.concat_tables(_alife_rows(lineage, living_inf) for lineage in lineages).sort_by("id")


def _alife_rows(lineage: Lineage, living_inf: bool) -> "pa.Table":
    def ids(rows: Array, missing: Array) -> "pa.Array":
        return pa.array(lineage.id[rows], mask=missing).cast(pa.string())

    has_one_parent = (lineage.other_parent == NOBODY) | (lineage.other_parent == lineage.parent)
    first = ids(lineage.parent, lineage.parent == NOBODY).fill_null("none")
    second = pc.binary_join_element_wise(",", ids(lineage.other_parent, has_one_parent), "").fill_null("")
    is_alive = lineage.died == NOBODY
    ends = np.where(is_alive, np.inf, lineage.died) if living_inf else pa.array(lineage.died, mask=is_alive)
    origins = [operator.name.lower() for operator in Operator] + ["checkpoint"]
    is_root = (
        (lineage.tick == lineage.start_tick)
        & (lineage.operator == Operator.IMPORT)
        & bool(lineage.start_tick)
    )
    return pa.table(
        {
            "id": lineage.id,
            "ancestor_list": pc.binary_join_element_wise("[", first, second, "]", ""),
            "origin_time": lineage.tick,
            "destruction_time": ends,
            "species": pa.repeat(lineage.species, len(lineage)),
            "operator": pa.array(origins).take(np.where(is_root, len(Operator), lineage.operator)),
            "generation": lineage.depths(),
        }
    )


def newick_parts(lineages: Sequence[Lineage]) -> Iterator[str]:
    """One tree, whose unnamed root joins the founders. A branch's length is the ticks between births."""
    for lineage in lineages:
        if (lineage.other_parent != NOBODY).any():
            raise InputError(
                f"Newick holds only trees, and each {lineage.species} can have two parents. "
                "Export the lineage as .csv."
            )
    if not any(lineages):
        raise InputError("There is nobody to put in a tree.")
    return _forest([lineage for lineage in lineages if lineage])


def _forest(lineages: Sequence[Lineage]) -> Iterator[str]:
    for number, lineage in enumerate(lineages):
        yield "," if number else "("
        yield from _trees(lineage)
    yield ");\n"


def _trees(lineage: Lineage) -> Iterator[str]:
    """With no recursion, for a line can be millions of births long."""
    parents = lineage.parent.tolist()
    first_child, next_sibling = [NOBODY] * (len(lineage) + 1), [NOBODY] * len(lineage)
    for row in reversed(range(len(lineage))):  # The founders become the children of the spare last place.
        next_sibling[row], first_child[parents[row]] = first_child[parents[row]], row
    lengths = lineage.tick - np.where(
        lineage.parent == NOBODY, lineage.start_tick, lineage.tick[lineage.parent]
    )
    row, is_going_down = first_child[NOBODY], True
    while row != NOBODY:
        if is_going_down and first_child[row] != NOBODY:
            yield "("
            row = first_child[row]
            continue
        # Readers take a bare number on an inner node for a confidence, and an underscore for a space.
        label = f"{lineage.species}-{lineage.id[row]}"
        yield f"'{label}':{lengths[row]}" if "_" in label else f"{label}:{lengths[row]}"
        is_going_down = next_sibling[row] != NOBODY
        row = next_sibling[row] if is_going_down else parents[row]
        yield "," if is_going_down else "" if row == NOBODY else ")"
