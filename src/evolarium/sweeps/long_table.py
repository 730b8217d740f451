"""Every run's time series as one long table, made a few runs at a time."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from evolarium.errors import InputError
from evolarium.sweeps.grid import CASE, RunId
from evolarium.sweeps.results import Results, free_name

_RUNS_AT_ONCE = 50


def long_table(results: Results) -> pa.RecordBatchReader:
    """`seed`, `case`, each varied key, and the statistics from `tick` on."""
    results.require_some()
    grid, runs = results.grid, results.runs(results.has_data)
    _tell_of_gaps(results)
    fields = {"seed": pa.int64(), CASE: pa.string()}
    columns = {CASE: CASE} if grid.cases else {}
    for key, values in grid._replace(cases=()).axes.items():
        columns[key] = free_name(key, {*fields, "tick"}, "param_")
        fields[columns[key]] = pa.array(values).type
    statistics = {}
    for name, is_whole in results.statistics.items():
        statistics[name] = free_name(name, fields, "measured_")
        fields[statistics[name]] = pa.int64() if is_whole else pa.float64()
    schema = pa.schema(fields)

    def rows(run: RunId) -> pa.RecordBatch:
        stats = results.data(run).stats
        fixed = {"seed": run.seed} | {columns[key]: value for key, value in grid.values(run.setting).items()}
        measured = {column: stats[name] for name, column in statistics.items() if name in stats}
        arrays = [
            pa.array(measured[name], arrow_type, mask=np.isnan(measured[name]))
            if name in measured
            else pa.repeat(pa.scalar(fixed.get(name), arrow_type), len(stats["tick"]))
            for name, arrow_type in fields.items()
        ]
        return pa.record_batch(arrays, schema=schema)

    def batches() -> Iterator[pa.RecordBatch]:
        for start in range(0, len(runs), _RUNS_AT_ONCE):
            yield pa.concat_batches([rows(run) for run in runs[start : start + _RUNS_AT_ONCE]])

    return pa.RecordBatchReader.from_batches(schema, batches())


def taxa_accounts(results: Results) -> Iterator[dict[str, Any]]:
    """Every kind of every run, each after its run's `seed`, `case` and varied values."""
    results.require_some()
    _tell_of_gaps(results)
    for run in results.runs(results.has_data):
        if (taxa := results.data(run).taxa) is None:
            raise InputError(
                f"{results.folder.path} has no kinds. Its world tracks none, or an older Evolarium made it: "
                "then sweep again into another folder, or export the runs that it has kept."
            )
        values = results.grid.values(run.setting)
        for account in taxa:
            setting = {free_name(key, account, "param_"): value for key, value in values.items()}
            yield {"seed": run.seed, CASE: None} | setting | account


def _tell_of_gaps(results: Results) -> None:
    causes = {
        "have not finished": ~results.finished,
        "failed": results.finished & ~results.ok,
        "were made by an older Evolarium, which kept no time courses (keep_runs = true makes them anew)": (
            results.ok & ~results.has_data
        ),
    }
    gaps = [f"{mask.sum():,} {cause}" for cause, mask in causes.items() if mask.any()]
    told = f"Of the {results.grid.runs:,} runs, {'; '.join(gaps)}."
    if not results.has_data.any():
        raise InputError(f"{results.folder.path} has no time course. {told}")
    if gaps:
        logging.getLogger("evolarium").warning(f"{told} The table goes without them.")
