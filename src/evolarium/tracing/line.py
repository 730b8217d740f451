"""An individual's ancestors, one parent at each step, back to its founder."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.gene_changes import GeneChange
from evolarium.engine.model.genome import Genome, Operator
from evolarium.engine.model.organisms import NOBODY, Organisms
from evolarium.engine.world import World
from evolarium.kinds.classified import Classified
from evolarium.kinds.taxa import NONE, Taxa
from evolarium.runs.past_genomes import Family, LostGenomeError, PastGenomes, Stretch, unaccounted
from evolarium.runs.record import ReplayError
from evolarium.runs.replay import state_at
from evolarium.runs.simulation import Simulation


@dataclass(frozen=True)
class Ancestor:
    id: int
    born: int
    genes: Array
    operator: Operator | None = None
    """How it came by its genes. None where its birth is not on record."""
    changes: tuple[GeneChange, ...] = ()
    """From the ancestor before it."""
    other_parent: int | None = None
    """The one that the line does not follow."""
    taxon: int = NONE


@dataclass(frozen=True)
class Line:
    species: str
    ancestors: list[Ancestor]
    """From the founder to the individual itself."""
    cut_short: str | None = None
    """Why it does not reach a founder."""


def line_of(simulation: Simulation, identity: int) -> Line:
    """With two parents, it follows the one from which the child has fewer changes, or else smaller ones."""
    past, world = simulation.past_genomes(), simulation.world
    past.require_born(identity)
    newest_first: list[Ancestor] = []
    species, cut_short, wanted = "", None, identity
    while wanted != NOBODY:
        stretch = past.stretch_of(wanted)
        try:
            family = _family(past, stretch, wanted)
        except LostGenomeError as error:
            # What a checkpoint holds of it is still true.
            if not (saved := stretch.end.find(wanted)) and not newest_first:
                raise
            cut_short = str(error)
            if saved:
                members, row = saved
                species, cut_short = members.name, None if members.parent[row] == NOBODY else cut_short
                newest_first.append(_as_saved(members, row, world.members(species)))
            break
        species = family.lineage.species
        ancestors, wanted = _walk_up(family, wanted, stretch, world.members(species).genome)
        if isinstance(members := world.members(species), Classified):
            ancestors = _with_kinds(ancestors, wanted, stretch, members, None if newest_first else simulation)
        newest_first += ancestors
    newest_first[-1] = replace(newest_first[-1], changes=(), other_parent=None)
    if living := world.find(identity):
        newest_first[0] = replace(newest_first[0], taxon=_taxon(*living, living[0]))
    return Line(species, newest_first[::-1], cut_short)


def _family(past: PastGenomes, stretch: Stretch, identity: int) -> Family:
    family = past.family(stretch, np.array([identity], np.int64))
    if saved := stretch.end.find(identity):
        members, row = saved
        if not np.array_equal(members.inherited([row])[0], family.genomes[-1]):
            raise unaccounted(past.world, stretch.end.tick)
    return family


def _as_saved(members: Organisms, row: int, now: Organisms) -> Ancestor:
    genes = members.inherited([row])[0]
    return Ancestor(int(members.id[row]), int(members.born[row]), genes, taxon=_taxon(members, row, now))


def _walk_up(family: Family, identity: int, stretch: Stretch, genome: Genome) -> tuple[list[Ancestor], int]:
    """Those of the line who were born in the stretch, newest first, and the id of the one before them."""
    (lineage, genomes), first_id = family, stretch.start.next_id if stretch.start else 0
    ancestors, row = [], int(np.searchsorted(lineage.id, identity))
    while row != NOBODY and lineage.id[row] >= first_id:
        genes = genomes[row].copy()
        ancestor = Ancestor(
            int(lineage.id[row]), int(lineage.tick[row]), genes, Operator(lineage.operator[row])
        )
        named = dict.fromkeys([int(lineage.parent[row]), int(lineage.other_parent[row])])
        changes = {parent: genome.changes(genomes[parent], genes) for parent in named if parent != NOBODY}
        unlike = {one: (len(changes[one]), *_distances(genome, genomes[one], genes)) for one in changes}
        row, *others = sorted(unlike, key=unlike.__getitem__) or [NOBODY]
        other_parent = int(lineage.id[others[0]]) if others else None
        ancestors.append(replace(ancestor, changes=tuple(changes.get(row, ())), other_parent=other_parent))
    return ancestors, NOBODY if row == NOBODY else int(lineage.id[row])


def _distances(genome: Genome, parent: Array, child: Array) -> tuple[float, float]:
    """In the named genes and in the rest, with each gene measured by its range."""
    lows, highs = genome.gene_ranges()
    spans, named = np.asarray(highs, np.float64) - lows, len(genome.names)
    apart = abs(parent.astype(np.float64) - child) / np.where(np.isfinite(spans) & (spans > 0), spans, 1)
    return float(apart[:named].sum()), float(apart[named:].sum())


def _with_kinds(
    ancestors: list[Ancestor], earlier: int, stretch: Stretch, members: Classified, run: Simulation | None
) -> list[Ancestor]:
    """The kind into which each was born, from that of the newest and the tree of life.

    `run` is given where the newest may have died before the stretch's end.
    """
    taxa, newest = members.taxa, ancestors[0]
    taxon = _taxon_in(stretch.end, newest.id, members)
    if taxon == NONE and run:
        taxon = _taxon_at_birth(run, newest, members)
    # A rescued copy, or a child of two, need not be of its parent's kind.
    may_cross = any(one.operator in (Operator.CROSSOVER, Operator.RESCUE) for one in ancestors)
    if may_cross and not (
        stretch.start
        and _taxon_in(stretch.start, earlier, members) == _forerunner(taxa, taxon, stretch.start.tick + 1)
    ):
        taxon = NONE
    kinds = [
        _forerunner(taxa, taxon, one.born) if taxon != NONE else _only_kind(taxa, one.born)
        for one in ancestors
    ]
    if may_cross:
        kinds = [
            NONE if _may_have_merged(taxa, kind, one.born, stretch.end.tick) else kind
            for one, kind in zip(ancestors, kinds, strict=True)
        ]
    return [replace(one, taxon=kind) for one, kind in zip(ancestors, kinds, strict=True)]


def _forerunner(taxa: Taxa, taxon: int, tick: int) -> int:
    """The kind that its line had during a tick, before that tick's census."""
    while taxon != NONE and taxa.first_tick[taxon] >= tick and taxa.parent[taxon] != NONE:
        taxon = int(taxa.parent[taxon])
    return taxon


