"""Whatever has to read a run's whole past: the verdict, founders' shares, the CSV and the report.

A long run's pedigree is gigabytes, so other processes read it, and the view neither freezes nor grows.
They read a copy, because the run goes on merging and dropping its files.
"""

import contextlib
import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from evolarium.ancestry.shares import MOST_LIVES, founder_shares
from evolarium.errors import EvolariumError, InputError
from evolarium.evidence.cases import Case, take_case
from evolarium.evidence.requests import choose_assays, no_assay
from evolarium.evidence.verify import verify_case
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import WorldType
from evolarium.plugins.user_errors import describe
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.storage.files import write_text
from evolarium.storage.reading import parse_json, read_text
from evolarium.viewer.payloads.charts import with_rates
from evolarium.viewer.payloads.frames import plain, to_json
from evolarium.viewer.playback.bookmark import VIEWER_FOLDER

Result = TypeVar("Result")
_COPIES = ".reading"


@dataclass(frozen=True)
class Copy:
    """A run's folder as it was at one moment. It is made of hard links, where the disk has them."""

    path: Path
    tick: int
    world_type: WorldType
    """Carries a user's world to the worker."""
    paused_on: str | None = None
    """What picked this very tick, if a measure did. A verdict has to allow for that."""

    @classmethod
    def of(cls, run: Run, tick: int, paused_on: str | None = None) -> "Copy":
        run.save()
        home = run.folder.path.resolve()
        (home / _COPIES).mkdir(exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=home / _COPIES)) / home.name
        shutil.copytree(home, path, ignore=shutil.ignore_patterns(".*"), copy_function=_link_or_copy)
        return cls(path, tick, type(run.simulation.world), paused_on)

    def simulation(self) -> Simulation:
        return RunFolder(self.path).at(self.tick, threads=1)

    def remove(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)


def clear_copies(run: Path) -> None:
    """For the holder of the run's lock. A viewer that was killed leaves its copies behind."""
    shutil.rmtree(run / _COPIES, ignore_errors=True)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


class Readers:
    """The questions that workers are answering about one run."""

    def __init__(self, folder: Path) -> None:
        self._verdict_file = folder / VIEWER_FOLDER / "verdict.json"
        self._copies: set[Copy] = set()
        self._is_closed = False
        self.verdict: dict[str, Any] | None = None
        """The last test, or how far it has come."""
        with contextlib.suppress(InputError):
            self.verdict = parse_json(read_text(self._verdict_file))

    def copy(self, run: Run, tick: int, paused_on: str | None = None) -> Copy:
        """For one `read` or `verify`, which removes it."""
        copy = Copy.of(run, tick, paused_on)
        self._copies.add(copy)
        return copy

    def read(self, workers: Workers, question: Callable[[Copy], Result], copy: Copy) -> Result:
        """Wait for the answer."""
        try:
            return next(workers.results(question, [copy]))[1]
        finally:
            self.discard(copy)

    @property
    def is_busy(self) -> bool:
        return bool(self._copies)

    @property
    def is_verifying(self) -> bool:
        return self.verdict is not None and self.verdict["progress"] is not None

    def verify(self, workers: Workers, copy: Copy, since: int) -> None:
        self._tell(copy, progress=0)
        threading.Thread(
            target=self._verify, args=(workers, copy, since), name="verdict", daemon=True
        ).start()

    def _verify(self, workers: Workers, copy: Copy, since: int) -> None:
        try:
            case = next(workers.results(partial(_case, since), [copy]))[1]
            result = verify_case(case, workers, partial(self._note_progress, copy))
            self._note_progress(copy, 1, 1)
            self._tell(copy, tests=plain(result["tests"]), notes=result["notes"])
            if copy.path.is_dir():  # Or the run has moved, and another may be in its place.
                with contextlib.suppress(EvolariumError):  # It is on show all the same.
                    write_text(self._verdict_file, to_json(self.verdict))
        except Exception as error:
            self._tell(copy, notes=[f"The test failed. {describe(error)}"])
        finally:
            self.discard(copy)

    def _note_progress(self, copy: Copy, done: int, total: int) -> None:
        if self._is_closed:
            raise EvolariumError("The run has been closed.")
        self._tell(copy, progress=(1 + done) / (1 + total))

    def _tell(self, copy: Copy, **news: Any) -> None:
        self.verdict = {"tick": copy.tick, "progress": None, "tests": [], "notes": [], **news}

    def discard(self, copy: Copy) -> None:
        copy.remove()
        self._copies.discard(copy)

    def close(self) -> None:
        self._is_closed = True


def _case(since: int, copy: Copy) -> Case:
    if not (assays := choose_assays(copy.world_type)):
        raise no_assay(copy.world_type)
    return take_case(copy.simulation(), assays, since=since, paused_on=copy.paused_on)


def shares(copy: Copy) -> list[dict[str, Any]]:
    simulation = copy.simulation()
    pedigree = simulation.pedigree(most_lives=MOST_LIVES)
    answers = {
        species: founder_shares(pedigree, copy.world_type, species, simulation.tick)
        for species in simulation.world.species
    }
    return [
        {"species": species, **plain(answer._replace(shares=answer.shares.round(3))._asdict())}
        for species, answer in answers.items()
    ]


def statistics_csv(copy: Copy) -> bytes:
    """The columns of `export stats`, and then the rates that the charts show."""
    import pyarrow as pa

    from evolarium.storage.csv_files import csv_bytes

    simulation = copy.simulation()
    table = simulation.stats()
    columns = {name: table[name].to_numpy() for name in table.column_names}
    return csv_bytes(pa.table(with_rates(simulation, columns)).to_pylist(), first=table.column_names)


def report_html(copy: Copy) -> str:
    from evolarium.reports.run_page import run_page

    return run_page(copy.simulation(), Workers(1), None, paused_on=copy.paused_on)
