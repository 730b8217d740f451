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
from evolarium.engine.threads import available_cores
from evolarium.errors import EvolariumError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import WorldType
from evolarium.plugins.user_errors import describe
from evolarium.runs.folder import RunFolder
from evolarium.runs.run import Run
from evolarium.runs.simulation import Simulation
from evolarium.studies.cases import Case, take_case
from evolarium.studies.requests import choose_assays, no_assay
from evolarium.studies.verify import verify_case
from evolarium.viewer.frames import plain

Result = TypeVar("Result")
_COPIES = ".reading"


@dataclass(frozen=True)
class Copy:
    """A run's folder as it was at one moment. It is made of hard links, where the disk has them."""

    path: Path
    tick: int
    world_type: WorldType
    """Carries a user's world to the worker."""

    @classmethod
    def of(cls, run: Run, tick: int) -> "Copy":
        run.save()
        home = run.folder.path.resolve()
        (home / _COPIES).mkdir(exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=home / _COPIES)) / home.name
        shutil.copytree(home, path, ignore=shutil.ignore_patterns(".*"), copy_function=_link_or_copy)
        return cls(path, tick, type(run.simulation.world))

    def simulation(self) -> Simulation:
        return RunFolder(self.path).at(self.tick, threads=1)

    def remove(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def remove_copies(run: Run) -> None:
    shutil.rmtree(run.folder.path / _COPIES, ignore_errors=True)


class Readers:
    """The processes that read one run. `close` stops them at once."""

    def __init__(self) -> None:
        self.verdict: dict[str, Any] | None = None
        """The last test, or how far it has come."""
        self._standing = Workers(1, inline=False)
        self._hired: set[Workers] = set()
        self._is_closed = False

    def read(self, question: Callable[[Copy], Result], copy: Copy, *, is_slow: bool = False) -> Result:
        """Wait for the answer. A slow question gets a worker of its own, and holds up no other."""
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(copy.remove)
            workers = self._hire(1, cleanup) if is_slow else self._standing
            return next(workers.results(question, [copy]))[1]

    @property
    def is_verifying(self) -> bool:
        return self.verdict is not None and self.verdict["progress"] is not None

    def verify(self, copy: Copy) -> None:
        self._tell(copy, progress=0)
        threading.Thread(target=self._verify, args=(copy,), name="verdict", daemon=True).start()

    def _verify(self, copy: Copy) -> None:
        try:
            with contextlib.ExitStack() as cleanup:
                cleanup.callback(copy.remove)
                workers = self._hire(max(1, available_cores() - 1), cleanup)  # One core is the world's.
                case = next(workers.results(_case, [copy]))[1]
                result = verify_case(case, workers, partial(self._note_progress, copy))
            self._tell(copy, tests=plain(result["tests"]), notes=result["notes"])
        except Exception as error:
            self._tell(copy, notes=[f"The test failed. {describe(error)}"])

    def _note_progress(self, copy: Copy, done: int, total: int) -> None:
        self._tell(copy, progress=(1 + done) / (1 + total))

    def _tell(self, copy: Copy, **news: Any) -> None:
        self.verdict = {"tick": copy.tick, "progress": None, "tests": [], "notes": [], **news}

    def _hire(self, count: int, cleanup: contextlib.ExitStack) -> Workers:
        workers = cleanup.enter_context(Workers(count, inline=False))
        self._hired.add(workers)
        cleanup.callback(self._hired.discard, workers)
        if self._is_closed:
            raise EvolariumError("The run has been closed.")
        return workers

    def close(self) -> None:
        self._is_closed = True
        for workers in (self._standing, *self._hired):
            workers.close()


def _case(copy: Copy) -> Case:
    if not (assays := choose_assays(copy.world_type)):
        raise no_assay(copy.world_type)
    return take_case(copy.simulation(), assays)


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
    from evolarium.storage.tables import csv_parts

    return "".join(csv_parts(copy.simulation().stats())).encode()


def report_html(copy: Copy) -> bytes:
    from evolarium.reports.run_page import run_page

    return run_page(copy.simulation(), Workers(1), None).encode()
