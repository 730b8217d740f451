"""Finds worlds by name: installed ones by entry point, and those of plug-in files that a person has named."""

import hashlib
import importlib.util
import linecache
import logging
import re
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from evolarium.engine.world import World, species_of
from evolarium.errors import EvolariumError, InputError, shorten, unknown
from evolarium.plugins.user_errors import PLUGIN_PREFIX
from evolarium.shell import expand_home

PLUGIN_ADVICE = "For a world of your own, add --plugin FILE.py."
ENTRY_POINT_GROUP = "evolarium.worlds"
WorldType = type[World[Any]]


@dataclass(frozen=True)
class Plugin:
    """A Python file of worlds, with its text, so that it can travel to a worker that lacks the file."""

    filename: str
    source: str


_registered: dict[str, WorldType] = {}
_plugins: dict[str, Plugin] = {}
"""By module name."""


@cache
def _installed() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def _load_installed(name: str) -> WorldType:
    entry = _installed()[name]
    try:
        found: WorldType = entry.load()
    except Exception as error:
        raise EvolariumError(
            f"The world {name!r} cannot be loaded from {entry.value}: {error}. Install its package again."
        ) from error
    if not (isinstance(found, type) and issubclass(found, World) and getattr(found, "name", None) == name):
        raise EvolariumError(f"The entry point {entry.value} must be a kit.World with name = {name!r}.")
    return found


def world_names() -> list[str]:
    return list(_installed() | _registered)


def is_world_name(name: str) -> bool:
    return name.strip().lower() in map(str.lower, world_names())


def find_world(name: str) -> WorldType:
    """A known world. Looking one up never runs a file that the name points at."""
    for known in world_names():
        if isinstance(name, str) and known.lower() == name.strip().lower():
            return _registered.get(known) or _load_installed(known)
    error = unknown("world", str(name), world_names())
    raise InputError(f"{error} {PLUGIN_ADVICE}")


def usable_worlds() -> list[WorldType]:
    """Every known world. One broken package costs a notice, and not the others."""
    worlds = []
    for name in world_names():
        try:
            worlds.append(find_world(name))
        except EvolariumError as error:
            logging.getLogger("evolarium").warning("%s", error)
    return worlds


def register(world_type: WorldType) -> None:
    """Make a world known by its name, in place of an earlier version of it."""
    name = vars(world_type).get("name")
    if name is None:
        raise InputError(f'{world_type.__name__} needs a name of its own, such as name = "my-world".')
    # These names become the names of files and columns.
    for label in (name, *species_of(world_type)):
        if not isinstance(label, str) or not re.fullmatch(r"\w[\w-]{0,63}", label):
            raise InputError(f"Name a world or species with letters, digits, - and _, not {shorten(label)}.")
    for known in world_names():  # People may type a name in any case.
        if known.lower() != name.lower():
            continue
        if known != name or (known in _installed() and _load_installed(known) is not world_type):
            raise InputError(
                f"There is a world named {known!r} already. Give {world_type.__name__} another name."
            )
    _registered[name] = world_type


def read_plugin(path: Path) -> Plugin:
    try:
        return Plugin(str(path.resolve()), importlib.util.decode_source(path.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise InputError(f"Cannot read {path} as Python. Save it as UTF-8.") from None


def load_plugin(plugin: Plugin) -> list[WorldType]:
    """Run a plug-in, once for each version of its text, and make its worlds known."""
    name = PLUGIN_PREFIX + hashlib.sha256(plugin.source.encode()).hexdigest()[:16]
    if name not in _plugins:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = plugin.filename
        # Tracebacks and the kernel cache then see the text that ran, whether or not the file is here.
        lines = plugin.source.splitlines(keepends=True)
        linecache.cache[plugin.filename] = (len(plugin.source), None, lines, plugin.filename)
        exec(compile(plugin.source, plugin.filename, "exec"), vars(module))
        _plugins[name] = plugin
    defined = [
        value
        for value in dict.fromkeys(v for v in vars(sys.modules[name]).values() if isinstance(v, type))
        if issubclass(value, World) and value.__module__ == name
    ]
    if not defined:
        raise InputError(
            f"{plugin.filename} defines no world. `evolarium new FILE.py` writes one to start from."
        )
    # A base class with no name is shared code, not a world; a file of nothing else gets register's error.
    worlds = [world_type for world_type in defined if "name" in vars(world_type)] or defined
    for world_type in worlds:
        register(world_type)
    return worlds


def load_plugin_file(path: str | Path | None) -> None:
    """The `plugin` argument of the API, which may be left out."""
    if path is not None:
        load_plugin(read_plugin(expand_home(path)))


def plugin_of(defined: Any) -> Plugin | None:
    """The plug-in that defines a world, or any other class or function."""
    return _plugins.get(defined.__module__)


def loose_worlds() -> list[WorldType]:
    """The known worlds that come from neither a package nor a plug-in: those of scripts and notebooks."""
    return [world for name, world in _registered.items() if name not in _installed() and not plugin_of(world)]
