"""What `verify` and `assay` give: the JSON documents of their commands."""

import textwrap
from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np

Change = Literal["improved", "maintained", "declined"]


class RunScores(TypedDict):
    seed: int
    evolved: float
    founders: float | None
    p: float
    """Of this run alone, uncorrected."""
    flaw: str | None
    """Why this run alone would give no verdict: "extinct" or "too short"."""
    drops: list[float]


class Comparison(TypedDict):
    """The evolved genes beside a yardstick or a knock-out, as means over further samples and arenas."""

    name: str
    type: Literal["yardstick", "knockout"]
    score: float
    evolved: float
    interval: list[float]
    """Of `evolved` minus `score`."""
    verdict: Literal["different", "not shown"]


class TestResult(TypedDict):
    """Scores are means over runs, and None where nothing could be scored."""

    species: str
    assay: str
    evolved: float | None
    founders: float | None
    neutral: float | None
    p: float
    p_adjusted: float
    """Corrected for the number of tests, and never under `p_trials`."""
    p_trials: float
    """Whether the lead over chance holds in further samples and arenas."""
    verdict: Literal["selected", "not shown"]
    change: Change | None
    since: int | None
    """The tick at which the span starts, or None where that differs among the runs."""
    reason: str | None
    """Why the test could not be made."""
    unit: str
    higher_is_better: bool | None
    scored: str | None
    """Whose score `evolved` is: "the champion"."""
    against: str | None
    effect: float | None
    """`evolved` minus `neutral`."""
    interval: list[float] | None
    holds_for_other_runs: bool
    """Whether `interval` also allows for how runs differ."""
    before: float | None
    after: float | None
    change_interval: list[float] | None
    """Of `after` minus `before`."""
    yardsticks: dict[str, float | None]
    knockouts: dict[str, float | None]
    comparisons: list[Comparison]
    by_run: list[RunScores]
    sentence: str
    setting: NotRequired[dict[str, Any]]


class GeneResult(TypedDict):
    """A named gene's mean, on the scale of the statistics. None where it could not be tested."""

    species: str
    gene: str
    founders: float | None
    evolved: float | None
    neutral: float | None
    p: float
    p_adjusted: float
    verdict: Literal["selected", "not shown"]
    direction: Literal["up", "down"] | None
    """Of a selected gene, from `neutral`."""
    reason: str | None
    setting: NotRequired[dict[str, Any]]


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


def mean(values: Sequence[float]) -> float | None:
    """None where JSON would have no number to write."""
    return float(np.mean(values)) if len(values) and np.isfinite(values).all() else None
