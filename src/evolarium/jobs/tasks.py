"""Does tasks one after another in the calling thread, which needs neither threads nor processes."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, Self, TypeVar

from evolarium.errors import EvolariumError
from evolarium.plugins.user_errors import describe

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[int, int], object]
"""Takes the number of steps done, and their total."""


class Outcome(NamedTuple, Generic[Task, Result]):
    """A task with its result or, if it failed, with the reason."""

    task: Task
    result: Result | None
    error: EvolariumError | None


class TaskRunner:
    """Its subclass `Workers` does the tasks side by side."""

    def __init__(self) -> None:
        self._is_closed = False

    @property
    def count(self) -> int:
        """How many tasks it does at once."""
        return 1

    def results(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result]]:
        """Each task with `function(task)`, in the order of finishing. The first failure is raised."""
        for task, result, error in self.outcomes(function, tasks):
            if error:
                raise error
            yield task, result  # type: ignore[misc]

    def outcomes(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Outcome[Task, Result]]:
        """The same, where a failure stops no other task. `tasks` is read only a little ahead."""
        for task in tasks:
            self._require_open()
            yield _attempt(function, task)

    def close(self) -> None:
        """Stop at once. Any thread may call it, and a loop over results then ends with an error."""
        self._is_closed = True

    def _require_open(self) -> None:
        if self._is_closed:
            raise EvolariumError("The workers were stopped.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _attempt(function: Callable[[Task], Result], task: Task) -> Outcome[Task, Result]:
    try:
        return Outcome(task, function(task), None)
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemError) and isinstance(error.__cause__, KeyboardInterrupt):
            raise error.__cause__ from None  # Ctrl-C inside a kernel.
        return Outcome(task, None, describe(error))
