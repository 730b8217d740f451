"""`evolarium.sweep`."""

import contextlib
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import load_plugin, read_plugin
from evolarium.runs.snapshot import software
from evolarium.storage.tables import write_table
from evolarium.sweeps.folder import Entry, SweepFolder
from evolarium.sweeps.plan import SweepPlan, read_plan
from evolarium.sweeps.results import carry_out, missing_runs, results_table


class Swept(NamedTuple):
    results: pa.Table
    ran: int
    """The runs that this call made. The rest were there already."""


def sweep(
    plan: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    plugin: str | Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> pa.Table:
    """Run a grid of settings times seeds, and return a row for each run.

    `plan` is a sweep file, or a dict with the same keys, whose `world` may also be a class or a Python file.
    With `out`, the results are kept in that folder, and the same call again finishes what is missing.
    It uses `workers` local processes, all cores by default, or the Dask cluster at `scheduler`.
    `progress(done, total)` is called as runs finish.
    """
    if plugin is not None:
        load_plugin(read_plugin(Path(plugin)))
    checked = read_plan(plan)
    with tempfile.TemporaryDirectory() if out is None else contextlib.nullcontext(out) as folder:
        return run_sweep(checked, SweepFolder(Path(folder)), workers, scheduler, progress).results


def run_sweep(
    plan: SweepPlan,
    folder: SweepFolder,
    workers: object,
    scheduler: str | None,
    progress: Callable[[int, int], None] | None,
) -> Swept:
    """However it ends, short of a kill, the result files hold every run that has finished."""
    description, report = plan.description(), progress or (lambda done, total: None)
    folder.require_room_for(description)
    with Workers(workers, scheduler) as pool, folder.claimed(description, software()) as add:
        missing = missing_runs(plan, folder)
        done = plan.runs - len(missing)

        def keep(entry: Entry) -> None:
            nonlocal done
            add(entry)
            done += 1
            report(done, plan.runs)

        try:
            report(done, plan.runs)
            carry_out(plan, missing, pool, keep)
        finally:
            pool.close()
            results = results_table(folder)
            for file in (folder.csv_file, folder.parquet_file):
                write_table(results, file)
    return Swept(results, len(missing))
