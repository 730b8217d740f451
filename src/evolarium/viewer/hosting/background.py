"""A room's background work, on threads of its own and on the worker processes that all rooms share."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import psutil

from evolarium.jobs.serialisation import Packed
from evolarium.jobs.tasks import Outcome, Result, Task
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import usable_worlds
from evolarium.viewer.interfaces import Job, Progress
from evolarium.viewer.room.quota import Quota

_THREADS = 4


class ProcessBackground:
    def __init__(self, pool: Workers, quota: Quota) -> None:
        self.workers, self._quota = QuotaWorkers(pool, quota), quota
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="background")
        # Apart from the others, so that busy workers hold up no short task.
        self._waiters = ThreadPoolExecutor(_THREADS, thread_name_prefix="waiting-for-worker")

    def run(self, work: Callable[[], Result]) -> Future[Result]:
        def within_quota() -> Result:
            with self._quota.in_force():
                return work()

        return self._threads.submit(within_quota)

    def in_worker(self, work: Callable[[], Result]) -> Future[Result]:
        def wait_for_worker() -> Result:
            # A worker knows a person's own worlds only if they travel with its task.
            _, result = next(self.workers.results(lambda _worlds: work(), [usable_worlds()]))
            return result

        return self._waiters.submit(wait_for_worker)

    def with_workers(self, job: Job[Result], progress: Progress) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()

        def carry_out() -> None:
            try:
                future.set_result(job(self.workers, progress))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=carry_out, name="job", daemon=True).start()
        return future

    def on_files(self, work: Callable[[], Result]) -> Future[Result]:
        """Every worker has the same disk."""
        return self.in_worker(work)

    def close(self) -> None:
        self.workers.close()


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
        packed = Packed(work)  # A verdict's case takes milliseconds to pack, in which no world can move.
        for task in tasks:
            self._require_open()
            yield self._queue.submit(next, self._shared.outcomes(packed, [task])).result()


def _with_low_priority(quota: Quota, function: Callable[[Task], Result], task: Task) -> Result:
    """Where the computer is shared, a worker gives way to the worlds that others are watching."""
    if quota.is_shared:
        with contextlib.suppress(psutil.Error):
            psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    with quota.in_force():
        return function(task)
