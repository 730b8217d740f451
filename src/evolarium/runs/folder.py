"""The layout of a run's folder, and reading one. Reading takes no lock and changes nothing."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from evolarium.engine.errors import InputError
from evolarium.engine.threads import thread_count
from evolarium.runs.archive import DamagedError, read_archive
from evolarium.runs.events import Event, parse_event
from evolarium.runs.files import about, parse_json, read_text, write_text
from evolarium.runs.settings import Length, whole_number
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import announce_changed_rules, unpack

log = logging.getLogger("evolarium")


class NoCheckpointError(InputError):
    """A run has no checkpoint that can be read."""


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings_file = path / "settings.toml"
        self.provenance_file = path / "provenance.json"
        self.events_file = path / "events.jsonl"
        self.lock_file = path / ".lock"
        self.damaged: list[Path] = []
        """The checkpoints that reading has had to pass over."""

    @property
    def is_run(self) -> bool:
        return self.settings_file.is_file() or bool(self.checkpoints())

    def require_run(self) -> None:
        if not self.is_run:
            reason = "is not a run's folder" if self.path.exists() else "does not exist"
            raise InputError(f"{self.path} {reason}. `evolarium run` prints the folder of each run.")

    def checkpoint_file(self, tick: int) -> Path:
        return self.path / "checkpoints" / f"{tick}.evo"

    def gene_file(self, species: str) -> Path:
        return self.path / "genes" / f"{species}.json"

    def checkpoints(self) -> dict[int, Path]:
        """By rising tick."""
        files = (self.path / "checkpoints").glob("*.evo")
        return dict(sorted((int(file.stem), file) for file in files if file.stem.isdecimal()))

    def read_events(self) -> list[Event]:
        if not self.events_file.exists():
            return []
        try:
            return [
                parse_event(parse_json(line)) for line in read_text(self.events_file).splitlines() if line
            ]
        except InputError as error:
            log.warning(f"{self.events_file} is damaged, so only the checkpoint's own events count. {error}")
            return []

    def write_events(self, events: Sequence[Event]) -> None:
        write_text(self.events_file, "".join(json.dumps(event.model_dump()) + "\n" for event in events))

    def read_checkpoint(self, file: Path, threads: int | None = None) -> tuple[Simulation, int]:
        """The simulation in one checkpoint, with the folder's history up to it, and its rules version."""
        with about(file):
            snapshot = unpack(read_archive(file), thread_count(threads))
        announce_changed_rules(snapshot)
        simulation = Simulation.from_snapshot(snapshot)
        for name, ledger in simulation.history.ledgers.items():
            ledger.attach(self.path / name)
        earlier = {tick: path for tick, path in self.checkpoints().items() if tick <= simulation.tick}
        simulation.history.checkpoints.update(earlier)
        return simulation, snapshot.rules_version

    def _newest(self, threads: int | None, until: int | None) -> tuple[Simulation, int]:
        self.require_run()
        for tick, file in reversed(self.checkpoints().items()):
            if until is None or tick <= until:
                try:
                    return self.read_checkpoint(file, threads)
                except DamagedError as error:
                    log.warning(f"{error} Trying the checkpoint before it.")
                    self.damaged.append(file)
        raise NoCheckpointError(
            f"{self.path} has no readable checkpoint{'' if until is None else f' up to tick {until}'}. "
            f"`evolarium run {self.settings_file}` runs the same settings from the start."
        )

    def newest(self, threads: int | None = None) -> Simulation:
        """The simulation at the newest readable checkpoint."""
        return self._newest(threads, None)[0]

    def before(self, tick: int, threads: int | None = None) -> Simulation:
        """The simulation at the last checkpoint up to `tick`, ready to replay the run's events to it."""
        simulation, rules_version = self._newest(threads, tick)
        if simulation.tick < tick and rules_version != simulation.world.rules_version:
            raise InputError(
                f"Tick {tick} ran under older rules and cannot be replayed. Choose a stored checkpoint, "
                f"such as tick {simulation.tick}."
            )
        simulation.replay(self.read_events())
        return simulation

    def at(self, tick: int, threads: int | None = None) -> Simulation:
        """The run as it was at a tick, after that tick's events."""
        self.require_run()
        tick = whole_number("The tick", tick, 0, max(self.checkpoints(), default=0))
        return self.before(tick, threads).run_to(Length(ticks=tick))


def load(path: Path, threads: int | None = None) -> Simulation:
    """A saved simulation, one of a run's checkpoints, or a run's newest. Stepping it changes no file."""
    if path.is_dir():
        return RunFolder(path).newest(threads)
    run = RunFolder(path.resolve().parent.parent)
    if run.settings_file.exists() and path.resolve() in run.checkpoints().values():
        return run.read_checkpoint(path, threads)[0]
    archive = read_archive(path)
    with about(path):
        snapshot = unpack(archive, thread_count(threads))
    announce_changed_rules(snapshot)
    simulation = Simulation.from_snapshot(snapshot)
    simulation.take_saved_history(archive)
    return simulation
