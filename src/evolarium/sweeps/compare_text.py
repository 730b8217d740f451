"""The sentences and notes of `compare`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.evidence.phrases import chance, counted, figure, interval, listed
from evolarium.evidence.results import paragraph
from evolarium.significance import SIGNIFICANCE
from evolarium.sweeps.common_arena import CommonScores
from evolarium.sweeps.contrast import Contrast
from evolarium.sweeps.grid import Grid, shown
from evolarium.sweeps.no_effect import unreached_changes
from evolarium.sweeps.paired import pairs_needed
from evolarium.sweeps.results import HAPPENED, Results

Comparison = Mapping[str, Any]
_MOST_NAMED = 6
_CAUSES = {
    "extinct": "in which the species died out",
    "failed": "that failed",
    "not finished": "not yet made",
    "no value": "with no value",
}


def _some(items: Sequence[str], separator: str = ", ") -> str:
    rest = len(items) - _MOST_NAMED
    return separator.join(items[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _runs_named(grid: Grid, runs: Iterable[tuple[Mapping[str, Any], int]]) -> str:
    seeds: dict[str, list[str]] = {}
    for values, seed in runs:
        seeds.setdefault(grid.label(values), []).append(str(seed))
    parts = []
    for label, some in seeds.items():
        named = f"{'seed' if len(some) == 1 else 'seeds'} {_some(some)}"
        parts.append(f"{named} with {label}" if label else named)
    return _some(parts, "; ")


def _left_out(grid: Grid, comparison: Comparison) -> str:
    by_reason: dict[str, list[tuple[Mapping[str, Any], int]]] = {}
    for run in comparison["left_out"]:
        by_reason.setdefault(run["reason"], []).append((run["setting"], run["seed"]))
    return listed(
        [
            f"{counted(len(runs), 'run')} {_CAUSES[reason]} ({_runs_named(grid, runs)})"
            for reason, runs in by_reason.items()
        ]
    )


def _no_pairs(contrast: Contrast, comparison: Comparison) -> str:
    a, b = (contrast.label(comparison[side]) for side in "ab")
    return (
        f"The runs with {a} and with {b} have no seed in common that gave a value of "
        f"{comparison['measure']}: {_left_out(contrast.grid, comparison)}."
    )


def nothing_to_compare(results: Results, contrast: Contrast | None, comparisons: Sequence[Comparison]) -> str:
    if contrast and comparisons:
        advice = "" if results.finished.all() else " Give `evolarium sweep` its command again to finish it."
        return _no_pairs(contrast, comparisons[0]) + advice
    if results.ok.any():
        return "This world has no species and no assay. Name a column with --measure."
    return f"Every run failed, so no two settings have a seed in common. See {results.folder.csv_file}."


def scale_of(comparison: Comparison) -> float | None:
    """What to round by, with enough decimals for a small difference between large means."""
    if not comparison["pairs"]:
        return None
    spread = max(map(abs, (comparison["difference"], *(comparison["interval"] or ()))))
    return float(min(max(abs(comparison["mean_a"]), abs(comparison["mean_b"])), 10 * spread or math.inf))


def sentence(
    results: Results, contrast: Contrast, comparison: Comparison, assay: Assay | None, comparisons: int
) -> str:
    if not comparison["pairs"]:
        return _no_pairs(contrast, comparison)
    a, b = (contrast.label(comparison[side]) for side in "ab")
    means, difference = (comparison["mean_b"], comparison["mean_a"]), comparison["difference"]
    what = f"the {assay.species} {assay.name} score" if assay else comparison["measure"]
    what = f"the {what} population" if what in results.species else what
    if what == HAPPENED and results.counts_outcomes:
        what = f"the share of replays in which {results.description['until']} held"
    if comparison["verdict"] == "different":
        finding = f"With {b}, {what} is {'higher' if difference > 0 else 'lower'} than with {a}"
    else:
        finding = f"No difference in {what} is shown between {b} and {a}"
    scale = scale_of(comparison)
    unit = f" ({assay.unit}, in the common arena)" if assay else ""
    text = f"{finding}: {figure(means[0], scale)} against {figure(means[1], scale)}{unit}. "
    text += f"The difference is {figure(difference, scale)}"
    if comparison["interval"]:
        text += f" (95% interval {interval(comparison['interval'], scale)})"
    text += f" over {counted(comparison['pairs'], 'pair')}; p = {chance(comparison['p'])}"
    if comparisons > 1:
        text += f", or {chance(comparison['p_adjusted'])} corrected for {comparisons:,} comparisons"
    left_out = _left_out(contrast.grid, comparison)
    return f"{text}." + (f" Left out with their partners, which may bias it: {left_out}." if left_out else "")


def later_look(earlier: Sequence[int], comparisons: Sequence[Comparison]) -> Iterator[str]:
    """`earlier` has the number of runs at each earlier look."""
    if not earlier:
        return
    looks = len(earlier) + 1
    shown_now = [one for one in comparisons if one["verdict"] == "different"]
    doubtful = dict.fromkeys(one["measure"] for one in shown_now if one["p_adjusted"] * looks > SIGNIFICANCE)
    text = (
        f"This is {'a second look' if looks == 2 else f'look number {looks}'} at these runs, which were also "
        f"compared when there were {_some([f'{runs:,}' for runs in earlier])} of them. Each look is another "
        f"chance of a false alarm, so ask for a corrected p of {SIGNIFICANCE / looks:.2g} or less."
    )
    if doubtful:
        text += f" By that measure, a difference in {_some(list(doubtful))} is in doubt."
    elif shown_now:
        text += " Every difference that is shown has that."
    yield text


def notes(
    results: Results, contrast: Contrast, comparisons: Sequence[Comparison], common: CommonScores
) -> list[str]:
    found = []
    if common.scores:
        values = _some([f"{key} = {shown(value)}" for key, value in common.arena.items()])
        has = f"{values} and otherwise what the settings share" if values else "what the settings share"
        others = ""
        if len(results.species) > 1:
            others = " Any other species in it is drawn from all the settings alike."
        found.append(
            f"Scores are of each run's last population in one common arena, which has {has}. "
            f"Runs with the same seed have the same luck in it.{others}"
        )
    needed = pairs_needed(len(comparisons))
    if (pairs := max(comparison["pairs"] for comparison in comparisons)) < needed:
        found.append(
            f"With {counted(pairs, 'pair')} and {counted(len(comparisons), 'comparison')}, no difference "
            f"could be shown, however large. That takes {needed} pairs: add seeds to the sweep file, "
            "and give `evolarium sweep` its command again."
        )
    compared = np.isin(np.arange(results.grid.settings), contrast.settings)[:, None]
    return found + list(circumstances(results, compared))


def circumstances(results: Results, among: Array) -> Iterator[str]:
    """The runs that did not simply reach their end. `among` masks the settings or runs that count."""

    def named(mask: Array) -> str:
        runs = [(results.grid.values(run.setting), run.seed) for run in results.runs(mask)]
        return f"{counted(len(runs), 'run')} ({_runs_named(results.grid, runs)})"

    for species in results.species:
        if (extinct := results.extinct(species) & among).any():
            yield f"The {species} population ended at 0 in {named(extinct)}."
    if (early := results.stopped_early & among).any():
        yield f"A stop rule ended {named(early)}, so runs are measured at different ticks."
    yield from unreached_changes(results)
    if (failed := results.finished & ~results.ok & among).any():
        yield f"An error ended {named(failed)}. The reasons are in results.csv."
    if unfinished := int(np.sum(~results.finished & among)):
        yield (
            f"The sweep lacks {counted(unfinished, 'run')}. The few that were under way when it stopped "
            "tend to be slow ones, so finish it before you rely on a close result."
        )


def heading(contrast: Contrast) -> str:
    held = f", with {contrast.grid.label(contrast.held)}" if contrast.held else ""
    others = listed(list(contrast.averaged_over))
    return f"by {contrast.key}{held}" + (f", each seed averaged over {others}" if others else "")


def full_text(
    results: Results,
    contrast: Contrast,
    comparisons: Sequence[Comparison],
    shares: Sequence[Mapping[str, Any]],
    said: Sequence[str],
) -> str:
    blocks = [paragraph(f"{results.description['world']}: {heading(contrast)}")]
    blocks += [paragraph(share["sentence"]) for share in shares]
    for one in comparisons:
        title = f"{one['measure']}, {shown(one['b'])} against {shown(one['a'])}: {one['verdict']}"
        blocks.append(f"{title}\n{paragraph(one['sentence'], '  ')}")
    return "\n\n".join(blocks + [paragraph(f"Note: {note}") for note in said])
