"""Shapes as SVG, to put in the viewer's page or in a report."""

import math
from collections.abc import Iterable, Iterator
from html import escape

from evolarium.scene.shapes import Circle, Polygon, Shape, Stroke


def svg(width: int, height: int, attributes: str, inside: str) -> str:
    return f'<svg viewBox="0 0 {width} {height}" {attributes}>{inside}</svg>'


def points_text(points: Iterable[tuple[float, float]], digits: int = 1) -> str:
    return " ".join(f"{x:.{digits}f},{y:.{digits}f}" for x, y in points)


def text_svg(x: float, y: float, text: str, attributes: str = "", colour: str = "currentColor") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" {attributes}>{escape(text)}</text>'


def reach_of(shape: Shape) -> float:
    """How far it extends from its centre."""
    return max([0.1, *map(_reach, shape)])


def shape_svg(shape: Shape, colour: str, x: float, y: float, zoom: float) -> str:
    return (
        f'<g transform="translate({x:.1f} {y:.1f}) scale({zoom:.2f})" '
        f'stroke-linecap="round" stroke-linejoin="round">{"".join(_parts(shape, colour))}</g>'
    )


def _reach(part: Circle | Polygon | Stroke) -> float:
    if isinstance(part, Circle):
        return math.hypot(part.x, part.y) + part.radius
    return max((math.hypot(x, y) for x, y in part.points), default=0)


def _parts(shape: Shape, own_colour: str) -> Iterator[str]:
    for part in shape:
        colour, opacity = escape(part.colour or own_colour), f'opacity="{part.opacity:.2f}"'
        if isinstance(part, Circle):
            paint = (
                f'fill="none" stroke="{colour}" stroke-width=".05"' if part.outline else f'fill="{colour}"'
            )
            yield f'<circle cx="{part.x:.2f}" cy="{part.y:.2f}" r="{part.radius:.2f}" {paint} {opacity}/>'
        elif isinstance(part, Polygon):
            yield f'<polygon points="{points_text(part.points, 2)}" fill="{colour}" {opacity}/>'
        else:
            paint = f'fill="none" stroke="{colour}" stroke-width="{max(part.width, 0.05):.2f}"'
            yield f'<polyline points="{points_text(part.points, 2)}" {paint} {opacity}/>'
