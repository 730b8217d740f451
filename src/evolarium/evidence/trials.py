"""Fresh samples in fresh arenas. What holds over these trials holds for the population.

In each, the evolved genes are scored beside their rivals: chance, the start, yardsticks and knock-outs.
Only chance says anything of the cause: drift changes a score as truly as selection does.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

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


@dataclass(frozen=True)
class Trials:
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
    _dropped: list[Array] = field(default_factory=list)

    def dropped(self, trial: int, count: int) -> Array:
        """One of `after` under a gene drop of its own. It is quicker to make all `count` at once."""
        if trial >= len(self._dropped):
            drops = self.descent.dropped(range(count))
            self._dropped[:] = [genomes[rows] for rows, genomes in zip(self.rows, drops, strict=False)]
        return self._dropped[trial].copy()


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


class Rival(NamedTuple):
    type: Literal["chance", "start", "yardstick", "knockout"]
    name: str = ""


_CHANCE, _START = Rival("chance"), Rival("start")
TrialScores = Mapping[Rival, tuple[float, float]]
"""Each rival's score in one trial, and then that of the evolved genes."""


def trial_count(runs: int) -> int:
    """In each of so many runs. Chance is met in all of them."""
    return MOST_TRIALS if runs < FEW_RUNS else _POOLED_TRIALS


def first_look(runs: int) -> int:
    """The trials in which every rival is met. Among many runs one is enough: the interval is over runs."""
    return min(LOOKS) if runs < FEW_RUNS else 1


def score_trial(
    assay: Assay, trials: Trials, usual: Arena, runs: int, trial: int, settled: Collection[Rival]
) -> TrialScores:
    """Against all rivals but the `settled`."""
    arena = further_arena(usual, trials.arena_seeds[trial])
    before, after = trials.before[trial], trials.after[trial]
    evolved = score_of(assay.score, after.copy(), arena)
    scores = {_CHANCE: (score_of(assay.score, trials.dropped(trial, trial_count(runs)), arena), evolved)}
    if _START not in settled:
        # A score may depend on the size of its sample, and there may have been few founders.
        is_smaller = len(before) < len(after)
        as_many = score_of(assay.score, after[: len(before)].copy(), arena) if is_smaller else evolved
        scores[_START] = score_of(assay.score, before.copy(), arena), as_many
    for name, yardstick in assay.yardsticks.items():
        if (rival := Rival("yardstick", name)) not in settled:
            scores[rival] = score_of(yardstick, arena), evolved
    for name, without in assay.knockouts.items():
        if (rival := Rival("knockout", name)) not in settled:
            scores[rival] = score_of(without, after.copy(), arena), evolved
    return scores


def settled_rivals(first: Sequence[TrialScores]) -> frozenset[Rival]:
    """Those that need no more trials than the ones of the first look."""
    return frozenset(
        rival
        for rival, difference in _differences(first).items()
        if difference.sign or difference.interval == _UNBOUNDED
    )


def side_by_side(trials: Sequence[TrialScores]) -> SideBySide:
    """From all of a run's trials, in order."""
    differences = _differences(trials)
    return SideBySide(
        [_minus(evolved, dropped) for dropped, evolved in (scores[_CHANCE] for scores in trials)],
        differences[_START],
        {rival.name: one for rival, one in differences.items() if rival.type == "yardstick"},
        {rival.name: one for rival, one in differences.items() if rival.type == "knockout"},
    )


def _minus(evolved: float, rival: float) -> float:
    is_equal = math.isfinite(evolved) and math.isclose(evolved, rival, rel_tol=_ROUNDING)
    return 0.0 if is_equal else evolved - rival


def _differences(trials: Sequence[TrialScores]) -> dict[Rival, Difference]:
    return {
        rival: _difference([scores[rival] for scores in trials if rival in scores])
        for rival in trials[0]
        if rival != _CHANCE
    }


def _difference(scores: Sequence[tuple[float, float]]) -> Difference:
    count = len(scores)
    if count == 1:
        return Difference(*scores[0], _UNBOUNDED, count)
    if not np.isfinite(scores).all():
        return Difference(math.nan, math.nan, _UNBOUNDED, count)
    gaps = np.array([_minus(evolved, rival) for rival, evolved in scores])
    gap, margin = float(gaps.mean()), LOOKS[count] * float(gaps.std(ddof=1)) / math.sqrt(count)
    rival, evolved = np.mean(scores, axis=0).tolist()
    return Difference(rival, evolved, (gap - margin, gap + margin), count)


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
