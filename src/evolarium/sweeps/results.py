"""Carries out a sweep's runs, and makes the table of their results."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from evolarium.jobs.local import WorkerDiedError
from evolarium.jobs.workers import Workers
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import statistics_row
from evolarium.studies.sampling import arena_of, sample_of
from evolarium.sweeps.folder import Entry, SweepFolder
from evolarium.sweeps.plan import SweepPlan, score_column

TEXT_COLUMNS = ("status", "reason", "digest")


def _run(plan: SweepPlan, number: int) -> Entry:
    settings = plan.settings(number)
    simulation = Simulation.start(settings, threads=1)
    world, length = simulation.world, settings.length
    while length.done(world) < length.total:
        simulation.stride(length.ticks)
        # Only the end counts, so memory stays flat however long the run.
        for past in (world.birth_log, world.death_log, simulation.history.new_statistics):
            past.clear()
    digest, measures, arena = simulation.digest(), statistics_row(world), arena_of(world)
    for assay in (assay for assay in world.assays if assay.headline):
        is_alive = len(world.members(assay.species)) > 0
        score = float(assay.score(sample_of(world, assay)[1], arena)) if is_alive else math.nan
        measures[score_column(assay)] = score
    finite = {
        name: np.asarray(value).item() if math.isfinite(value) else None for name, value in measures.items()
    }
    return {"run": number, "status": "ok", "reason": None, "digest": digest, "measures": finite}


def _free_name(name: str, taken: Mapping[str, Any], prefix: str) -> str:
    while name in taken:
        name = prefix + name
    return name


def missing_runs(plan: SweepPlan, folder: SweepFolder) -> list[int]:
    finished = {entry["run"] for entry in folder.entries() if not entry.get("retry")}
    return [number for number in range(plan.runs) if number not in finished]


def carry_out(plan: SweepPlan, numbers: list[int], workers: Workers, keep: Callable[[Entry], None]) -> None:
    for number, entry, error in workers.outcomes(partial(_run, plan), numbers):
        failure = {"run": number, "status": "failed", "reason": " ".join(str(error).split()), "digest": None}
        # A worker's death may be the machine's doing, so the next call tries that run again.
        keep(entry or failure | {"measures": {}, "retry": isinstance(error, WorkerDiedError)})


def results_table(folder: SweepFolder) -> pa.Table:
    """A row for each finished run, in the plan's order."""
    description = folder.read_description()
    seeds, vary = description["seeds"], dict(description["vary"])
    shape = (*map(len, vary.values()), len(seeds))
    runs = math.prod(shape)
    texts = {name: np.full(runs, None) for name in TEXT_COLUMNS}
    measures: dict[str, Any] = {}
    fractional = set()
    for entry in folder.entries():
        for name, column in texts.items():
            column[entry["run"]] = entry[name]
        for name, value in entry["measures"].items():
            if name not in measures:
                measures[name] = np.full(runs, np.nan)
            measures[name][entry["run"]] = value
            if not isinstance(value, int):
                fractional.add(name)
    rows = texts["status"].nonzero()[0]
    *positions, turns = np.unravel_index(rows, shape)
    columns = {"seed": pa.array(seeds).take(turns)}
    for (key, values), position in zip(vary.items(), positions, strict=True):
        columns[_free_name(key, columns | texts, "param_")] = pa.array(values).take(position)
    columns |= {name: pa.array(column[rows], pa.string()) for name, column in texts.items()}
    for name, column in measures.items():
        numbers = pa.array(column[rows], mask=np.isnan(column[rows]))
        columns[_free_name(name, columns, "final_")] = (
            numbers if name in fractional else numbers.cast(pa.int64())
        )
    return pa.table(columns)
