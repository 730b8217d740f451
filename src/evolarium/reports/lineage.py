"""A run's pedigree in the ALife phylogeny standard, and in Newick."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evolarium.ancestry.family import Family
from evolarium.arrays import Array
from evolarium.engine.genome import Operator
from evolarium.engine.organisms import NOBODY
from evolarium.errors import InputError
from evolarium.runs.simulation import Simulation


class Lineage(NamedTuple):
    family: Family
    died: Array
    """The tick of each death, or -1."""


def lineages(simulation: Simulation, species: Sequence[str], *, survivors: bool) -> list[Lineage]:
    """With `survivors`, only the living and their ancestors."""
    pedigree, world = simulation.pedigree(), simulation.world
    found = []
    for name in species:
        family = Family.of(pedigree, type(world), name)
        kept = family.ancestors(family.rows_of(world.members(name).id)) if survivors else family
        found.append(Lineage(kept, family.death_ticks(pedigree)[family.rows_of(kept.id)]))
    return found


def alife_table(lineages: Sequence[Lineage]) -> "pa.Table":
    """By rising id, so that every ancestor comes before its descendants."""
    return pa.concat_tables(map(_alife_rows, lineages)).sort_by("id")


def _alife_rows(lineage: Lineage) -> "pa.Table":
    family, died = lineage

    def ids(rows: Array, missing: Array) -> "pa.Array":
        return pa.array(family.id[rows], mask=missing).cast(pa.string())

    has_one_parent = (family.other_parent == NOBODY) | (family.other_parent == family.parent)
    first = ids(family.parent, family.parent == NOBODY).fill_null("none")
    second = pc.binary_join_element_wise(",", ids(family.other_parent, has_one_parent), "").fill_null("")
    origins = [operator.name.lower() for operator in Operator] + ["checkpoint"]
    is_root = (
        (family.tick == family.start_tick) & (family.operator == Operator.IMPORT) & bool(family.start_tick)
    )
    return pa.table(
        {
            "id": family.id,
            "ancestor_list": pc.binary_join_element_wise("[", first, second, "]", ""),
            "origin_time": family.tick,
            "destruction_time": pa.array(died, mask=died == NOBODY),
            "species": pa.repeat(family.species, len(family)),
            "operator": pa.array(origins).take(np.where(is_root, len(Operator), family.operator)),
            "generation": family.depths(),
        }
    )


def newick_parts(lineages: Sequence[Lineage]) -> Iterator[str]:
    """One tree, whose unnamed root joins the founders. A branch's length is the ticks between births."""
    for family, _ in lineages:
        if (family.other_parent != NOBODY).any():
            raise InputError(
                f"Newick holds only trees, and a {family.species} can have two parents. "
                "Export the lineage as .csv."
            )
    families = [family for family, _ in lineages if len(family)]
    if not families:
        raise InputError("There is nobody to put in a tree.")
    return _forest(families)


def _forest(families: Sequence[Family]) -> Iterator[str]:
    for number, family in enumerate(families):
        yield "," if number else "("
        yield from _trees(family)
    yield ");\n"


def _trees(family: Family) -> Iterator[str]:
    """With no recursion, for a line can be millions of births long."""
    parents = family.parent.tolist()
    first_child, next_sibling = [NOBODY] * (len(family) + 1), [NOBODY] * len(family)
    for row in reversed(range(len(family))):  # The founders become the children of the spare last place.
        next_sibling[row], first_child[parents[row]] = first_child[parents[row]], row
    lengths = family.tick - np.where(family.parent == NOBODY, family.start_tick, family.tick[family.parent])
    row, is_going_down = first_child[NOBODY], True
    while row != NOBODY:
        if is_going_down and first_child[row] != NOBODY:
            yield "("
            row = first_child[row]
            continue
        # Readers take a bare number on an inner node for a confidence, and an underscore for a space.
        label = f"{family.species}-{family.id[row]}"
        yield f"'{label}':{lengths[row]}" if "_" in label else f"{label}:{lengths[row]}"
        is_going_down = next_sibling[row] != NOBODY
        row = next_sibling[row] if is_going_down else parents[row]
        yield "," if is_going_down else "" if row == NOBODY else ")"
