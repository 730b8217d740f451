"""The paragraph that states one verdict. Each of its sentences has to be true of the runs on show."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from evolarium.arenas.assays import Assay
from evolarium.evidence import phrases
from evolarium.evidence.cases import Flaw
from evolarium.evidence.measuring import Measured, Scores
from evolarium.evidence.phrases import capitalised, chance, difference, figure, interval, listed, possessive
from evolarium.evidence.results import Comparison, TestResult
from evolarium.evidence.trials import Difference
from evolarium.plugins.registry import WorldType
from evolarium.significance import SIGNIFICANCE

_REASONS = {
    Flaw.ABSENT: "there were no {plural}",
    Flaw.EXTINCT: "the {plural} died out",
    Flaw.TOO_SHORT: "the run is too short: most of the {plural} were already there {then}",
    Flaw.UNACCOUNTED: "the births on record do not account for the genes of the {plural}",
    Flaw.UNSCORED: "the {assay} assay gave a score that is not a number",
    Flaw.STUCK: "the world ended itself, perhaps at a lucky moment, and its rules fail if it goes on",
}
_SINGULAR = {"they": "it", "score": "scores", "are": "is", "beat": "beats", "fall": "falls"}


class Context(NamedTuple):
    """What the sentences need beside a test's figures."""

    plural: str
    is_one: bool = False
    """Whether one individual was scored."""
    is_chosen: bool = False
    """Whether the assay picked them, where founders are taken at random."""
    start_ticks: Collection[int] = (0,)
    has_newcomers: bool = False
    rise: Difference | None = None

    def agree(self, words: str) -> str:
        return " ".join(_SINGULAR.get(word, word) for word in words.split()) if self.is_one else words

    @property
    def keeps_real_genes(self) -> bool:
        """Then the drops are not what would be had genes played no part: some selection is in them too."""
        return any(self.start_ticks) or self.has_newcomers


def span_start(ticks: Collection[int]) -> str:
    return f"tick {max(ticks):,}" if len(ticks) == 1 else "the start of each run's record"


def reason(plural: str, assay: str, flaws: Sequence[Flaw], runs: Sequence[Measured]) -> str:
    starts = {run.circumstances.start_tick for run in runs}
    then = f"at {span_start(starts)}" if any(starts) else "when its record began"
    parts = [
        ("" if len(runs) == 1 else f"in {count} of {len(runs)} runs ")
        + _REASONS[flaw].format(plural=plural, assay=assay, then=then)
        for flaw, count in Counter(flaws).items()
    ]
    advice = ""
    if Flaw.TOO_SHORT in flaws:
        is_trimmed = any(run.circumstances.is_trimmed for run in runs)
        advice = " A larger history_mb keeps a longer span." if is_trimmed else " Let it run for longer."
    return f"{capitalised('; '.join(parts))}.{advice}"


def who_was_scored(world_type: WorldType, assay: Assay, runs: Sequence[Scores]) -> str:
    names = {phrases.who(world_type, assay, run.sample.size, run.sample.living) for run in runs}
    if len(names) == 1:
        return names.pop()
    plural, is_one = phrases.plural_of(world_type, assay.species), max(run.sample.size for run in runs) == 1
    if assay.choose:
        living = assay.chosen or f"the {assay.species if is_one else plural} that the assay picks"
    else:
        living = f"{'a random one' if is_one else 'random samples'} of the living {plural}"
    return living if all(run.sample.living for run in runs) else f"{living} (or else the last to die)"


def who_they_met(world_type: WorldType, assay: Assay, runs: Sequence[Scores]) -> str:
    whose = "the run's own living {}" if len(runs) == 1 else "each run's own living {}"
    names = Counter(phrases.opponents(world_type, assay, run.met, whose) for run in runs)
    if len(names) == 1:
        return next(iter(names))
    return listed([f"{name} (in {count} of {len(runs)} runs)" for name, count in names.items() if name])


