"""The back end that compiles kernels for this machine. An edit in this folder renews the whole cache."""

import weakref
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

import numba
from numba.core import event
from numba.core.typing.templates import builtin_registry
from numba.extending import register_jitable

from evolarium.compiler.activity import Stopwatch, cache_miss_clock, compile_clock
from evolarium.compiler.interface import Function
from evolarium.compiler.numba_backend import builtins
from evolarium.compiler.numba_backend.cache import KernelCache, note_source
from evolarium.compiler.numba_backend.calls import entry_of, type_of
from evolarium.compiler.numba_backend.intrinsics import intrinsic
from evolarium.compiler.numba_backend.pipeline import HelperCompiler, KernelCompiler
from evolarium.compiler.numba_backend.records import record_type
from evolarium.compiler.numba_backend.sharing import compile_ahead, compile_all

__all__ = [
    "IS_ENABLED", "compile_ahead", "compile_all", "entry_of", "helper", "intrinsic", "is_helper", "kernel",
    "numba_version", "record_type", "type_of",
]  # fmt: skip

IS_ENABLED: bool = not numba.config.DISABLE_JIT

# No fastmath: it would let each CPU round in its own way. Without Numba's reference counting
# (`_nrt`), calls and array views cost next to nothing, and a kernel cannot allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

declared_kernels: weakref.WeakSet[Any] = weakref.WeakSet()


def numba_version() -> str:
    return str(numba.__version__)


def kernel(function: Function) -> Function:
    if not IS_ENABLED:
        return function
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    cache = dispatcher._cache = KernelCache(cast(FunctionType, function), dispatcher.targetctx.codegen())
    dispatcher.compile = cache.one_at_a_time(dispatcher.compile)
    dispatcher.__reduce_ex__ = lambda protocol: function.__qualname__  # By name, as functions are pickled.
    declared_kernels.add(dispatcher)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    note_source(cast(FunctionType, function))
    options = {"forceinline": True, "pipeline_class": HelperCompiler, **_OPTIONS}
    return cast(Function, register_jitable(**options)(function))


def is_helper(function: Callable[..., Any]) -> bool:
    return any(known is function for known, _ in builtin_registry.globals)


class _Timing(event.Listener):  # type: ignore[misc]
    def __init__(self, stopwatch: Stopwatch) -> None:
        self._stopwatch = stopwatch

    def on_start(self, _: Any) -> None:
        self._stopwatch.start()

    def on_end(self, _: Any) -> None:
        self._stopwatch.stop()


builtins.register_rules()
event.register("numba:compiler_lock", _Timing(compile_clock))
event.register("numba:compile", _Timing(cache_miss_clock))
