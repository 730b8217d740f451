"""The array type that annotations use, and arrays whose types are the same on every platform."""

import ctypes
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
_NO_BYTES = ctypes.c_char * 0


def address_of(array: Array) -> int:
    """`array.ctypes.data` of a contiguous array. That is slow enough to show in the making of a world."""
    if not array.flags.writeable:
        return int(array.ctypes.data)
    return ctypes.addressof(_NO_BYTES.from_buffer(array))  # type: ignore[arg-type]


def as_array(values: Any) -> Array:
    """Like `np.asarray`, but Python's whole numbers get 64 bits in a published page too, and not 32."""
    array = np.asarray(values)
    has_own_type = isinstance(values, np.ndarray | np.generic)
    return array.astype(np.int64, copy=False) if array.dtype.kind == "i" and not has_own_type else array
