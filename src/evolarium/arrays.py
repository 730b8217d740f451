"""The array type that annotations use, and arrays whose types are the same on every platform."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def as_array(values: Any) -> Array:
    """Like `np.asarray`, but Python's whole numbers get 64 bits in a published page too, and not 32."""
    array = np.asarray(values)
    has_own_type = isinstance(values, np.ndarray | np.generic)
    return array.astype(np.int64, copy=False) if array.dtype.kind == "i" and not has_own_type else array
