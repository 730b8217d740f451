"""Gathers the results of every pupil's runs of one world, in the background. It changes none of them.

The newest table is kept in the class's folder.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from evolarium.classroom.pupil_room import PupilRoom
from evolarium.classroom.run_summary import Reading, RunSummary, Verdict, summarise
from evolarium.errors import EvolariumError, unknown
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import find_world
from evolarium.plugins.user_errors import describe
from evolarium.settings.settings import Length
from evolarium.storage.files import write_text
from evolarium.storage.reading import read_text
from evolarium.viewer.hosting.scheduler import Scheduler
from evolarium.viewer.playback.bookmark import Bookmark, read_bookmark
from evolarium.viewer.playback.readers import kept_answer

log = logging.getLogger("evolarium")


class Row(BaseModel):
    pupil: int
    run: str
    """Its id in the pupil's library."""
    name: str
    summary: RunSummary | None = None
    failure: str | None = None

    @property
    def needs_test(self) -> bool:
        return self.summary is not None and not self.summary.is_short and self.summary.verdict is None


class Table(BaseModel):
    version: Literal[1] = 1
    world: str
    title: str
    unit: Literal["ticks", "generations"]
    at: int | None
    """None for as far as each run has got."""
    with_tests: bool
    """Whether runs that their pupils have not tested are tested here."""
    measure: str | None = None
    measures: dict[str, str] = {}
    """Their names in words, by column."""
    rows: list[Row] = []


class Gatherer:
    """Any thread but the scheduler's may call `gather`, and any at all the rest."""

    def __init__(
        self, file: Path, rooms: Mapping[int, PupilRoom], scheduler: Scheduler, workers: Workers
    ) -> None:
        self._file, self._rooms, self._scheduler, self._workers = file, rooms, scheduler, workers
        self._lock = threading.RLock()
        self._table = _stored(file)
        self._at_work: Table | None = None
        self._started, self._changes = time.time_ns(), 0

    @property
    def is_busy(self) -> bool:
        return self._at_work is not None

    @property
    def changes(self) -> str:
        """It differs whenever the table does, also after a restart."""
        return f"{self._started}.{self._changes}"

    def table(self) -> Table | None:
        """A copy whose rows stay as they are."""
        with self._lock:
            return self._table and self._table.model_copy(
                update={"rows": [row.model_copy() for row in self._table.rows]}
            )

    def gather(self, table: Table) -> None:
        """Fill in an empty table, in place of the last."""
        table.rows = [
            Row(pupil=number, run=entry["id"], name=entry["name"])
            for number, room in dict(self._rooms).items()
            for entry in sorted(room.library.entries(), key=lambda entry: entry["id"])
            if entry["world"] == table.world
        ]
        with self._lock:
            before = self._table if self._table and self._table.world == table.world else None
            earlier = [row.summary for row in before.rows if row.summary] if before else []
            table.measure = before.measure if before else None
            self._table = self._at_work = table
            self._changes += 1
        threading.Thread(target=self._fill, args=(table, earlier), name="gathering", daemon=True).start()

    def stop(self) -> None:
        """What has come in so far is kept."""
        with self._lock:
            if self._at_work:
                self._at_work = None
                self._save()

    def choose(self, measure: str) -> None:
        with self._lock:
            if not self._table or measure not in self._table.measures:
                raise unknown("measure", measure, self._table.measures if self._table else ())
            self._table.measure = measure
            self._save()

    def forget(self, pupil: int) -> None:
        with self._lock:
            if self._table:
                self._table.rows = [row for row in self._table.rows if row.pupil != pupil]
                self._save()

    def _save(self) -> None:
        assert self._table
        self._changes += 1
        write_text(self._file, self._table.model_dump_json() + "\n")

    def _fill(self, table: Table, earlier: list[RunSummary]) -> None:
        """The tests come last, since they take far longer than the rest."""
        # One worker stays free, for whatever the pupils are waiting for.
        with ThreadPoolExecutor(max(1, self._workers.count - 1), thread_name_prefix="gathering") as threads:
            list(threads.map(partial(self._fill_row, table, earlier), table.rows))
            if table.with_tests:
                untested = [row for row in table.rows if row.needs_test]
                list(threads.map(partial(self._fill_row, table, earlier), untested))
        with self._lock:
            if self._at_work is table:
                try:
                    self.stop()
                except EvolariumError as error:
                    log.warning(str(error))

    def _fill_row(self, table: Table, earlier: list[RunSummary], row: Row) -> None:
        """The first time, all but a test of its own. The second time, that too."""
        if self._at_work is not table or (room := self._rooms.get(row.pupil)) is None:
            return
        summary, names, failure = row.summary, dict[str, str](), None
        try:
            summary, names = self._read(table, room, row, earlier)
        except Exception as error:
            failure = str(describe(error))
        with self._lock:
            if self._at_work is table and not self._scheduler.is_closing:
                row.summary, row.failure, table.measures = summary, failure, table.measures | names
                if names and table.measure not in table.measures:
                    table.measure = next(iter(names))
                self._changes += 1

    def _read(
        self, table: Table, room: PupilRoom, row: Row, earlier: list[RunSummary]
    ) -> tuple[RunSummary, dict[str, str]]:
        length = None if table.at is None else Length(**{table.unit: table.at})
        if row.summary:
            length = Length(ticks=row.summary.tick)
            # The pupil may have tested it meanwhile.
            if verdict := _pupils_verdict(room.library.path(row.run), row.summary.tick):
                return row.summary.model_copy(update={"verdict": verdict}), {}
        source = self._scheduler.submit(room, partial(_source_of, room, row.run)).result()
        try:
            with_test = row.summary is not None
            reading = Reading(find_world(table.world), source.folder, length, with_test, source.paused_on)
            summary, names = next(self._workers.results(summarise, [reading]))[1]
        finally:
            source.release()
        if summary.verdict is None and not summary.is_short:
            known = (one.verdict for one in earlier if one.verdict and summary.is_same_run(one))
            summary.verdict = next(known, None) or _pupils_verdict(room.library.path(row.run), summary.tick)
        return summary, names


class _Source(NamedTuple):
    folder: Path
    paused_on: dict[int, str]
    release: Callable[[], object] = lambda: None
    """To call once it has been read."""


def _source_of(room: PupilRoom, run: str) -> _Source:
    """A run that is open is read from a copy."""
    session = room.runs.sessions.get(run)
    if session is None or not session.run.simulation.is_whole:
        folder = room.library.path(run)
        return _Source(folder, (read_bookmark(folder) or Bookmark()).paused_on)
    copy = session.readers.copy(session.run, session.run.simulation.tick)
    return _Source(copy.path, dict(session.paused_on), partial(session.readers.discard, copy))


def _pupils_verdict(run: Path, tick: int) -> Verdict | None:
    """The pupil's last test, if that was of the whole run up to this tick."""
    last = kept_answer(run, "verdict")
    if last and last["tick"] == tick and last["tests"] and not any(test["since"] for test in last["tests"]):
        return Verdict.model_validate(last)
    return None


def _stored(file: Path) -> Table | None:
    """One that cannot be read is no loss, for it can be gathered again."""
    with contextlib.suppress(EvolariumError, ValidationError):
        return Table.model_validate_json(read_text(file))
    return None