def _may_have_merged(taxa: Taxa, taxon: int, tick: int, end: int) -> bool:
    """Whether a kind that had parted from it lived during a tick, and was gone by `end`."""
    if taxon == NONE:
        return False
    is_near = (taxa.parent == taxon) | (np.arange(len(taxa)) == taxa.parent[taxon])
    return bool(
        (is_near & (taxa.first_tick < tick) & (tick <= taxa.last_tick) & (taxa.last_tick <= end)).any()
    )


def _only_kind(taxa: Taxa, tick: int) -> int:
    lived = (taxa.first_tick < max(tick, 1)) & ((taxa.last_tick == NONE) | (taxa.last_tick >= tick))
    return int(lived.argmax()) if np.count_nonzero(lived) == 1 else NONE


def _taxon(members: Organisms, row: int, now: Organisms) -> int:
    """NONE if today's record of kinds no longer has it, as when the founders turned out to be one kind."""
    if not isinstance(members, Classified) or not isinstance(now, Classified):
        return NONE
    taxon = int(members.taxon[row])
    is_kept = 0 <= taxon < len(now.taxa) and now.taxa.first_tick[taxon] == members.taxa.first_tick[taxon]
    return taxon if is_kept else NONE


def _taxon_in(world: World[Any], identity: int, now: Organisms) -> int:
    found = world.find(identity)
    return _taxon(*found, now) if found else NONE


def _taxon_at_birth(simulation: Simulation, ancestor: Ancestor, now: Organisms) -> int:
    try:
        return _taxon_in(state_at(simulation, ancestor.born).world, ancestor.id, now)
    except ReplayError:
        return NONE
