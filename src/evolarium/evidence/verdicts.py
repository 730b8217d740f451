"""From scores to verdicts: p, its correction for the number of tests, and the effect with its interval."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from evolarium.arenas.assays import Assay
from evolarium.evidence import phrases, verdict_text
from evolarium.evidence.cases import Flaw
from evolarium.evidence.effect import Effect
from evolarium.evidence.measuring import Measured, Scores, tails
from evolarium.evidence.results import Change, Comparison, GeneResult, RunScores, TestResult, mean
from evolarium.evidence.trials import Difference, SideBySide, pooled_difference
from evolarium.plugins.registry import WorldType
from evolarium.significance import SIGNIFICANCE, GeneDrop, holm, pooled_p

_FEWEST_RESAMPLES = 9999


class _Draft(NamedTuple):
    """A test but for what depends on the others."""

    test: TestResult
    effect: Effect | None
    context: verdict_text.Context


def judge(
    world_type: WorldType, assays: Sequence[Assay], groups: Sequence[Sequence[Measured]]
) -> list[list[TestResult]]:
    """Each assay in each group of runs, all corrected together."""
    resamples = max(_FEWEST_RESAMPLES, 100 * tails(assays) * len(groups))
    made = [
        [_test(world_type, assay, runs, number, resamples) for number, assay in enumerate(assays)]
        for runs in groups
    ]
    drafts = [draft for tests in made for draft in tests]
    corrected_p = holm([draft.test["p"] for draft in drafts])
    for (test, effect, context), corrected in zip(drafts, corrected_p, strict=True):
        _decide(test, max(corrected, test["p_trials"]))
        if effect:
            interval, test["holds_for_other_runs"] = effect.interval(test["verdict"] == "selected")
            test["interval"] = list(interval)
        test["sentence"] = verdict_text.verdict(test, context, len(drafts))
    return [[draft.test for draft in tests] for tests in made]


def judge_genes(world_type: WorldType, groups: Sequence[Sequence[Measured]]) -> list[list[GeneResult]]:
    """Each named gene in each group of runs, corrected together but apart from the assays."""
    count = sum(len(runs[0].genes) for runs in groups if runs)
    made = [list(_gene_tests(world_type, runs, max(_FEWEST_RESAMPLES, 200 * count))) for runs in groups]
    genes = [gene for tests in made for gene in tests]
    for gene, corrected in zip(genes, holm([gene["p"] for gene in genes]), strict=True):
        _decide(gene, corrected)
        if gene["verdict"] == "selected":
            gene["direction"] = "up" if (gene["evolved"] or 0) > (gene["neutral"] or 0) else "down"
    return made


def _decide(test: TestResult | GeneResult, p_adjusted: float) -> None:
    test["p_adjusted"] = p_adjusted
    test["verdict"] = "selected" if p_adjusted <= SIGNIFICANCE else "not shown"


def _obstacles(runs: Sequence[Scores]) -> list[Flaw]:
    """What keeps a test from being made."""
    flaws = [run.sample.flaw for run in runs if run.sample.flaw]
    # Leaving out the runs that an assay fails on, or that cannot be accounted for, could favour the rest.
    fatal: list[Flaw] = [flaw for flaw in flaws if flaw in (Flaw.UNSCORED, Flaw.UNACCOUNTED, Flaw.STUCK)]
    return fatal or (flaws if len(flaws) == len(runs) else [])


def _test(
    world_type: WorldType, assay: Assay, runs: Sequence[Measured], number: int, resamples: int
) -> _Draft:
    """One that cannot be made has p = 1."""
    plural = phrases.plural_of(world_type, assay.species)
    obstacles = _obstacles([run.assays[number] for run in runs])
    counted = [] if obstacles else [run for run in runs if len(run.assays[number].drops)]
    scored = [run.assays[number] for run in counted]
    drops = [GeneDrop(scores.evolved, scores.drops) for scores in scored]
    trials = [scores.side_by_side for scores in scored if scores.side_by_side]
    effect = (
        Effect(drops, [run.leads for run in trials], assay.higher_is_better, resamples) if drops else None
    )
    rise = pooled_difference([run.start for run in trials])
    starts = {run.circumstances.start_tick for run in runs}
    test = TestResult(
        species=assay.species,
        assay=assay.name,
        evolved=mean([drop.real for drop in drops]),
        founders=mean([scores.founders for scores in scored]),
        neutral=mean([drop.neutral.mean() for drop in drops]),
        p=pooled_p(drops, assay.higher_is_better, resamples) if drops else 1.0,
        p_adjusted=1.0,
        verdict="not shown",
        p_trials=effect.p_in_trials() if effect else 1.0,
        change=_change(rise, effect) if rise and effect else None,
        since=min(starts) if len(starts) == 1 else None,
        reason=verdict_text.reason(plural, assay.name, obstacles, runs) if obstacles else None,
        unit=assay.unit,
        higher_is_better=assay.higher_is_better,
        scored=verdict_text.who_was_scored(world_type, assay, scored) if scored else None,
        against=verdict_text.who_they_met(world_type, assay, scored) or None,
        effect=effect.size if effect else None,
        interval=None,
        holds_for_other_runs=False,
        before=rise.rival if rise else None,
        after=rise.evolved if rise else None,
        change_interval=list(rise.interval) if rise else None,
        yardsticks=_means([scores.yardsticks for scores in scored]),
        knockouts=_means([scores.knockouts for scores in scored]),
        comparisons=_comparisons(trials),
        by_run=[
            RunScores(
                seed=run.circumstances.seed,
                evolved=scores.evolved,
                founders=mean([scores.founders]),
                p=pooled_p([drop], assay.higher_is_better),
                flaw=scores.sample.flaw.name.lower().replace("_", " ") if scores.sample.flaw else None,
                drops=scores.drops.tolist(),
            )
            for run, scores, drop in zip(counted, scored, drops, strict=True)
        ],
        sentence="",
    )
    context = verdict_text.Context(
        plural=plural,
        is_one=all(scores.sample.size == 1 for scores in scored),
        is_chosen=assay.choose is not None,
        start_ticks=starts,
        has_newcomers=any(scores.sample.has_newcomers for scores in scored),
        rise=rise,
    )
    return _Draft(test, effect, context)


def _change(rise: Difference, effect: Effect) -> Change:
    """Where neither way is better, the way in which the score differs from chance stands for better."""
    if not rise.sign:
        return "maintained"
    return "improved" if rise.sign == effect.direction else "declined"


def _comparisons(runs: Sequence[SideBySide]) -> list[Comparison]:
    rivals: dict[Literal["yardstick", "knockout"], list[Mapping[str, Difference]]] = {
        "yardstick": [run.yardsticks for run in runs],
        "knockout": [run.knockouts for run in runs],
    }
    return [
        Comparison(
            name=name,
            type=rival_type,
            score=pooled.rival,
            evolved=pooled.evolved,
            interval=list(pooled.interval),
            verdict="different" if pooled.sign else "not shown",
        )
        for rival_type, by_run in rivals.items()
        for name in (by_run[0] if by_run else ())
        if (pooled := pooled_difference([run[name] for run in by_run]))
    ]


def _gene_tests(world_type: WorldType, runs: Sequence[Measured], resamples: int) -> Iterator[GeneResult]:
    for in_each_run in zip(*(run.genes for run in runs), strict=True):
        name, species, obstacles = in_each_run[0].name, in_each_run[0].sample.species, _obstacles(in_each_run)
        plural = phrases.plural_of(world_type, species)
        counted = [] if obstacles else [means for means in in_each_run if len(means.drops)]
        drops = [GeneDrop(means.evolved, means.drops) for means in counted]
        yield GeneResult(
            species=species,
            gene=name,
            founders=mean([means.founders for means in counted]),
            evolved=mean([means.evolved for means in counted]),
            neutral=mean([means.drops.mean() for means in counted]),
            p=pooled_p(drops, None, resamples) if drops else 1.0,
            p_adjusted=1.0,
            verdict="not shown",
            direction=None,
            reason=verdict_text.reason(plural, name, obstacles, runs) if obstacles else None,
        )


def _means(runs: Sequence[Mapping[str, float]]) -> dict[str, float | None]:
    return {name: mean([run[name] for run in runs]) for name in (runs[0] if runs else ())}
