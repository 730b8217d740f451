"""Renders a page that needs nothing but itself. Templates extend `templates/page.html`."""

import html
import math
import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from evolarium.evidence import phrases
from evolarium.runs.snapshot import software

PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a5fc0", "#8c6d31")
"""Okabe and Ito's colours, which colour-blind readers can tell apart, and two more."""
INK, GREY = "#1d2433", "#aab2c0"
_TITLE_LETTERS = 26
"""In a line of an axis title. Plotly cuts off what is longer than the chart."""


def label(text: object) -> str:
    """Text for a chart, in which Plotly would otherwise follow tags, links and `%{...}`."""
    return html.escape(str(text), quote=False).replace("%{", "%\u200b{")


def wrapped_label(text: str, letters: int) -> str:
    """A `label` in lines of at most so many letters."""
    return "<br>".join(map(label, textwrap.wrap(text, letters, break_long_words=False)))


def chart(traces: Sequence[Mapping[str, Any]], x: str = "", y: str = "", **layout: Any) -> dict[str, Any]:
    """A Plotly figure for the `plot` macro, with `x` and `y` as axis titles. Traces may hold arrays."""
    for name, title in (("xaxis", x), ("yaxis", y)):
        text = wrapped_label(phrases.capitalised(title), _TITLE_LETTERS)
        layout[name] = {"title": {"text": text}} | layout.get(name, {})
    return {"data": _plain(traces), "layout": _plain(layout)}


def _plain(value: Any) -> Any:
    """As JSON types, with six figures and with None for what is not a number."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("evolarium.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "figure": phrases.figure,
        "chance": phrases.chance,
        "capitalised": phrases.capitalised,
        "thousands": "{:,}".format,
    }
    return environment


def render(template: str, *, has_charts: bool = True, **context: Any) -> str:
    """Every value is escaped. The page gets Plotly from the installed package."""
    library = files("plotly") / "package_data" / "plotly.min.js"
    plotly = library.read_text(encoding="utf-8") if has_charts else ""
    return _environment().get_template(template).render(plotly=plotly, software=software(), **context)
