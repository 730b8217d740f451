"""Builds the files that `wasm_backend/library.py` reads, from the kernels that this process has compiled."""

import contextlib
import hashlib
import json
import re
import uuid
import zlib
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import llvmlite
from numba import types

from evolarium.compiler import numba_backend
from evolarium.compiler.cache_folder import cache_folder
from evolarium.compiler.numba_backend import calls
from evolarium.compiler.numba_backend.cache import _describe_function, _UnknownError
from evolarium.compiler.wasm_backend.library import ERROR_AT, Index, Module
from evolarium.compiler.wasm_backend.signatures import kernel_name
from evolarium.compiler.wasm_compiler import adapters, objects
from evolarium.compiler.wasm_compiler.codegen import compile_object
from evolarium.errors import InputError

_LINKING = {"__linear_memory", "__indirect_function_table", "__stack_pointer", "__memory_base"}


def _in_both_widths(names: str) -> set[str]:
    return {name + suffix for name in names.split() for suffix in ("", "f")}


EXACT_IMPORTS = _in_both_widths("fmod frexp ldexp fmin fmax round") | {"memcpy", "memmove", "memset"}
"""Functions of Pyodide's C library that have one right answer."""
ROUNDED_IMPORTS = _in_both_widths(
    "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p "
    "pow cbrt hypot erf erfc"
)
"""Those whose last digit may differ from this machine's."""


class Library(NamedTuple):
    files: dict[str, bytes]
    rounding_otherwise: list[FunctionType]
    """The kernels that call one of `ROUNDED_IMPORTS`."""


class _UnfitError(Exception):
    """Says what a kernel does that cannot be done in a page."""


def kernels_of(packages: Collection[str]) -> list[Any]:
    found = [kernel for kernel in numba_backend.declared_kernels if _package_of(kernel) in packages]
    return sorted(found, key=lambda kernel: kernel_name(kernel.py_func))


def _package_of(kernel: Any) -> str:
    return str(kernel.py_func.__module__).partition(".")[0]


def never_called(packages: Collection[str]) -> list[FunctionType]:
    """The kernels of these packages that neither Python nor another kernel has called."""
    used = [kernel.py_func for kernel in numba_backend.declared_kernels if kernel.overloads]
    reached = {kernel_name(other) for function in used for other in reached_functions(function)}
    return [kernel.py_func for kernel in kernels_of(packages) if kernel_name(kernel.py_func) not in reached]


def reached_functions(function: FunctionType) -> set[FunctionType]:
    seen = {function}
    with contextlib.suppress(_UnknownError):
        list(_describe_function(function, seen))
    return {value for value in seen if isinstance(value, FunctionType)}


def build_library(packages: Collection[str]) -> Library:
    """Every signature that the kernels of these packages have been called with."""
    files: dict[str, bytes] = {}
    index, rounding_otherwise = Index(numba_backend.numba_version(), {}), []
    for kernel in kernels_of(packages):
        modules = index.modules.setdefault(kernel_name(kernel.py_func), [])
        for signature, compiled in _signatures(kernel):
            if any(module.signature == signature for module in modules):
                continue
            try:
                file, parts = _compile(compiled)
            except _UnfitError as error:
                raise refusal(kernel.py_func, str(error)) from None
            files |= {f"{file}.wasm": parts.code, f"{file}.data": parts.constants}
            modules.append(_describe(compiled, file, signature, parts))
            if ROUNDED_IMPORTS.intersection(parts.imports):
                rounding_otherwise.append(kernel.py_func)
    return Library(files | {"index.json": json.dumps(index).encode()}, rounding_otherwise)


def refusal(function: FunctionType, reason: str) -> InputError:
    code = function.__code__
    place = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
    return InputError(f"The kernel {function.__name__} ({place}) cannot be published: {reason}.")


