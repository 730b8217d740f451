"""A sweep's page: its comparisons, its charts, its means, and the file that repeats it."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import tomlkit

from evolarium.errors import EvolariumError
from evolarium.evidence.phrases import interval
from evolarium.evidence.verify import Question
from evolarium.jobs.tasks import Progress
from evolarium.jobs.workers import Workers
from evolarium.reports.charts import Plot
from evolarium.reports.page import render
from evolarium.reports.sweep_charts import Cube, end_charts, pairs_chart, shares_chart
from evolarium.reports.time_series_charts import TimeSeriesCharts
from evolarium.shell import command_line
from evolarium.sweeps import compare_text
from evolarium.sweeps.compare import compare_results
from evolarium.sweeps.contrast import read_contrast
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.grid import shown
from evolarium.sweeps.results import Results
from evolarium.sweeps.shares import shares_of
from evolarium.sweeps.verify import verify_sweep

_MOST_CHARTED, _MOST_UNFOLDED, _MOST_ROWS, _MOST_LEVELS = 80, 12, 1000, 3
_MOST_SCORED_RUNS = 1000
_MOST_VERIFIED_RUNS = 100
"""More would take too long for a report."""
_COUNTERS = ("_births", "_deaths", "_rescues")


def sweep_page(folder: SweepFolder, workers: Workers, progress: Progress | None) -> str:
    results = Results(folder)
    results.require_some()
    description, grid = results.description, results.grid
    cube, over_time = Cube(results), TimeSeriesCharts(results)
    scores = [name for name in description["scores"] if name in results.measures]
    rest = sorted(results.measures, key=lambda name: (name.endswith(_COUNTERS), "_gene_" in name))
    clock = "tick" if "ticks" in description else "generation"
    measures = [name for name in dict.fromkeys(scores + rest) if name != clock or results.stopped_early.any()]
    charts = ((name, _charts(results, cube, over_time, name)) for name in measures)
    charted = dict(itertools.islice(((name, plots) for name, plots in charts if plots), _MOST_CHARTED))
    notes = list(compare_text.circumstances(results, results.ok))
    return render(
        "sweep.html",
        plan=description,
        keys=cube.keys,
        total=grid.runs,
        finished=int(results.finished.sum()),
        settings=grid.settings,
        notes=notes,
        shares=(shares := shares_of(results)),
        shares_chart=shares_chart(results.grid, shares) if shares else None,
        failures=Counter(filter(None, results.texts["reason"].ravel())).most_common(),
        studies=list(_comparisons(results, workers, progress)),
        pooled=_pooled(results, workers, progress),
        scored={name: charted.pop(name) for name in scores if name in charted},
        charted=charted,
        folded=list(charted)[_MOST_UNFOLDED:],
        time_series_note=over_time.note,
        species=results.species,
        measures=measures,
        rows=list(_rows(results, cube, measures)),
        sweep_file=_sweep_file(results),
        shown=shown,
        scale_of=compare_text.scale_of,
        interval=interval,
    )


def _charts(results: Results, cube: Cube, over_time: TimeSeriesCharts, measure: str) -> list[Plot]:
    varies = len(np.unique(results.measures[measure][results.ok])) > 1
    ends = [Plot("At the end", figure) for figure in end_charts(cube, measure)] if varies else []
    return ([] if measure == "tick" else over_time.of(measure)) + ends


def _comparisons(results: Results, workers: Workers, progress: Progress | None) -> Iterator[dict[str, Any]]:
    """What `compare` gives for each key. Of many numbers it takes the extremes; of many names, the first."""
    said = set(compare_text.circumstances(results, np.ones_like(results.ok)))
    for key, levels in results.grid.axes.items():
        if len(levels) < 2:
            continue
        few = list(levels[:_MOST_LEVELS]) if isinstance(levels[0], str) else [min(levels), max(levels)]
        where = {key: few} if len(levels) > _MOST_LEVELS else {}
        contrast = read_contrast(results.grid, key, where)
        is_large = contrast.settings.size * len(results.grid.seeds) > _MOST_SCORED_RUNS
        measures = results.species if is_large else []
        words = ["evolarium", "compare", results.folder.path.resolve().name, "--by", key]
        words += [word for level in where.get(key, ()) for word in ("--where", f"{key}={shown(level)}")]
        words += [word for measure in measures for word in ("--measure", measure)]
        try:
            document: dict[str, Any] = compare_results(results, contrast, measures, {}, workers, progress)
        except EvolariumError as error:
            document = {"comparisons": [], "notes": [str(error)]}
        by_measure = itertools.groupby(document["comparisons"], lambda one: one["measure"])
        groups = {name: list(group) for name, group in by_measure}
        extent = f", for {len(few)} of its {len(levels)} values" if where else ""
        yield {
            "heading": compare_text.heading(contrast) + extent,
            "comparisons": document["comparisons"],
            "notes": [note for note in document["notes"] if note not in said],
            "charts": [
                (name, pairs_chart(key, group), [one["sentence"] for one in group])
                for name, group in groups.items()
            ],
            "command": command_line(*words),
        }


def _pooled(results: Results, workers: Workers, progress: Progress | None) -> dict[str, Any]:
    """What `verify --per-gene` gives, by setting, or why it is not given."""
    folder, grid = results.folder, results.grid
    command = command_line("evolarium", "verify", folder.path.resolve().name, "--per-gene")
    if results.ok.sum() > _MOST_VERIFIED_RUNS:
        too_many = (
            f"A report tests {_MOST_VERIFIED_RUNS} runs at most. With keep_runs = true, this tests all:"
        )
        return {"groups": [], "notes": [too_many], "command": command}
    try:
        document = verify_sweep(folder, Question(per_gene=True), workers, progress)
    except EvolariumError as error:
        return {"groups": [], "notes": [f"That is not tested. {error}"], "command": command}
    groups = []
    for values in map(grid.values, range(grid.settings)):
        tests, genes = (
            [one for one in document[key] if one["setting"] == values] for key in ("tests", "genes")
        )
        if tests or genes:
            groups.append((grid.label(values), tests, genes))
    return {"groups": groups, "notes": document["notes"], "command": command}


def _rows(results: Results, cube: Cube, measures: Sequence[str]) -> Iterator[dict[str, Any]]:
    estimates = [[np.ravel(part) for part in cube.estimate(name, cube.keys)] for name in measures]
    for row in range(min(results.grid.settings, _MOST_ROWS)):
        yield {
            "settings": [shown(value) for value in results.grid.values(row).values()],
            "runs": int(results.ok[row].sum()),
            "estimates": [
                [float(v[row]) if np.isfinite(v[row]) else None for v in both] for both in estimates
            ],
        }


def _sweep_file(results: Results) -> str:
    description = results.description
    entries = {key: description.get(key) for key in ("world", "ticks", "generations", "until", "seeds")}
    params = description["params"]
    if start := description.get("start"):
        entries |= {"start": description["start_name"], "start_ticks": start["ticks"]}
        params = {key: value for key, value in params.items() if key in start["set"]}
    cases = [
        {key: value for key, value in case.items() if key != "genes" and value != {}}
        for case in description.get("cases", ())
    ]
    tables = {
        "keep_runs": (results.folder.path / "runs").is_dir(),
        "vary": dict(description["vary"]),
        "case": cases,
        "params": params,
        "schedule": description["schedule"],
    }
    given = {key: value for key, value in entries.items() if value is not None}
    return tomlkit.dumps(given | {name: table for name, table in tables.items() if table})
