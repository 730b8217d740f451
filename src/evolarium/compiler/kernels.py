"""The two decorators that compile a world's fast code."""

import time
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.typing.templates import builtin_registry
from numba.extending import register_jitable

from evolarium.compiler.compilers import HelperCompiler, KernelCompiler
from evolarium.compiler.kernel_cache import KernelCache, note_source

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it would let each CPU round in its own way. Without Numba's reference counting
# (`_nrt`), calls and array views cost next to nothing, and a kernel cannot allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and cache it for later processes.

    It takes numbers, arrays, populations, grids and parameters, and returns numbers. It cannot create
    arrays: pass in a scratch column for its results. Indices are not checked unless `NUMBA_BOUNDSCHECK=1`.
    """
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    if numba.config.DISABLE_JIT:
        return function
    cache = dispatcher._cache = KernelCache(cast(FunctionType, function))
    dispatcher.compile = cache.one_at_a_time(dispatcher.compile, dispatcher.targetctx.codegen())
    dispatcher.__reduce_ex__ = lambda protocol: function.__qualname__  # By name, as functions are pickled.
    return cast(Function, dispatcher)


def is_kernel(value: object) -> bool:
    return callable(value) and hasattr(value, "py_func")


def helper(function: Function) -> Function:
    """Let kernels call a function, which is inlined there. Python still calls it uncompiled."""
    note_source(cast(FunctionType, function))
    options = {"forceinline": True, "pipeline_class": HelperCompiler, **_OPTIONS}
    return cast(Function, register_jitable(**options)(function))


def is_helper(function: FunctionType) -> bool:
    return any(known is function for known, _ in builtin_registry.globals)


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
