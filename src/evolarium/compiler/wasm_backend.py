"""The back end where there is no Numba. Kernels can be declared, but not compiled."""

from collections.abc import Callable, Hashable
from functools import update_wrapper
from typing import Any, NoReturn, cast

from evolarium.compiler.interface import Entry, Function, RecordLayout
from evolarium.errors import EvolariumError

IS_ENABLED = True


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.py_func = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> NoReturn:
        _refuse(self)


def _refuse(kernel: _Kernel) -> NoReturn:
    raise EvolariumError(f"The kernel {kernel.py_func.__name__} needs Numba, which is not installed.")


def numba_version() -> str:
    return "none"


def kernel(function: Function) -> Function:
    return cast(Function, _Kernel(function))


def helper(function: Function) -> Function:
    return function


def is_helper(function: Callable[..., Any]) -> bool:
    return False


def intrinsic(function: Function) -> Function:
    return function


def record_type(layout: RecordLayout) -> Hashable:
    return layout.name


def type_of(value: Any) -> Hashable:
    return type(value).__name__


def entry_of(kernel: Any, argument_types: tuple[Hashable, ...], takes_rows: bool) -> Entry:
    _refuse(kernel)
