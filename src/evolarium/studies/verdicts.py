"""From scores to verdicts: p, its correction for the number of tests, and the effect with its interval."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evolarium.engine.assays import Assay
from evolarium.plugins.registry import WorldType
from evolarium.significance import GeneDrop, pooled_p
from evolarium.studies import sentences
from evolarium.studies.cases import Flaw, Measured, Scores
from evolarium.studies.results import RunScores, TestResult

SIGNIFICANCE = 0.05
CONFIDENCE = 0.95
_FEWEST_DROPS = 19


def drops_needed(tests: int, runs: int) -> int:
    """Drops in each run, so that a corrected p can reach 0.01."""
    return max(_FEWEST_DROPS, math.ceil(100 * max(2, tests) / runs) - 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(1.0, round(p, 12)) for p in adjusted.tolist()]


def effect_interval(drops: Sequence[GeneDrop]) -> list[float]:
    """For one run, the real score less the middle 95% of its drops. For several, Student's t over runs."""
    if len(drops) == 1:
        tail = (1 - CONFIDENCE) / 2
        return np.quantile(drops[0].real - drops[0].neutral, [tail, 1 - tail]).tolist()  # type: ignore[no-any-return]
    from scipy import stats

    effects = [drop.real - drop.neutral.mean() for drop in drops]
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, len(effects) - 1) * stats.sem(effects)
    return [float(np.mean(effects) - margin), float(np.mean(effects) + margin)]


def judge(world_type: WorldType, assays: Sequence[Assay], runs: Sequence[Measured]) -> list[TestResult]:
    tests = [
        _test(world_type, assay, {run.circumstances.seed: run.scores[number] for run in runs})
        for number, assay in enumerate(assays)
    ]
    for test, adjusted in zip(tests, holm([test["p"] for test in tests]), strict=True):
        test["p_adjusted"] = adjusted
        test["verdict"] = "selected" if adjusted <= SIGNIFICANCE else "not shown"
        test["sentence"] = sentences.verdict(world_type, test, len(tests), runs)
    return tests


def _test(world_type: WorldType, assay: Assay, by_seed: Mapping[int, Scores]) -> TestResult:
    """A test but for what depends on the others. One that cannot be made has p = 1."""
    flaws = [scores.flaw for scores in by_seed.values() if scores.flaw]
    # Leaving out the runs that an assay fails on, or that cannot be accounted for, could favour the rest.
    fatal = [flaw for flaw in flaws if flaw in (Flaw.UNSCORED, Flaw.UNACCOUNTED)]
    reasons = fatal or (flaws if len(flaws) == len(by_seed) else [])
    scored = {} if reasons else {seed: scores for seed, scores in by_seed.items() if scores.drops}
    drops = [GeneDrop(scores.evolved, np.array(scores.drops)) for scores in scored.values()]
    return TestResult(
        species=assay.species,
        assay=assay.name,
        evolved=mean([drop.real for drop in drops]),
        founders=mean([scores.founders for scores in scored.values()]),
        neutral=mean([drop.neutral.mean() for drop in drops]),
        p=pooled_p(drops, assay.higher_is_better) if drops else 1.0,
        p_adjusted=1.0,
        verdict="not shown",
        reason=sentences.reason(world_type, assay, reasons, len(by_seed)) if reasons else None,
        unit=assay.unit,
        higher_is_better=assay.higher_is_better,
        effect=mean([drop.real - drop.neutral.mean() for drop in drops]),
        interval=effect_interval(drops) if drops else None,
        yardsticks=_means([scores.yardsticks for scores in scored.values()]),
        knockouts=_means([scores.knockouts for scores in scored.values()]),
        by_run=[
            RunScores(
                seed=seed,
                evolved=scores.evolved,
                founders=mean([scores.founders]),
                p=pooled_p([drop], assay.higher_is_better),
                flaw=scores.flaw.name.lower().replace("_", " ") if scores.flaw else None,
                drops=scores.drops,
            )
            for (seed, scores), drop in zip(scored.items(), drops, strict=True)
        ],
        sentence="",
    )


def mean(values: Sequence[float]) -> float | None:
    """None where JSON would have no number to write."""
    return float(np.mean(values)) if len(values) and np.isfinite(values).all() else None


def _means(runs: Sequence[Mapping[str, float]]) -> dict[str, float | None]:
    return {name: mean([run[name] for run in runs]) for name in (runs[0] if runs else ())}