def _signatures(kernel: Any) -> Iterator[tuple[list[str], Any]]:
    """Those that Python can call in a page. Any others have to be for calls from other kernels."""
    for argument_types in sorted(kernel.overloads, key=str):
        # A page knows no Fortran order, and takes it as any other strides.
        general = tuple(
            one.copy(layout="A") if isinstance(one, types.Array) and one.layout == "F" else one
            for one in argument_types
        )
        if general not in kernel.overloads:
            kernel.compile(general)
        compiled = kernel.overloads[general]
        names = [adapters.type_name(one) for one in adapters.flattened(general)]
        if None not in names and _returns_numbers(compiled):
            yield [name for name in names if name], compiled
        elif not _is_called_by_a_kernel(kernel):
            raise refusal(
                kernel.py_func,
                f"it takes ({', '.join(map(str, general))}) and gives {compiled.signature.return_type}. In a "
                "page, a kernel takes numbers, arrays, populations, grids and parameters, and gives numbers",
            )


def _is_called_by_a_kernel(kernel: Any) -> bool:
    others = (other for other in numba_backend.declared_kernels if other is not kernel and other.overloads)
    return any(kernel.py_func in reached_functions(other.py_func) for other in others)


def _returns_numbers(compiled: Any) -> bool:
    results = calls.result_types(compiled)
    is_named = isinstance(compiled.signature.return_type, types.BaseNamedTuple)
    return not is_named and 8 * len(results) <= ERROR_AT and all(map(calls.is_plain, results))


def _describe(compiled: Any, file: str, signature: list[str], parts: objects.Parts) -> Module:
    results = calls.result_types(compiled)
    return Module(
        file=file,
        signature=signature,
        results=[result.name for result in results],
        returns_tuple=isinstance(compiled.signature.return_type, types.BaseTuple),
        counts=calls.count_whole_numbers(results) if adapters.can_be_planned(compiled) else None,
        pointers=parts.pointers,
    )


def _compile(compiled: Any) -> tuple[str, objects.Parts]:
    if compiled.library.has_dynamic_globals:
        raise _UnfitError("it reads a global array of over a megabyte, or a C function. Pass the array in")
    kernel_ir = zlib.decompress(compiled.library.portable_ir).decode()
    _require_portable(kernel_ir)
    name = hashlib.sha256(_toolchain() + kernel_ir.encode()).hexdigest()[:24]
    path = cache_folder() / "wasm" / name
    object_file = _read_cached(path)
    if object_file is None:
        object_file = compile_object(kernel_ir, str(adapters.adapters_of(compiled)))
        _write_cached(path, object_file)
    try:
        parts = objects.split(object_file)
    except NotImplementedError as error:
        raise _UnfitError(f"it keeps {error}") from None
    if lacking := set(parts.imports) - _LINKING - EXACT_IMPORTS - ROUNDED_IMPORTS:
        if "numba_gil_ensure" in lacking:
            raise _UnfitError("it calls Python, as `print` does. Take that out")
        raise _UnfitError(f"it needs {', '.join(sorted(lacking)[:4])}, which a page does not have")
    return name, parts


def _require_portable(kernel_ir: str) -> None:
    """Other kernels, and Numba's versions of NumPy's functions, arrive optimised for 64-bit addresses.

    That matters only where one hands back a structure with an address in it.
    """
    optimised = set(re.findall(r"(?m)^define [^@\n]*(@[^(\n]+)\(.*local_unnamed_addr", kernel_ir))
    for body in kernel_ir.split("\ndefine "):
        with_addresses = set(re.findall(r"(%\S+) = alloca [^\n]*\{[^\n]*\bptr\b", body))
        for callee, result in re.findall(r"call [^@\n]*(@[^(\n]+)\(ptr (%[^,)]+)", body):
            if callee in optimised and result in with_addresses:
                raise _UnfitError(
                    "it gets an array back from another kernel or from a function of NumPy. "
                    "Use a helper or a slice"
                )


@cache
def _toolchain() -> bytes:
    here = Path(__file__).parent
    files = [here / "adapters.py", here / "codegen.py", here / "support.ll"]
    files.append(here.with_name("wasm_backend") / "library.py")
    return llvmlite.__version__.encode() + b"".join(file.read_bytes() for file in files)  # type: ignore[no-any-return]


def _read_cached(path: Path) -> bytes | None:
    """Entries are compressed for zlib's checksum."""
    try:
        return zlib.decompress(path.read_bytes())
    except (OSError, zlib.error):
        return None


def _write_cached(path: Path, contents: bytes) -> None:
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        partial.write_bytes(zlib.compress(contents))
        partial.replace(path)
