"""A simulation that is being written to its folder, by one writer at a time."""

import contextlib
import json
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from evolarium import interrupts
from evolarium.errors import InputError
from evolarium.interrupts import deferred_interrupts
from evolarium.runs.checkpoints import Checkpoints
from evolarium.runs.events import Event
from evolarium.runs.folder.creating import abandon, new_folder, require_unused
from evolarium.runs.folder.description import (
    claim_identity,
    new_provenance,
    tell_of_edits,
    write_provenance,
    write_settings,
)
from evolarium.runs.folder.event_log import EventLog
from evolarium.runs.folder.handle import RunHandle
from evolarium.runs.folder.listing import find_run, given_name, set_name
from evolarium.runs.folder.reader import RunFolder, load, missing_files
from evolarium.runs.history import table_files
from evolarium.runs.identity import Identity, Parent
from evolarium.runs.record import Record, ReplayError
from evolarium.runs.replay import diverge
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import resolve
from evolarium.settings.genefiles import gene_file_text
from evolarium.settings.settings import Length
from evolarium.storage.archive import Archive, write_archive
from evolarium.storage.files import PARTIAL_SUFFIX, delete, set_aside, write_text
from evolarium.storage.folder_lock import FolderLock

log = logging.getLogger("evolarium")

CHECKPOINT_TICKS = GENE_FILE_TICKS = 5000
CHECKPOINT_GENERATIONS = 5
CHECKPOINT_SECONDS = 120
"""A large or slowly watched world is saved this often, however few ticks it has made."""


