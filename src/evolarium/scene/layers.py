"""A scene: layers of sprites and lines in world coordinates. The viewer and recordings draw the same one.

Colours are `#rrggbb`. Arrays may be views of a world's columns, so a scene lasts until the next tick.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from numpy.typing import NDArray

from evolarium.scene.shapes import DISC, Shape


@dataclass(frozen=True)
class Sprites:
    """One shape at many places."""

    x: NDArray[Any]
    y: NDArray[Any]
    _: KW_ONLY
    size: float | NDArray[Any] = 4.0
    """The radius, in the world's units."""
    colour: str | NDArray[Any] = "#e8e8e8"
    """One colour, or red, green and blue from 0 to 255 for each sprite: (sprites, 3)."""
    shape: Shape = DISC
    facing: tuple[NDArray[Any], NDArray[Any]] | None = None
    """The x and y of a vector of any length along which each sprite points."""
    ids: NDArray[Any] | None = None
    """Ids of individuals, which makes them clickable."""
    label: str = ""
    """Its name in the legend. Keep an empty layer in the scene, so that the legend holds still."""
    opacity: float | NDArray[Any] = 1.0
    glow: str | None = None
    """The colour of a soft halo behind each sprite."""
    safe_colour: str | None = None
    """Takes the place of `glow`, or else of `colour`, when the colour-blind-safe switch is on."""
    upright: bool = False
    """Mirror sprites that face left, so that a fish seen from the side keeps its back up."""


@dataclass(frozen=True)
class Lines:
    """Straight lines from (x, y) to (to_x, to_y), `width` screen pixels wide."""

    x: NDArray[Any]
    y: NDArray[Any]
    to_x: NDArray[Any]
    to_y: NDArray[Any]
    _: KW_ONLY
    colour: str = "#e8e8e8"
    width: float = 1.0
    opacity: float = 1.0
    label: str = ""
    safe_colour: str | None = None


@dataclass(frozen=True)
class Scene:
    """A rectangle from (0, 0) to (width, height), y down, with layers drawn in order."""

    width: float
    height: float
    layers: Sequence[Sprites | Lines]
    _: KW_ONLY
    background: str = "#0b1020"
    background_bottom: str | None = None
    """Makes the background a gradient from top to bottom."""
    antialias: bool = True
    wireframe: bool = False
    """Draw only the outlines of shapes."""
    readings: Mapping[str, str | int | float] = field(default_factory=dict)
    """A few values to show beside the tick and the populations, such as the trial."""
