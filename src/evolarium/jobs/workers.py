"""Does many things at once, and gives each result as it is finished."""

import pickle
import queue
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from evolarium.errors import EvolariumError, InputError
from evolarium.jobs.cluster import DaskPool
from evolarium.jobs.local import LocalPool, Offer, Reply, taken_from
from evolarium.jobs.serialisation import pack
from evolarium.jobs.tasks import Outcome, Result, Task, TaskRunner
from evolarium.limits import MAX_THREADS, available_cores
from evolarium.settings.settings import whole_number

_TASKS_PER_WORKER = 2
"""One in hand and one waiting, so that no worker idles while the client stores a result."""
_POLL_SECONDS = 0.2


class _Answers:
    """What the pool's threads hand to the calling thread."""

    def __init__(self) -> None:
        self._arrived: queue.SimpleQueue[tuple[Any, bytes | EvolariumError]] = queue.SimpleQueue()
        self.awaited = 0

    def expect(self, task: Any) -> Reply:
        self.awaited += 1
        return lambda answer: self._arrived.put((task, answer))

    def next(self, seconds: float = 0) -> Outcome[Any, Any] | None:
        """None if none arrives in that time."""
        try:
            task, answer = self._arrived.get(timeout=seconds)
        except queue.Empty:
            return None
        if isinstance(answer, EvolariumError):
            raise answer
        self.awaited -= 1
        return Outcome(task, *pickle.loads(answer))


class Workers(TaskRunner):
    """Local processes, all cores by default, or the workers of a Dask scheduler. Use it in a `with`.

    A single local worker is the calling thread itself, unless `inline` is false. A function and its tasks may
    be closures and may hold worlds: a user's world travels with them, and is known by name on arrival. A task
    may run twice, has no disk in common with the client, and should keep to one thread.

    With `joins_in`, the calling thread is one of several local workers too. It does not wait for the others
    to start, so a short job is over before they have. All tasks are then read at once.
    """

    def __init__(
        self,
        count: object = None,
        scheduler: str | None = None,
        *,
        inline: bool = True,
        joins_in: bool = False,
    ) -> None:
        if count is not None and scheduler is not None:
            raise InputError("Give workers or a scheduler, not both.")
        size = available_cores() if count is None else whole_number("workers", count, 1, MAX_THREADS)
        super().__init__()
        self._pool: LocalPool | DaskPool | None = None
        self._joins_in = joins_in and scheduler is None and size > 1
        if scheduler is not None:
            self._pool = DaskPool(scheduler)
        elif size > 1 or not inline:
            self._pool = LocalPool(size - 1 if self._joins_in else size)

    @property
    def count(self) -> int:
        if self._pool is None:
            return 1
        return self._pool.size + 1 if self._joins_in else self._pool.size

    def outcomes(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        if self._pool is None:
            return super().outcomes(function, tasks)
        if self._joins_in and isinstance(self._pool, LocalPool):
            return self._beside(self._pool, function, list(tasks))
        return self._from(self._pool, function, iter(tasks))

    def _from(
        self, pool: LocalPool | DaskPool, function: Callable[[Task], Result], waiting: Iterator[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        parcel, answers = pack(function), _Answers()
        while True:
            self._require_open()
            for task in islice(waiting, max(0, _TASKS_PER_WORKER * self.count - answers.awaited)):
                pool.submit(parcel, pack(task), answers.expect(task))
            if not answers.awaited:
                return
            if outcome := answers.next(_POLL_SECONDS):
                yield outcome

    def _beside(
        self, pool: LocalPool, function: Callable[[Task], Result], tasks: list[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        answers = _Answers()
        offers = deque(Offer(task, pack(task), answers.expect(task)) for task in tasks[1:])
        if offers:
            pool.share(pack(function), offers)
        try:
            yield from super().outcomes(function, tasks[:1])
            for offer in taken_from(offers):
                answers.awaited -= 1
                yield from super().outcomes(function, [offer.task])
                yield from iter(answers.next, None)
            while answers.awaited:
                self._require_open()
                if outcome := answers.next(_POLL_SECONDS):
                    yield outcome
        finally:
            offers.clear()

    def close(self) -> None:
        was_closed, self._is_closed = self._is_closed, True
        if self._pool and not was_closed:
            self._pool.close()
