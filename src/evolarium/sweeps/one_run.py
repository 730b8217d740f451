"""One run of a sweep, as a worker makes it. All that is to be kept travels back in the answer."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evolarium.arenas.arena import FIRST_ARENA_SEED
from evolarium.arrays import Array
from evolarium.engine.world import World
from evolarium.errors import EvolariumError
from evolarium.evidence.sampling import arena_of, sample_of
from evolarium.kinds.accounts import account, classified
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import as_columns, statistics_row
from evolarium.storage.files import write_failure
from evolarium.sweeps.folder import RunData
from evolarium.sweeps.grid import RunId
from evolarium.sweeps.plan import SweepPlan, score_column

_RESIDENTS = 20
MOST_ROWS = 500


class FinishedRun(NamedTuple):
    measures: dict[str, float | None]
    stopped_by: str | None
    data: RunData
    files: dict[str, bytes]
    """The run's folder, if it is to be kept."""


class Thinning:
    """Keeps evenly spaced rows of a run whose length is not known beforehand.

    The spacing is a power of two, so that runs of different lengths have rows at the same ticks.
    """

    def __init__(self, world: World[Any]) -> None:
        is_generational = world.default_generations is not None
        self._clock, self._spacing = ("generation", 1) if is_generational else ("tick", world.sample_every)
        self._rows: list[dict[str, float]] = []
        self._start = -1.0

    def begin_with(self, row: dict[str, float]) -> None:
        """For a replay, whose course leaves out the run before it."""
        self.add(row)
        self._start = row["tick"]

    def add(self, row: dict[str, float]) -> None:
        if row[self._clock] % self._spacing == 0 and row["tick"] > self._start:
            self._rows.append(row)
        while len(self._rows) >= MOST_ROWS:
            self._spacing *= 2
            self._rows = [row for row in self._rows if row[self._clock] % self._spacing == 0]

    def columns(self, last: dict[str, float]) -> dict[str, Array]:
        rows = [*(row for row in self._rows if row["tick"] < last["tick"]), last]
        return as_columns(rows)


def make_run(plan: SweepPlan, scratch: Path | None, run: RunId) -> FinishedRun | EvolariumError:
    """`scratch` is where a kept run grows; by default, among the worker's temporary files.

    An error that is returned is the disk's, and so no failure of the run.
    """
    simulation = plan.begin(run)
    thinning, files = Thinning(simulation.world), {}
    if plan.start:
        thinning.begin_with(statistics_row(simulation.world))
    if plan.keep_runs:
        try:
            files = _run_recorded(simulation, thinning, scratch)
        except EvolariumError as error:
            if isinstance(error.__context__, OSError):
                return error
            raise
    else:
        _run_forgetting(simulation, thinning)
    return _measured(simulation, thinning, files, plan.has_one_arena)


def measure_recorded(simulation: Simulation, has_one_arena: bool) -> FinishedRun:
    """The same of a run that was made elsewhere, as it stands."""
    thinning = Thinning(simulation.world)
    _thin_history(simulation, thinning)
    return _measured(simulation, thinning, {}, has_one_arena)


def _thin_history(simulation: Simulation, thinning: Thinning) -> None:
    stats = simulation.history.table("stats")
    for values in zip(*stats.values(), strict=True):
        thinning.add(dict(zip(stats, values, strict=True)))


def _measured(
    simulation: Simulation, thinning: Thinning, files: dict[str, bytes], has_one_arena: bool
) -> FinishedRun:
    world = simulation.world
    digest, measures = simulation.digest(), statistics_row(world)
    arena = arena_of(world)
    if not has_one_arena:  # With an arena for each seed, an interval over the seeds holds over arenas too.
        arena = replace(arena, seed=FIRST_ARENA_SEED + simulation.seed)
    stats, samples = thinning.columns(measures), {}
    for assay in world.assays:
        column = score_column(assay)
        if is_alive := len(world.members(assay.species)) > 0:
            samples[column] = sample_of(world, assay)[1]
        if assay.headline:
            measures[column] = float(assay.score(samples[column].copy(), arena)) if is_alive else math.nan
    residents = {species: genomes[:_RESIDENTS] for species, genomes in arena.residents.items()}
    finite = {
        name: np.asarray(value).item() if math.isfinite(value) else None for name, value in measures.items()
    }
    taxa = [account(members, taxon) for members in classified(world) for taxon in range(len(members.taxa))]
    data = RunData(digest, stats, samples, residents, taxa if classified(world) else None)
    return FinishedRun(finite, simulation.stopped_by, data, files)


def _run_forgetting(simulation: Simulation, thinning: Thinning) -> None:
    """Memory stays flat however long the run."""
    length = simulation.settings.length
    while not simulation.is_over(length):
        simulation.stride(length.ticks)
        for row in simulation.history.new_statistics:
            thinning.add(row)
        simulation.history.forget_latest()


def _run_recorded(simulation: Simulation, thinning: Thinning, scratch: Path | None) -> dict[str, bytes]:
    if scratch and not scratch.is_dir():  # The sweep's folder has been moved.
        scratch = None
    try:
        room = tempfile.TemporaryDirectory(dir=scratch)
    except OSError as error:
        raise write_failure(scratch or Path(tempfile.gettempdir()), error) from None
    with room as temporary:
        with Run.create(simulation, Path(temporary)) as run:
            run.run_to(simulation.settings.length)
        _thin_history(simulation, thinning)
        files = (path for path in run.folder.path.rglob("*") if path.is_file())
        return {
            path.relative_to(run.folder.path).as_posix(): path.read_bytes()
            for path in files
            if path != run.folder.lock_file
        }
