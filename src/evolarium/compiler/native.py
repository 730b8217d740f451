"""Lets compiled code call a kernel by its address, with arguments that are read from memory.

So one small loop can run any list of kernels, each of which is compiled and cached by itself. This module
and `records.py` hold all that Evolarium assumes of how Numba passes arguments.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core import callconv, cgutils

from evolarium.arrays import Array

IS_ENABLED = not numba.config.DISABLE_JIT
MOST_RESULTS = 8
"""Words of room for what a kernel returns."""

_WORD, _STATUS = ir.IntType(64), ir.IntType(32)
_ADAPTER = ir.FunctionType(_STATUS, [_WORD] * 5)
"""Takes a kernel's address, that of its arguments' addresses, that of its results, `start` and `stop`."""
_adapters: dict[str, int] = {}
_adapters_lock = threading.Lock()


class Entry(NamedTuple):
    """A compiled kernel, as `invoke` takes it."""

    adapter: int
    address: int
    counts: int
    """How many whole numbers it returns, or 0 if it returns anything else."""


def type_of(value: Any) -> Any:
    """The type for which a kernel is compiled when it is given `value`."""
    return _NUMBERS.get(type(value)) or getattr(value, "_numba_type_", None) or numba.typeof(value)


_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}


@cache
def entry_of(kernel: Any, kinds: tuple[Any, ...], takes_rows: bool) -> Entry:
    """Compile a kernel for arguments of these types, which follow `start` and `stop` if it `takes_rows`.

    A number or a record is read from one address. A contiguous array is read from one for its data, and
    one for each of its extents.
    """
    signature = (types.int64, types.int64) * takes_rows + kinds
    kernel.compile(signature)
    compiled = kernel.overloads[signature]
    result = compiled.signature.return_type
    results = list(result) if isinstance(result, types.BaseTuple) else [result]
    if len(results) > MOST_RESULTS or not all(_is_plain(kind) for kind in results):
        raise TypeError(f"In a phase, {kernel.__name__} may return up to {MOST_RESULTS} numbers.")
    plain = [types.unliteral(kind) for kind in results]
    is_whole = plain == [types.boolean] or all(kind in (types.int64, types.uint64) for kind in plain)
    layout = compiled.target_context.call_conv.get_function_type(result, signature)
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return Entry(_adapter(layout, kinds, takes_rows), address, len(results) * is_whole)


def _is_plain(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Float | types.Boolean | types.NoneType)


def _adapter(layout: Any, kinds: Sequence[Any], takes_rows: bool) -> int:
    """The address of a function that calls kernels of one layout. Many kernels share each."""
    module = ir.Module()
    function = ir.Function(module, _ADAPTER, "adapter")
    address, table, results, start, stop = function.args
    builder = ir.IRBuilder(function.append_basic_block())
    places = iter(range(sys.maxsize))

    def read(kind: Any = _WORD) -> Any:
        place = builder.add(table, _WORD(8 * next(places)))
        return builder.load(builder.inttoptr(_load(builder, place), kind.as_pointer()))

    error = builder.alloca(layout.args[1].pointee)
    values = [builder.inttoptr(results, layout.args[0]), error, *[start, stop] * takes_rows]
    for kind in kinds:
        if isinstance(kind, types.Array):
            owners, data = layout.args[len(values) : len(values) + 2], read(layout.args[len(values) + 4])
            shape, strides = [read() for _ in range(kind.ndim)], [_WORD(np.dtype(str(kind.dtype)).itemsize)]
            items = _WORD(1)
            for extent in reversed(shape):
                items = builder.mul(items, extent)
                strides.insert(0, builder.mul(strides[0], extent))
            values += [*(owner(None) for owner in owners), items, strides[-1], data, *shape, *strides[1:]]
        else:
            values.append(read(layout.args[len(values)]))
    builder.ret(builder.call(builder.inttoptr(address, layout.as_pointer()), values))
    with _adapters_lock:
        if (text := str(module)) not in _adapters:
            parsed, name = binding.parse_assembly(text), f"adapter{len(_adapters)}"
            parsed.get_function("adapter").name = name
            _engine().add_module(parsed)
            _adapters[text] = _engine().get_function_address(name)
        return _adapters[text]


@cache
def _engine() -> Any:
    """One for all adapters, since each would take most of a megabyte."""
    machine = binding.Target.from_default_triple().create_target_machine(opt=0, jit=True)
    return binding.create_mcjit_compiler(binding.parse_assembly(""), machine)


def _load(builder: Any, address: Any) -> Any:
    return builder.load(_pointer(builder, address))


def _pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _WORD.as_pointer())


def _on_words(count: int, emit: Callable[..., Any]) -> Any:
    """A function for kernels that takes `count` whole numbers and gives one."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = cgutils.unpack_tuple(builder, values[0])
        kinds = signature.args[0]
        return emit(
            builder, *(context.cast(builder, *pair, types.int64) for pair in zip(words, kinds, strict=True))
        )

    def typed(_: Any, *given: Any) -> Any:
        return (types.int64(types.StarArgTuple.from_types(given)), code) if len(given) == count else None

    return extending.intrinsic(typed)


def _poke(builder: Any, address: Any, value: Any) -> Any:
    builder.store(value, _pointer(builder, address))
    return value


def _invoke(builder: Any, adapter: Any, *words: Any) -> Any:
    status = builder.call(builder.inttoptr(adapter, _ADAPTER.as_pointer()), words)
    raised = [
        builder.icmp_signed("!=", status, fine) for fine in (callconv.RETCODE_OK, callconv.RETCODE_NONE)
    ]
    return builder.zext(builder.and_(*raised), _WORD)


def move_bytes(data: Array, target: int, source: int, size: int) -> None:
    """Copy within an array of bytes. Compiled, it is many times as fast as a loop that allows for overlap."""
    data[target : target + size] = data[source : source + size]


def _memmove(builder: Any, target: Any, source: Any, size: Any) -> Any:
    cgutils.raw_memmove(builder, _pointer(builder, target), _pointer(builder, source), size, 1)
    return size


def _move_bytes(data: Array, target: int, source: int, size: int) -> None:
    start = np.int64(data.ctypes.data)
    _move_memory(start + target, start + source, size)


_move_memory = _on_words(3, _memmove)
extending.overload(move_bytes, jit_options={"_nrt": False}, strict=False)(
    lambda data, target, source, size: _move_bytes
)

peek = _on_words(1, _load)
"""`peek(address)`: the word there."""
poke = _on_words(2, _poke)
"""`poke(address, word)`."""
peek_shared = _on_words(1, lambda builder, at: builder.load_atomic(_pointer(builder, at), "seq_cst", 8))
"""`peek` for a word that other threads change."""
add_shared = _on_words(
    2, lambda builder, at, by: builder.atomic_rmw("add", _pointer(builder, at), by, "seq_cst")
)
"""`add_shared(address, amount)`: add to such a word, and give what it held before."""
invoke = _on_words(6, _invoke)
"""`invoke(adapter, address, arguments, results, start, stop)`: 1 if the kernel raised, or else 0."""
give_way = types.ExternalFunction(
    "SwitchToThread" if sys.platform == "win32" else "sched_yield", types.int32()
)
"""`give_way()`: offer this core to whatever else wants it."""
