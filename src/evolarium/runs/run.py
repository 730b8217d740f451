"""A simulation that is being written to its folder, by one writer at a time."""

import dataclasses
import itertools
import json
import logging
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from evolarium.engine.errors import EvolariumError, InputError
from evolarium.engine.params import read_changes
from evolarium.runs.archive import write_archive
from evolarium.runs.config import config_text, resolve
from evolarium.runs.events import Change, Event, Reseed
from evolarium.runs.files import PARTIAL_SUFFIX, write_text
from evolarium.runs.folder import RunFolder
from evolarium.runs.genefiles import gene_file_text
from evolarium.runs.interrupts import deferred_interrupts
from evolarium.runs.settings import Length, ScheduledChange
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import software

log = logging.getLogger("evolarium")

RUNS = Path("evolarium-runs")
FOLDER_VERSION = 1
CHECKPOINT_TICKS = GENE_FILE_TICKS = 5000
CHECKPOINT_GENERATIONS = 5
CHECKPOINT_SECONDS = 120
"""A large or slowly watched world is saved this often, however few ticks it has made."""


def new_folder(simulation: Simulation, root: Path = RUNS) -> Path:
    """A folder under `root` that no other run has taken."""
    stem = f"{simulation.world.name}-{simulation.seed}"
    for number in itertools.count(1):
        path = root / (stem if number == 1 else f"{stem}-{number}")
        try:
            root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise EvolariumError(
                f"Cannot create {root}: {error.strerror}. Choose a place with --out."
            ) from None
        try:
            path.mkdir()
        except FileExistsError:
            continue
        except OSError as error:
            raise EvolariumError(
                f"Cannot create {path}: {error.strerror}. Choose a place with --out."
            ) from None
        break
    return path


def require_unused(path: Path) -> None:
    folder = RunFolder(path)
    if folder.is_run:
        raise InputError(f"{path} already holds a run. Choose another --out, or `evolarium resume {path}`.")
    leftovers = (folder.lock_file.name, "founders")  # All that a run killed before its first file leaves.
    if path.exists() and (
        not path.is_dir()
        or any(f.name not in leftovers and f.suffix != PARTIAL_SUFFIX for f in path.iterdir())
    ):
        raise InputError(f"{path} exists and is not an empty folder. Choose another --out.")


def _lock(folder: RunFolder) -> FileLock:
    lock = FileLock(folder.lock_file, timeout=0, thread_local=False)
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise EvolariumError(f"{folder.path} is in use by another process. Stop that one first.") from None
    except OSError as error:
        raise EvolariumError(f"Cannot write to {folder.path}: {error.strerror}.") from None
    return lock


