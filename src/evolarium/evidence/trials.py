"""Fresh samples in fresh arenas. What holds over these trials holds for the population.

In each, the evolved genes are scored beside their rivals: chance, the start, yardsticks and knock-outs.
Only chance says anything of the cause: drift changes a score as truly as selection does.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.arenas.arena import FIRST_ARENA_SEED, Arena
from evolarium.arenas.assays import Assay, Score
from evolarium.arrays import Array
from evolarium.engine.random import make_key
from evolarium.engine.world import World
from evolarium.evidence.genedrop import Descent
from evolarium.evidence.sampling import further_arena, sample_of, score_of
from evolarium.limits import MAX_SEED
from evolarium.significance import Interval, mean_interval, spanning

MOST_TRIALS = 16
_MARGIN_TRIALS = 8
LOOKS = {4: 5.841, MOST_TRIALS: 2.249}
"""Trials scored, and Student's t for them at 99% and at 96%. So a plain difference costs little, and the
two looks together miss at most 1 time in 20."""
FEW_RUNS = 5
"""Fewer runs than this give so wide an interval over runs that each is also judged alone."""
_POOLED_TRIALS = 6
"""Against chance, in each of `FEW_RUNS` runs or more."""
_ROUNDING = 1e-6
"""Scores that differ by less than this share are equal: the order of a sum can do as much."""
_UNBOUNDED = (-math.inf, math.inf)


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
    generator = np.random.Generator(np.random.Philox(make_key(world._genes_seed, 0, "trial samples")))
    return _samples(generator, members.id, len(sample_ids))


def make_trials(assay: Assay, lineage: Lineage, ids: Array, seed: int, then: World[Any] | None) -> Trials:
    """`ids` are from `trial_ids`, and `then` is the world at the start of a later span."""
    generator = np.random.Generator(np.random.Philox(make_key(lineage.last_seed(seed), 0, "trials")))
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


class Difference(NamedTuple):
    """Two mean scores in the same trials."""

    rival: float
    evolved: float
    interval: Interval
    """Of `evolved` minus `rival`."""
    trials: int

    @property
    def sign(self) -> int:
        """1 or -1 where the evolved genes are shown to score higher or lower, and otherwise 0."""
        low, high = self.interval
        return (low > 0) - (high < 0)


class SideBySide(NamedTuple):
    """Of one run."""

    leads: Sequence[float]
    """In each trial, the real genes' score minus that of a gene drop."""
    start: Difference
    yardsticks: Mapping[str, Difference]
    knockouts: Mapping[str, Difference]


def score_side_by_side(assay: Assay, trials: Trials, usual: Arena, runs: int) -> SideBySide:
    """In one of so many runs."""
    arenas = [further_arena(usual, seed) for seed in trials.arena_seeds]

    @cache
    def evolved(trial: int, size: int | None = None) -> float:
        if size is not None and size >= len(trials.after[trial]):
            return evolved(trial)
        return score_of(assay.score, trials.after[trial][:size].copy(), arenas[trial])

    def beside_start(trial: int) -> tuple[float, float]:
        # A score may depend on the size of its sample, and there may have been few founders.
        before = trials.before[trial]
        return score_of(assay.score, before.copy(), arenas[trial]), evolved(trial, len(before))

    def beside_yardstick(yardstick: Callable[[Arena], float], trial: int) -> tuple[float, float]:
        return score_of(yardstick, arenas[trial]), evolved(trial)

    def beside_knockout(without: Score, trial: int) -> tuple[float, float]:
        return score_of(without, trials.after[trial].copy(), arenas[trial]), evolved(trial)

    dropped = trials.dropped(MOST_TRIALS if runs < FEW_RUNS else _POOLED_TRIALS)
    return SideBySide(
        [
            _minus(evolved(trial), score_of(assay.score, genomes, arenas[trial]))
            for trial, genomes in enumerate(dropped)
        ],
        _difference(beside_start, runs),
        {name: _difference(partial(beside_yardstick, one), runs) for name, one in assay.yardsticks.items()},
        {name: _difference(partial(beside_knockout, one), runs) for name, one in assay.knockouts.items()},
    )


def _minus(evolved: float, rival: float) -> float:
    is_equal = math.isfinite(evolved) and math.isclose(evolved, rival, rel_tol=_ROUNDING)
    return 0.0 if is_equal else evolved - rival


def _difference(scores_in: Callable[[int], tuple[float, float]], runs: int) -> Difference:
    """Among many runs one trial is enough, since the interval is then over runs."""
    if runs >= FEW_RUNS:
        return Difference(*scores_in(0), _UNBOUNDED, 1)
    scores: list[tuple[float, float]] = []
    for count, t in LOOKS.items():
        scores += map(scores_in, range(len(scores), count))
        if not np.isfinite(scores).all():
            return Difference(math.nan, math.nan, _UNBOUNDED, count)
        gaps = np.array([_minus(evolved, rival) for rival, evolved in scores])
        gap, margin = float(gaps.mean()), t * float(gaps.std(ddof=1)) / math.sqrt(count)
        rival, evolved = np.mean(scores, axis=0).tolist()
        difference = Difference(rival, evolved, (gap - margin, gap + margin), count)
        if difference.sign:
            break
    return difference


def pooled_difference(runs: Sequence[Difference]) -> Difference | None:
    """Student's t over runs or, where a few runs each show the same, the reach of their own intervals."""
    scores = [(run.rival, run.evolved) for run in runs]
    if not runs or not np.isfinite(scores).all():
        return None
    if len(runs) == 1:
        return runs[0] if np.isfinite(runs[0].interval).all() else None
    rival, evolved = np.mean(scores, axis=0).tolist()
    interval = mean_interval([_minus(run.evolved, run.rival) for run in runs])
    pooled = Difference(rival, evolved, interval, sum(run.trials for run in runs))
    if not pooled.sign and {run.sign for run in runs} in ({1}, {-1}):
        return pooled._replace(interval=spanning(run.interval for run in runs))
    return pooled
