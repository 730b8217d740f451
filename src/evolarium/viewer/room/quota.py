"""What one room may take of the computer."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import psutil

from evolarium.jobs.tasks import Outcome, Result, Task
from evolarium.jobs.workers import Workers
from evolarium.limits import MAX_POPULATION, MAX_POPULATION_BYTES, population_limits


@dataclass(frozen=True)
class Quota:
    """The defaults are for a person who has the computer to themselves."""

    tabs: int = 64
    population: tuple[int, int] = (MAX_POPULATION, MAX_POPULATION_BYTES)
    """The rows and bytes of any one."""
    upload_bytes: int = 2**30
    workers: int | None = None
    """At work for it at once. None is all."""
    frames_a_second: float = math.inf
    status_seconds: float = 0.1
    """Between reports of the tick and the populations, while nothing else happens."""
    weight: float = 1
    """Its claim on the scheduler's time beside other rooms', when there is not enough for all."""

    @contextlib.contextmanager
    def in_force(self) -> Iterator[None]:
        """For whatever worlds this thread makes meanwhile."""
        before = population_limits.set(self.population)
        try:
            yield
        finally:
            population_limits.reset(before)


UNLIMITED = Quota()


class QuotaWorkers(Workers):
    """One room's use of the pool. With a limit, its tasks queue one by one, so that rooms take turns."""

    def __init__(self, pool: Workers, quota: Quota) -> None:
        super().__init__(1)
        self._shared, self._quota = pool, quota
        self._queue = ThreadPoolExecutor(quota.workers or 1, thread_name_prefix="quota")

    @property
    def count(self) -> int:
        return self._quota.workers or self._shared.count

    def outcomes(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        work = partial(_with_low_priority, self._quota, function)
        if self._quota.workers is None:
            yield from self._shared.outcomes(work, tasks)
            return
        for task in tasks:
            self._require_open()
            yield self._queue.submit(next, self._shared.outcomes(work, [task])).result()


def _with_low_priority(quota: Quota, function: Callable[[Task], Result], task: Task) -> Result:
    """Where the computer is shared, a worker gives way to the worlds that others are watching."""
    if quota.workers:
        with contextlib.suppress(psutil.Error):
            psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    with quota.in_force():
        return function(task)
