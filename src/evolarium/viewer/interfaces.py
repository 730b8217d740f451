"""What a room is given by its host: turns, a store, and a way to run background work.

`hosting` supplies them from threads, processes and the disk.
"""

from collections.abc import Callable
from concurrent.futures import Future as Future
from pathlib import Path
from typing import Protocol, TypeVar

from evolarium.jobs.tasks import Progress as Progress
from evolarium.jobs.tasks import TaskRunner as TaskRunner

Result = TypeVar("Result")
Job = Callable[[TaskRunner, Progress], Result]


class Turns(Protocol):
    """A room takes turns, in which it ticks and draws. Nothing else may touch its runs meanwhile."""

    def between(self, work: Callable[[], Result]) -> Future[Result]:
        """Do something quick between two turns, and tell the tabs what has come of it."""

    def wake(self) -> None:
        """Have the next turn soon."""


class Background(Protocol):
    """Does what would hold up the world on show. Work that goes to a worker is pickled."""

    def run(self, work: Callable[[], Result]) -> Future[Result]:
        """A wait or a short task, with this program's own objects."""

    def in_worker(self, work: Callable[[], Result]) -> Future[Result]:
        """A long calculation. Of the store, it can read only a `Copy` that it holds."""

    def with_workers(self, job: Job[Result], progress: Progress) -> Future[Result]:
        """The same, for one that has many pieces to hand out. If `progress` raises, the job ends."""

    def on_files(self, work: Callable[[], Result]) -> Future[Result]:
        """Work that may read and write anywhere in the store."""

    def close(self) -> None: ...


class Transfer(Protocol):
    """A place for a file on its way to or from the page."""

    file: Path

    def remove(self) -> None: ...


class Store(Protocol):
    """Where a room's runs are kept."""

    root: Path
    """It holds a folder for each run."""

    def link(self, source: str, target: str) -> None:
        """Copy a file as cheaply as can be. Neither is written to afterwards, but for adding at its end."""

    def transfer(self) -> Transfer: ...
