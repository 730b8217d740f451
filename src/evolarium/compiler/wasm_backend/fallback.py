"""Runs a kernel as plain Python, where it gets types of arguments that were never seen while publishing.

That is slow and may round otherwise, so only a host that tells people of it allows it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

is_allowed = False
used_for: set[str] = set()
"""The names of the kernels that have run so."""

_AS_IN_A_KERNEL = {int: np.int64, float: np.float64}
"""Python's own numbers would raise an error on a division by zero, and give way to a float32."""


def run(function: Callable[..., Any], arguments: Sequence[Any], named: Mapping[str, Any]) -> Any:
    used_for.add(function.__name__)
    with np.errstate(all="ignore"):
        result = function(*map(_typed, arguments), **{name: _typed(value) for name, value in named.items()})
    return tuple(map(_plain, result)) if isinstance(result, tuple) else _plain(result)


def _typed(value: Any) -> Any:
    return _AS_IN_A_KERNEL[type(value)](value) if type(value) in _AS_IN_A_KERNEL else value


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def notice() -> str | None:
    if not used_for:
        return None
    return (
        f"This page was not prepared for the types of numbers that reached {', '.join(sorted(used_for))}, "
        "so it runs that code as plain Python. The rules are the same, but it is slower, and what depends on "
        "it may not have the history that it has in the installed program."
    )
