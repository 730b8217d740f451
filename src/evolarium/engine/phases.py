"""A tick as phases, each of which lists its calls once, so that the engine can make them without Python.

@kit.phase
def move(self):
    yield kit.call(move_kernel, self.ants, self.params, self.live.key("steps"), rows=self.ants)
"""

import ctypes
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import update_wrapper
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Self, TypeAlias, overload

from evolarium.arrays import Array
from evolarium.compiler.interface import MOST_RESULTS

Arguments = ParamSpec("Arguments")

IntegerRef: TypeAlias = ctypes.c_int64
"""A whole number at a fixed address, which Python and compiled code share."""
_Results = ctypes.c_int64 * MOST_RESULTS

Calls: TypeAlias = Iterator[Any]
"""What a phase yields, for annotations."""


class ArrayRef(NamedTuple):
    """An array that may have been replaced by a larger one since, and is cut to `rows` if that is given."""

    get: Callable[[], Array]
    rows: Any = None


class _Moves:
    last = object()


def note_move() -> None:
    """Say that some buffer has been replaced, so that plans look up their addresses again."""
    _Moves.last = object()


def last_move() -> object:
    return _Moves.last


class Call:
    """One thing to do in a phase, from `kit.call`. Given to a later call, it stands for its result.

    A result is a whole number, or several: `counted[0]`, `counted[1]`. It is 0 where the call is left out.
    """

    def __init__(
        self,
        function: Any,
        arguments: Sequence[Any] = (),
        rows: Any = None,
        cost: float = 1,
        when: Any = (),
        unless: Any = (),
        add_to: Any = (),
        take_from: Any = (),
        into: Any = (),
    ) -> None:
        self.function, self.arguments, self.rows, self.cost = function, arguments, rows, cost
        self.when, self.unless = _several(when), _several(unless)
        self.add_to, self.take_from, self.into = _several(add_to), _several(take_from), _several(into)
        self.results = _Results()

    def __getitem__(self, position: int) -> "Result":
        return Result(self, range(MOST_RESULTS)[position])

    def __bool__(self) -> bool:
        raise TypeError("A call has no result until the tick runs. Give it to a later call as `when=`.")


def _several(given: Any) -> tuple[Any, ...]:
    return given if type(given) is tuple else (given,)


class Result(NamedTuple):
    """One of a call's several results."""

    call: Call
    position: int


def call(
    function: Callable[..., Any] | Iterable[Call],
    /,
    *arguments: Any,
    rows: Any = None,
    cost: float = 1,
    when: Any = (),
    unless: Any = (),
    add_to: Any = (),
    into: Any = (),
) -> Call:
    """A call for a phase to yield: of a kernel, of another phase, of a list of calls, or of plain Python.

    Arguments are fixed when the phase is planned, but for populations, grids, other calls, and what comes
    from `self.live`. A call that is given as an argument and has not been yielded is made on the spot.

    With `rows`, a population or a number, a kernel gets `start` and `stop` first, as in `World.parallel`.
    The call is left out unless all of `when` are above 0 and all of `unless` are 0; a population counts as
    its length. Its result is added to each of `add_to`, and stored in each of `into`.
    """
    return Call(function, arguments, rows, cost, when, unless, add_to, (), into)


def pause(*_: object) -> None:
    """Called in a phase, it marks where `Planner.run_to_pause` stops."""


class Phase(Generic[Arguments]):
    """A method that yields its calls. Calling it makes them, so an override can use `super()`."""

    def __init__(self, calls: Callable[Concatenate[Any, Arguments], Iterable[Any]]) -> None:
        self.calls = calls
        update_wrapper(self, calls)

    @overload
    def __get__(self, world: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, world: object, owner: type | None = None) -> Callable[Arguments, None]: ...
    def __get__(self, world: object, owner: type | None = None) -> Any:
        return self if world is None else BoundPhase(self, world)

    def __call__(self, world: Any, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        self.__get__(world)(*arguments, **named)


class BoundPhase(NamedTuple):
    phase: Phase[...]
    world: Any

    def __call__(self, *arguments: Any, **named: Any) -> None:
        self.world._planner.run_phase(self.phase, arguments, named)


def phase(calls: Callable[Concatenate[Any, Arguments], Iterable[Any]]) -> Phase[Arguments]:
    """Declare a method as a phase. It yields `kit.call(...)`s, or other methods to be called as they are.

    Its body runs before the first tick and after a change of parameters. It may read those, not the state.
    """
    return Phase(calls)
