"""Names for kernels and for their arguments' types that are the same with Numba and without it.

A signature is a name for each argument. A tuple has a name of its own, followed by those of its items.
Whether an array may be written to is left out, since the code is the same.
"""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from evolarium.compiler.interface import TYPE_ATTRIBUTE

Signature = tuple[str, ...]


class Marker(NamedTuple):
    """Takes a place among the arguments, and has no value but its name."""

    name: str


OMITTED = Marker("omitted")
"""An argument that was left to its default."""
_NUMBERS = {int: "int64", float: "float64", bool: "bool", type(None): "none"}


def tuple_marker(class_name: str, length: int) -> Marker:
    return Marker(f"{class_name}({length})")


@cache
def array_name(dtype: np.dtype[Any], dimensions: int, is_contiguous: bool) -> str:
    return f"{dtype.name}[{dimensions}]{'' if is_contiguous else ' strided'}"


def type_name(value: Any) -> str:
    if name := _NUMBERS.get(type(value)):
        return name
    if isinstance(value, np.ndarray):
        return array_name(value.dtype, value.ndim, value.flags.c_contiguous)
    if isinstance(value, np.generic):
        return value.dtype.name
    if isinstance(value, Marker):
        return value.name
    if isinstance(value, int):  # A member of an IntEnum.
        return "int64"
    if hasattr(value, "py_func"):
        return kernel_name(value.py_func)
    return getattr(value, TYPE_ATTRIBUTE, type(value).__name__)


def flattened(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, tuple) and not isinstance(value, Marker):
            yield tuple_marker(type(value).__name__, len(value))
            yield from flattened(value)
        else:
            yield value


@cache
def kernel_name(function: FunctionType) -> str:
    """It tells apart the kernels that one function makes, by the values that each has captured."""
    name = f"{function.__module__}.{function.__qualname__}:{function.__code__.co_firstlineno}"
    captured = [_captured(cell.cell_contents) for cell in function.__closure__ or ()]
    return f"{name}{captured}" if captured else name


def _captured(value: Any) -> str:
    function = getattr(value, "py_func", value)
    if isinstance(function, FunctionType):
        return kernel_name(function)
    if isinstance(value, np.ndarray):
        return hashlib.sha256(repr(value.tolist()).encode()).hexdigest()[:16]
    if isinstance(value, tuple):
        return repr([_captured(item) for item in value])
    return getattr(value, "__name__", None) or str(value)
