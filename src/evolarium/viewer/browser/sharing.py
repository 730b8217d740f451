"""Shares a job's tasks among several Workers.

A job waits for its tasks, and a Worker cannot wait for another. So the job is broken off at its first large
batch of tasks, the batch is done side by side, and the job is then run again with the answers at hand.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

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


def begin(job: Job[Result], _: TaskRunner, progress: Progress) -> Result | Batch:
    runner, reached = _UntilLargeBatch(), [(0, 1)]

    def note(done: int, total: int) -> None:
        reached.append((done, total))
        progress(done, total)

    try:
        return job(runner, note)
    except _BrokenOff as batch:
        return Batch(batch.function, batch.tasks, runner.answers, *reached[-1])


def do_portion(function: bytes, tasks: list[bytes]) -> Answers:
    return [perform(function, task) for task in tasks]


def finish(job: Job[Result], answers: list[Answers], _: TaskRunner, progress: Progress) -> Result:
    runner = _WithAnswers(answers)
    return job(runner, lambda done, total: runner.is_repeating or progress(done, total))


def _outcomes(tasks: Iterable[Task], answers: Answers) -> Iterator[Outcome[Task, Any]]:
    for task, answer in zip(tasks, answers, strict=True):
        yield Outcome(task, *pickle.loads(answer))


class _UntilLargeBatch(TaskRunner):
    def __init__(self) -> None:
        super().__init__()
        self.answers: list[Answers] = []

    def outcomes(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        tasks = list(tasks)
        parcels = [pack(task) for task in tasks]
        if len(tasks) >= _LARGE_BATCH:
            raise _BrokenOff(pack(function), parcels)
        self.answers.append(do_portion(pack(function), parcels))
        return _outcomes(tasks, self.answers[-1])


class _WithAnswers(TaskRunner):
    """Once they are used up, it does the job's further tasks itself."""

    def __init__(self, answers: list[Answers]) -> None:
        super().__init__()
        self._answers = iter(answers)
        self.is_repeating = True

    def outcomes(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        answers = next(self._answers, None)
        self.is_repeating = answers is not None
        return super().outcomes(function, tasks) if answers is None else _outcomes(tasks, answers)
