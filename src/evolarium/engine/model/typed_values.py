"""Numbers, booleans and choices as people type them. Each reader gives None for what is not one."""

import math
import re
from collections.abc import Sequence

import numpy as np

from evolarium.errors import InputError

_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:(?:[\s'’]\d{3})+|(?:,\d{3}){2,}|(?:\.\d{3}){2,})")


def read_boolean(given: object) -> bool | None:
    word = _unquote(str(given)).lower() if isinstance(given, str | int) else None
    return word in _YES if word in _YES + _NO else None


def read_text(given: object, choices: Sequence[str]) -> str | None:
    """Any text or, where there are `choices`, the one that is meant."""
    if not isinstance(given, str):
        return None
    if not choices:
        return given
    return next((choice for choice in choices if choice.lower() == _unquote(given).lower()), None)


def read_number(name: str, given: object, *, whole: bool = False) -> int | float | None:
    """A finite number from a number or from text such as `1e4`, `10_000` or `0,5`; otherwise None.

    Where a `whole` number is wanted, a point can mark thousands as well as a comma can.
    """
    if isinstance(given, np.generic):
        given = given.item()
    if isinstance(given, str):
        text = re.sub("^[−–]", "-", _unquote(given))
        mark = "[,.]" if whole else ","
        parts = re.fullmatch(rf"([+-]?[1-9]\d{{0,2}}){mark}(\d{{3}})", text)
        if parts:
            fraction = f"{parts[1]}.{parts[2]}".rstrip("0").rstrip(".")
            raise InputError(
                f"{name} = {text} could mean {parts[1]}{parts[2]} or {fraction}. Write the one meant."
            )
        if _GROUPED.fullmatch(text):
            text = re.sub(r"[^\d+-]", "", text)
        try:
            given = int(text) if re.fullmatch(r"[+-]?[\d_]{1,30}", text) else float(text.replace(",", "."))
        except ValueError:
            return None
    if isinstance(given, bool) or not isinstance(given, int | float):
        return None
    if not abs(given) < (2**63 if whole or isinstance(given, int) else math.inf):
        return None
    return snapped(given, round(given)) if whole else given


def snapped(number: float, *marks: float) -> float:
    """The mark that a number misses by rounding alone, as 0.1 * 3 misses 0.3; or else the number."""
    for mark in marks:
        if isinstance(number, float) and math.isclose(number, mark, rel_tol=1e-14):
            return mark
    return number


def _unquote(text: str) -> str:
    return text.strip().strip("\"'“”„‘’").strip()
