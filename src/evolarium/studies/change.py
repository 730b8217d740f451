"""Did the score rise? The start and the end of a span, scored side by side in the same arenas.

This says nothing of the cause: drift changes a score as truly as selection does.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.assays import FIRST_ARENA_SEED, Arena, Assay
from evolarium.engine.random import make_key
from evolarium.engine.world import World
from evolarium.limits import MAX_SEED
from evolarium.significance import mean_interval
from evolarium.studies.genedrop import Descent
from evolarium.studies.sampling import sample_of

LOOKS = {4: 5.841, 16: 2.249}
"""Pairs scored, and Student's t for them at 99% and at 96%. So a plain change costs little, and the two
looks together miss at most 1 time in 20."""
FEW_RUNS = 5
"""Fewer runs than this give so wide an interval over runs that each is also judged alone."""
_ROUNDING = 1e-6
"""Scores that differ by less than this share are equal: the order of a sum can do as much."""


class Pair(NamedTuple):
    """Genomes from both ends of the span, and the arena that they share."""

    before: Array
    after: Array
    arena_seed: int


class Rise(NamedTuple):
    before: float
    after: float
    interval: tuple[float, float]
    """Of `after` minus `before`."""
    pairs: int

    @property
    def sign(self) -> int:
        """1 or -1 where a rise or a fall is shown, and otherwise 0."""
        low, high = self.interval
        rounding = _ROUNDING * max(abs(self.before), abs(self.after))
        return (low > rounding) - (high < -rounding)


def pairs_for(
    assay: Assay, lineage: Lineage, sample: Array, world: World[Any], then: World[Any] | None
) -> list[Pair]:
    """Fresh random samples for each pair, but for those that the assay chooses itself.

    `then` is the world at the start of a later span. Among founders there is nobody to choose yet.
    """
    generator = np.random.Generator(np.random.Philox(make_key(world.seed, 0, "change")))
    count, members, first = max(LOOKS), world.members(assay.species), lineage.id[lineage.first_members()]
    size = min(len(sample), len(first))

    def draws(among: int) -> Array:
        return np.concatenate([generator.choice(among, size, replace=False) for _ in range(count)])

    if assay.choose and then and len(chosen := sample_of(then, assay)[1]):
        before = [chosen] * count
    else:
        before = np.split(Descent(lineage, first[draws(len(first))], world.seed).real(), count)
    if assay.choose or not members:
        after = [sample] * count
    else:
        after = np.split(members.inherited(draws(len(members))), count)
    # Each run has arenas of its own, or runs with the same founders would share those founders' luck.
    seeds = FIRST_ARENA_SEED + generator.integers(1, MAX_SEED, count)
    return list(map(Pair, before, after, seeds.tolist()))


def measure_rise(assay: Assay, pairs: Sequence[Pair], arena: Arena, runs: int) -> Rise:
    """In one of so many runs. Among many, one pair is enough, since the interval is then over runs."""

    def scored(pair: Pair) -> list[float]:
        shared = replace(arena, seed=pair.arena_seed)
        return [float(assay.score(genomes.copy(), shared)) for genomes in (pair.before, pair.after)]

    if runs >= FEW_RUNS:
        before, after = scored(pairs[0])
        return Rise(before, after, (-math.inf, math.inf), 1)
    scores: list[list[float]] = []
    for count, t in LOOKS.items():
        scores += map(scored, pairs[len(scores) : count])
        if not np.isfinite(scores).all():
            return Rise(math.nan, math.nan, (-math.inf, math.inf), count)
        before, after = np.mean(scores, axis=0).tolist()
        margin = t * float(np.diff(scores).std(ddof=1)) / math.sqrt(count)
        rise = Rise(before, after, (after - before - margin, after - before + margin), count)
        if rise.sign:
            break
    return rise


def pooled_rise(rises: Sequence[Rise]) -> Rise | None:
    """Student's t over runs or, where a few runs each show the same, the reach of their own intervals."""
    if not rises or not np.isfinite([(rise.before, rise.after) for rise in rises]).all():
        return None
    if len(rises) == 1:
        return rises[0] if np.isfinite(rises[0].interval).all() else None
    before, after = np.mean([(rise.before, rise.after) for rise in rises], axis=0).tolist()
    pooled = Rise(before, after, mean_interval([rise.after - rise.before for rise in rises]), len(rises))
    if not pooled.sign and {rise.sign for rise in rises} in ({1}, {-1}):
        ends = [end for rise in rises for end in rise.interval]
        return pooled._replace(interval=(min(ends), max(ends)))
    return pooled
