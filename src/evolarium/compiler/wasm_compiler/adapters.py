"""The ways into a kernel's module: one for calls from Python, and two for plans."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.np.numpy_support import as_dtype

from evolarium.compiler.interface import MOST_RESULTS
from evolarium.compiler.numba_backend import calls
from evolarium.compiler.numba_backend.calls import ADAPTER, WORD
from evolarium.compiler.numba_backend.records import RecordType
from evolarium.compiler.wasm_backend.library import ARGUMENTS_AT, ERROR_AT
from evolarium.compiler.wasm_backend.signatures import OMITTED, array_name, kernel_name, tuple_marker

_INT32 = ir.IntType(32)
# Offsets in NumPy's `PyArrayObject` on wasm32, which are part of its stable C interface.
_ARRAY_DATA, _ARRAY_SHAPE, _ARRAY_STRIDES = 8, 16, 20


def flattened(argument_types: Sequence[Any]) -> Iterator[Any]:
    """Each tuple's type is followed by those of its items."""
    for argument_type in argument_types:
        yield argument_type
        if isinstance(argument_type, types.BaseTuple):
            yield from flattened(list(argument_type))


def type_name(value_type: Any) -> str | None:
    """What `signatures.type_name` calls a value of this Numba type, or None if a page cannot pass one."""
    if isinstance(value_type, types.Dispatcher):
        return kernel_name(value_type.dispatcher.py_func)
    if isinstance(value_type, types.Omitted):
        return OMITTED.name
    if isinstance(value_type, types.Literal):  # Only another kernel calls it so.
        return None
    if isinstance(value_type, types.IntEnumMember):
        return "int64"
    if calls.is_plain(value_type) or isinstance(value_type, RecordType):
        return str(value_type.name)
    if isinstance(value_type, types.Array) and calls.is_plain(value_type.dtype) and value_type.layout != "F":
        return array_name(as_dtype(value_type.dtype), value_type.ndim, value_type.layout == "C")
    if isinstance(value_type, types.BaseTuple):
        return tuple_marker(getattr(value_type, "instance_class", tuple).__name__, len(value_type)).name
    return None


def can_be_called(compiled: Any) -> bool:
    """By Python, in a page."""
    results = calls.result_types(compiled)
    if isinstance(compiled.signature.return_type, types.BaseNamedTuple) or 8 * len(results) > ERROR_AT:
        return False
    return all(map(calls.is_plain, results)) and all(map(type_name, flattened(compiled.signature.args)))


def can_be_planned(compiled: Any) -> bool:
    def is_read_by_address(argument_type: Any) -> bool:
        if isinstance(argument_type, types.Array):
            return bool(argument_type.layout == "C")
        return isinstance(argument_type, types.Integer | types.Float | types.Boolean | RecordType)

    has_room = len(calls.result_types(compiled)) <= MOST_RESULTS
    return has_room and all(map(is_read_by_address, compiled.signature.args))


def adapters_of(compiled: Any) -> ir.Module:
    """Functions named as in `library.EXPORTS`, which call the kernel."""
    module, argument_types = ir.Module(), compiled.signature.args
    kernel = ir.Function(module, calls.function_type(compiled), compiled.fndesc.llvm_func_name)

    def begin(name: str, function_type: ir.FunctionType) -> ir.IRBuilder:
        return ir.IRBuilder(ir.Function(module, function_type, name).append_basic_block())

    def finish(builder: ir.IRBuilder, values: list[Any]) -> None:
        builder.ret(builder.call(kernel, values, attrs=["noinline"]))  # Or there would be three copies.

    builder = begin("direct", ir.FunctionType(_INT32, [_INT32]))
    finish(builder, _read_buffer(builder, kernel.ftype, argument_types))
    if can_be_planned(compiled):
        builder = begin("planned", ADAPTER)
        finish(builder, calls.read_arguments(builder, kernel.ftype, argument_types, False))
        if argument_types[:2] == (types.int64, types.int64):
            builder = begin("planned_over_rows", ADAPTER)
            finish(builder, calls.read_arguments(builder, kernel.ftype, argument_types[2:], True))
    return module


def _read_buffer(builder: Any, kernel_type: Any, argument_types: Sequence[Any]) -> list[Any]:
    """Emit the reading of what `dispatch.py` has packed."""
    (buffer,), expected = builder.function.args, kernel_type.args

    def load(address: Any, offset: int, llvm_type: Any = _INT32) -> Any:
        return builder.load(builder.inttoptr(builder.add(address, _INT32(offset)), llvm_type.as_pointer()))

    def array_parts(array: Any, array_type: Any, owner: Any, data: Any) -> list[Any]:
        shape, strides = (
            [builder.sext(load(load(array, field), 4 * axis), WORD) for axis in range(array_type.ndim)]
            for field in (_ARRAY_SHAPE, _ARRAY_STRIDES)
        )
        items = WORD(1)
        for extent in shape:
            items = builder.mul(items, extent)
        item_size = WORD(np.dtype(as_dtype(array_type.dtype)).itemsize)
        return [owner(None), owner(None), items, item_size, load(array, _ARRAY_DATA, data), *shape, *strides]

    error = builder.add(buffer, _INT32(ERROR_AT))
    values = [builder.inttoptr(buffer, expected[0]), builder.inttoptr(error, expected[1])]
    for position, argument_type in enumerate(flattened(argument_types)):
        if isinstance(argument_type, types.BaseTuple | types.Omitted):
            continue
        offset, wanted = ARGUMENTS_AT + 8 * position, expected[len(values)]
        if isinstance(argument_type, types.Array):
            values += array_parts(load(buffer, offset), argument_type, wanted, expected[len(values) + 4])
        elif argument_type == types.float32:
            values.append(builder.fptrunc(load(buffer, offset, ir.DoubleType()), wanted))
        else:  # The low bytes come first, so a narrower number or a pointer is read at the same place.
            values.append(load(buffer, offset, wanted))
    return values
