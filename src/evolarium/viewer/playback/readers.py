"""Runs whatever has to read a run's whole past, such as a verdict.

A long run's pedigree is gigabytes, so workers read it, and the view neither freezes nor grows.
They read a copy, because the run goes on merging and dropping its files.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from evolarium.errors import EvolariumError, InputError
from evolarium.plugins.registry import WorldType
from evolarium.plugins.user_errors import describe
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.storage.files import write_text
from evolarium.storage.reading import parse_json, read_text
from evolarium.viewer.interfaces import Background, Future, Progress, Store, TaskRunner
from evolarium.viewer.payloads.frames import to_json
from evolarium.viewer.playback.bookmark import VIEWER_FOLDER

ANALYSES: dict[str, dict[str, Any]] = {"verdict": {"tests": []}}
"""The topics whose answers take long and are kept with the run, each with its fields while it has none."""
_COPIES = ".reading"


@dataclass(frozen=True)
class Copy:
    """A run's folder as it was at one moment."""

    path: Path
    tick: int
    world_type: WorldType
    """Carries a user's world to the worker."""
    paused_on: str | None = None
    """What picked this very tick, if a measure did. A verdict has to allow for that."""

    def simulation(self) -> Simulation:
        simulation = RunFolder(self.path).at(self.tick, threads=1)
        simulation.paused_on = self.paused_on or simulation.paused_on
        return simulation


Analysis = Callable[[Copy, TaskRunner, Progress], dict[str, Any]]
"""Gives the fields of its topic, as JSON can hold them."""


def clear_copies(run: Path) -> None:
    """For the holder of the run's lock. A viewer that was killed leaves its copies behind."""
    shutil.rmtree(run / _COPIES, ignore_errors=True)


def kept_answer(run: Path, topic: str) -> dict[str, Any] | None:
    with contextlib.suppress(InputError):
        answer: dict[str, Any] = parse_json(read_text(_answer_file(run, topic)))
        return answer
    return None


def _answer_file(run: Path, topic: str) -> Path:
    return run / VIEWER_FOLDER / f"{topic}.json"


class Readers:
    """The questions that workers are answering about one run."""

    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store = folder, store
        self._copies: set[Copy] = set()
        self._is_closed = False
        self.topics = {topic: kept_answer(folder, topic) for topic in ANALYSES}
        """The last answer of each, with its `tick` and `notes`, or the `progress` towards the next."""

    @property
    def is_busy(self) -> bool:
        return bool(self._copies)

    def copy(self, run: Run, tick: int, paused_on: str | None = None) -> Copy:
        """It is there until `discard`, or the end of the analysis that is given it."""
        run.save()
        home = run.folder.path.resolve()
        (home / _COPIES).mkdir(exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=home / _COPIES)) / home.name
        shutil.copytree(home, path, ignore=shutil.ignore_patterns(".*"), copy_function=self._store.link)
        copy = Copy(path, tick, type(run.simulation.world), paused_on)
        self._copies.add(copy)
        return copy

    def discard(self, copy: Copy) -> None:
        shutil.rmtree(copy.path.parent, ignore_errors=True)
        self._copies.discard(copy)

    def is_analysing(self, topic: str) -> bool:
        answer = self.topics[topic]
        return answer is not None and answer["progress"] is not None

    def analyse(self, topic: str, analysis: Analysis, copy: Copy, background: Background) -> None:
        """Start it in the background. The run's tabs are told its progress and its answer as `topic`."""
        self._tell(topic, copy, progress=0)
        answer = background.with_workers(partial(analysis, copy), partial(self._note_progress, topic, copy))
        answer.add_done_callback(partial(self._finish, topic, copy))

    def close(self) -> None:
        self._is_closed = True

    def _note_progress(self, topic: str, copy: Copy, done: int, total: int) -> None:
        if self._is_closed:
            raise EvolariumError("The run has been closed.")
        self._tell(topic, copy, progress=(1 + done) / (1 + total))

    def _finish(self, topic: str, copy: Copy, answer: Future[dict[str, Any]]) -> None:
        try:
            self._tell(topic, copy, **answer.result())
        except Exception as error:
            self._tell(topic, copy, notes=[f"The test failed. {describe(error)}"])
        else:
            if not self._is_closed and copy.path.is_dir():  # Or another run may be in this one's place.
                with contextlib.suppress(EvolariumError):  # It is on show all the same.
                    write_text(_answer_file(self._folder, topic), to_json(self.topics[topic]))
        finally:
            self.discard(copy)

    def _tell(self, topic: str, copy: Copy, **news: Any) -> None:
        self.topics[topic] = {"tick": copy.tick, "progress": None, "notes": [], **ANALYSES[topic], **news}