def verdict(test: TestResult, context: Context, tests: int) -> str:
    subject = f"the {possessive(context.plural)} {test['assay']}"
    if test["reason"]:
        verb = "changed" if test["higher_is_better"] is None else "improved"
        return f"There is no telling whether selection {verb} {subject}. {test['reason']}"
    opening = (_selected if test["verdict"] == "selected" else _not_shown)(test, context, subject)
    against_chance = [_score(test, context), _effect(test, context), _odds(test, tests)]
    beside = [_rise(test, context), _yardsticks(test, context), _knockouts(test)]
    return " ".join(filter(None, [capitalised(opening), *against_chance, *beside]))


def _moved(test: TestResult, rise: Difference) -> str:
    if test["higher_is_better"] is False:
        return "got worse" if rise.sign > 0 else "got better"
    return "rose" if rise.sign > 0 else "fell"


def _since(context: Context) -> str:
    return f" after {span_start(context.start_ticks)}" if any(context.start_ticks) else ""


def _selected(test: TestResult, context: Context, subject: str) -> str:
    rise, since, better = context.rise, _since(context), test["higher_is_better"]
    side = "above" if (test["effect"] or 0) > 0 else "below"
    if not rise:
        return f"selection left {subject} {side} what chance gives."
    if test["change"] == "declined":
        return f"{subject} {_moved(test, rise)}{since}, though less than by chance."
    if test["change"] == "improved":
        moved = "raised" if rise.sign > 0 else "lowered"
        return f"selection {moved if better is None else 'improved'} {subject}{since}."
    if better:
        return f"selection kept up {subject}{since}; no rise is shown."
    missing = "change" if better is None else "fall"
    return f"selection kept {subject} {side} what chance gives{since}; no {missing} is shown."


def _not_shown(test: TestResult, context: Context, subject: str) -> str:
    rise, since, better = context.rise, _since(context), test["higher_is_better"]
    if not rise:
        return f"it is not shown that selection changed {subject}."
    assert test["interval"]
    low, high = test["interval"]
    happened = f"{subject} {_moved(test, rise) if rise.sign else 'showed no clear change'}{since}"
    # A one-sided test says nothing of a score that is far on its other side.
    if better is not None and (high < 0 if better else low > 0):
        return f"{happened}, and chance inheritance does better."
    if not rise.sign:
        return f"{happened}, and no effect of selection is shown."
    if context.keeps_real_genes:
        return f"{happened}, and it is not shown that selection had a part in that."
    return f"{happened}, {'but' if test['change'] == 'improved' else 'and'} chance could have done that."


def _scale(test: TestResult) -> float:
    return max(abs(test["evolved"] or 0), abs(test["neutral"] or 0))


def _score(test: TestResult, context: Context) -> str:
    direction = " (lower is better)" if test["higher_is_better"] is False else ""
    against = f" against {test['against']}" if test["against"] else ""
    average = f", on average over {len(test['by_run'])} runs" if len(test["by_run"]) > 1 else ""
    score = f"{figure(test['evolved'], _scale(test))} {test['unit']}{direction}"
    return f"{capitalised(test['scored'] or '')} {context.agree('score')} {score}{against}{average}."


def _effect(test: TestResult, context: Context) -> str:
    effect, scale, better = test["effect"], _scale(test), test["higher_is_better"]
    assert effect is not None and test["interval"]
    is_lower = effect <= 0 if better is False else effect < 0
    ends = interval(sorted(-end if is_lower else end for end in test["interval"]), scale)
    if (runs := len(test["by_run"])) > 1 and not test["holds_for_other_runs"]:
        ends += f" in these {runs} runs, which are too few to say how much in others"
    if better is None:
        way = "lower" if is_lower else "higher"
    else:
        way = "worse" if is_lower == better else "better"
    premise = "Had genes played no part in who bred"
    if context.keeps_real_genes:
        premise = "With the same starting genes and family tree, and all else left to chance"
    return (
        f"{premise}, {context.agree('they')} would score about {figure(test['neutral'], scale)}, so "
        f"{context.agree('they are')} {way} by {difference(effect, scale)} (95% interval {ends})."
    )


