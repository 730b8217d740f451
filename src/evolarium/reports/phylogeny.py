"""A run's pedigree in the ALife phylogeny standard, and in Newick."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.model.genome import Operator
from evolarium.engine.model.organisms import NOBODY
from evolarium.errors import InputError
from evolarium.reports.gene_export import gene_values
from evolarium.runs.simulation import Simulation


def full_lineages(simulation: Simulation, species: Sequence[str]) -> tuple[list[Lineage], int]:
    """Everybody since the tick that is returned, and their ancestors, who stay on record for longer."""
    pedigree = simulation.pedigree()
    lineages = [Lineage.of(pedigree, type(simulation.world), name) for name in species]
    if pedigree.start_tick:
        lineages = _lines_of(simulation, {lineage.species: lineage.id for lineage in lineages})
    return lineages, pedigree.start_tick


def surviving_lineages(simulation: Simulation, species: Sequence[str]) -> list[Lineage]:
    """The living and their ancestors."""
    return _lines_of(simulation, {name: simulation.world.members(name).id for name in species})


def _lines_of(simulation: Simulation, ids: Mapping[str, Array]) -> list[Lineage]:
    pedigree = simulation.pedigree(ancestors_of=np.concatenate(list(ids.values())), with_deaths=True)
    with_founders = (Lineage.of(pedigree, type(simulation.world), species) for species in ids)
    return [one.ancestors(one.rows_of(ids[one.species])) for one in with_founders]


def alife_table(
    lineages: Sequence[Lineage], *, living_inf: bool = False, genes_of: Callable[[Array], Array] | None = None
) -> pa.Table:
    """By rising id, so that every ancestor comes before its descendants.

    The living have no `destruction_time` or, with `living_inf`, an infinite one, as phylotrackpy needs.
    `genes_of` gives the genomes of ids, for a column for each gene.
    """
    tables = [_alife_rows(lineage, living_inf) for lineage in lineages]
    if genes_of:
        tables = [_with_genes(*both, genes_of) for both in zip(tables, lineages, strict=True)]
    return pa.concat_tables(tables, promote_options="default").sort_by("id")


def _with_genes(table: pa.Table, lineage: Lineage, genes_of: Callable[[Array], Array]) -> pa.Table:
    if not len(lineage):
        return table
    genes = gene_values(lineage.epoch_genomes[-1], genes_of(lineage.id))
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | genes)


def _alife_rows(lineage: Lineage, living_inf: bool) -> pa.Table:
    def ids(rows: Array, missing: Array) -> pa.Array:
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
    """One tree, whose unnamed root joins the founders. A branch's length is the ticks between births.

    Each of the living is a tip. One that has young hangs from its own fork, by a branch of length 0.
    """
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
    """With no recursion, for a tree can be millions of births deep."""
    children, born = _merged_children(lineage), lineage.tick.tolist()
    # What is still to be written, last first: text, or a row with the tick at which its branch begins.
    waiting: list[str | tuple[int, int]] = []

    def add_siblings(rows: Sequence[int], start: int) -> None:
        for row in reversed(rows):
            waiting.extend([(row, start), ","])
        waiting.pop()

    add_siblings(children[NOBODY], lineage.start_tick)
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
            continue
        row, start = item
        label, length = _label(lineage, row), born[row] - start
        if row not in children:
            yield f"{label}:{length}"
            continue
        yield "("
        is_alive = lineage.died[row] == NOBODY
        waiting.append(f",{label}:0):{length}" if is_alive else f"){label}:{length}")
        add_siblings(children[row], born[row])


def _merged_children(lineage: Lineage) -> dict[int, list[int]]:
    """Rows by their parent's row. One that died with an only child is left out, and the child moves up."""
    child_counts = np.bincount(lineage.parent[lineage.parent != NOBODY], minlength=len(lineage))
    is_left_out = (child_counts == 1) & (lineage.died != NOBODY)
    children: dict[int, list[int]] = {}
    moved_up: dict[int, int] = {}
    for row, real_parent in enumerate(lineage.parent.tolist()):
        parent = moved_up.pop(real_parent, real_parent)
        if is_left_out[row]:
            moved_up[row] = parent
        else:
            children.setdefault(parent, []).append(row)
    return children


def _label(lineage: Lineage, row: int) -> str:
    # Readers take a bare number on an inner node for a confidence, and an underscore for a space.
    label = f"{lineage.species}-{lineage.id[row]}"
    return f"'{label}'" if "_" in label else label
