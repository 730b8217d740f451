"""What Michael Cook reports of Gravitoids, as measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Final

import numpy as np

from evolarium import kit
from evolarium.kit import Array
from evolarium.worlds.gravitoids.assays import SURVIVAL, finish_generations

_MOST_RUNS: Final = 0.8
_AT_ONCE: Final = 150
"""Ticks: a tenth of the usual cap."""
IN_A_FLASH: Final = 15

History = Mapping[str, Array]
"""Each measure by generation; the first generation is at index 0."""


def _history(lab: kit.Lab) -> History:
    world = lab.start()
    rows = [finish_generations(world, generation).measure() for generation in range(1, 101)]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _judge_early_deaths(runs: Sequence[History]) -> kit.Finding:
    survival = np.array([run["mean_survival"] for run in runs])
    first, later = np.array([run["share_at_full_thrust"][[0, 19]] for run in runs]).T
    holds = (survival[:, :5].max(axis=1) < _AT_ONCE) & (first >= 0.5) & (later <= first / 2)
    means = survival.mean(axis=0)
    return kit.Finding(
        bool(holds.mean() >= _MOST_RUNS),
        f"It held in {holds.sum()} of {len(runs)} runs. Ships lasted {means[0]:.0f} ticks in generation 1, "
        f"{means[4]:.0f} in generation 5 and {means[9]:.0f} in generation 10. Founders were at full thrust "
        f"{first.mean():.1%} of the time, and generation 20 {later.mean():.1%}.",
    )


def _judge_early_flights(runs: Sequence[History]) -> kit.Finding:
    """Shares of flying time are left out, since a few survivors outweigh all who crash."""
    survival = np.array([run["mean_survival"] for run in runs])
    holds = (survival[:, :5].max(axis=1) < IN_A_FLASH) & (survival[:, 29] >= 10 * survival[:, 0])
    medians = np.median(survival, axis=0)
    return kit.Finding(
        bool(holds.mean() >= _MOST_RUNS),
        f"It held in {holds.sum()} of {len(runs)} runs. In the median run, ships lasted {medians[0]:.1f} "
        f"ticks in generation 1, {medians[4]:.1f} in generation 5, {medians[9]:.0f} in generation 10 and "
        f"{medians[29]:.0f} in generation 30.",
    )


def _judge_levelling(runs: Sequence[History]) -> kit.Finding:
    held_out = np.mean([run["held_out_survival"] for run in runs], axis=0)
    early, middle, late = held_out[5:10].mean(), held_out[40:50].mean(), held_out[90:100].mean()
    return kit.Finding(
        bool(middle >= 1.1 * early and abs(late - middle) < 0.05 * middle),
        f"Champions survived {early:,.0f} ticks in generations 6 to 10, {middle:,.0f} in 41 to 50 "
        f"and {late:,.0f} in 91 to 100.",
    )


def _champion_score(lab: kit.Lab, world: Any, generations: int) -> float:
    finish_generations(world, generations)
    return SURVIVAL.score(lab.sample(world, SURVIVAL), lab.arena(world))


def _ten_trials_and_one(lab: kit.Lab) -> tuple[float, float, float]:
    ten, one = lab.start({"trial.count": 10}), lab.start({"trial.count": 1})
    return _champion_score(lab, ten, 50), _champion_score(lab, one, 50), _champion_score(lab, one, 500)


def _judge_trials(runs: Sequence[tuple[float, float, float]]) -> kit.Finding:
    ten, one, one_for_longer = np.array(runs).T
    return kit.Finding(
        bool(ten.mean() >= 1.1 * one.mean() and np.mean(ten > one) >= _MOST_RUNS),
        f"The champion of generation 50 survived {ten.mean():,.0f} ticks with ten trials and "
        f"{one.mean():,.0f} with one; ten was ahead in {np.sum(ten > one)} of {len(runs)} runs. With as "
        f"many flights, in 500 generations, one trial reached {one_for_longer.mean():,.0f}.",
    )


_USUAL: Final = (
    kit.Claim(
        "For about ten generations nearly every ship dies at once, until some stop using full thrust.",
        f"In 80% of runs or more: the mean flight is under {_AT_ONCE} ticks in each of the first five "
        "generations, founders are at 90% thrust or more for half their time, and by generation 20 that "
        "share has halved.",
        _history,
        _judge_early_deaths,
    ),
    kit.Claim(
        "Survival then rises slowly and levels off.",
        "Champions' held-out survival in generations 41 to 50 is 1.1 times that in 6 to 10 or more, and in "
        "91 to 100 it is within 5% of that in 41 to 50.",
        _history,
        _judge_levelling,
    ),
    kit.Claim(
        "Ten trials a generation select better than one.",
        "After 50 generations the champion's held-out survival is 1.1 times as long or more with ten trials, "
        "and longer in 80% of runs or more.",
        _ten_trials_and_one,
        _judge_trials,
    ),
)
_EARLY_FLIGHTS: Final = replace(
    _USUAL[0],
    criterion=f"In 80% of runs or more: the mean flight is under {IN_A_FLASH} ticks in each of the first "
    "five generations, and in generation 30 it is ten times that of generation 1 or more.",
    judge=_judge_early_flights,
)
CLAIMS: Final = (*_USUAL, *(replace(claim, preset="original") for claim in (_EARLY_FLIGHTS, *_USUAL[1:])))
