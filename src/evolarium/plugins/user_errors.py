"""Turns an error in a user's world into a short message that points at their line."""

import linecache
import os
import re
import sys
import sysconfig
import traceback
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple

from evolarium.errors import EvolariumError, InputError

PLUGIN_PREFIX = "evolarium_plugin_"
_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("platlib", "purelib")]
_STANDARD_LIBRARY = Path(traceback.__file__).parent
"""In a published page, `sysconfig` spells it with two slashes, which no file's name has."""
_SHOWN_PLACES = 3
_SENT = "<dynamic-code>"
"""The file of a function that has reached a worker from a script or a notebook."""
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_KERNEL_RULES = (
    "A kernel takes numbers, arrays, populations, grids and parameters, calls only @kit.helper functions, "
    "and cannot create arrays."
)


class WorldError(EvolariumError):
    """A world's own code failed, and the message says where."""


class _Place(NamedTuple):
    filename: str
    line: int

    def __str__(self) -> str:
        if self.filename == _SENT:
            return f"line {self.line} of the script or cell"
        source = linecache.getline(self.filename, self.line).strip()
        path = Path(self.filename)
        name = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return f"{name}, line {self.line}" + (f"\n    {source}" if source else "")


@cache
def _packages_of_worlds() -> set[str]:
    return {entry.module.partition(".")[0] for entry in entry_points(group="evolarium.worlds")}


def _is_users(filename: str) -> bool:
    if filename.startswith("<"):
        return filename.startswith(("<stdin", "<ipython", "<python-input", _SENT))
    path = Path(filename)
    if path.suffix != ".py" or path.is_relative_to(_PACKAGE):
        return False
    for library in _LIBRARIES:
        if path.is_relative_to(library):
            return path.relative_to(library).parts[0].removesuffix(".py") in _packages_of_worlds()
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    return not is_installed and not path.is_relative_to(_STANDARD_LIBRARY)


def _kernel_fault(error: BaseException) -> tuple[list[_Place], str]:
    """Numba names the line in its message, between accounts of its own passes."""
    text = _COLOURS.sub("", str(error))
    named = re.findall(r'File "(.+?)", line (\d+)', text)
    places = [_Place(os.path.normpath(Path.cwd() / filename), int(line)) for filename, line in named]
    reasons = [line.strip() for line in text.splitlines() if line.strip()]
    # A fault inside a helper comes after the account of the call that reached it.
    inner = [number for number, line in enumerate(reasons) if "Failed in nopython mode" in line]
    reasons = reasons[inner[-1] + 1 :] if inner else reasons
    reason = " ".join(reasons[:2]) if reasons and reasons[0].endswith(":") else "".join(reasons[:1])
    if "NRT required" in text or "returning of array" in text:
        reason = "It creates an array or a list"
    reason = re.sub(r"Function\((<.*?>)\)", r"\1", reason)[:300].rstrip(".")
    own = [place for place in places if _is_users(place.filename)]
    return own[:1], f"A kernel cannot be compiled. {reason}.\n{_KERNEL_RULES}"


def blame(error: BaseException) -> EvolariumError | None:
    """The error as its world's author should see it, or None if no code of theirs had a part in it."""
    places = _passed_through(error)
    what = str(error) if isinstance(error, EvolariumError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename and _is_users(error.filename):
        places.append(_Place(error.filename, error.lineno or 1))
        what = f"{type(error).__name__}: {error.msg}"
    elif type(error).__module__.startswith("numba."):
        inside, what = _kernel_fault(error)
        places += inside
    if not places:
        return None
    innermost, *callers = list(dict.fromkeys(reversed(places)))[:_SHOWN_PLACES]
    lines = [what.strip().removesuffix(":"), f"  at {innermost}", *(f"  from {place}" for place in callers)]
    # A file that cannot even be loaded is wrong input; a world that breaks on the way has failed.
    is_loading = any(
        frame.f_code.co_name == "load_plugin" for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    return (InputError if is_loading or isinstance(error, InputError) else WorldError)("\n".join(lines))


def blame_unplaced(error: BaseException) -> EvolariumError | None:
    """With a plug-in loaded, an unforeseen error most likely comes of what one of its methods returned."""
    has_plugin = any(name.startswith(PLUGIN_PREFIX) for name in list(sys.modules))
    if not has_plugin or isinstance(error, EvolariumError | OSError | MemoryError):
        return None
    return WorldError(
        f"{type(error).__name__}: {error}\n`evolarium check FILE.py` finds where a world breaks the contract."
    )


def _passed_through(error: BaseException) -> list[_Place]:
    frames = traceback.walk_tb(error.__traceback__)
    places = [
        _Place(frame.f_code.co_filename, line)
        for frame, line in frames
        if not frame.f_globals.get("__name__", "").startswith("evolarium.")
    ]
    return [place for place in places if _is_users(place.filename)]


def describe(error: BaseException) -> EvolariumError:
    """Any error as one that holds just a message, and so can travel between processes."""
    if blamed := blame(error):
        return blamed
    if isinstance(error, InputError):
        return InputError(str(error))
    if isinstance(error, EvolariumError | OSError | MemoryError | NotImplementedError):
        return EvolariumError(str(error) or "There is not enough memory.")
    innermost = "".join(traceback.format_tb(error.__traceback__, -_SHOWN_PLACES))
    return EvolariumError(f"{type(error).__name__}: {error}\n{innermost}".strip())
