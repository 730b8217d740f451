"""Vector art for sprites. A shape faces +x, y runs down, and 1 is the sprite's size."""

from collections.abc import Sequence
from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class Circle:
    """A disc. With no `colour` it takes the sprite's; `outline` draws only its rim, one pixel wide."""

    x: float = 0.0
    y: float = 0.0
    radius: float = 1.0
    colour: str | None = None
    opacity: float = 1.0
    outline: bool = False
    shaded: bool = False
    """Lit from the upper left of the screen, like a sphere."""


@dataclass(frozen=True)
class Polygon:
    """A filled polygon. With no `colour` it takes the sprite's."""

    points: Sequence[Point]
    colour: str | None = None
    opacity: float = 1.0


@dataclass(frozen=True)
class Stroke:
    """An open line through points, `width` wide in the sprite's units and never under one pixel."""

    points: Sequence[Point]
    width: float = 0.0
    colour: str | None = None
    opacity: float = 1.0


Shape = Sequence[Circle | Polygon | Stroke]
"""Parts, drawn in order."""

DISC: Shape = (Circle(),)
ARROW: Shape = (Polygon(((1.3, 0), (-1, 0.8), (-0.5, 0), (-1, -0.8))),)
