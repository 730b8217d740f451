"""Lets compiled code call a kernel by its address, with arguments that are read from memory.

So one small loop can run any list of kernels, each of which is compiled and cached by itself. This module
and `records.py` hold all that Evolarium assumes of how Numba passes arguments.
"""

import itertools
import threading
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types

from evolarium.compiler.interface import MOST_RESULTS, TYPE_ATTRIBUTE, Entry

WORD = ir.IntType(64)
ADAPTER = ir.FunctionType(ir.IntType(32), [WORD] * 5)
"""Takes a kernel's address, that of its arguments' addresses, that of its results, `start` and `stop`."""
_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}
_adapters: dict[str, int] = {}
_adapters_lock = threading.Lock()

planned: set[tuple[Any, tuple[Any, ...], bool]] = set()
"""The kernel, whole signature and `takes_rows` of each entry that has been asked for."""


def type_of(value: Any) -> Hashable:
    return _NUMBERS.get(type(value)) or getattr(value, TYPE_ATTRIBUTE, None) or numba.typeof(value)  # type: ignore[no-any-return]


def whole_signature(argument_types: tuple[Hashable, ...], takes_rows: bool) -> tuple[Hashable, ...]:
    return (types.int64, types.int64, *argument_types) if takes_rows else argument_types


@cache
def entry_of(kernel: Any, argument_types: tuple[Hashable, ...], takes_rows: bool) -> Entry:
    signature = whole_signature(argument_types, takes_rows)
    kernel.compile(signature)
    compiled = kernel.overloads[signature]
    results = result_types(compiled)
    if len(results) > MOST_RESULTS or not all(is_plain(result) for result in results):
        raise TypeError(f"In a phase, {kernel.__name__} may return up to {MOST_RESULTS} numbers.")
    planned.add((kernel, signature, takes_rows))
    adapter = _adapter(function_type(compiled), argument_types, takes_rows)
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return Entry(adapter, address, count_whole_numbers(results))


def result_types(compiled: Any) -> list[Any]:
    result = compiled.signature.return_type
    return [types.unliteral(part) for part in (result if isinstance(result, types.BaseTuple) else [result])]


def is_plain(value_type: Any) -> bool:
    return isinstance(value_type, types.Integer | types.Float | types.Boolean | types.NoneType)


def count_whole_numbers(results: list[Any]) -> int:
    """`Entry.counts`."""
    are_whole = results == [types.boolean] or all(result in (types.int64, types.uint64) for result in results)
    return len(results) if are_whole else 0


def function_type(compiled: Any) -> Any:
    """As LLVM sees a kernel: where its results go, where an error goes, and the arguments' parts."""
    signature = compiled.signature
    return compiled.target_context.call_conv.get_function_type(signature.return_type, signature.args)


def read_arguments(
    builder: Any, callee_type: Any, argument_types: Sequence[Any], takes_rows: bool
) -> list[Any]:
    """Within an `ADAPTER`, emit the reading of all that a kernel is to be called with."""
    _, table, results, start, stop = builder.function.args
    expected, places = callee_type.args, itertools.count()

    def read(llvm_type: Any = WORD) -> Any:
        address = builder.load(word_pointer(builder, builder.add(table, WORD(8 * next(places)))))
        return builder.load(builder.inttoptr(address, llvm_type.as_pointer()))

    values = [builder.inttoptr(results, expected[0]), builder.alloca(expected[1].pointee)]
    if takes_rows:
        values += [start, stop]
    for argument_type in argument_types:
        if isinstance(argument_type, types.Array):
            owners, data = expected[len(values) : len(values) + 2], read(expected[len(values) + 4])
            shape = [read() for _ in range(argument_type.ndim)]
            items, strides = WORD(1), [WORD(np.dtype(str(argument_type.dtype)).itemsize)]
            for extent in reversed(shape):
                items = builder.mul(items, extent)
                strides.insert(0, builder.mul(strides[0], extent))
            values += [*(owner(None) for owner in owners), items, strides[-1], data, *shape, *strides[1:]]
        else:
            values.append(read(expected[len(values)]))
    return values


def _adapter(callee_type: Any, argument_types: Sequence[Any], takes_rows: bool) -> int:
    """The address of a function that calls kernels of one type. Many kernels share each."""
    module = ir.Module()
    function = ir.Function(module, ADAPTER, "adapter")
    builder = ir.IRBuilder(function.append_basic_block())
    values = read_arguments(builder, callee_type, argument_types, takes_rows)
    builder.ret(builder.call(builder.inttoptr(function.args[0], callee_type.as_pointer()), values))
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


def word_pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, WORD.as_pointer())
