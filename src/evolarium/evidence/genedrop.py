"""Passes genomes down a pedigree: as it happened, or with fresh founders and fresh draws."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.inheritance import Cohort, cohorts_of, given_genomes, pass_down, real_genomes
from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.shares import largest_share
from evolarium.arrays import Array
from evolarium.engine.random import make_key

_BATCH_BYTES = 64 * 2**20


class _Shuffle(NamedTuple):
    """Ancestors that came together with given genomes, so that any of them could have had any."""

    rows: Array
    among: Array
    """The row of `Lineage.given` that each of the whole group had, ancestor or not."""


class Descent:
    """How a sample came by its genes. It holds the sample's ancestors alone."""

    def __init__(self, lineage: Lineage, ids: Array, seed: int) -> None:
        self._ancestors = lineage.ancestors(lineage.rows_of(ids))
        self._sample = self._ancestors.rows_of(ids)
        self._seed = seed
        self._shuffles = [
            _Shuffle(self._ancestors.rows_of(ancestors), lineage.mating[group])
            for group in lineage.given_together()
            if len(ancestors := np.intersect1d(lineage.id[group], self._ancestors.id))
        ]

    def __getstate__(self) -> dict[str, Any]:
        """A worker makes the cohorts sooner than it unpickles them."""
        return {name: value for name, value in vars(self).items() if name != "_cohorts"}

    def real(self) -> Array:
        """The sample's genomes as the run made them: (individuals, genes)."""
        return real_genomes(self._ancestors, self._seed)[self._sample]

    def dropped(self, drops: range) -> Iterator[Array]:
        """What the sample would carry if genes had no say in who bred, once for each numbered drop."""
        key = make_key(self._ancestors.last_seed(self._seed), 0, "gene drop")
        genome = self._ancestors.epoch_genomes[0]
        drop_bytes = len(self._ancestors) * genome.length * np.dtype(genome.dtype).itemsize
        batch = max(1, _BATCH_BYTES // max(1, drop_bytes))
        for start in range(0, len(drops), batch):
            yield from self._drop(key, drops[start : start + batch])

    def largest_share(self) -> float:
        """Of any one founder in the sample's genes."""
        return largest_share(self._ancestors, self._sample)

    @cached_property
    def _cohorts(self) -> list[Cohort]:
        return cohorts_of(self._ancestors, self._seed)

    def _drop(self, key: int, drops: range) -> Array:
        """The sample's genomes in several drops at once: (drops, individuals, genes)."""
        lineage = self._ancestors
        genomes = given_genomes(lineage, len(drops))
        for position, drop in enumerate(drops if self._shuffles else ()):
            generator = np.random.Generator(np.random.Philox([key, drop]))
            for rows, among in self._shuffles:
                genomes[rows, position] = lineage.given[generator.choice(among, len(rows), replace=False)]
        # Operators draw by id, so each drop gets draws of its own from a range of ids of its own.
        offsets = np.array(drops, np.int64) * (lineage.id.max(initial=0) + 1)
        pass_down(lineage, (cohort.by_chance(key) for cohort in self._cohorts), genomes, offsets)
        return np.ascontiguousarray(genomes[self._sample].swapaxes(0, 1))
