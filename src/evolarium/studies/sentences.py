"""Verdicts in words that a pupil can read."""

import math
from collections import Counter
from collections.abc import Sequence

from evolarium.engine.assays import Assay
from evolarium.engine.world import species_of
from evolarium.plugins.registry import WorldType
from evolarium.studies.cases import Circumstances, Flaw, Measured
from evolarium.studies.results import ClaimResult, TestResult, paragraph

_LEVEL = 0.05
"""Scores that differ by no more than this share count as level."""
_REASONS = {
    Flaw.ABSENT: "there were no {plural}",
    Flaw.EXTINCT: "the {plural} died out",
    Flaw.TOO_SHORT: "the run is too short: most of the {plural} were already there when its record began",
    Flaw.UNACCOUNTED: "the births on record do not account for the genes of the {plural}",
    Flaw.UNSCORED: "the {assay} assay gave a score that is not a number",
}
_INTERVENTIONS = {
    "select": "hand-picked individual",
    "press": "key press",
    "kill": "kill",
    "drop_food": "drop of food",
    "release": "release",
    "change": "change of parameters",
}
_IRREGULAR = {
    "key press": "key presses",
    "drop of food": "drops of food",
    "change of parameters": "changes of parameters",
}


def figure(value: float | None, beside: float | None = None) -> str:
    """A score to about three figures, or to as many decimals as the score that it stands `beside`."""
    if value is None or not math.isfinite(value):
        return "–"
    size = abs(beside or value)
    if 0 < size < 1e-4 or size >= 1e12:
        return f"{value:.3g}"
    decimals = 0 if size == 0 else max(0, (2 if size >= 1 else 1) - math.floor(math.log10(size)))
    return f"{round(value, decimals) + 0.0:,.{decimals}f}"


def chance(p: float) -> str:
    """Rounded up, so that a p just over a threshold never reads as on it."""
    places = max(2, 1 - math.floor(math.log10(p)))
    return f"{math.ceil(round(p * 10**places, 6)) / 10**places:.{places}f}".rstrip("0").rstrip(".")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else _IRREGULAR.get(noun, noun + 's')}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def plural_of(world_type: WorldType, species: str) -> str:
    return species_of(world_type)[species].plural


def reason(world_type: WorldType, assay: Assay, flaws: Sequence[Flaw], runs: int) -> str:
    words = {"plural": plural_of(world_type, assay.species), "assay": assay.name}
    parts = [
        ("" if runs == 1 else f"in {count} of {runs} runs ") + _REASONS[flaw].format(**words)
        for flaw, count in Counter(flaws).items()
    ]
    advice = " Let it run for longer." if Flaw.TOO_SHORT in flaws else ""
    return f"{capitalised('; '.join(parts))}.{advice}"


def verdict(world_type: WorldType, test: TestResult, tests: int, runs: Sequence[Measured]) -> str:
    subject = f"the {_possessive(plural_of(world_type, test['species']))} {test['assay']}"
    if test["reason"]:
        return f"There is no telling whether selection improved {subject}. {test['reason']}"
    if test["verdict"] == "selected":
        opening = f"Selection improved {subject}."
    else:
        opening = f"It is not shown that selection improved {subject}."
    parts = [opening, _effect(test), _odds(test, tests), _standing(test, runs), _knockouts(test)]
    return " ".join(filter(None, parts))


def _possessive(plural: str) -> str:
    return plural + ("'" if plural.endswith("s") else "'s")


def _effect(test: TestResult) -> str:
    evolved, scale = test["evolved"], _scale(test)
    assert test["effect"] is not None and test["interval"]
    sign = 1 if test["higher_is_better"] else -1
    gain, (low, high) = sign * test["effect"], sorted(sign * end for end in test["interval"])
    if gain < 0:
        low, high = -high, -low
    average = f", on average over {len(test['by_run'])} runs" if len(test["by_run"]) > 1 else ""
    # At the scores' own precision, a small difference would read as "worse by 0.00".
    difference = figure(abs(gain), None if figure(abs(gain), scale) == figure(0, scale) else scale)
    direction = "" if test["higher_is_better"] else " (lower is better)"
    return (
        f"They score {figure(evolved, scale)} {test['unit']}{direction}{average}. Had genes played no part "
        f"in who bred, they would score about {figure(test['neutral'], scale)}, so they are "
        f"{'worse' if gain < 0 else 'better'} by {difference} "
        f"(95% interval {figure(low, scale)} to {figure(high, scale)})."
    )


def _scale(test: TestResult) -> float:
    return max(abs(test["evolved"] or 0), abs(test["neutral"] or 0))


