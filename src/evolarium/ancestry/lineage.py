"""One species' part of a `Pedigree` as one table, with parents as row numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from evolarium.ancestry.ancestors import mark_ancestors
from evolarium.ancestry.pedigree import Pedigree
from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.genome import Genome, Operator
from evolarium.engine.model.organisms import NOBODY
from evolarium.engine.world import species_of
from evolarium.errors import EvolariumError
from evolarium.plugins.registry import WorldType

_OF_BIRTH = ("id", "tick", "operator", "parent", "other_parent", "mating")
_COLUMNS = (*_OF_BIRTH, "died")


@dataclass(frozen=True)
class Lineage:
    """A row for each individual, by rising id, so parents come before their young.

    Where older births have been dropped, those who were there at `start_tick` stand first, as imports.
    """

    species: str
    id: Array
    tick: Array
    operator: Array
    parent: Array
    """A row, or -1."""
    other_parent: Array
    died: Array
    """A tick, or -1 where no death is on record."""
    mating: Array
    """For an import, its row of `given`."""
    given: Array
    """The genomes that were not made by the world's operators."""
    start_tick: int
    has_roots: bool
    """Whether it starts from those who were there at `start_tick`, and not from founders."""
    epoch_ticks: Array
    epoch_genomes: tuple[Genome, ...]
    reseeds: Sequence[tuple[int, int]]

    @classmethod
    def of(cls, pedigree: Pedigree, world_type: WorldType, species: str) -> Self:
        declared = species_of(world_type)
        own = np.flatnonzero(pedigree.births["species"] == list(declared).index(species))
        columns = {name: pedigree.births[name][own].astype(np.int64, copy=False) for name in _OF_BIRTH}
        given = pedigree.imported[species]
        if roots := pedigree.roots.get(species):
            order = np.argsort(roots.id)
            first = {"id": roots.id[order], "mating": len(given) + order}
            same = {"tick": pedigree.start_tick, "operator": Operator.IMPORT}
            for name, later in columns.items():
                earlier = first[name] if name in first else np.full(len(order), same.get(name, NOBODY))
                columns[name] = np.concatenate([earlier, later])
            given = np.concatenate([given, roots.genomes])
        for name in ("parent", "other_parent"):
            named = columns[name] != NOBODY
            columns[name][named] = _rows_of(columns["id"], columns[name][named])
        return cls(
            species=species,
            **columns,
            died=_death_ticks(pedigree, species, columns["id"]),
            given=given,
            start_tick=pedigree.start_tick,
            has_roots=bool(pedigree.roots),
            epoch_ticks=np.array([tick for tick, _ in pedigree.epochs], np.int64),
            epoch_genomes=tuple(declared[species].genome(params) for _, params in pedigree.epochs),
            reseeds=pedigree.reseeds,
        )

    def __len__(self) -> int:
        return len(self.id)

    def rows_of(self, ids: Array) -> Array:
        return _rows_of(self.id, ids)

    def genes_seeds(self, seed: int) -> Array:
        """The seed by which each row's genes were drawn, in a run that began with `seed`."""
        seeds = np.full(len(self), seed, np.int64)
        for first_id, later_seed in self.reseeds:
            seeds[self.id >= first_id] = later_seed
        return seeds

    def last_seed(self, seed: int) -> int:
        """The same for the next to be born. Replays of one run differ in this."""
        return self.reseeds[-1][1] if self.reseeds else seed

    def first_members(self) -> Array:
        """The rows of those who began the record: the founders of the start, or of a later first arrival."""
        parentless = np.flatnonzero(self.parent == NOBODY)
        return np.compress(self.tick[parentless] == self.tick[:1], parentless)

    def given_together(self) -> list[Array]:
        """The rows of those that were founded or released with given genomes, for each tick with any."""
        is_given = self.operator == Operator.IMPORT
        if self.has_roots:  # These were not given their genes, but inherited them.
            is_given &= self.tick > self.start_tick
        rows = np.flatnonzero(is_given)
        return np.split(rows, np.flatnonzero(np.diff(self.tick[rows])) + 1) if len(rows) else []

    def ancestors(self, rows: Array) -> Self:
        """The part of the lineage that is these rows and all who came before them in their lines."""
        kept = np.zeros(len(self), np.bool_)
        kept[rows] = True
        mark_ancestors(self.parent, self.other_parent, kept)
        old_rows = np.flatnonzero(kept)
        columns = {name: getattr(self, name)[old_rows] for name in _COLUMNS}
        for name in ("parent", "other_parent"):
            named = columns[name] != NOBODY
            columns[name][named] = np.searchsorted(old_rows, columns[name][named])
        return replace(self, **columns)

    def depths(self) -> Array:
        """For each row, the most births between it and a founder."""
        depths = np.zeros(len(self), np.int64)
        _count_depths(self.parent, self.other_parent, depths)
        return depths


def _death_ticks(pedigree: Pedigree, species: str, ids: Array) -> Array:
    ticks = np.full(len(ids), NOBODY, np.int64)
    if species in pedigree.extinct_at_start:
        ticks[: len(pedigree.roots[species].id)] = pedigree.start_tick
    if len(ids):
        dead = pedigree.deaths["id"]
        rows = np.searchsorted(ids, dead).clip(max=len(ids) - 1)
        own = ids[rows] == dead
        ticks[rows[own]] = pedigree.deaths["tick"][own]
    return ticks


def _rows_of(known: Array, ids: Array) -> Array:
    rows = np.searchsorted(known, ids)
    if len(ids) and (rows.max() == len(known) or (known[rows] != ids).any()):
        missing = np.setdiff1d(ids, known)[0]
        raise EvolariumError(f"The run's record of births is incomplete: it lacks individual {missing}.")
    return rows


@kernel
def _count_depths(parent: Array, other_parent: Array, depths: Array) -> None:
    for row in range(len(depths)):
        if parent[row] != NOBODY:
            depths[row] = depths[parent[row]] + 1
        if other_parent[row] != NOBODY:
            depths[row] = max(depths[row], depths[other_parent[row]] + 1)
