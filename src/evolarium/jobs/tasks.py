"""Does tasks one after another in the calling thread, which needs neither threads nor processes."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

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


def _attempt(function: Callable[[Task], Result], task: Task) -> Outcome[Task, Result]:
    try:
        return Outcome(task, function(task), None)
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemError) and isinstance(error.__cause__, KeyboardInterrupt):
            raise error.__cause__ from None  # Ctrl-C inside a kernel.
        return Outcome(task, None, describe(error))
