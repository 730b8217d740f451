"""The evolved genes beside their rivals, in the same trials: chance, the start, yardsticks and knock-outs.

Only chance says anything of the cause: drift changes a score as truly as selection does.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from evolarium.engine.assays import Arena, Assay, Score
from evolarium.evidence.sampling import further_arena, score_of
from evolarium.evidence.trials import MOST_TRIALS, Trials
from evolarium.significance import Interval, mean_interval, spanning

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
