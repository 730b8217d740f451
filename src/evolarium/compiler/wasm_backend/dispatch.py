"""Calls a kernel through whichever of its compiled signatures the arguments fit.

Arguments are brought to a signature wherever that changes no result. That keeps the set of signatures small,
and hides that NumPy's default integer has 32 bits in a page.
"""

import ctypes
import inspect
import pickle
import struct
from collections.abc import Callable, Sequence
from functools import update_wrapper
from typing import Any

import numpy as np

from evolarium.compiler.interface import ADDRESS_ATTRIBUTE, Entry
from evolarium.compiler.wasm_backend import fallback, library
from evolarium.compiler.wasm_backend.library import ARGUMENTS_AT, ERROR_AT, EXPORTS, Module
from evolarium.compiler.wasm_backend.signatures import OMITTED, Signature, flattened, kernel_name, type_name
from evolarium.errors import EvolariumError, MissingKernelError

_NARROW_INTEGERS = ("bool", "int8", "int16", "int32")
_RESULT_CODES = {
    "bool": "?", "int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint8": "B", "uint16": "H",
    "uint32": "I", "uint64": "Q", "float32": "f", "float64": "d", "none": "",
}  # fmt: skip
_RETURNED, _RETURNED_NONE = 0, -2

Caller = Callable[[Sequence[Any]], Any]

_buffer = ctypes.create_string_buffer(4096)
_BUFFER_ADDRESS = ctypes.addressof(_buffer)


class Kernel:
    def __init__(self, function: Any) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self._arity = function.__code__.co_argcount
        self._callers: dict[Signature, Caller | None] = {}
        self._entries: dict[tuple[Signature, bool], Entry] = {}

    def __reduce__(self) -> str:
        return str(self.py_func.__qualname__)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        in_order = arguments
        if named or len(arguments) != self._arity:
            declared = inspect.signature(self.py_func)
            bound = declared.bind(*arguments, **named).arguments
            in_order = tuple(bound.get(name, OMITTED) for name in declared.parameters)
        values = tuple(flattened(in_order))
        given = tuple(map(type_name, values))
        if given not in self._callers:
            self._callers[given] = self._caller(given)
        if caller := self._callers[given]:
            return caller(values)
        if not fallback.is_allowed:
            raise self._missing(given)
        return fallback.run(self.py_func, arguments, named)

    def entry(self, argument_types: Signature, takes_rows: bool) -> Entry:
        if (argument_types, takes_rows) not in self._entries:
            given = ("int64", "int64", *argument_types) if takes_rows else argument_types
            # A plan keeps the addresses of its arrays, so they cannot be converted.
            module = self._choose(given, _is_read_alike)
            if module is None or module.counts is None:
                raise self._missing(given)
            place = library.load(module) + EXPORTS.index("planned_over_rows" if takes_rows else "planned")
            self._entries[argument_types, takes_rows] = Entry(place, 0, module.counts)
        return self._entries[argument_types, takes_rows]

    def _caller(self, given: Signature) -> Caller | None:
        if not (module := self._choose(given, can_convert)):
            return None
        call = _direct_call(module)
        if list(given) == module.signature:
            return call
        return lambda values: _call_converted(call, values, given, module.signature)

    def _choose(self, given: Signature, fits: Callable[[str, str], bool]) -> Module | None:
        return closest(library.modules_of(kernel_name(self.py_func)), given, fits)

    def _missing(self, given: Signature) -> EvolariumError:
        name = self.py_func.__name__
        if not library.FOLDER.exists():
            return EvolariumError(f"The kernel {name} needs Numba, which is not installed.")
        return MissingKernelError(
            f"The kernel {name} was not compiled for ({', '.join(given)}) when this page was published."
        )


def closest(modules: Sequence[Module], given: Signature, fits: Callable[[str, str], bool]) -> Module | None:
    """The module that needs the fewest arrays copied, and then the fewest other changes, if any fits."""

    def distance(module: Module) -> tuple[int, int]:
        return sum(map(_needs_copy, given, module.signature)), sum(map(str.__ne__, given, module.signature))

    fitting = [
        module
        for module in modules
        if len(module.signature) == len(given) and all(map(fits, given, module.signature))
    ]
    return min(fitting, key=distance, default=None)


def _is_read_alike(given: str, wanted: str) -> bool:
    """A plan keeps every whole number in 64 bits."""
    return given == wanted or (given in _NARROW_INTEGERS and wanted == "int64")


def can_convert(given: str, wanted: str) -> bool:
    given, wanted = given.removesuffix(" strided"), wanted.removesuffix(" strided")
    return _is_read_alike(given, wanted) or (given.startswith("int32[") and wanted == "int64" + given[5:])


def _needs_copy(given: str, wanted: str) -> bool:
    """Code for any strides reads a contiguous array as it is."""
    return "[" in given and wanted not in (given, f"{given} strided")


def _call_converted(call: Caller, values: Sequence[Any], given: Signature, wanted: Sequence[str]) -> Any:
    converted, copies = list(values), []
    for position, value in enumerate(values):
        if _needs_copy(given[position], wanted[position]):
            converted[position] = copy = np.array(value, wanted[position].partition("[")[0], order="C")
            copies.append((value, copy, copy.tobytes()))
        elif given[position] in _NARROW_INTEGERS:
            converted[position] = int(value)
    result = call(converted)
    for original, copy, before in copies:
        # One that was only read may be a view of something that the kernel has written by another way.
        if copy.tobytes() != before:
            original[...] = copy
    return result


def _direct_call(module: Module) -> Caller:
    place, call = library.load(module), library.host().call
    pack = struct.Struct("<" + "".join(map(_argument_code, module.signature))).pack_into
    unpack = struct.Struct("".join(_RESULT_CODES[name] for name in module.results)).unpack_from

    def direct(values: Sequence[Any]) -> Any:
        # The module reads an array's address and shape from NumPy's own object.
        words = [id(v) if isinstance(v, np.ndarray) else getattr(v, ADDRESS_ATTRIBUTE, v) for v in values]
        pack(_buffer, ARGUMENTS_AT, *words)
        if call(place, _BUFFER_ADDRESS) not in (_RETURNED, _RETURNED_NONE):
            raise _raised()
        results = unpack(_buffer)
        if module.returns_tuple:
            return results
        return results[0] if results else None

    return direct


def _argument_code(name: str) -> str:
    if name in ("float32", "float64"):
        return "d"
    if name == "uint64":
        return "Q"
    is_only_a_name = name in ("none", OMITTED.name) or name.endswith(")") or ":" in name
    return "?7x" if name == "bool" or is_only_a_name else "q"


def _raised() -> BaseException:
    """A kernel's error. Numba keeps its class and its arguments pickled, among the constants."""
    (details,) = struct.unpack_from("<I", _buffer, ERROR_AT)
    address, length = struct.unpack("<Ii", ctypes.string_at(details, 8))
    error_class, arguments, _ = pickle.loads(ctypes.string_at(address, length))
    error: BaseException = error_class(*(arguments or ()))
    return error
