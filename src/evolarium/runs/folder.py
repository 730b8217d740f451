"""The layout of a run's folder, and reading one. Reading takes no lock and changes nothing."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from evolarium.engine.threads import thread_count
from evolarium.errors import InputError
from evolarium.runs.events import Event, parse_event
from evolarium.runs.layout import RunLayout
from evolarium.runs.listing import find_run
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import Snapshot, announce_changed_rules, unpack
from evolarium.settings.settings import Length
from evolarium.storage.archive import DamagedError, read_archive
from evolarium.storage.files import about, parse_json, read_text, write_text

log = logging.getLogger("evolarium")


class NoCheckpointError(InputError):
    """A run has no checkpoint that can be read."""


class RunFolder(RunLayout):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.damaged: set[Path] = set()
        """The files that reading has had to pass over."""

    def read_events(self) -> list[Event]:
        """The log, as far as it can be read."""
        events: list[Event] = []
        try:
            for line in read_text(self.events_file).split("\n") if self.events_file.exists() else ():
                if line.strip():
                    events.append(parse_event(parse_json(line)))
        except InputError as error:
            log.warning(f"{self.events_file} is damaged from event {len(events) + 1} on. {error}")
            self.damaged.add(self.events_file)
        return events

    def write_events(self, events: Sequence[Event]) -> None:
        write_text(self.events_file, "".join(json.dumps(event.model_dump()) + "\n" for event in events))

    def _simulation(self, snapshot: Snapshot) -> Simulation:
        """With the folder's history up to the snapshot."""
        announce_changed_rules(snapshot)
        simulation = Simulation.from_snapshot(snapshot)
        for name, ledger in simulation.history.ledgers.items():
            ledger.attach(self.path / name)
        earlier = {tick: path for tick, path in self.checkpoints().items() if tick <= simulation.tick}
        simulation.history.checkpoints.update(earlier)
        return simulation

    def _read(self, tick: int, threads: int) -> Snapshot:
        file = self.checkpoint_file(tick)
        with about(file):
            snapshot = unpack(read_archive(file), threads)
            if snapshot.world.tick != tick:
                raise DamagedError(f"It holds tick {snapshot.world.tick}, so it does not belong here.")
        return snapshot

    def _newest(self, threads: int | None, until: int | None) -> Snapshot:
        self.require_run()
        threads, tried = thread_count(threads), set[int]()
        # Listed afresh each time, since a writer may be adding and thinning meanwhile.
        while ticks := [t for t in self.checkpoints().keys() - tried if until is None or t <= until]:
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
            f"{self.path} has no readable checkpoint{'' if until is None else f' up to tick {until}'}. "
            f"To run the same settings from the start, use `evolarium run` on {self.settings_file}."
        )

    def newest(self, threads: int | None = None) -> Simulation:
        """The simulation at the newest readable checkpoint."""
        return self._simulation(self._newest(threads, None))

    def before(self, tick: int, threads: int | None = None) -> Simulation:
        """The simulation at the last checkpoint up to `tick`, ready to replay the run's events to it."""
        snapshot = self._newest(threads, tick)
        world = snapshot.world
        if world.tick < tick and snapshot.rules_version != world.rules_version:
            raise InputError(
                f"Tick {tick} ran under older rules and cannot be replayed. Choose a stored checkpoint, "
                f"such as tick {world.tick}."
            )
        simulation = self._simulation(snapshot)
        simulation.replay(self.read_events())
        return simulation

    def at(self, tick: int, threads: int | None = None) -> Simulation:
        """The run as it was at a tick, after that tick's events."""
        self.require_run()
        if tick > (last := max(self.checkpoints(), default=0)):
            raise InputError(f"{self.path} has reached tick {last}, not {tick}. Choose a tick up to that.")
        return self.before(tick, threads).run_to(Length(ticks=tick))


def load(path: Path, threads: int | None = None) -> Simulation:
    """A saved simulation, one of a run's checkpoints, or a run's newest. Stepping it changes no file."""
    folder = RunFolder(path := find_run(path))
    if folder.is_run or not path.is_file():
        return folder.newest(threads)
    threads = thread_count(threads)
    folder = RunFolder(path.resolve().parent.parent)
    for tick, file in folder.checkpoints().items():
        if file == path.resolve():
            folder.require_run()
            return folder._simulation(folder._read(tick, threads))
    with about(path):
        archive = read_archive(path)
        snapshot = unpack(archive, threads)
        simulation = Simulation.from_snapshot(snapshot)
        simulation.take_saved_history(archive)
    announce_changed_rules(snapshot)
    return simulation
