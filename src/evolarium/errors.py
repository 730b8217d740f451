"""The errors that reach people as a short message rather than a traceback."""

import contextlib
import difflib
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec

from evolarium.shell import command_line


class EvolariumError(Exception):
    """Something failed, and the message says what. Commands exit with status 1."""


class InputError(EvolariumError, ValueError):
    """The input is wrong, and the message names the way out. Commands exit with status 2."""


class MissingKernelError(EvolariumError):
    """A kernel was not compiled for these arguments when the page was published."""


def shorten(value: object, limit: int = 60) -> str:
    """A value as a message quotes it."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the likeliest meant."""
    names = list(known)
    typed = name[:200].lower()
    close = difflib.get_close_matches(typed, names, n=1) or [n for n in names if n.endswith("." + typed)]
    if close:
        hint = f"Did you mean {' or '.join(map(repr, close[:3]))}?"
    elif names:
        hint = f"Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else '.'}"
    else:
        hint = "There are none."
    return InputError(f"Unknown {what} {shorten(name)}. {hint}")


def missing_extra(purpose: str, extra: str) -> InputError:
    """Its command names this Python and the libraries: "evolarium" on PyPI would not be this project."""
    from importlib.metadata import requires

    declared = (line.partition(";") for line in requires("evolarium") or ())
    libraries = [name.strip() for name, _, marker in declared if extra in marker.replace('"', "'").split("'")]
    python = sys.executable
    install = (python, "-m", "pip", "install") if find_spec("pip") else ("uv", "pip", "install", "-p", python)
    return InputError(
        f'{purpose} needs the extra "{extra}". Install it: {command_line(*install, *libraries)}'
    )


@contextlib.contextmanager
def about(source: object) -> Iterator[None]:
    """Put the name of a file or setting in front of the input errors raised inside."""
    try:
        yield
    except InputError as error:
        if re.search(rf"(?<!\S){re.escape(str(source))}[: ]", str(error)):
            raise
        raise type(error)(f"{source}: {error}") from None
