"""`compare`: did the setting make the difference?"""

import contextlib
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.errors import EvolariumError, InputError, unknown
from evolarium.evidence.results import Document
from evolarium.jobs.tasks import Progress
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import load_plugin_file
from evolarium.shell import expand_home
from evolarium.significance import SIGNIFICANCE, holm, reaching_zero
from evolarium.storage.files import write_text
from evolarium.sweeps import compare_text
from evolarium.sweeps.common_arena import CommonScores, common_scores, world_of
from evolarium.sweeps.contrast import Contrast, read_contrast
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.paired import paired_test
from evolarium.sweeps.plan import score_column
from evolarium.sweeps.results import HAPPENED, Results
from evolarium.sweeps.shares import shares_of

MOST_COMPARISONS = 1000
_LOOKS = "looks"
"""A folder with an empty file for each look, named for its number of runs. So two at once lose nothing."""


def compare(
    sweep: str | Path,
    by: str | None = None,
    *,
    measures: Iterable[str] | str = (),
    arena: Mapping[str, Any] | None = None,
    where: Mapping[str, Any] | None = None,
    workers: int | str | None = None,
    scheduler: str | None = None,
    plugin: str | Path | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Test the differences between a sweep's settings, pairing the runs that share a seed.

    `sweep` is its folder, and `by` a varied key or `"case"`. `measures` are columns of its results; by
    default, the headline scores and the populations. Scores are taken anew in one arena, whose parameters
    `arena` changes. `where` keeps to a value, or a list of values, of any varied key.
    The result is the JSON document of `evolarium compare`, and prints as its sentences.
    """
    load_plugin_file(plugin)
    if not isinstance(sweep, str | Path):
        raise InputError("Give the folder of a sweep: the `out` that `sweep` was called with.")
    results = Results(SweepFolder(expand_home(sweep)))
    results.require_some()
    contrast = read_contrast(results.grid, by, where or {})
    asked = [measures] if isinstance(measures, str) else list(measures)
    with Workers(workers, scheduler) as pool:
        return compare_results(results, contrast, asked, arena or {}, pool, progress)


def compare_results(
    results: Results,
    contrast: Contrast,
    asked: Sequence[str],
    arena: Mapping[str, Any],
    workers: Workers,
    progress: Progress | None,
    *,
    is_look: bool = True,
) -> Document:
    """`is_look` is false where nobody is shown the verdicts."""
    score_columns = _score_columns(results)
    names = _known(results, score_columns, asked) if asked else _usual_measures(results)
    pairs = math.comb(len(contrast.levels), 2)
    if pairs * len(names) > MOST_COMPARISONS:
        raise InputError(
            f"That is {pairs * len(names):,} comparisons, past the limit of {MOST_COMPARISONS:,}. "
            f"Choose some values, as in --where {contrast.key}=A --where {contrast.key}=B."
        )
    common, notes = CommonScores({}, {}, {}), []
    if to_score := [name for name in names if name in score_columns]:
        try:
            common = common_scores(results, contrast.all_settings, to_score, arena, workers, progress)
        except InputError as error:
            if asked or arena:
                raise
            notes.append(f"Scores are not compared. {error}")
    elif arena:
        raise InputError("An arena is for an assay's score, and no measure that is compared is one.")
    values = {name: common.scores.get(name) if name in to_score else results.measures[name] for name in names}
    comparisons = [
        _comparison(results, contrast, name, measured, a, b)
        for name, measured in values.items()
        if measured is not None and (asked or name not in to_score or np.isfinite(measured).any())
        for a, b in itertools.combinations(range(len(contrast.levels)), 2)
    ]
    if not any(comparison["pairs"] for comparison in comparisons):
        raise InputError(compare_text.nothing_to_compare(results, contrast, comparisons))
    for comparison, adjusted in zip(comparisons, holm([one["p"] for one in comparisons]), strict=True):
        comparison["p_adjusted"] = adjusted
        comparison["verdict"] = "different" if adjusted <= SIGNIFICANCE else "not shown"
        if comparison["interval"] and adjusted > SIGNIFICANCE:
            comparison["interval"] = list(reaching_zero(comparison["interval"]))
        if comparison["interval"] and comparison["measure"] == HAPPENED and results.counts_outcomes:
            comparison["interval"] = np.clip(comparison["interval"], -1, 1).tolist()  # Of two shares.
        assay = common.assays.get(comparison["measure"])
        comparison["sentence"] = compare_text.sentence(results, contrast, comparison, assay, len(comparisons))
    earlier = record_look(results) if is_look else []
    notes = [
        *compare_text.later_look(earlier, comparisons),
        *compare_text.notes(results, contrast, comparisons, common),
        *notes,
    ]
    document = {
        "world": results.description["world"],
        "by": contrast.key,
        "where": contrast.held,
        "averaged_over": contrast.averaged_over,
        "arena": common.arena if common.scores else None,
        "look": len(earlier) + 1,
        "comparisons": comparisons,
        "notes": notes,
    }
    shares = [
        one for one in shares_of(results) if one["setting"] in map(results.grid.values, contrast.all_settings)
    ]
    if shares:
        document["shares"] = shares
    return Document(document, compare_text.full_text(results, contrast, comparisons, shares, notes))


def _score_columns(results: Results) -> list[str]:
    """Of every assay or, where the world is not at hand, of those that the results have."""
    columns = list(results.description["scores"])
    with contextlib.suppress(InputError):
        columns += map(score_column, world_of(results).assays)
    return columns


def _known(results: Results, score_columns: Sequence[str], asked: Sequence[str]) -> list[str]:
    if not results.ok.any():
        raise InputError(compare_text.nothing_to_compare(results, None, ()))
    known = {name.lower(): name for name in (*results.measures, *score_columns)}
    for name in asked:
        if str(name).strip().lower() not in known:
            raise unknown("measure", str(name), known.values())
    return list(dict.fromkeys(known[str(name).strip().lower()] for name in asked))


def _usual_measures(results: Results) -> list[str]:
    """Chosen without regard to the settings, so that the choice favours no finding."""
    if results.counts_outcomes:
        return [HAPPENED]
    clock = "tick" if "ticks" in results.description else "generation"
    names = [name for name in (*results.species, clock) if name in results.measures]
    varying = [name for name in names if len(np.unique(results.measures[name][results.ok])) > 1]
    return [*results.description["scores"], *(varying or results.species)]


def _comparison(
    results: Results, contrast: Contrast, measure: str, values: Array, a: int, b: int
) -> dict[str, Any]:
    """Each seed is averaged over the other keys, where both of its runs have a value."""
    settings = contrast.settings[[a, b]]
    present = np.isfinite(values[settings])
    both = present.all(axis=0)
    paired = both.any(axis=0)
    sides = np.sum(values[settings], axis=1, where=both)[:, paired] / both.sum(axis=0)[paired]
    test = paired_test(*sides)
    seeds = np.compress(paired, results.grid.seeds).tolist()
    return {
        "measure": measure,
        "a": contrast.levels[a],
        "b": contrast.levels[b],
        **test._asdict(),
        "mean_a": float(sides[0].mean()) if test.pairs else None,
        "mean_b": float(sides[1].mean()) if test.pairs else None,
        "by_seed": [{"seed": s, "a": x, "b": y} for s, x, y in zip(seeds, *sides.tolist(), strict=True)],
        "left_out": [
            {
                "seed": results.grid.seeds[turn],
                "setting": results.grid.values(settings[side, other]),
                "reason": _why_missing(results, measure, (settings[side, other], turn)),
            }
            for side, other, turn in np.argwhere(~present)
        ],
    }


def _why_missing(results: Results, measure: str, at: tuple[int, int]) -> str:
    if not results.ok[at]:
        return "failed" if results.finished[at] else "not finished"
    owners = [name for name in results.species if measure.startswith(name + "_")]
    return "extinct" if owners and results.extinct(max(owners, key=len))[at] else "no value"


def record_look(results: Results) -> list[int]:
    """Each look at a growing sweep is another chance of a false alarm. Gives the runs at each earlier one."""
    folder, finished = results.folder.path / _LOOKS, int(results.finished.sum())
    seen = {int(file.name) for file in folder.glob("*") if file.name.isdecimal()}
    if finished not in seen:
        with contextlib.suppress(EvolariumError):  # A folder that cannot be written cannot grow either.
            write_text(folder / str(finished), "")
    return sorted(runs for runs in seen if runs < finished)