def _odds(test: TestResult, tests: int) -> str:
    p, corrected = test["p"], chance(test["p_adjusted"])
    if test["p_adjusted"] == test["p_trials"] and corrected != chance(p) and p <= SIGNIFICANCE:
        figures = f"(p = {chance(p)}, or {corrected} when corrected for the luck of the sample and the arena)"
    elif tests == 1:
        figures = f"(p = {chance(p)})"
    elif corrected == chance(p):
        figures = f"(p = {corrected}, also when corrected for {tests} tests)"
    else:
        figures = f"(p = {chance(p)}, or {corrected} when corrected for {tests} tests)"
    often = f"about 1 time in {round(1 / p):,}" if p < 0.2 else f"about {p:.0%} of the time"
    if test["higher_is_better"] is None:
        return f"Chance alone would stray as far, either way, {often} {figures}."
    if len(test["by_run"]) == 1:
        drops = len(test["by_run"][0]["drops"])
        return f"Chance did at least as well in {round(p * (drops + 1)) - 1} of {drops} tries {figures}."
    return f"Chance alone would do as well {often} {figures}."


def _rise(test: TestResult, context: Context) -> str:
    if not (rise := context.rise):
        return ""
    scale = max(abs(rise.rival), abs(rise.evolved))
    then = f"at {span_start(context.start_ticks)}" if any(context.start_ticks) else "among the founders"
    now = f"for {test['scored']}" if context.is_chosen and not any(context.start_ticks) else "at the end"
    moved = rise.evolved - rise.rival
    size = ("-" if moved < 0 else "+") + difference(moved, scale) if rise.sign else figure(moved, scale)
    return (
        f"Side by side in more arenas, the score is {figure(rise.rival, scale)} {then} and "
        f"{figure(rise.evolved, scale)} {now}, a change of {size} "
        f"(95% interval {interval(rise.interval, scale)})."
    )


def _by_standing(test: TestResult, rival_type: str, verbs: Sequence[str]) -> dict[str, list[Comparison]]:
    """`verbs` are for rivals that the evolved genes are ahead of, for those they are behind, and the rest."""
    ahead, behind, undecided = verbs
    groups: dict[str, list[Comparison]] = {verb: [] for verb in verbs}
    for one in test["comparisons"]:
        if one["type"] == rival_type:
            is_ahead = (one["interval"][0] > 0) == (test["higher_is_better"] is not False)
            standing = ahead if is_ahead else behind
            groups[undecided if one["verdict"] == "not shown" else standing].append(one)
    return {verb: rivals for verb, rivals in groups.items() if rivals}


def _against(test: TestResult, score: float, other: float) -> str:
    return f"({figure(score, _scale(test))} against {figure(other, _scale(test))})"


def _yardsticks(test: TestResult, context: Context) -> str:
    verbs = ["are above", "are below"] if test["higher_is_better"] is None else ["beat", "fall short of"]
    clauses = []
    for verb, rivals in _by_standing(test, "yardstick", [*verbs, "are not shown to differ from"]).items():
        names = [f"“{one['name']}” {_against(test, one['evolved'], one['score'])}" for one in rivals]
        clauses.append(f"{context.agree('they ' + verb)} {listed(names)}")
    return capitalised(f"{'; '.join(clauses)}.") if clauses else ""


def _knockouts(test: TestResult) -> str:
    verbs = ["score lower", "score higher"] if test["higher_is_better"] is None else ["do worse", "do better"]
    clauses = []
    for verb, rivals in _by_standing(test, "knockout", [*verbs, "are not shown to differ"]).items():
        names = [f"with {one['name']} {_against(test, one['score'], one['evolved'])}" for one in rivals]
        clauses.append(f"{verb} {listed(names)}")
    return f"The same genes {'; they '.join(clauses)}." if clauses else ""
