"""Shares a job's tasks among several Workers.

A job waits for its tasks, and a Worker cannot wait for another. So the job is broken off at each large batch
of tasks, the batch is done side by side, and the job is then run again with the answers at hand.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from evolarium.jobs.serialisation import pack, perform
from evolarium.jobs.tasks import Outcome, Result, Task, TaskRunner
from evolarium.viewer.interfaces import Job, Progress

_LARGE_BATCH = 6
_MOST_PORTIONS = 24

Answers = list[bytes]
"""To one batch of tasks, in their order, as `serialisation.perform` gives them."""


class Batch(NamedTuple):
    """The tasks at which a job was broken off."""

    function: bytes
    tasks: list[bytes]
    earlier: list[Answers]
    done: int
    total: int
    """The job's progress so far. Each task counts as one more step."""

    def portions(self) -> list[list[bytes]]:
        size = -(-len(self.tasks) // _MOST_PORTIONS)
        return [self.tasks[first : first + size] for first in range(0, len(self.tasks), size)]


class _BrokenOff(BaseException):
    """No `Exception`, so that a job cannot take it for a failure."""

    def __init__(self, function: bytes, tasks: list[bytes]) -> None:
        self.function, self.tasks = function, tasks


def resume(job: Job[Result], answers: list[Answers], _: TaskRunner, progress: Progress) -> Result | Batch:
    """Run a job from its start, as far as the first large batch that has no answers yet."""
    runner, reached = _UntilLargeBatch(answers), [(0, 1)]

    def note(done: int, total: int) -> None:
        reached.append((done, total))
        if not runner.is_repeating:
            progress(done, total)

    try:
        return job(runner, note)
    except _BrokenOff as batch:
        return Batch(batch.function, batch.tasks, runner.answers, *reached[-1])


def do_portion(function: bytes, tasks: list[bytes]) -> Answers:
    return [perform(function, task) for task in tasks]


class _UntilLargeBatch(TaskRunner):
    def __init__(self, earlier: list[Answers]) -> None:
        super().__init__()
        self._earlier = iter(earlier)
        self.answers: list[Answers] = []
        self.is_repeating = bool(earlier)

    def outcomes(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        tasks, answers = list(tasks), next(self._earlier, None)
        self.is_repeating = answers is not None
        if answers is None:
            parcels = [pack(task) for task in tasks]
            if len(tasks) >= _LARGE_BATCH:
                raise _BrokenOff(pack(function), parcels)
            answers = do_portion(pack(function), parcels)
        self.answers.append(answers)
        return (Outcome(task, *pickle.loads(answer)) for task, answer in zip(tasks, answers, strict=True))
