"""Contiguous arrays as LLVM values. Numba's own code copies an array to the stack for each use of it."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.slicing import fix_index

_WORD = ir.IntType(64)
_ITEMS, _ITEM_SIZE, _DATA, _SHAPE, _STRIDES = range(2, 7)
"""The fields of Numba's arrays. The first two are an array's owners, which kernels do without."""


def new_view(context: Any, builder: Any, array_type: Any, data: Any, shape: Sequence[Any]) -> Any:
    """The array of this shape that begins at `data`."""
    items, strides = _WORD(1), [_WORD(np.dtype(str(array_type.dtype)).itemsize)]
    for extent in reversed(shape):
        items = builder.mul(items, extent, flags=["nsw"])
        strides.insert(0, builder.mul(strides[0], extent))
    view = context.get_value_type(array_type)(None)
    for field, value in ((_ITEMS, items), (_ITEM_SIZE, strides[-1]), (_DATA, data)):
        view = builder.insert_value(view, value, field)
    for axis, extent in enumerate(shape):
        view = builder.insert_value(view, extent, [_SHAPE, axis])
        view = builder.insert_value(view, strides[axis + 1], [_STRIDES, axis])
    return view


def data_of(builder: Any, array: Any) -> Any:
    return builder.extract_value(array, _DATA)


def extent_of(builder: Any, array: Any, axis: int) -> Any:
    return builder.extract_value(array, [_SHAPE, axis])


def is_simple_index(array_type: Any, index_type: Any) -> bool:
    """Whether the array is contiguous, and the index is of whole numbers alone."""
    indices = _parts(index_type)
    return (
        type(array_type) is types.Array
        and array_type.layout == "C"
        and array_type.aligned
        and isinstance(array_type.dtype, types.Number | types.Boolean)
        and 0 < len(indices) <= array_type.ndim
        and all(isinstance(index, types.Integer) for index in indices)
    )


def locate(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> tuple[Any, list[Any]]:
    """The address and the shape of what a simple index picks. Their types come first in the signature."""
    array_type, index_type = signature.args[:2]
    indices = cgutils.unpack_tuple(builder, index) if isinstance(index_type, types.BaseTuple) else [index]
    shape = [extent_of(builder, array, axis) for axis in range(array_type.ndim)]
    offset = None
    for axis, (given_type, given) in enumerate(zip(_parts(index_type), indices, strict=True)):
        position = context.cast(builder, given, given_type, types.int64)
        if given_type.signed:
            position = fix_index(builder, position, shape[axis])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, position, shape[axis], axis)
        offset = position if offset is None else builder.add(builder.mul(offset, shape[axis]), position)
    rest = shape[len(indices) :]
    return builder.gep(data_of(builder, array), [reduce(builder.mul, rest, offset)]), rest


def _parts(index_type: Any) -> Sequence[Any]:
    return index_type.types if isinstance(index_type, types.BaseTuple) else [index_type]
