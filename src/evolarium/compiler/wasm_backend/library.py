"""The compiled kernels that came with the page, and their loading into Python's own memory."""

import ctypes
import json
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.activity import compile_clock

FOLDER = Path(__file__).with_name("kernels")
"""It exists only in a page. It has the index, and the code and the constants of each module."""
INDEX_FILE = "index.json"
EXPORTS = ("direct", "planned", "planned_over_rows")
"""The ways into a module, in the order of their places in the table of functions."""

ERROR_AT, ARGUMENTS_AT = 256, 264
"""Places in the buffer of a direct call. Results come first, and each argument has eight bytes."""

_ALIGNMENT = 64


class Module(NamedTuple):
    """One kernel, compiled for one signature."""

    file: str
    signature: list[str]
    results: list[str]
    returns_tuple: bool
    counts: int | None
    """As in `Entry`, or None if a phase cannot call it."""
    pointers: list[int]
    """Where its constants hold addresses, which count from the start of the constants."""


class Index(NamedTuple):
    numba_version: str
    modules: dict[str, list[Any]]
    """The fields of each `Module`, by the name of its kernel."""


@cache
def index() -> Index:
    if not FOLDER.exists():
        return Index("none", {})
    return Index(*json.loads((FOLDER / INDEX_FILE).read_bytes()))


def modules_of(kernel_name: str) -> list[Module]:
    return [Module(*fields) for fields in index().modules.get(kernel_name, ())]


@cache
def host() -> Any:
    """The functions of `publishing/static/boot.js`."""
    return import_module("kernel_host")


_loaded: dict[str, tuple[int, Array]] = {}


def load(module: Module) -> int:
    """The place of its first export in the table of functions."""
    if module.file not in _loaded:
        compile_clock.start()
        try:
            _loaded[module.file] = _link(module)
        finally:
            compile_clock.stop()
    return _loaded[module.file][0]


def _link(module: Module) -> tuple[int, Array]:
    constants = (FOLDER / f"{module.file}.data").read_bytes()
    room = np.zeros(len(constants) + _ALIGNMENT, np.uint8)
    base = room.ctypes.data + -room.ctypes.data % _ALIGNMENT
    ctypes.memmove(base, constants, len(constants))
    for offset in module.pointers:
        ctypes.c_uint32.from_address(base + offset).value += base
    return host().link(str(FOLDER / f"{module.file}.wasm"), base, " ".join(EXPORTS)), room
