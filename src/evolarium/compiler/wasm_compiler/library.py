"""Builds the files that `wasm_backend/library.py` reads, from the kernels that this process has compiled."""

import contextlib
import hashlib
import json
import pickle
import re
import uuid
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import llvmlite
from numba import types

from evolarium.compiler import numba_backend
from evolarium.compiler.cache_folder import cache_folder
from evolarium.compiler.numba_backend import calls
from evolarium.compiler.wasm_backend.library import INDEX_FILE, Index, Module
from evolarium.compiler.wasm_backend.signatures import kernel_name
from evolarium.compiler.wasm_compiler import adapters, objects
from evolarium.compiler.wasm_compiler.codegen import compile_object
from evolarium.compiler.wasm_compiler.signatures import called_with, kernels_of, refusal, spares_of

_LINKING = {"__linear_memory", "__indirect_function_table", "__stack_pointer", "__memory_base"}

_PICKLED_TEXT = re.compile(rb"(?=\x8c(.)|X(..\0\0))", re.DOTALL)
"""The two opcodes that begin a text in a pickle, with its length."""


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


def build_library(packages: Collection[str]) -> Library:
    """Every signature that the kernels of these packages have been called with."""
    library, index = Library({}, []), Index(numba_backend.numba_version(), {})
    for kernel in kernels_of(packages):
        modules = index.modules.setdefault(kernel_name(kernel.py_func), [])
        for compiled, file, parts in _objects_of(kernel):
            module = _describe(compiled, file, parts)
            if all(module.signature != other.signature for other in modules):
                modules.append(module)
                library.files[f"{file}.wasm"] = parts.code
                library.files[f"{file}.data"] = _without_paths(parts.constants)
                if ROUNDED_IMPORTS.intersection(parts.imports):
                    library.rounding_otherwise.append(kernel.py_func)
    library.files[INDEX_FILE] = json.dumps(index).encode()
    return library


def joined(libraries: Iterable[Mapping[str, bytes]]) -> dict[str, bytes]:
    """The files of several libraries as those of one, which has each signature once."""
    files: dict[str, bytes] = {}
    index = Index(numba_backend.numba_version(), {})
    for library in libraries:
        for name, listed in Index(*json.loads(library[INDEX_FILE])).modules.items():
            modules = index.modules.setdefault(name, [])
            for module in (Module(*fields) for fields in listed):
                if all(module.signature != other.signature for other in modules):
                    modules.append(module)
                    files |= {file: library[file] for file in (f"{module.file}.wasm", f"{module.file}.data")}
            modules.sort(key=lambda module: module.signature)
    return dict(sorted(files.items())) | {INDEX_FILE: json.dumps(index, sort_keys=True).encode()}


def _objects_of(kernel: Any) -> Iterator[tuple[Any, str, objects.Parts]]:
    imports = set()
    for compiled in called_with(kernel):
        try:
            file, parts = _compile(compiled)
        except _UnfitError as error:
            raise refusal(kernel.py_func, str(error)) from None
        imports.update(parts.imports)
        yield compiled, file, parts
    if not kernel.__module__.startswith("evolarium."):
        for compiled in spares_of(kernel):
            with contextlib.suppress(_UnfitError):
                file, parts = _compile(compiled)
                if ROUNDED_IMPORTS.intersection(parts.imports) <= imports:  # A spare must not cost the bits.
                    yield compiled, file, parts


def _without_paths(constants: bytes) -> bytes:
    """Numba notes the file in which each error is raised, and the publisher's folders are nobody's business.

    It may be a file that the kernel has since left, since a cached kernel outlives a move.
    """
    blanked = bytearray(constants)
    for found in _PICKLED_TEXT.finditer(constants):
        start, length = found.end(found.lastindex or 0), int.from_bytes(found[1] or found[2], "little")
        if constants[start : start + length + 1].endswith(b".py" + pickle.MEMOIZE):
            blanked[start : start + length] = b"_" * length
    return bytes(blanked)


def _describe(compiled: Any, file: str, parts: objects.Parts) -> Module:
    results = calls.result_types(compiled)
    return Module(
        file=file,
        signature=[str(adapters.type_name(one)) for one in adapters.flattened(compiled.signature.args)],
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
    functions = kernel_ir.split("\ndefine ")[1:]
    # Only the optimiser writes results at offsets in bytes.
    optimised = {
        body[body.index("@") : body.index("(ptr")] for body in functions if "i8, ptr %retptr" in body
    }
    for body in functions:
        with_addresses = set(re.findall(r"(%\S+) = alloca [^\n]*\{[^\n]*\bptr\b", body))
        for callee, result in re.findall(r"call [^@\n]*(@[^(\n]+)\(ptr (%[^,)]+)", body):
            if callee in optimised and result in with_addresses:
                raise _UnfitError("it gets an array back from another kernel. Make that one a helper")


@cache
def _toolchain() -> bytes:
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.*")), here.with_name("wasm_backend") / "library.py"]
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
