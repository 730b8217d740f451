"""Reads a run from its folder or from a saved file. Reading takes no lock and changes nothing."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from evolarium.engine.threads import thread_count
from evolarium.errors import InputError, about, shorten
from evolarium.plugins.code_changes import was_edited
from evolarium.plugins.registry import WorldType, is_world_name
from evolarium.runs import replay
from evolarium.runs.checkpoints import Checkpoints
from evolarium.runs.events import Event
from evolarium.runs.folder.event_log import EventLog
from evolarium.runs.folder.handle import RunHandle
from evolarium.runs.folder.listing import find_run, given_name
from evolarium.runs.history import table_files
from evolarium.runs.layout import RunLayout
from evolarium.runs.record import Record
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import Snapshot, announced, unpack
from evolarium.settings.config import Target
from evolarium.settings.settings import Length
from evolarium.shell import expand_home
from evolarium.storage.archive import DamagedError, read_archive, read_header
from evolarium.storage.chunked_table import ChunkedTable, row_count
from evolarium.storage.folder_lock import FolderLock

log = logging.getLogger("evolarium")
RunSource = Simulation | str | Path
"""A simulation, a run's folder, or a saved file."""


class NoCheckpointError(InputError):
    """A run has no checkpoint that can be read."""


class RunFolder(RunLayout):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.damaged: set[Path] = set()
        """The checkpoints that reading has had to pass over."""

    @property
    def log(self) -> EventLog:
        return EventLog(RunHandle(self.path))

    def lock(self) -> FolderLock:
        return FolderLock(self.path)

    def statistics(self, handle: RunHandle | None = None) -> ChunkedTable:
        """All rows in the folder, even those past its newest checkpoint."""
        files = table_files(handle or RunHandle(self.path.absolute()), "stats")
        table = ChunkedTable("tick", 0, max((span.end for span in files.spans()), default=0))
        table.attach(files)
        return table

    def reached(self) -> int:
        """The furthest tick that was ever saved."""
        tick = self.latest_tick()
        return max(0, self.statistics().end - 1) if tick is None else tick

    def read_events(self) -> list[Event]:
        return self.log.read()

    def world_was_edited(self, world_type: WorldType) -> bool:
        """Whether the world's code has changed since the run was last saved."""
        for file in reversed(self.checkpoints().values()):
            with contextlib.suppress(DamagedError):
                return was_edited(read_header(file), world_type)
        return False

    def newest(self, threads: int | None = None) -> Simulation:
        """The simulation at the newest readable checkpoint, with a warning of whatever is missing."""
        reached = self.reached()  # Asked first, since a writer may be going on.
        simulation = self._simulation(announced(self._newest(threads)))
        if reached > simulation.tick and self.checkpoint_file(reached) not in self.damaged:
            log.warning(
                f"{self.path} had got to tick {reached:,}, but its newest checkpoint is at tick "
                f"{simulation.tick:,}. `evolarium resume` makes the rest again."
            )
        for file in missing_files(self, simulation):
            log.warning(f"{file} is missing. `evolarium resume` writes it again from the checkpoint.")
        if rows := list(missing_rows(self, simulation)):
            listed = ", ".join(rows[:6]) + (" and more" if rows[6:] else "")
            log.warning(f"{self.path} is missing its {listed}. `evolarium rerun` makes a whole copy.")
        return simulation

    def before(self, tick: int, threads: int | None = None) -> Simulation:
        """As `replay.before`. It can go on past the newest checkpoint, by the log."""
        present = self._simulation(self._newest(threads))
        return replay.before(present, tick, threads, self.log.leading_through(present.events, present.tick))

    def at(self, tick: int, threads: int | None = None) -> Simulation:
        """The run as it was at a tick, after that tick's events."""
        present = self.newest(threads)
        events = self.log.leading_through(present.events, present.tick)
        if tick <= present.tick:
            return replay.at(present, tick, threads, events)
        if tick > (last := max(self.checkpoints())):
            raise InputError(f"{self.path} has reached tick {last}, not {tick}. Choose a tick up to that.")
        present.record = Record(self.statistics(), events, Checkpoints())  # Its later ones are damaged.
        present.replay(events)
        return present.run_to(Length(ticks=tick))

    def checkpoint(self, tick: int, threads: int | None = None) -> Simulation:
        self.require_run()
        return self._simulation(announced(self._read(tick, thread_count(threads))))

    def _simulation(self, snapshot: Snapshot) -> Simulation:
        """With the folder's history up to the snapshot."""
        simulation = Simulation.from_snapshot(snapshot)
        simulation.history.attach(handle := RunHandle(self.path.absolute()))
        simulation.origin = handle.identity.as_of(simulation.tick).model_copy(
            update={"name": given_name(self.path)}
        )
        return simulation

    def _read(self, tick: int, threads: int) -> Snapshot:
        file = self.checkpoint_file(tick)
        with about(file):
            snapshot = unpack(RunHandle(self.path).read_checkpoint(tick), threads)
            if snapshot.world.tick != tick:
                raise DamagedError(f"It holds tick {snapshot.world.tick}, so it does not belong here.")
        return snapshot

    def _newest(self, threads: int | None) -> Snapshot:
        self.require_run()
        threads, tried = thread_count(threads), set[int]()
        # Listed afresh each time, since a writer may be adding and thinning meanwhile.
        while ticks := self.checkpoints().keys() - tried:
            tried.add(tick := max(ticks))
            try:
                return self._read(tick, threads)
            except DamagedError as error:
                log.warning(f"{error} Trying the checkpoint before it.")
                self.damaged.add(self.checkpoint_file(tick))
            except InputError:
                if self.checkpoint_file(tick).exists():
                    raise
        raise NoCheckpointError(
            f"{self.path} has no readable checkpoint. "
            f"To run the same settings from the start, use `evolarium run` on {self.settings_file}."
        )


