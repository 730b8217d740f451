"""The compiled meaning of the functions in `compiler/intrinsics.py` and `compiler/lanes.py`, by name."""

import math
import sys
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import callconv, cgutils

from evolarium.compiler.interface import Function
from evolarium.compiler.numba_backend import lanes
from evolarium.compiler.numba_backend.arrays import data_of
from evolarium.compiler.numba_backend.calls import ADAPTER, WORD, word_pointer
from evolarium.compiler.numba_backend.rules import Emitter, Rule, is_row, register

_INT32 = ir.IntType(32)


def _on_words(code: Callable[..., Any]) -> Callable[..., Rule]:
    """The rule for a function that takes whole numbers and gives one."""

    def with_words(emit: Emitter, *values: Any) -> Any:
        return code(emit, *(emit.cast(position, value, types.int64) for position, value in enumerate(values)))

    return lambda *argument_types: (types.int64, with_words)


@_on_words
def _peek(emit: Emitter, address: Any) -> Any:
    return emit.builder.load(word_pointer(emit.builder, address))


@_on_words
def _poke(emit: Emitter, address: Any, word: Any) -> Any:
    emit.builder.store(word, word_pointer(emit.builder, address))
    return word


@_on_words
def _peek_shared(emit: Emitter, address: Any) -> Any:
    return emit.builder.load_atomic(word_pointer(emit.builder, address), "seq_cst", 8)


@_on_words
def _add_shared(emit: Emitter, address: Any, amount: Any) -> Any:
    return emit.builder.atomic_rmw("add", word_pointer(emit.builder, address), amount, "seq_cst")


@_on_words
def _invoke(emit: Emitter, adapter: Any, *words: Any) -> Any:
    builder = emit.builder
    status = builder.call(builder.inttoptr(adapter, ADAPTER.as_pointer()), words)
    raised = [
        builder.icmp_signed("!=", status, fine) for fine in (callconv.RETCODE_OK, callconv.RETCODE_NONE)
    ]
    return builder.zext(builder.and_(*raised), WORD)


@_on_words
def _give_way(emit: Emitter) -> Any:
    emit.call("SwitchToThread" if sys.platform == "win32" else "sched_yield", _INT32)
    return WORD(0)


def _move_bytes(array: Any, *number_types: Any) -> Rule:
    def code(emit: Emitter, data: Any, *numbers: Any) -> Any:
        builder, start = emit.builder, data_of(emit.builder, data)
        target, source, size = (
            emit.cast(position, number, types.int64) for position, number in enumerate(numbers, 1)
        )
        cgutils.raw_memmove(builder, builder.gep(start, [target]), builder.gep(start, [source]), size, 1)
        return emit.context.get_dummy_value()

    return (types.none, code) if is_row(array) and array.dtype == types.uint8 else None


def _prefetch(array: Any, position: Any) -> Rule:
    def code(emit: Emitter, source: Any, item: Any) -> Any:
        builder = emit.builder
        address = builder.bitcast(builder.gep(data_of(builder, source), [item]), cgutils.voidptr_t)
        to_read, to_keep, as_data = _INT32(0), _INT32(3), _INT32(1)
        emit.call("llvm.prefetch.p0", ir.VoidType(), address, to_read, to_keep, as_data)
        return emit.context.get_dummy_value()

    return (types.none, code) if is_row(array) and isinstance(position, types.Integer) else None


_RULES: dict[str, Any] = {
    "peek": _peek,
    "poke": _poke,
    "peek_shared": _peek_shared,
    "add_shared": _add_shared,
    "invoke": _invoke,
    "give_way": _give_way,
    "move_bytes": _move_bytes,
    "prefetch": _prefetch,
}
_OVERLOADS: dict[str, Callable[..., Any]] = {
    "split_exponent": lambda x: lambda x: math.frexp(x),
    "times_power_of_two": lambda x, power: lambda x, power: math.ldexp(x, int(power)),
}


def intrinsic(function: Function) -> Function:
    name, anything = function.__name__, (types.Any,) * function.__code__.co_argcount
    if name in _OVERLOADS:
        extending.overload(function, strict=False)(_OVERLOADS[name])
    elif name in _RULES:
        register(function, _RULES[name], anything)
    else:
        lanes.register_rule(function, lanes.RULES[name], anything)
    return function
