"""Does many things at once, and gives each result as it is finished."""

import pickle
import queue
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from evolarium.engine.threads import available_cores
from evolarium.errors import EvolariumError, InputError
from evolarium.jobs.cluster import DaskPool
from evolarium.jobs.local import LocalPool
from evolarium.jobs.serialisation import pack
from evolarium.jobs.tasks import Outcome, Result, Task, TaskRunner
from evolarium.limits import MAX_THREADS
from evolarium.settings.settings import whole_number

_TASKS_PER_WORKER = 2
"""One in hand and one waiting, so that no worker idles while the client stores a result."""
_POLL_SECONDS = 0.2


class Workers(TaskRunner):
    """Local processes, all cores by default, or the workers of a Dask scheduler. Use it in a `with`.

    A single local worker is the calling thread itself, unless `inline` is false. A function and its tasks may
    be closures and may hold worlds: a user's world travels with them, and is known by name on arrival. A task
    may run twice, has no disk in common with the client, and should keep to one thread.
    """

    def __init__(self, count: object = None, scheduler: str | None = None, *, inline: bool = True) -> None:
        if count is not None and scheduler is not None:
            raise InputError("Give workers or a scheduler, not both.")
        size = available_cores() if count is None else whole_number("workers", count, 1, MAX_THREADS)
        super().__init__()
        self._pool: LocalPool | DaskPool | None = None
        if scheduler is not None:
            self._pool = DaskPool(scheduler)
        elif size > 1 or not inline:
            self._pool = LocalPool(size)

    @property
    def count(self) -> int:
        return self._pool.size if self._pool else 1

    def outcomes(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        if self._pool is None:
            yield from super().outcomes(function, tasks)
            return
        parcel, waiting, in_flight = pack(function), iter(tasks), 0
        answers: queue.SimpleQueue[tuple[Task, Any]] = queue.SimpleQueue()

        def reply(task: Task, answer: bytes | EvolariumError) -> None:
            answers.put((task, answer))

        while True:
            self._require_open()
            for task in islice(waiting, max(0, _TASKS_PER_WORKER * self.count - in_flight)):
                self._pool.submit(parcel, pack(task), partial(reply, task))
                in_flight += 1
            if not in_flight:
                return
            try:
                task, answer = answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if isinstance(answer, EvolariumError):
                raise answer
            in_flight -= 1
            yield Outcome(task, *pickle.loads(answer))

    def close(self) -> None:
        was_closed, self._is_closed = self._is_closed, True
        if self._pool and not was_closed:
            self._pool.close()