class Run:
    """Use it in a `with` block, which saves and unlocks on leaving, or call `close`."""

    def __init__(self, path: Path, simulation: Simulation, identity: Identity, lock: FolderLock) -> None:
        self.simulation, self._lock = simulation, lock
        self._given_path, self._opened_path = path, lock.path
        self._handle = RunHandle(lock.path, identity, lock)
        self._log = EventLog(self._handle)
        self.reached = 0
        """The furthest tick that was ever saved. It is ahead only after a checkpoint has been lost."""
        self._saved_at = time.monotonic()
        self._saved_moment: tuple[object, ...] | None = None
        self._genes_written = simulation.tick
        self._is_catching_up = False

    @classmethod
    def create(
        cls, simulation: Simulation, path: Path | None = None, origin: Mapping[str, Any] | None = None
    ) -> Self:
        """Give a simulation, new or with a past, a folder of its own. It never writes over a run.

        One that is `opened_from` a file keeps the name and the origin that it had.
        """
        was_there, origin = path is not None and path.is_dir(), origin or {}
        path = path or new_folder(simulation)
        require_unused(path)
        identity = simulation.origin if "opened_from" in origin else Identity.model_validate(dict(origin))
        identity = identity.with_new_id().model_copy(update={"unmarked_until": None})
        with contextlib.ExitStack() as on_failure:
            lock = on_failure.enter_context(FolderLock(path))
            require_unused(path)
            on_failure.callback(abandon, lock, was_there)
            run = cls(path, simulation, identity, lock)
            # In this order, whatever a kill leaves is either no run yet, or one that resumes to the same.
            run._log.write(simulation.events + simulation.future_events)
            write_provenance(run._files, simulation, identity, new_provenance(simulation, origin))
            write_settings(run._files, simulation.settings)
            if identity.name:
                with contextlib.suppress(InputError):  # Then it goes by its folder's name.
                    set_name(run._files.path, identity.name)
            run._store_history()
            run._copy_checkpoints()
            run.save()
            simulation.origin = identity.as_of(simulation.tick)
            on_failure.pop_all()
        return run

    @classmethod
    def open(cls, path: Path, threads: int | None = None) -> Self:
        """Continue from the newest good checkpoint. Newer, damaged ones are renamed and kept."""
        folder = RunFolder(path)
        folder.require_run()
        with contextlib.ExitStack() as on_failure:
            lock = on_failure.enter_context(folder.lock())
            if is_saved := bool(folder.checkpoints()):
                simulation = folder.newest(threads)
                tell_of_edits(folder, simulation)
            else:
                simulation = Simulation.start(resolve(folder.settings_file), threads)
                log.warning(f"{path} has no checkpoint, so it starts again from its settings.")
            run = cls(path, simulation, folder.identity(), lock)
            run.reached = folder.reached()
            if is_saved:
                run._saved_moment = run._moment
                simulation.history.change_owner(run._handle)
            events = run._log.leading_through(simulation.events, simulation.tick)
            run._claim_folder(events)
            simulation.replay(events)
            run._clear_leftovers(folder.damaged)
            run._log.write(events)
            write_settings(run._files, simulation.settings, only=missing_files(run._files, simulation))
            run._store_history()
            simulation.history.delete_later_ancestors(run._handle)
            if run.reached > simulation.tick or run._later_tables():
                simulation.record = Record(folder.statistics(run._handle), events, Checkpoints())
                run._is_catching_up = True
            run.save()
            on_failure.pop_all()
        return run

    def _claim_folder(self, events: Sequence[Event]) -> None:
        folder, simulation = self._files, self.simulation
        ticks = [simulation.tick, self.reached, folder.statistics().end - 1, *(e.tick for e in events)]
        self._handle.identity = claim_identity(folder, max(ticks))
        if folder.provenance_file.exists() and not folder.provenance():
            log.warning(f"The damaged file is kept as {set_aside(folder.provenance_file)}.")
        write_provenance(folder, simulation, self._handle.identity, folder.provenance())

    @property
    def folder(self) -> RunFolder:
        """Where it is now, after any move. A `FolderGoneError` if it has been deleted."""
        path = self._lock.path
        return RunFolder(self._given_path if path == self._opened_path else path)

    @property
    def _files(self) -> RunFolder:
        """As `folder`, whatever the working folder has become."""
        return RunFolder(self._lock.path)

    @property
    def is_gone(self) -> bool:
        return self._lock.is_gone

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Save, unless a tick was broken off half way or the folder is gone, and unlock."""
        try:
            if self.simulation.is_whole and self._lock.is_locked and not self.is_gone:
                with deferred_interrupts():
                    self.save()
                    self.write_gene_files()
        finally:
            self._lock.release()

    def run_to(self, length: Length, progress: Callable[[int], object] = lambda done: None) -> None:
        """To `length`, or to where the run stops by itself.

        Ctrl-C ends it with `KeyboardInterrupt`, once the tick is over and the run is saved.
        """
        with self.simulation.heading_for(length):
            self._run_to(length, progress)

    def _run_to(self, length: Length, progress: Callable[[int], object]) -> None:
        simulation, world = self.simulation, self.simulation.world
        if not simulation.is_over(length) and self._saved_moment == self._moment:
            # The first tick may have to compile, and there is nothing yet that Ctrl-C need wait to save.
            self.stride(length.ticks, seconds=0)
        if interrupts.command.requested:  # A library has swallowed the exception.
            raise KeyboardInterrupt
        with deferred_interrupts() as interruption:
            while not simulation.is_over(length) and not interruption.requested:
                self.stride(length.ticks)
                progress(length.done(world))
            self.save()

    def run_past_stops(self, tick: int, progress: Callable[[int], object] = lambda done: None) -> None:
        """To a tick that the run is known to have got to."""
        while self.simulation.tick < tick:
            self.simulation.go_on()
            self._run_to(Length(ticks=tick), progress)

    def stride(self, until: int | None = None, seconds: float = 0.1) -> None:
        """`Simulation.stride`, with checkpoints and gene files when they are due."""
        simulation = self.simulation
        every, generation = simulation.settings.checkpoint_every, simulation.generation
        if every is None and generation is None:
            every = CHECKPOINT_TICKS
        for period in (every, GENE_FILE_TICKS if generation is None else None):
            if period:
                due_at = (simulation.tick // period + 1) * period
                until = due_at if until is None else min(until, due_at)
        try:
            simulation.stride(until, seconds)
        except ReplayError as error:
            log.warning(f"{error} The run goes on as it is now.")
            simulation.record = None
            self._abandon_later_records()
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
            with deferred_interrupts():
                self._store_history()
            if simulation.history.needs_checkpoint:
                self.save()
        has_passed = simulation.tick // GENE_FILE_TICKS > self._genes_written // GENE_FILE_TICKS
        if has_passed and (generation is None or is_due):
            self.write_gene_files()

    def intervene(self, event: Event) -> None:
        if self._is_catching_up:
            self._store_history()
        self.simulation.intervene(event)
        self._abandon_later_records()
        self._log.end_with(self.simulation.events)

    def _later_tables(self) -> list[Path]:
        """The files that go on past what is stored, after a kill or the loss of a checkpoint."""
        files = []
        for name, table in self.simulation.history.tables.items():
            folder = table_files(self._handle, name)
            files += [folder.file(span) for span in folder.spans() if span.end > table.end]
        return files

    def _abandon_later_records(self) -> None:
        """The run is going another way than it once did."""
        if self._is_catching_up:
            self._is_catching_up, self.reached = False, max(self.simulation.history.checkpoints, default=0)
            if later := self._later_tables():
                for file in later:
                    set_aside(file, "abandoned")
                log.warning(f"The later records of {self.folder.path} are kept as *.parquet.abandoned.")
            self._write_latest()

    def _write_latest(self) -> None:
        latest = {"tick": self.reached, "run": self._handle.id}
        write_text(self._files.latest_file, json.dumps(latest) + "\n", durable=False)

    @property
    def _moment(self) -> tuple[object, ...]:
        simulation = self.simulation
        stop = simulation.stopped_by, simulation.paused_on, simulation.settings.until
        return simulation.tick, len(simulation.events), *stop

    def save(self) -> None:
        """Write the history, then the checkpoint that makes it count, and only then drop what is too old."""
        simulation = self.simulation
        if self._moment != self._saved_moment:
            with deferred_interrupts():
                snapshot = simulation.snapshot()
                self._store_history()
                self._write_checkpoint(simulation.tick, snapshot)
                self._saved_moment = self._moment
                simulation.history.add_checkpoint(self._handle)
                self.reached = max(self.reached, simulation.tick)
                self._write_latest()
                unwanted = simulation.history.trim()
                self._store_history()
                for tick in unwanted:
                    delete(self._files.checkpoint_file(tick))
        self._saved_at = time.monotonic()

    def _write_checkpoint(self, tick: int, archive: Archive) -> None:
        identity = self._handle.identity.model_copy(update={"name": given_name(self._files.path)})
        header = archive.header | {"run": identity.model_dump(exclude_defaults=True)}
        write_archive(self._files.checkpoint_file(tick), Archive(header, archive.arrays))

    def write_gene_files(self) -> None:
        world = self.simulation.world
        for name, members in world.species.items():
            if len(genomes := world.specimens(members)):
                text = gene_file_text(
                    world.name, name, genomes, run=self._handle.id, seed=self.simulation.seed, tick=world.tick
                )
                write_text(self._files.gene_file(name), text)
        self._genes_written = world.tick

    def summary(self) -> dict[str, Any]:
        return self.simulation.summary() | {"run_dir": str(self.folder.path)}

    def _store_history(self) -> None:
        self.simulation.history.store(self._handle)

    def _copy_checkpoints(self) -> None:
        """A branch takes its own copy of the past, so that it outlives the original."""
        history = self.simulation.history
        # Resuming from one of them must lead to this branch, not to the original.
        settings = {"settings": self.simulation.settings.to_plain()}
        copies = Checkpoints()
        for tick in sorted(history.checkpoints.keys() - {self.simulation.tick}):
            try:
                archive = history.checkpoints.read(tick)
            except InputError as error:
                log.warning(f"{error} The branch goes without it.")
                continue
            self._write_checkpoint(tick, Archive(archive.header | settings, archive.arrays))
            copies[tick] = self._handle
        history.checkpoints = copies

    def _clear_leftovers(self, damaged: set[Path]) -> None:
        for partial in self._files.path.rglob(f".*{PARTIAL_SUFFIX}"):
            delete(partial)
        for file in sorted(damaged):
            log.warning(f"The damaged file is kept as {set_aside(file)}.")


def open_run(given: Path, threads: int | None = None, out: Path | None = None) -> Run:
    """A run to write to: the one in a folder, or a new one in `out` that goes on from a saved file."""
    path = find_run(given)
    if RunFolder(path).is_run or not path.is_file():
        if out:
            RunFolder(path).require_run()
            raise InputError(f"{path} goes on in its own folder. To copy it to {out}, use `evolarium fork`.")
        return Run.open(path, threads)
    return Run.create(load(path, threads), out, {"opened_from": path.name})


def branch(
    simulation: Simulation,
    parent: Path,
    path: Path | None = None,
    params: Mapping[str, Any] | None = None,
    seed: int | None = None,
) -> Run:
    """A new run that goes on from a simulation read from the run in `parent`, whose later events it drops."""
    diverge(simulation, params, seed)
    return Run.create(simulation, path, {"forked_from": _link_to(parent, simulation).model_dump()})


def _link_to(parent: Path, simulation: Simulation) -> Parent:
    folder, origin, tick = RunFolder(parent), simulation.origin, simulation.tick
    if folder.is_run:
        run_id, name = folder.identity().id, given_name(parent)
    else:  # A saved file, which may have gone on from where it left its run.
        run_id, name = origin.id if tick <= origin.copy_of.get(origin.id, -1) else "", origin.name
    return Parent(run=parent.resolve().name, tick=tick, run_id=run_id, name=name)
