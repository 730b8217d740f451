"""Conditions on a row of statistics, such as `herbivore_speed > 8`. They are parsed, and never evaluated."""

import math
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from evolarium.engine.model.typed_values import read_number
from evolarium.errors import InputError, shorten, unknown

_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne,
    ">=": operator.ge, ">": operator.gt,
}  # fmt: skip
_SPELLINGS = {"=": "==", "≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "≠": "!=", "<>": "!="}
_QUOTES = "\"'“”‘’"


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    number: float

    @classmethod
    def parse(cls, text: object) -> Self:
        typed = text.strip().strip(_QUOTES) if isinstance(text, str) else ""
        parts = [part.strip() for part in re.split(r"([<>=!≤≥≠]+)", typed)]
        if len(parts) == 3:
            column, comparison = parts[0], _SPELLINGS.get(parts[1], parts[1])
            number = read_number(column, parts[2])
            if column and comparison in _COMPARISONS and number is not None:
                return cls(column, comparison, number)
        raise InputError(
            f"A condition is a column of statistics, one of {' '.join(_COMPARISONS)} and a number, "
            f'in quotes, as in "herbivore > 500". {shorten(text)} is not one.'
        )

    def among(self, columns: Iterable[str]) -> Self:
        """With its column spelled as in `columns`. An `InputError` suggests one if it is not there."""
        known = list(columns)
        matches = [name for name in known if name.lower() == self.column.lower()]
        if not matches:
            raise unknown("column of statistics", self.column, known)
        return self if self.column in matches else replace(self, column=matches[0])

    def holds(self, row: Mapping[str, float]) -> bool:
        """Never where the row has no value."""
        value = row[self.column if self.column in row else self.among(row).column]
        if _differ_by_rounding(value, self.number):
            value = self.number
        return not math.isnan(value) and bool(_COMPARISONS[self.comparison](value, self.number))

    def __str__(self) -> str:
        return f"{self.column} {self.comparison} {self.number}"


def _differ_by_rounding(value: float, number: float) -> bool:
    """Most state is float32, in which 0.3 is 0.30000001. Counts are exact, however large."""
    are_whole = float(value).is_integer() and float(number).is_integer()
    return not are_whole and math.isclose(value, number, rel_tol=2**-23)
