"""The two decorators that compile a world's fast code."""

from collections.abc import Callable
from typing import Any

from evolarium.compiler.backend import backend
from evolarium.compiler.interface import Function


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and cache it for later processes.

    It takes numbers, arrays, populations, grids and parameters, and returns numbers. It cannot create
    arrays: pass in a scratch column for its results. Indices are not checked unless `NUMBA_BOUNDSCHECK=1`.
    """
    return backend.kernel(function)


def is_kernel(value: object) -> bool:
    return callable(value) and hasattr(value, "py_func")


def helper(function: Function) -> Function:
    """Let kernels call a function, which is inlined there. Python still calls it uncompiled."""
    return backend.helper(function)


def is_helper(function: Callable[..., Any]) -> bool:
    return backend.is_helper(function)
