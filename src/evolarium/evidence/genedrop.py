"""Passes genomes down a pedigree: as it happened, or with fresh founders and fresh draws."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.shares import largest_share
from evolarium.arrays import Array
from evolarium.engine.lifecycle import genes_key
from evolarium.engine.model.genome import Genome, Operator, inherit
from evolarium.engine.random import make_key

_BATCH_BYTES = 64 * 2**20


class _Cohort(NamedTuple):
    """Ancestors whose genomes one call can make: the same depth, operator and parameters."""

    genome: Genome
    operator: Operator
    rows: Array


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
        return self._pass_down(genes_key(self._seed), range(1), shuffles=())[0]  # type: ignore[no-any-return]

    def dropped(self, drops: range) -> Iterator[Array]:
        """What the sample would carry if genes had no say in who bred, once for each numbered drop."""
        key = make_key(self._seed, 0, "gene drop")
        genome = self._ancestors.epoch_genomes[0]
        drop_bytes = len(self._ancestors) * genome.length * np.dtype(genome.dtype).itemsize
        batch = max(1, _BATCH_BYTES // max(1, drop_bytes))
        for start in range(0, len(drops), batch):
            yield from self._pass_down(key, drops[start : start + batch], self._shuffles)

    def largest_share(self) -> float:
        """Of any one founder in the sample's genes."""
        return largest_share(self._ancestors, self._sample)

    @cached_property
    def _cohorts(self) -> list[_Cohort]:
        lineage = self._ancestors
        epochs = (np.searchsorted(lineage.epoch_ticks, lineage.tick) - 1).clip(min=0)
        labels = (lineage.depths() * len(lineage.epoch_ticks) + epochs) * len(Operator) + lineage.operator
        order = np.argsort(labels, kind="stable")
        return [
            _Cohort(lineage.epoch_genomes[epochs[rows[0]]], Operator(lineage.operator[rows[0]]), rows)
            for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
            if len(rows)
        ]

    def _pass_down(self, key: int, drops: range, shuffles: Sequence[_Shuffle]) -> Array:
        """The sample's genomes in several drops at once: (drops, individuals, genes)."""
        lineage = self._ancestors
        length, dtype = lineage.epoch_genomes[0].length, lineage.epoch_genomes[0].dtype
        genomes = np.empty((len(lineage), len(drops), length), dtype)
        # Operators draw by id, so each drop gets draws of its own from a range of ids of its own.
        offsets = np.array(drops) * (lineage.id.max(initial=0) + 1)
        given = np.flatnonzero(lineage.operator == Operator.IMPORT)
        genomes[given] = lineage.given[lineage.mating[given], None]
        for position, drop in enumerate(drops if shuffles else ()):
            generator = np.random.Generator(np.random.Philox([key, drop]))
            for rows, among in shuffles:
                genomes[rows, position] = lineage.given[generator.choice(among, len(rows), replace=False)]
        for genome, operator, rows in self._cohorts:
            if operator is Operator.IMPORT:
                continue
            ids = matings = np.add.outer(lineage.id[rows], offsets).ravel()
            if operator is Operator.FOUNDER:
                made = genome.draw(key, ids)
            else:
                shape = len(rows) * len(drops), length
                first = second = genomes.take(lineage.parent[rows], axis=0).reshape(shape)
                if operator is Operator.CROSSOVER:
                    second = genomes.take(lineage.other_parent[rows], axis=0).reshape(shape)
                    matings = np.add.outer(lineage.mating[rows], offsets).ravel()
                made = inherit(genome, operator, first, second, key, ids, matings)
            genomes[rows] = made.reshape(len(rows), len(drops), length)
        return np.ascontiguousarray(genomes[self._sample].swapaxes(0, 1))