class Run:
    """Use it in a `with` block, which saves and unlocks on leaving, or call `close`."""

    def __init__(self, folder: RunFolder, simulation: Simulation, lock: FileLock) -> None:
        self.folder, self.simulation, self._lock = folder, simulation, lock
        simulation.keeps_own_checkpoints = False
        self._saved_at = time.monotonic()
        self._saved_moment: tuple[int, int] | None = None
        self._genes_written = simulation.tick

    @classmethod
    def create(
        cls, simulation: Simulation, path: Path | None = None, origin: Mapping[str, Any] | None = None
    ) -> Self:
        """Give a simulation, new or with a past, a folder of its own. It never writes over a run."""
        folder = RunFolder(path or new_folder(simulation))
        require_unused(folder.path)
        lock = _lock(folder)
        try:
            require_unused(folder.path)
            run = cls(folder, simulation, lock)
            run._write_settings(origin or {})
            run._copy_checkpoints()
            run.save()
        except BaseException:
            lock.release()
            raise
        return run

    @classmethod
    def open(cls, path: Path, threads: int | None = None) -> Self:
        """Continue from the newest good checkpoint. Newer, damaged ones are renamed and kept."""
        folder = RunFolder(path)
        folder.require_run()
        lock = _lock(folder)
        try:
            if folder.checkpoints():
                simulation = folder.newest(threads)
            else:  # It was killed before its first checkpoint.
                simulation = Simulation.start(resolve(folder.settings_file), threads)
            run = cls(folder, simulation, lock)
            run._clear_wreckage()
            run._store_history()
            simulation.replay(folder.read_events())
        except BaseException:
            lock.release()
            raise
        return run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Save, unless a tick was broken off half way, and unlock."""
        try:
            if self.simulation.is_whole and self._lock.is_locked:
                with deferred_interrupts():
                    self.save()
                    self.write_gene_files()
        finally:
            self._lock.release()

    def run_to(self, length: Length, progress: Callable[[int], object] = lambda done: None) -> None:
        world = self.simulation.world
        with deferred_interrupts() as interruption:
            while length.done(world) < length.total and not interruption.requested:
                self.stride(length.ticks)
                progress(length.done(world))

    def stride(self, until: int | None = None, seconds: float = 0.1) -> None:
        """`Simulation.stride`, with checkpoints and gene files when they are due."""
        simulation = self.simulation
        every, generation = simulation.settings.checkpoint_every, simulation.generation
        if every is None and generation is None:
            every = CHECKPOINT_TICKS
        periods = [period for period in (every, GENE_FILE_TICKS if generation is None else None) if period]
        stops = [(simulation.tick // period + 1) * period for period in periods]
        simulation.stride(min(stops + ([] if until is None else [until]), default=None), seconds)
        if every:
            is_due = simulation.tick % every == 0
        else:
            is_due = (
                simulation.generation != generation
                and not simulation.world.generation % CHECKPOINT_GENERATIONS
            )
        if is_due or time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self.save()
        elif simulation.history.is_due:
            self._store_history()
        has_passed = simulation.tick // GENE_FILE_TICKS > self._genes_written // GENE_FILE_TICKS
        if has_passed and (generation is None or is_due):
            self.write_gene_files()

    def intervene(self, event: Event) -> None:
        self.simulation.intervene(event)
        self.folder.write_events(self.simulation.events)

    def save(self) -> None:
        """Write the history, then the checkpoint that makes it count."""
        simulation = self.simulation
        moment = (simulation.tick, len(simulation.events))
        if moment != self._saved_moment:
            self._store_history()
            file = self.folder.checkpoint_file(simulation.tick)
            write_archive(file, simulation.snapshot())
            simulation.history.checkpoints[simulation.tick] = file
            for unwanted in simulation.history.trim():
                unwanted.unlink(missing_ok=True)
        self._saved_moment, self._saved_at = moment, time.monotonic()

    def write_gene_files(self) -> None:
        world = self.simulation.world
        for name, members in world.species.items():
            if len(genomes := world.specimens(members)):
                text = gene_file_text(world.name, name, genomes, seed=self.simulation.seed, tick=world.tick)
                write_text(self.folder.gene_file(name), text)
        self._genes_written = world.tick

    def summary(self) -> dict[str, Any]:
        return self.simulation.summary() | {"run_dir": str(self.folder.path)}

    def _store_history(self) -> None:
        history = self.simulation.history
        history.collect()
        for name, ledger in history.ledgers.items():
            ledger.store(self.folder.path / name)

    def _write_settings(self, origin: Mapping[str, Any]) -> None:
        simulation, settings = self.simulation, self.simulation.settings
        world = simulation.world
        founders = {f"founders/{species}.json": species for species in settings.genes}
        for name, species in founders.items():
            write_text(self.folder.path / name, gene_file_text(world.name, species, settings.genes[species]))
        write_text(self.folder.settings_file, config_text(settings, gene_files=list(founders)))
        provenance = {
            "format": "evolarium-run",
            "version": FOLDER_VERSION,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "world": world.name,
            "rules_version": world.rules_version,
            "seed": settings.seed,
            "species": list(world.species),
            "software": software(),
            **origin,
        }
        write_text(self.folder.provenance_file, json.dumps(provenance, indent=2) + "\n")
        self.folder.write_events(simulation.events)

    def _copy_checkpoints(self) -> None:
        """A branch takes its own copy of the past, so that it outlives the original."""
        checkpoints = self.simulation.history.checkpoints
        self._store_history()
        for tick in sorted(checkpoints):
            file = self.folder.checkpoint_file(tick)
            try:
                archive = self.simulation.history.read_checkpoint(tick)
            except InputError as error:
                log.warning(f"{error} The branch goes without it.")
                del checkpoints[tick]
                continue
            # Resuming from it must lead to this branch, not to the original.
            settings = self.simulation.settings.to_plain()
            if tick < self.simulation.tick:
                write_archive(
                    file, dataclasses.replace(archive, header=archive.header | {"settings": settings})
                )
            checkpoints[tick] = file

    def _clear_wreckage(self) -> None:
        for partial in self.folder.path.rglob(f".*{PARTIAL_SUFFIX}"):
            partial.unlink(missing_ok=True)
        for file in self.folder.damaged:
            names = (file.with_name(f"{file.name}.damaged{'' if n == 1 else n}") for n in itertools.count(1))
            kept = next(name for name in names if not name.exists())
            file.rename(kept)
            log.warning(f"The damaged checkpoint is kept as {kept}.")


def branch(
    simulation: Simulation,
    parent: Path,
    path: Path | None = None,
    params: Mapping[str, Any] | None = None,
    seed: int | None = None,
) -> Run:
    """A new run that goes on from a simulation read from the run in `parent`, whose later events it drops."""
    simulation.future_events.clear()
    if changes := read_changes(simulation.world.params, params or {}, live=True):
        if simulation.events and simulation.events[-1].tick == simulation.tick:
            simulation.intervene(Change(params=changes))  # A scheduled change would come before that event.
        else:
            simulation.world.change(changes)
            schedule = [*simulation.settings.schedule, ScheduledChange(simulation.tick, changes)]
            schedule.sort(key=lambda change: change.tick)
            simulation.settings = dataclasses.replace(simulation.settings, schedule=tuple(schedule))
    if seed is not None and seed != simulation.seed:
        simulation.intervene(Reseed(seed=seed))
    return Run.create(
        simulation, path, {"forked_from": {"run": parent.resolve().name, "tick": simulation.tick}}
    )
