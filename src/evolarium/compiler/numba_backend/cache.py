"""A cache of compiled kernels that cannot go stale.

Numba's own cache looks at a kernel's file alone, so it keeps running old code after a callee
or a constant in another file has changed. Here an entry's name is a hash of all that the kernel reaches.
"""

import contextlib
import gc
import hashlib
import inspect
import linecache
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cache, cached_property
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import numba
import numpy as np
from filelock import BaseFileLock, FileLock
from numba.core import serialize
from numba.core.compiler_lock import global_compiler_lock

from evolarium.compiler.cache_folder import cache_folder
from evolarium.compiler.numba_backend import libraries

_COMPILER_FOLDER = Path(__file__).parent.parent
_TRUSTED_PACKAGES = {"numpy", "numba", "math", "builtins"}
_CHECKSUM_BYTES = 32
_PLAIN_VALUES = (
    int, float, complex, str, bytes, range, slice, NoneType, Enum, BuiltinFunctionType, np.generic, np.dtype,
    np.ufunc, type(np.where), numba.types.Type,
)  # fmt: skip
"""Values whose `repr` says all that there is to them."""
_file_hashes: dict[FunctionType, bytes] = {}


class _UnknownError(Exception):
    """A kernel reaches an object in which an edit might not show, so it is not cached."""


def note_source(function: FunctionType) -> None:
    """Remember a function's file as it was imported, since it may be edited before the first call."""
    filename = function.__code__.co_filename
    linecache.checkcache(filename)
    _file_hashes[function] = hashlib.sha256("".join(linecache.getlines(filename)).encode()).digest()


@cache
def _toolchain() -> bytes:
    versions = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK, numba.config.OPT)
    # These decide how kernels' arguments and operators compile, though no kernel names them.
    files = [_COMPILER_FOLDER / "interface.py", _COMPILER_FOLDER / "lanes.py"]
    files += sorted(Path(__file__).parent.glob("*.py"))
    sources = b"".join(file.read_bytes() for file in files)
    return hashlib.sha256(repr(versions).encode() + sources).digest()


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


def _describe(value: Any, names: list[str], seen: set[Any]) -> Iterator[bytes]:
    """All that the compiler freezes into a kernel that refers to `value` and to attributes in `names`."""
    if callable(value) and not isinstance(value, FunctionType | type | numba.types.Type):
        # It was compiled by one of Numba's decorators.
        yield repr(sorted(getattr(value, "targetoptions", {}).items())).encode()
        value = getattr(value, "py_func", None) or inspect.unwrap(value)
    if isinstance(value, FunctionType):
        if Path(value.__code__.co_filename).parent == _COMPILER_FOLDER:
            yield value.__qualname__.encode()  # An intrinsic: the toolchain's hash covers its meaning.
        elif value not in seen and (value.__module__ or "").partition(".")[0] not in _TRUSTED_PACKAGES:
            seen.add(value)
            yield from _describe_function(value, seen)
    elif isinstance(value, ModuleType | type) and not hasattr(value, "_fields"):
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__
        yield value.__name__.encode()
        if home.partition(".")[0] not in _TRUSTED_PACKAGES and (value, *names) not in seen:
            seen.add((value, *names))
            for name in names:
                if name in vars(value):
                    yield from _describe(vars(value)[name], names, seen)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
    elif isinstance(value, tuple):
        yield repr(getattr(value, "_fields", len(value))).encode()
        for item in value:
            yield from _describe(item, names, seen)
    elif isinstance(value, _PLAIN_VALUES) or hasattr(value, "_fields"):
        yield repr(getattr(value, "_fields", value)).encode()
    else:
        raise _UnknownError


def _describe_function(function: FunctionType, seen: set[Any]) -> Iterator[bytes]:
    if function not in _file_hashes:
        note_source(function)
    yield function.__qualname__.encode() + _file_hashes[function]
    codes = list(_code_objects(function.__code__))
    for code in codes:
        constants = [constant for constant in code.co_consts if not isinstance(constant, CodeType)]
        yield code.co_code + repr((constants, code.co_names)).encode()
    names = sorted({name for code in codes for name in code.co_names})
    reached = [function.__globals__[name] for name in names if name in function.__globals__]
    reached += inspect.getclosurevars(function).nonlocals.values() if function.__closure__ else []
    for value in [*reached, *(function.__defaults__ or ())]:
        yield from _describe(value, names, seen)


def reached_functions(function: FunctionType) -> set[FunctionType]:
    seen = {function}
    with contextlib.suppress(_UnknownError):
        list(_describe_function(function, seen))
    return {value for value in seen if isinstance(value, FunctionType)}


class KernelCache:
    """Takes the place of a dispatcher's cache: one checksummed file for each compiled signature."""

    def __init__(self, function: FunctionType, codegen: Any) -> None:
        self._function, self._codegen = function, codegen
        self._names: dict[Any, str] = {}
        note_source(function)

    @property
    def cache_path(self) -> Path:
        return cache_folder() / "kernels"

    @cached_property
    def _fingerprint(self) -> bytes:
        return _toolchain() + b"\0".join(_describe_function(self._function, {self._function}))

    def _path(self, signature: Any) -> Path:
        if signature not in self._names:
            self._names[signature] = self._name(signature)
        return self.cache_path / self._names[signature]

    def _name(self, signature: Any) -> str:
        target = repr((self._function.__module__, signature, self._codegen.magic_tuple())).encode()
        name = "".join(letter for letter in self._function.__name__ if letter.isalnum() or letter == "_")
        return f"{name}-{hashlib.sha256(self._fingerprint + target).hexdigest()[:32]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stored = self._path(signature).read_bytes()
        except (OSError, _UnknownError):
            return None
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        try:
            compiled = pickle.loads(payload)
        except (ImportError, AttributeError):  # It names a class that has since been moved or renamed.
            return None
        return libraries.load(compiled, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            return
        try:
            path = self._path(signature)
        except _UnknownError:
            return
        payload = serialize.dumps(libraries.store(result))
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        # With no writable cache, kernels run uncached.
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(hashlib.sha256(payload).digest() + payload)
            partial.replace(path)
        except OSError:
            with contextlib.suppress(OSError):
                partial.unlink()

    def flush(self) -> None:
        """Part of Numba's interface. Entries never go stale, so there is nothing to drop."""

    def is_unclaimed(self, signature: Any) -> bool:
        """Whether the cache could hold this signature but does not, and no process is compiling it."""
        try:
            if (path := self._path(signature)).exists():
                return False
            with _lock_of(path).acquire(blocking=False):
                return True
        except (OSError, NotImplementedError, _UnknownError):
            return False

    def one_at_a_time(self, compile_signature: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """Make processes that need the same kernel wait for the first, rather than all compiling it."""

        def compile_once(signature: Any) -> Any:
            with global_compiler_lock, contextlib.ExitStack() as held:
                with contextlib.suppress(OSError, NotImplementedError, _UnknownError):
                    if not (path := self._path(signature)).exists():
                        held.enter_context(_lock_of(path).acquire(timeout=120, poll_interval=0.01))
                if gc.isenabled():  # Sweeps through the compiler's many objects would add a tenth.
                    gc.disable()
                    held.callback(gc.enable)
                return compile_signature(signature)

        return compile_once


def _lock_of(entry: Path) -> BaseFileLock:
    entry.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(entry.with_suffix(".lock"))
