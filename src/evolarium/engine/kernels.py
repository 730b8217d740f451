"""The two decorators that compile a world's fast code."""

import functools
import inspect
import time
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from evolarium.engine.kernel_cache import KernelCache, note_source

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it would let each CPU round in its own way. Without Numba's reference counting
# (`_nrt`), calls and array views cost next to nothing, and a kernel cannot allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and cache it for later processes.

    It takes numbers, arrays, populations, grids and parameters, and returns numbers. It cannot create
    arrays: pass in a scratch column for its results. Indices are not checked unless `NUMBA_BOUNDSCHECK=1`.
    """
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if numba.config.DISABLE_JIT:
        return function
    cache = dispatcher._cache = KernelCache(cast(FunctionType, function))
    dispatcher.compile = cache.one_at_a_time(dispatcher.compile, dispatcher.targetctx.codegen())
    return cast(Function, _with_shortcut(dispatcher))


def is_kernel(value: object) -> bool:
    return callable(value) and hasattr(value, "py_func")


_PLAIN_SCALARS = (int, float, bool)
_SHORTCUT = """
def call({arguments}):
    _kinds = ({kinds})
    return (_known.get(_kinds) or _look_up(_kinds, ({arguments})))({arguments})
"""


def _with_shortcut(dispatcher: Any) -> Any:
    """Send calls with only numbers and records straight to their machine code.

    Numba takes a third of a microsecond to find the type of each record, which in a small world adds
    up to a fifth of the tick. The caller is written out for its arguments, as `namedtuple` does for speed.
    """
    function, known = dispatcher.py_func, {}
    if function.__defaults__ or function.__code__.co_flags & inspect.CO_VARARGS:
        return dispatcher

    def look_up(kinds: tuple[Any, ...], arguments: tuple[Any, ...]) -> Any:
        if all(type(kind) is int or kind in _PLAIN_SCALARS for kind in kinds):
            scalars = dict(zip(_PLAIN_SCALARS, (numba.int64, numba.float64, numba.boolean), strict=True))
            signature = tuple(scalars.get(type(value)) or value._numba_type_ for value in arguments)
            if signature not in dispatcher.overloads:
                return dispatcher  # It compiles now, and the next call finds the result.
            known[kinds] = dispatcher.overloads[signature].entry_point
        return known.setdefault(kinds, dispatcher)

    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    source = _SHORTCUT.format(
        arguments="".join(f"{name}, " for name in names),
        kinds="".join(f"_getattr({name}, '_record_code', {name}.__class__), " for name in names),
    )
    scope: dict[str, Any] = {"_known": known, "_look_up": look_up, "_getattr": getattr}
    exec(compile(source, "<kernel call>", "exec"), scope)
    call = functools.update_wrapper(scope["call"], function)
    # With these, other kernels and the cache take it for the dispatcher.
    vars(call).update(py_func=function, _numba_type_=dispatcher._numba_type_, dispatcher=dispatcher)
    return call


def helper(function: Function) -> Function:
    """Let kernels call a function, which is inlined there. Python still calls it uncompiled."""
    note_source(cast(FunctionType, function))
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


class _CompileClock(event.Listener):  # type: ignore[misc]
    """Times the compiling and loading of kernels, so that rates can leave it out."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._depth = 0
        self._began = 0.0

    @property
    def busy(self) -> bool:
        return self._depth > 0

    def on_start(self, _: Any) -> None:
        if self._depth == 0:
            self._began = time.perf_counter()
        self._depth += 1

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.perf_counter() - self._began


compile_clock = _CompileClock()
event.register("numba:compiler_lock", compile_clock)
