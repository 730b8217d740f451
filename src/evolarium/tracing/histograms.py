"""A gene's distribution over time as SVG, for the viewer and for reports."""

from collections.abc import Iterator

import numpy as np

from evolarium.arrays import Array
from evolarium.evidence.phrases import figure
from evolarium.runs.distributions import Distribution
from evolarium.scene.svg import points_text, svg, text_svg

_ROWS, _ROW, _HUMP = 9, 29, 27
"""How many histograms are stacked, and in pixels how far apart and how tall they are."""
_MARGIN, _AXIS, _MAP_HEIGHT = 76, 18, 110
_SHADES = 8
_COLOUR = "#5fe3c3"
_SMALL = 'font-size="11" opacity=".7"'


def humps_svg(spread: Distribution, width: int) -> str:
    """Histograms from the first tick at the top to the last at the bottom, each as tall as the others."""
    dates = _telling_dates(spread.counts)
    x = np.linspace(_MARGIN, width - 8, len(spread.edges))
    parts = []
    for row, date in enumerate(dates):
        counts, floor = spread.counts[date], _HUMP + 2 + _ROW * row
        tops = floor - _HUMP * counts / max(1, counts.max())
        outline = points_text(
            [(x[0], floor), *zip(x.repeat(2)[1:-1], tops.repeat(2), strict=True), (x[-1], floor)]
        )
        parts += [
            f'<polygon points="{outline}" fill="{_COLOUR}"/>',
            f'<path d="M{x[0]:.0f} {floor}H{x[-1]:.0f}" stroke="{_COLOUR}" opacity=".4"/>',
            text_svg(_MARGIN - 6, floor, f"tick {spread.ticks[date]:,}", f'text-anchor="end" {_SMALL}'),
        ]
    height = _HUMP + 2 + _ROW * (len(dates) - 1) + _AXIS
    for share, anchor in ((0, "start"), (0.5, "middle"), (1, "end")):
        across = x[0] + share * (x[-1] - x[0])
        parts.append(text_svg(across, height - 3, _value(spread, share), f'text-anchor="{anchor}" {_SMALL}'))
    return svg(
        width, height, 'class="humps" role="img" aria-label="Histograms at several ticks"', "".join(parts)
    )


def _telling_dates(counts: Array) -> list[int]:
    """The first, the last, and between them equal steps of change, so that a quick split is not skipped."""
    below = counts.cumsum(axis=1) / np.maximum(1, counts.sum(axis=1, keepdims=True))
    moved = abs(np.diff(below, axis=0)).sum(axis=1)
    steps = moved * moved  # Squares make little of the jitter that every date has.
    so_far = np.concatenate([[0], np.cumsum(steps + (steps.mean() / 2 if steps.any() else 1))])
    rows = min(_ROWS, len(counts))
    dates = np.searchsorted(so_far, np.linspace(0, so_far[-1], rows))
    # A step that spans several rows must not show one date twice.
    latest = len(counts) - rows
    return (np.maximum.accumulate(dates - np.arange(rows)).clip(0, latest) + np.arange(rows)).tolist()  # type: ignore[no-any-return]


def _value(spread: Distribution, share: float) -> str:
    low, high = spread.edges[0], spread.edges[-1]
    return f"{float(figure(low + share * (high - low)).replace(',', '')):g}"


def map_svg(spread: Distribution, width: int) -> str:
    """Every date, with time to the right and the gene upward. The brighter, the more individuals."""
    ticks, right = np.array(spread.ticks, np.float64), width - 8
    middles = _MARGIN + (right - _MARGIN) * (ticks - ticks[0]) / max(1.0, ticks[-1] - ticks[0])
    sides = np.concatenate([[_MARGIN], (middles[1:] + middles[:-1]) / 2, [right]])
    frame = f'<path d="M{_MARGIN} 0H{right}V{_MAP_HEIGHT}H{_MARGIN}z" fill="currentColor" opacity=".05"/>'
    labels = [
        text_svg(_MARGIN - 6, 10, _value(spread, 1), f'text-anchor="end" {_SMALL}'),
        text_svg(_MARGIN - 6, _MAP_HEIGHT, _value(spread, 0), f'text-anchor="end" {_SMALL}'),
        text_svg(_MARGIN, _MAP_HEIGHT + 14, f"tick {spread.ticks[0]:,}", _SMALL),
        text_svg(right, _MAP_HEIGHT + 14, f"{spread.ticks[-1]:,}", f'text-anchor="end" {_SMALL}'),
    ]
    attributes = 'class="spread-map" role="img" aria-label="The distribution at every tick"'
    return svg(
        width, _MAP_HEIGHT + _AXIS, attributes, "".join([frame, *_cells(spread.counts, sides), *labels])
    )


def _cells(counts: Array, sides: Array) -> Iterator[str]:
    """One path for each shade. By the square root, a small hump shows beside a large one."""
    shades = np.ceil(_SHADES * np.sqrt(counts / np.maximum(1, counts.max(axis=1, keepdims=True))))
    x, tall = sides.round(1).tolist(), _MAP_HEIGHT / counts.shape[1]
    for shade in range(1, _SHADES + 1):
        cells = "".join(
            f"M{x[date]} {_MAP_HEIGHT - tall * (place + 1):.2f}H{x[date + 1]}v{tall:.2f}H{x[date]}z"
            for date, place in np.argwhere(shades == shade).tolist()
        )
        yield f'<path d="{cells}" fill="{_COLOUR}" opacity="{shade / _SHADES:.2f}"/>'
