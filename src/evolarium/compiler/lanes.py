"""Sixteen float32 values at a time, for the inner loops of kernels.

In a kernel, lanes work like a NumPy array of 16: `+ - * /`, comparisons, `& | ~`, `abs`, `np.sqrt`,
`np.floor`, `np.minimum`, `np.maximum`, `np.where`, `lanes[i]`, and the kit's `sin` and `cos`.
Plain numbers are rounded to float32 first. The width and the order of every sum are fixed, so the bits are
the same whatever vector instructions the CPU has. The bodies below are the plain meaning of each
function, and what runs outside a kernel.
"""

import math
from collections.abc import Iterator
from typing import Final

import numpy as np
from numpy.typing import DTypeLike

from evolarium.arrays import Array
from evolarium.compiler.backend import backend
from evolarium.compiler.interface import WIDTH
from evolarium.compiler.kernels import helper

__all__ = [
    "WIDTH", "count", "each", "first", "full", "index", "load", "lowest", "require_rows", "scratch",
    "store", "total", "totals", "zeros",
]  # fmt: skip

CACHE_LINE: Final = 64


def zeros(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    """A table for kernels, made outside them. It starts on a cache line, so its rows of 16 load faster."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    data = np.zeros(size + CACHE_LINE, np.uint8)
    start = -data.ctypes.data % CACHE_LINE
    return data[start : start + size].view(dtype).reshape(shape)


@helper
def require_rows(table: Array) -> None:
    """Check that a table's last axis is 16 long. The compiler then drops each load's test for a row's end."""
    if table.shape[-1] != WIDTH:
        raise ValueError("A table needs sixteen values in each row.")


@backend.intrinsic
def full(value: float) -> Array:
    """The same value in every lane. Sums start from `full(0)`."""
    return np.full(WIDTH, value, np.float32)


@backend.intrinsic
def index() -> Array:
    """0, 1, …, 15."""
    return np.arange(WIDTH, dtype=np.float32)


@backend.intrinsic
def load(array: Array, start: int) -> Array:
    """Sixteen items from `start` on as float32, with zeros outside the array, which is 1-D and contiguous."""
    values, places = np.zeros(WIDTH, np.float32), np.arange(WIDTH) + int(start)
    inside = (places >= 0) & (places < len(array))
    values[inside] = array[places[inside]]
    return values


@backend.intrinsic
def store(array: Array, start: int, values: Array) -> None:
    """Write sixteen items of a float32 array from `start` on. Lanes outside the array are dropped."""
    places = np.arange(WIDTH) + int(start)
    inside = (places >= 0) & (places < len(array))
    array[places[inside]] = values[inside]


@backend.intrinsic
def total(values: Array) -> float:
    """The sum of the lanes, added half onto half."""
    while len(values) > 1:
        values = values[: len(values) // 2] + values[len(values) // 2 :]
    return values[0]  # type: ignore[no-any-return]


@backend.intrinsic
def totals(array: Array, start: int) -> Array:
    """The `total` of each of the sixteen lots of lanes stored from `start` on, for the price of five."""
    return np.array([total(load(array, start + lot * WIDTH)) for lot in range(WIDTH)])


@backend.intrinsic
def lowest(values: Array) -> float:
    return values.min()  # type: ignore[no-any-return]


@backend.intrinsic
def count(condition: Array) -> int:
    """In how many lanes a comparison holds."""
    return int(condition.sum())


@backend.intrinsic
def first(condition: Array) -> int:
    """The first lane in which a comparison holds, or 16."""
    return int(condition.argmax()) if condition.any() else WIDTH


@backend.intrinsic
def each(condition: Array) -> Iterator[int]:
    """The lanes in which a comparison holds, in rising order."""
    return iter(np.flatnonzero(condition).tolist())


@backend.intrinsic
def scratch(size: int) -> Array:
    """A float32 array of a constant size, not cleared, that lasts until the kernel returns."""
    return np.empty(size, np.float32)
