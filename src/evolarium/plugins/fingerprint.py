"""Tells whether the code of a user's world has changed, from all of their code that its rules reach.

Comments, layout, the look, assays and the rest of a script do not count. A built-in world has its
`rules_version` instead.
"""

import contextlib
import dis
import hashlib
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from evolarium.engine.model.params import Group, flat_values
from evolarium.plugins.registry import WorldType

_NOT_RESULTS = frozenset({
    "title", "description", "presets", "default_ticks", "claims", "keys", "charts", "scene", "inspect",
    "milestones", "specimens", "colour", "plural",
})  # fmt: skip
_NOT_RULES = _NOT_RESULTS | {"assays", "finished"}
_PLAIN = (bool, int, float, str, bytes, type(None), np.generic, np.dtype, slice)
_WRAPPED = ("py_func", "fget", "__func__", "__wrapped__")
_first_taken: WeakKeyDictionary[WorldType, dict[frozenset[str], str | None]] = WeakKeyDictionary()


def fingerprint(world_type: WorldType) -> str | None:
    """None for a built-in world. It is taken once, before running has filled any of the world's caches."""
    return _first_fingerprints(world_type)[_NOT_RULES]


def fingerprint_of_results(world_type: WorldType) -> str | None:
    """The same with the assays and `finished`, which decide a sweep's scores and where its runs end.

    None too if something that it reaches has changed in this process: that may be a cache, or a constant
    that a notebook has set again.
    """
    first = _first_fingerprints(world_type)[_NOT_RESULTS]
    return first if first == _take(world_type, _NOT_RESULTS) else None


def _first_fingerprints(world_type: WorldType) -> dict[frozenset[str], str | None]:
    if world_type not in _first_taken:
        _first_taken[world_type] = {names: _take(world_type, names) for names in (_NOT_RULES, _NOT_RESULTS)}
    return _first_taken[world_type]


def _take(world_type: WorldType, left_out: frozenset[str]) -> str | None:
    walk = _Walk(world_type, left_out)
    # A user's objects may do anything when looked at, and their world must run all the same.
    with contextlib.suppress(Exception):
        return walk.fingerprint() if walk.packages else None
    return None


def are_comparable(one: str | None, other: str | None) -> bool:
    """Not between two versions of Python or Evolarium."""
    return bool(one and other and one.split()[:-1] == other.split()[:-1])


@cache
def toolchain() -> str:
    """A fingerprint takes in the kit's declarations, which any commit may change under one version number."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    source = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    return f"evolarium-{source} {sys.implementation.cache_tag}"


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]


class _Walk:
    def __init__(self, world_type: WorldType, left_out: frozenset[str]) -> None:
        self._world_type, self._left_out = world_type, left_out
        homes = {_package(base.__module__) for base in world_type.__mro__}
        self.packages = homes - {"evolarium", "typing", "builtins"}
        self._seen: dict[tuple[int, tuple[str, ...]], object] = {}

    def fingerprint(self) -> str:
        parts = [*self._describe(self._world_type), repr(flat_values(self._world_type.params_type()))]
        return f"{toolchain()} {hashlib.sha256(repr(parts).encode()).hexdigest()[:16]}"

    def _is_users(self, module: str | None) -> bool:
        package = _package(module)
        if package == "evolarium" or package in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(package), "__file__", None)
        return package in self.packages or bool(file and "-packages" not in file)

    def _describe(self, value: Any, names: tuple[str, ...] = ()) -> Iterator[str]:
        """`names` are the attributes that the code which refers to `value` may look up on a module."""
        if isinstance(value, _PLAIN):
            yield repr(value)
        elif isinstance(value, np.ndarray):
            yield "" if value.dtype.hasobject else hashlib.sha256(value.tobytes()).hexdigest()
        elif isinstance(value, set | frozenset):
            yield from sorted(part for item in value for part in self._describe(item))
        elif isinstance(value, tuple):
            for item in value:
                yield from self._describe(item, names)
        elif (key := (id(value), names if isinstance(value, ModuleType) else ())) not in self._seen:
            self._seen[key] = value
            if isinstance(value, FunctionType):
                names = tuple(name for code in _codes(value.__code__) for name in code.co_names)
            for part in self._parts(value, names):
                yield from self._describe(part, names)

    def _parts(self, value: Any, names: tuple[str, ...]) -> list[Any]:
        if isinstance(value, CodeType):
            return [
                (step.opname, step.argval) for step in dis.get_instructions(value) if step.opname != "NOP"
            ]
        if isinstance(value, FunctionType):
            return _function_parts(value) if self._is_users(value.__module__) else []
        if isinstance(value, ModuleType):
            return [vars(value).get(name) for name in names] if self._is_users(value.__name__) else []
        if isinstance(value, type):
            bases = (base for base in value.__mro__ if self._is_users(base.__module__))
            return [part for base in bases for part in _members(base, self._left_out)]
        if isinstance(value, list | dict):
            return list(value.items() if isinstance(value, dict) else value)
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        for name in _WRAPPED:
            if isinstance(inner := getattr(value, name, None), FunctionType):
                return [inner]
        home = type(value).__module__
        if self._is_users(home):
            return [type(value), getattr(value, "__dict__", None)]
        # A declaration, such as a species or a genome. Its lists and tables may be caches.
        held = getattr(value, "__dict__", {}) if _package(home) == "evolarium" else {}
        parts = (part for name, part in held.items() if name not in self._left_out)
        return [part for part in parts if not isinstance(part, list | dict)]


def _members(owner: type, left_out: frozenset[str]) -> list[tuple[str, Any]]:
    def counts(name: str, member: object) -> bool:
        if name.startswith(("__", "_abc")) or issubclass(owner, Group):  # Python's and Pydantic's own.
            return isinstance(member, FunctionType | property) and not name.startswith("__annotate")
        return name not in left_out

    return sorted((name, member) for name, member in vars(owner).items() if counts(name, member))


def _codes(code: CodeType) -> list[CodeType]:
    return [
        code,
        *(inner for value in code.co_consts if isinstance(value, CodeType) for inner in _codes(value)),
    ]


def _function_parts(function: FunctionType) -> list[Any]:
    codes = _codes(function.__code__)
    steps = (step for code in codes for step in dis.get_instructions(code))
    reached = [function.__globals__.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # It is empty.
            reached.append(cell.cell_contents)
    return [function.__code__, function.__defaults__, function.__kwdefaults__, *reached]
