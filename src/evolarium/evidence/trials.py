"""Fresh samples in fresh arenas. What holds over these trials holds for the population."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.assays import FIRST_ARENA_SEED, Arena, Assay, Score
from evolarium.engine.random import make_key
from evolarium.engine.world import World
from evolarium.evidence.genedrop import Descent
from evolarium.evidence.sampling import further_arena, sample_of, score_of
from evolarium.limits import MAX_SEED
from evolarium.significance import mean_interval

MOST_TRIALS = 16
_MARGIN_TRIALS = 8


class Trials(NamedTuple):
    """Each sequence has an entry for each trial."""

    before: Sequence[Array]
    """Genomes from the start of the span."""
    after: Sequence[Array]
    """Genomes from its end."""
    arena_seeds: Sequence[int]
    descent: Descent
    """Of everybody in `after`."""
    rows: Array
    """Where each of `after` stands in the descent's sample."""

    def dropped(self, count: int) -> Iterator[Array]:
        """The first `count` of `after`, each under a gene drop of its own."""
        for rows, genomes in zip(self.rows, self.descent.dropped(range(count)), strict=False):
            yield genomes[rows]


def trial_ids(world: World[Any], assay: Assay, sample_ids: Array) -> Array:
    """Who is scored in each trial: new random samples, unless the assay chooses or nobody is left."""
    members = world.members(assay.species)
    if assay.choose or not members:
        return np.tile(sample_ids, (MOST_TRIALS, 1))
    generator = np.random.Generator(np.random.Philox(make_key(world.seed, 0, "trial samples")))
    return _samples(generator, members.id, len(sample_ids))


def make_trials(assay: Assay, lineage: Lineage, ids: Array, seed: int, then: World[Any] | None) -> Trials:
    """`ids` are from `trial_ids`, and `then` is the world at the start of a later span."""
    generator = np.random.Generator(np.random.Philox(make_key(seed, 0, "trials")))
    # Among founders there is nobody to choose yet.
    if assay.choose and then and len(chosen := sample_of(then, assay)[1]):
        before = [chosen] * MOST_TRIALS
    else:
        first = lineage.id[lineage.first_members()]
        founders = _samples(generator, first, min(ids.shape[1], len(first)))
        before = np.split(Descent(lineage, founders.ravel(), seed).real(), MOST_TRIALS)
    everybody, places = np.unique(ids, return_inverse=True)
    descent, rows = Descent(lineage, everybody, seed), places.reshape(ids.shape)
    # Each run has arenas of its own, or runs that are pooled would share those arenas' luck.
    return Trials(before, list(descent.real()[rows]), _arena_seeds(generator, MOST_TRIALS), descent, rows)


def margin_of(value: float | None, score: Score, pool: Array, size: int, usual: Arena) -> float | None:
    """How far one `value` may be from the mean score of all samples of `size` from `pool`, in all arenas."""
    generator = np.random.Generator(np.random.Philox(make_key(usual.seed, 0, "margin")))
    scores = [
        score_of(
            score, generator.choice(pool, min(size, len(pool)), replace=False), further_arena(usual, seed)
        )
        for seed in _arena_seeds(generator, _MARGIN_TRIALS)
    ]
    if value is None or not np.isfinite(scores).all():
        return None
    return max(abs(end - value) for end in mean_interval(scores))


def _arena_seeds(generator: np.random.Generator, count: int) -> list[int]:
    return [FIRST_ARENA_SEED + int(number) for number in generator.integers(1, MAX_SEED, count)]


def _samples(generator: np.random.Generator, ids: Array, size: int) -> Array:
    return np.array([generator.choice(ids, size, replace=False) for _ in range(MOST_TRIALS)])
