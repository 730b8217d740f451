"""What Origins is meant to show, as measurements with fixed thresholds."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from evolarium import kit
from evolarium.worlds.origins.assays import BRAIN_SIZE, FLEEING, HUNTING, SPECIALISATION

TICKS, SPAN = 40_000, 500
FEWEST_HUNTERS, FEWEST_GRAZERS = 10, 25
MOST_RUNS, FEW_RUNS, SIGNIFICANCE = 0.9, 0.1, 0.05
FLEEING_LEAD, SPEED_GAIN = 10.0, 1.25


class Course(NamedTuple):
    """How one run went."""

    had_hunters: bool
    had_two_grazers: bool
    grazer_top_speed: float
    drops: Mapping[str, kit.GeneDrop]


class Runs(NamedTuple):
    """One seed, three ways."""

    usual: Course
    no_biting: Course
    one_plant: Course


def _course(lab: kit.Lab, changes: Mapping[str, Any], *assays: kit.Assay) -> Course:
    world = lab.start(changes)
    rows = [world.run(SPAN).measure() for _ in range(TICKS // SPAN)]
    last_quarter = [row["grazer_top_speed"] for row in rows[-len(rows) // 4 :]]
    speeds = [speed for speed in last_quarter if not math.isnan(speed)]
    return Course(
        any(row["hunters"] >= FEWEST_HUNTERS for row in rows),
        any(min(row["clover_grazers"], row["heather_grazers"]) >= FEWEST_GRAZERS for row in rows),
        fmean(speeds or [math.nan]),
        {assay.name: lab.gene_drop(world, assay) for assay in assays},
    )


def _evolve(lab: kit.Lab) -> Runs:
    return Runs(
        _course(lab, {}, SPECIALISATION, FLEEING, HUNTING, BRAIN_SIZE),
        _course(lab, {"bite.chance": 0.0}, FLEEING),
        _course(lab, {"land.plants": 1}),
    )


def _pooled(courses: Sequence[Course], assay: kit.Assay) -> tuple[float, float, float]:
    """The real mean, that by chance inheritance, and p."""
    drops = [course.drops[assay.name] for course in courses]
    return (
        fmean(drop.real for drop in drops),
        fmean(drop.neutral.mean() for drop in drops),
        kit.pooled_p(drops),
    )


def _hunters_arise(runs: Sequence[Runs]) -> kit.Finding:
    arose = sum(run.usual.had_hunters for run in runs)
    real, chance, p = _pooled([run.usual for run in runs], HUNTING)
    return kit.Finding(
        arose >= MOST_RUNS * len(runs) and p <= SIGNIFICANCE,
        f"Hunters in {arose} of {len(runs)} runs; "
        f"hunting {real:.1f} against {chance:.1f} by chance, p = {p:.2g}.",
    )


def _two_grazers(runs: Sequence[Runs]) -> kit.Finding:
    two, one = (
        sum(run.usual.had_two_grazers for run in runs),
        sum(run.one_plant.had_two_grazers for run in runs),
    )
    real, chance, p = _pooled([run.usual for run in runs], SPECIALISATION)
    return kit.Finding(
        two >= MOST_RUNS * len(runs) and one <= FEW_RUNS * len(runs) and p <= SIGNIFICANCE,
        f"Two grazers in {two} of {len(runs)} runs, and in {one} with one plant; "
        f"specialisation {real:.2f} against {chance:.2f} by chance, p = {p:.2g}.",
    )


def _flee(runs: Sequence[Runs]) -> kit.Finding:
    hunted, _, p = _pooled([run.usual for run in runs], FLEEING)
    safe, _, safe_p = _pooled([run.no_biting for run in runs], FLEEING)
    return kit.Finding(
        p <= SIGNIFICANCE < safe_p and hunted >= safe + FLEEING_LEAD,
        f"Fleeing spares {hunted:.0f}% of deaths (p = {p:.2g}), "
        f"and {safe:.0f}% with no biting (p = {safe_p:.2g}).",
    )


def _run_faster(runs: Sequence[Runs]) -> kit.Finding:
    hunted = fmean(run.usual.grazer_top_speed for run in runs)
    safe = fmean(run.no_biting.grazer_top_speed for run in runs)
    return kit.Finding(
        hunted >= SPEED_GAIN * safe, f"A top speed of {hunted:.2f}, and {safe:.2f} with no biting."
    )


def _brains_grow(runs: Sequence[Runs]) -> kit.Finding:
    real, chance, p = _pooled([run.usual for run in runs], BRAIN_SIZE)
    return kit.Finding(p <= SIGNIFICANCE, f"{real:.1f} links, against {chance:.1f} by chance; p = {p:.2g}.")


CLAIMS = (
    kit.Claim(
        "Hunters arise from omnivores.",
        f"By tick {TICKS:,}, {MOST_RUNS:.0%} of runs have had {FEWEST_HUNTERS} hunters at once, and the "
        f"gene drop of hunting gives p ≤ {SIGNIFICANCE}.",
        _evolve,
        _hunters_arise,
    ),
    kit.Claim(
        "Two plants make two grazers.",
        f"By tick {TICKS:,}, {MOST_RUNS:.0%} of runs have had {FEWEST_GRAZERS} grazers of each sort "
        f"at once, and {FEW_RUNS:.0%} at most with one plant; "
        f"the gene drop of specialisation gives p ≤ {SIGNIFICANCE}.",
        _evolve,
        _two_grazers,
    ),
    kit.Claim(
        "Prey evolve to flee only where there is biting.",
        f"At tick {TICKS:,} the gene drop of fleeing gives p ≤ {SIGNIFICANCE} with biting and not without, "
        f"and the scores are {FLEEING_LEAD:g} points apart or more.",
        _evolve,
        _flee,
    ),
    kit.Claim(
        "Prey evolve to run faster where there is biting.",
        f"Over the last quarter of {TICKS:,} ticks, grazers' top speed is {SPEED_GAIN} times that "
        "with no biting, or more.",
        _evolve,
        _run_faster,
    ),
    kit.Claim(
        "Brains grow beyond what mutation alone gives.",
        f"At tick {TICKS:,} the gene drop of the number of links gives p ≤ {SIGNIFICANCE}.",
        _evolve,
        _brains_grow,
    ),
)
