"""Scores of single genomes in a series of arenas. None is worked out twice."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from evolarium.arenas.arena import Arena
from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.evidence.sampling import further_arena, score_and_meet
from evolarium.jobs.tasks import TaskRunner


class UnscoredError(Exception):
    """The assay gave something that is not a finite number."""


class Scores:
    """A genome is scored as a whole sample of its clones. Every genome meets the arenas in the same order."""

    def __init__(
        self,
        assay: Assay,
        usual: Arena,
        seeds: Sequence[int],
        workers: TaskRunner,
        on_scored: Callable[[], object],
    ) -> None:
        self._score, self._seeds = partial(_score_clones, assay, usual), seeds
        self._workers, self._on_scored = workers, on_scored
        self._known: dict[bytes, dict[int, float]] = {}
        self.calls = 0
        self.met: dict[str, bool] = {}
        """The other species that the assay asks for, each with whether it is there."""

    def fill(self, wanted: Iterable[tuple[Array, int]]) -> None:
        """Score each genome in the first so many arenas."""
        tasks = {
            (genes.tobytes(), seed): (genes, seed)
            for genes, arenas in wanted
            for seed in self._seeds[:arenas]
            if seed not in self._known.get(genes.tobytes(), ())
        }
        for (genes, seed), (score, met) in self._workers.results(self._score, tasks.values()):
            if not math.isfinite(score):
                raise UnscoredError
            self._known.setdefault(genes.tobytes(), {})[seed] = score
            self.calls += 1
            self.met |= met
            self._on_scored()

    def of(self, genes: Array) -> Array:
        """Its scores so far, by arena."""
        known = self._known.get(genes.tobytes(), {})
        return np.array([known[seed] for seed in self._seeds if seed in known], np.float64)

    def differences(self, genes: Array, others: Array) -> Array:
        """`genes` minus `others`, in each arena that both have met."""
        first, second = self.of(genes), self.of(others)
        shared = min(len(first), len(second))
        return first[:shared] - second[:shared]


def _score_clones(assay: Assay, usual: Arena, task: tuple[Array, int]) -> tuple[float, dict[str, bool]]:
    genes, seed = task
    return score_and_meet(assay, np.tile(genes, (assay.sample_size, 1)), further_arena(usual, seed))
