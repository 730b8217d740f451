"""What `verify` and `assay` give: the JSON documents of their commands."""

import textwrap
from typing import Any, Literal, TypedDict


class RunScores(TypedDict):
    seed: int
    evolved: float
    founders: float | None
    p: float
    """Of this run alone, uncorrected."""
    flaw: str | None
    """Why this run alone would give no verdict: "extinct" or "too short"."""
    drops: list[float]


class TestResult(TypedDict):
    """Scores are means over runs, and None where nothing could be scored."""

    species: str
    assay: str
    evolved: float | None
    founders: float | None
    neutral: float | None
    p: float
    p_adjusted: float
    verdict: Literal["selected", "not shown"]
    reason: str | None
    """Why the test could not be made."""
    unit: str
    higher_is_better: bool
    effect: float | None
    """`evolved` minus `neutral`."""
    interval: list[float] | None
    yardsticks: dict[str, float | None]
    knockouts: dict[str, float | None]
    by_run: list[RunScores]
    sentence: str


class ClaimResult(TypedDict):
    claim: str
    verdict: Literal["reproduced", "not reproduced"]
    preset: str | None
    criterion: str
    seen: str


class Document(dict[str, Any]):
    """A command's JSON document, which prints as the command's text."""

    def __init__(self, values: dict[str, Any], text: str) -> None:
        super().__init__(values)
        self._text = text

    def __str__(self) -> str:
        return self._text

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(self._text)


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