def missing_files(folder: RunLayout, simulation: Simulation) -> list[Path]:
    """Those that a checkpoint has all it takes to write again."""
    files = [folder.settings_file, folder.provenance_file, folder.events_file]
    files += [folder.founders_file(species) for species in simulation.settings.genes]
    return [file for file in files if not file.exists()]


def missing_rows(folder: RunLayout, simulation: Simulation) -> Iterator[str]:
    """Of a simulation at its folder's newest checkpoint."""
    history = simulation.history
    for first, end in history.tables["stats"].gaps(_recorded_from(folder, simulation, "stats")):
        if _had_statistics(simulation, first, end):
            yield f"statistics for ticks {first:,} to {end - 1:,}"
    for name, counted in (("births", "births with ids"), ("deaths", "deaths numbered")):
        table, ancestors = history.tables[name], history.ancestors.tables[name]
        start = _recorded_from(folder, simulation, name)
        if ancestors.first < ancestors.end or history.whole_size(name) >= table.budget / 2:
            start = table.first  # The budget has taken those before, or may have.
        for first, end in table.gaps(start):
            yield f"{counted} {first:,} to {end - 1:,}"
        for first, end in ancestors.gaps(ancestors.first):
            yield f"ancestors' {counted} {first:,} to {end - 1:,}"


def _recorded_from(folder: RunLayout, simulation: Simulation, name: str) -> int:
    """A run that began from a lone checkpoint never had the rows before it."""
    starts = folder.provenance().get("history_from")
    if isinstance(starts, dict) and isinstance(start := starts.get(name), int):
        return start
    # Older folders do not say. One that began at tick 0 keeps that checkpoint.
    return 0 if 0 in simulation.history.checkpoints else simulation.history.tables[name].first


def _had_statistics(simulation: Simulation, first: int, end: int) -> bool:
    """A run that stops between two rows leaves a gap with nothing in it."""
    if simulation.generation is None:
        every = simulation.world.sample_every
        next_row = (first + every - 1) // every * every
        return next_row < end
    if not first:
        return True
    table = simulation.history.tables["stats"]
    earlier = next(filter(row_count, table.up_to(first).parts(newest_first=True)), None)
    later = next(filter(row_count, table.parts(end)), None)
    following = later["generation"][0] if later else simulation.generation + 1
    return earlier is None or bool(following > earlier["generation"][-1] + 1)


def load(path: Path, threads: int | None = None) -> Simulation:
    """A saved simulation, one of a run's checkpoints, or a run's newest. Stepping it changes no file."""
    folder = RunFolder(path := find_run(path))
    if folder.is_run or not path.is_file():
        return folder.newest(threads)
    threads = thread_count(threads)
    folder = RunFolder(path.resolve().parent.parent)
    for tick, file in folder.checkpoints().items():
        if file == path.resolve():
            return folder.checkpoint(tick, threads)
    with about(path):
        return Simulation.from_archive(read_archive(path), threads)


def load_at(path: Path, tick: int, threads: int | None = None) -> Simulation:
    """Any run that `load` opens, as it was after a tick and its events."""
    folder = RunFolder(path := find_run(path))
    return replay.at(load(path, threads), tick, threads) if path.is_file() else folder.at(tick, threads)


def load_before(path: Path, tick: int, threads: int | None = None) -> Simulation:
    """Any run that `load` opens, ready to replay to a tick or to go on past its end."""
    folder = RunFolder(path := find_run(path))
    return (
        replay.before(load(path, threads), tick, threads) if path.is_file() else folder.before(tick, threads)
    )


def simulation_of(run: RunSource) -> Simulation:
    if isinstance(run, Simulation):
        return run
    if not isinstance(run, str | Path):
        raise InputError(f"Give a simulation or a run's folder, not {shorten(run)}.")
    if not (path := find_run(run)).exists():
        RunFolder(path).require_run()
    return load(path)


def is_run(target: RunSource | Target) -> bool:
    """Whether a target names something that has been run, and not something to run."""
    if not isinstance(target, str | Path):
        return not isinstance(target, type)
    path = expand_home(target)
    if RunFolder(path).is_run:
        return True
    if path.suffix.lower() in (".py", ".toml") or is_world_name(str(target)):
        return False
    return find_run(target).exists() or len(path.parts) > 1 or bool(path.suffix)
