"""`evolarium.sweep`."""

import contextlib
import logging
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from evolarium.errors import EvolariumError, InputError
from evolarium.jobs.local import WorkerDiedError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import load_plugin_file
from evolarium.shell import expand_home
from evolarium.storage.files import require_writable
from evolarium.storage.tables import write_table
from evolarium.sweeps.folder import Entry, SweepFolder
from evolarium.sweeps.grid import RunId
from evolarium.sweeps.no_effect import tell_of_unused_genes, unreached_changes
from evolarium.sweeps.one_run import FinishedRun, make_run
from evolarium.sweeps.plan import SweepPlan, read_plan
from evolarium.sweeps.results import Results

_MOST_REPEATED_RUNS = 8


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
    With `out`, the results are kept in that folder, and the same call again finishes what is missing,
    such as seeds that have been added.
    It uses `workers` local processes, all cores by default, or the Dask cluster at `scheduler`.
    `progress(done, total)` is called as runs finish.
    """
    load_plugin_file(plugin)
    if out is not None:
        require_writable(expand_home(out))
    checked = read_plan(plan)
    if checked.keep_runs and out is None:
        raise InputError("keep_runs needs a folder to keep them in. Give one as out.")
    with tempfile.TemporaryDirectory() if out is None else contextlib.nullcontext(out) as folder:
        return run_sweep(checked, SweepFolder(expand_home(folder)), workers, scheduler, progress).results


def run_sweep(
    plan: SweepPlan,
    folder: SweepFolder,
    workers: object,
    scheduler: str | None,
    progress: Callable[[int, int], None] | None,
) -> Swept:
    """However it ends, short of a kill, the result files hold every run that has finished."""
    report, total = progress or (lambda done, total: None), plan.grid.runs
    folder.require_room_for(plan)
    tell_of_unused_genes(plan)
    with contextlib.ExitStack() as held:
        pool = held.enter_context(Workers(workers, scheduler))
        if folder.is_sweep and folder.world_code().may_differ_from(plan.base.world_type):
            _require_same_runs(plan, folder, pool)
        add = held.enter_context(folder.claimed(plan))
        plan = replace(plan, has_one_arena=folder.has_one_arena)
        missing = _missing_runs(plan, folder)
        work = partial(make_run, plan, folder.scratch.resolve() if scheduler is None else None)
        try:
            report(total - len(missing), total)
            for done, outcome in enumerate(pool.outcomes(work, missing), total - len(missing) + 1):
                add(store_run(plan, folder, *outcome))
                report(done, total)
        finally:
            pool.close()
            results = Results(folder)
            table = results.table()
            write_table(table, folder.csv_file)
            write_table(table, folder.parquet_file)
    for sentence in unreached_changes(results):
        logging.getLogger("evolarium").warning(sentence)
    return Swept(table, len(missing))


def _require_same_runs(plan: SweepPlan, folder: SweepFolder, pool: Workers) -> None:
    """Where no fingerprint can tell, a few settings are run again, and must end as they did."""
    finished = {entry["setting"]: entry for entry in folder.entries() if entry["status"] == "ok"}
    entries = list(finished.values())[:_MOST_REPEATED_RUNS]
    digests = {RunId(entry["setting"], entry["seed"]): entry["digest"] for entry in entries}
    for run, again in pool.results(partial(make_run, replace(plan, keep_runs=False), None), digests):
        if not isinstance(again, FinishedRun) or again.data.digest != digests[run]:
            raise folder.mismatch(["code"])


def _is_there(path: Path) -> bool:
    """A power cut can leave a file empty."""
    return path.is_dir() or (path.is_file() and path.stat().st_size > 0)


def _missing_runs(plan: SweepPlan, folder: SweepFolder) -> list[RunId]:
    """Those that have not finished, or that lack a file."""
    is_whole = {}
    for entry in folder.entries():
        run = RunId(entry["setting"], entry["seed"])
        files = [folder.data_file(run)] if entry.get("course") else []
        if plan.keep_runs and entry["status"] == "ok":
            files.append(folder.run_dir(plan.grid, run))
        is_whole[run] = not entry.get("retry") and all(map(_is_there, files))
    return [run for run in plan.grid.fair_order() if not is_whole.get(run)]


def store_run(
    plan: SweepPlan,
    folder: SweepFolder,
    run: RunId,
    finished: FinishedRun | EvolariumError | None,
    error: EvolariumError | None,
) -> Entry:
    """Write a run's files, and return its line of the journal."""
    if isinstance(finished, EvolariumError):
        raise finished
    if finished is None:
        failure = {"status": "failed", "reason": " ".join(str(error).split()), "measures": {}}
        # A worker's death may be the machine's doing, so the next call tries that run again.
        return run._asdict() | failure | {"retry": isinstance(error, WorkerDiedError)}
    finished.data.write(folder.data_file(run))
    if finished.files:
        folder.keep_run(plan.grid, run, finished.files)
    return run._asdict() | {
        "status": "ok",
        "digest": finished.data.digest,
        "stopped_by": finished.stopped_by,
        "course": True,
        "measures": finished.measures,
    }
