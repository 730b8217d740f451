"""The back end of a published page, which has no compiler: it calls what `wasm_compiler` made beforehand."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, cast

from evolarium.compiler.interface import Entry, Function, RecordLayout, Wanted
from evolarium.compiler.wasm_backend import library
from evolarium.compiler.wasm_backend.dispatch import Kernel
from evolarium.compiler.wasm_backend.signatures import type_name

IS_ENABLED = True


def numba_version() -> str:
    return library.index().numba_version


def kernel(function: Function) -> Function:
    return cast(Function, Kernel(function))


def helper(function: Function) -> Function:
    return function


def is_helper(function: Callable[..., Any]) -> bool:
    return False


def intrinsic(function: Function) -> Function:
    return function


def record_type(layout: RecordLayout) -> Hashable:
    return layout.name


def type_of(value: Any) -> Hashable:
    return type_name(value)


def entry_of(kernel: Kernel, argument_types: tuple[Any, ...], takes_rows: bool) -> Entry:
    return kernel.entry(argument_types, takes_rows)


def compile_ahead(wanted: Iterable[Wanted]) -> None:
    pass


def compile_all(wanted: Iterable[Wanted]) -> None:
    pass