def _odds(test: TestResult, tests: int) -> str:
    p, corrected = test["p"], chance(test["p_adjusted"])
    if tests == 1:
        figures = f"(p = {chance(p)})"
    elif corrected == chance(p):
        figures = f"(p = {corrected}, also when corrected for {tests} tests)"
    else:
        figures = f"(p = {chance(p)}, or {corrected} when corrected for {tests} tests)"
    if len(test["by_run"]) == 1:
        drops = len(test["by_run"][0]["drops"])
        return f"Chance did at least as well in {round(p * (drops + 1)) - 1} of {drops} tries {figures}."
    often = f"about 1 time in {round(1 / p):,}" if p < 0.2 else f"about {p:.0%} of the time"
    return f"Chance alone would do as well {often} {figures}."


def _standing(test: TestResult, runs: Sequence[Measured]) -> str:
    evolved, scale = test["evolved"] or 0.0, _scale(test)
    is_trimmed = any(run.circumstances.start_tick for run in runs)
    rivals = {"their oldest ancestors on record" if is_trimmed else "their founders": test["founders"]}
    rivals |= {f"“{name}”": value for name, value in test["yardsticks"].items()}
    groups: dict[str, list[str]] = {"beat": [], "are level with": [], "fall short of": []}
    for name, value in rivals.items():
        if value is not None:
            is_level = abs(evolved - value) <= _LEVEL * max(abs(evolved), abs(value))
            is_ahead = (evolved > value) == test["higher_is_better"]
            standing = "are level with" if is_level else "beat" if is_ahead else "fall short of"
            groups[standing].append(f"{name} ({figure(value, scale)})")
    clauses = [f"{standing} {listed(names)}" for standing, names in groups.items() if names]
    return f"They {'; they '.join(clauses)}." if clauses else ""


def _knockouts(test: TestResult) -> str:
    scores = [f"{figure(value, _scale(test))} with {name}" for name, value in test["knockouts"].items()]
    return f"The same genes score {listed(scores)}." if scores else ""


def notes(world_type: WorldType, assays: Sequence[Assay], runs: Sequence[Measured]) -> list[str]:
    """What belongs beside the verdicts."""
    told = [note for run in runs for note in _notes_on(world_type, run.circumstances)]
    for species in dict.fromkeys(assay.species for assay in assays):
        plural, number = plural_of(world_type, species), [a.species for a in assays].index(species)
        if rescues := sum(run.circumstances.rescues[species] for run in runs):
            told.append(f"The {plural} needed {counted(rescues, 'rescue')} to keep going.")
        extinct = sum(run.scores[number].flaw is Flaw.EXTINCT for run in runs)
        if 0 < extinct < len(runs):
            told.append(
                f"The {plural} died out in {extinct} of {len(runs)} runs. "
                "Those runs count too, with their last members."
            )
    return list(dict.fromkeys(told))


def _notes_on(world_type: WorldType, run: Circumstances) -> list[str]:
    told = []
    if run.interventions:
        deeds = [counted(count, _INTERVENTIONS.get(kind, kind)) for kind, count in run.interventions.items()]
        told.append(
            f"A person interfered with this run ({listed(deeds)}), so some of what was selected may be "
            "their doing."
        )
    if not run.selection:
        told.append(
            "Selection was switched off, so this is the control: “selected” should come up "
            "at most 1 time in 20."
        )
    if run.start_tick:
        told.append(
            f"Older births are no longer on record, so the verdict covers ticks {run.start_tick:,} "
            f"to {run.tick:,}, starting from the real genes of that time."
        )
    elif run.imported:
        plurals = [plural_of(world_type, name) for name in run.imported]
        told.append(
            f"The first {listed(plurals)} came from gene files. "
            "Chance starts from the same genes, so the verdict is on what has changed since."
        )
    return told


def seed_list(seeds: Sequence[int]) -> str:
    if len(seeds) > 2 and list(seeds) == list(range(seeds[0], seeds[0] + len(seeds))):
        return f"seeds {seeds[0]} to {seeds[-1]}"
    return f"{'seed' if len(seeds) == 1 else 'seeds'} {listed([str(seed) for seed in seeds])}"


def account(
    world_type: WorldType,
    heading: str,
    tests: Sequence[TestResult],
    remarks: Sequence[str],
    claims: Sequence[ClaimResult],
) -> str:
    """All that `verify` prints."""
    blocks = [heading]
    for test in tests:
        title = f"{capitalised(plural_of(world_type, test['species']))}, {test['assay']}: {test['verdict']}"
        blocks.append(f"{title}\n{paragraph(test['sentence'], '  ')}")
    blocks += map(paragraph, remarks)
    for preset in dict.fromkeys(claim["preset"] for claim in claims):
        blocks.append(f"Claims, with the preset {preset}" if preset else "Claims, with no preset")
        blocks += [
            f"{paragraph(claim['claim'].rstrip('.') + ': ' + claim['verdict'], '  ')}\n"
            f"{paragraph('Test: ' + claim['criterion'], '    ')}\n"
            f"{paragraph('Seen: ' + claim['seen'], '    ')}"
            for claim in claims
            if claim["preset"] == preset
        ]
    return "\n\n".join(blocks)
