"""Reads a run from its folder or from a saved file. Reading takes no lock and changes nothing."""

import contextlib
import logging
from pathlib import Path

from evolarium.engine.threads import thread_count
from evolarium.errors import InputError
from evolarium.plugins.registry import WorldType
from evolarium.runs import replay
from evolarium.runs.checkpoints import Checkpoints
from evolarium.runs.event_log import EventLog
from evolarium.runs.events import Event
from evolarium.runs.history import table_folder
from evolarium.runs.home import Home
from evolarium.runs.layout import RunLayout
from evolarium.runs.listing import find_run, given_name
from evolarium.runs.missing import missing_files, missing_rows
from evolarium.runs.record import Record
from evolarium.runs.rules import mixed_rules, was_edited
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import Snapshot, unpack
from evolarium.settings.settings import Length
from evolarium.storage.archive import DamagedError, read_archive, read_header
from evolarium.storage.chunked_table import ChunkedTable
from evolarium.storage.files import about

log = logging.getLogger("evolarium")


class NoCheckpointError(InputError):
    """A run has no checkpoint that can be read."""


class RunFolder(RunLayout):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.damaged: set[Path] = set()
        """The checkpoints that reading has had to pass over."""

    @property
    def log(self) -> EventLog:
        return EventLog(Home(self.path))

    def statistics(self, home: Home | None = None) -> ChunkedTable:
        """All rows in the folder, even those past its newest checkpoint."""
        files = table_folder(home or Home(self.path.absolute()), "stats")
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
        simulation = self._simulation(_announced(self._newest(threads)))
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
        return self._simulation(_announced(self._read(tick, thread_count(threads))))

    def _simulation(self, snapshot: Snapshot) -> Simulation:
        """With the folder's history up to the snapshot."""
        simulation = Simulation.from_snapshot(snapshot)
        simulation.history.attach(home := Home(self.path.absolute()))
        simulation.origin = home.identity.as_of(simulation.tick).model_copy(
            update={"name": given_name(self.path)}
        )
        return simulation

    def _read(self, tick: int, threads: int) -> Snapshot:
        file = self.checkpoint_file(tick)
        with about(file):
            snapshot = unpack(Home(self.path).read_checkpoint(tick), threads)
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


def _announced(snapshot: Snapshot) -> Snapshot:
    if snapshot.rule_changes:
        log.warning(mixed_rules(snapshot.world.name, snapshot.rule_changes))
    if snapshot.change_of_rules:
        log.warning(snapshot.change_of_rules)
    return snapshot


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
        archive = read_archive(path)
        simulation = Simulation.from_snapshot(_announced(unpack(archive, threads)))
        simulation.take_saved_history(archive)
    return simulation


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
