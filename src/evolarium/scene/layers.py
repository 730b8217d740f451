"""A scene: layers in world coordinates. The viewer and recordings draw the same one.

Colours are `#rrggbb`. Arrays may be views of a world's columns, so a scene lasts until the next tick.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evolarium.scene.shapes import DISC, Shape

_COLOUR = re.compile("#[0-9a-fA-F]{6}")


def _is_colour(colour: object) -> bool:
    return isinstance(colour, str) and _COLOUR.fullmatch(colour) is not None


def _check_colours(owner: object, *names: str) -> None:
    for name in names:
        colour = getattr(owner, name)
        if colour is not None and not _is_colour(colour):
            raise ValueError(f'{name} must be written as "#rrggbb", not {colour!r:.60}.')


def _take_array(owner: object, name: str, shape: tuple[int, ...]) -> None:
    """Let a list stand for an array, and refuse a wrong shape on the line that made the layer."""
    values = np.asarray(given := getattr(owner, name))
    if values.shape != shape or values.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be numbers of shape {shape}, not {values.dtype} of {values.shape}.")
    if values is not given:
        object.__setattr__(owner, name, values)


def _is_one(value: Any) -> bool:
    """Whether it is a single value. NumPy is slow to say so of a plain number."""
    return value is None or isinstance(value, float) or not np.ndim(value)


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

    def __post_init__(self) -> None:
        count = np.size(self.x)
        optional = [name for name in ("size", "opacity", "ids") if not _is_one(getattr(self, name))]
        for name in ("x", "y", *optional):
            _take_array(self, name, (count,))
        _check_colours(self, "glow", "safe_colour")
        if isinstance(self.colour, str):
            _check_colours(self, "colour")
        else:
            _take_array(self, "colour", (count, 3))
            if self.colour.dtype != np.uint8:  # Past 255 a byte would wrap round to another colour.
                object.__setattr__(self, "colour", np.nan_to_num(self.colour).clip(0, 255).astype(np.uint8))
        if self.facing is not None and [np.shape(axis) for axis in self.facing] != [(count,)] * 2:
            raise ValueError(f"facing must be two arrays, x and y, of shape {(count,)}.")
        if not isinstance(self.shape, (tuple, Sequence)):
            object.__setattr__(self, "shape", (self.shape,))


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

    def __post_init__(self) -> None:
        for name in ("x", "y", "to_x", "to_y"):
            _take_array(self, name, (np.size(self.x),))
        _check_colours(self, "colour", "safe_colour")


@dataclass(frozen=True)
class Raster:
    """A grid of cells that covers the whole scene.

    `values` is (rows, columns), shaded from the first of `colours` at `low` to the last at `high`.
    Or it is (rows, columns, 3): red, green and blue from 0 to 255.
    """

    values: NDArray[Any]
    _: KW_ONLY
    colours: Sequence[str] = ("#3b3024", "#4f9d4a")
    low: float = 0.0
    high: float = 1.0
    smooth: bool = False
    """Blend each cell into its neighbours."""
    opacity: float = 1.0
    label: str = ""
    """Its name in the legend, beside the last of `colours`."""

    def __post_init__(self) -> None:
        shape = np.shape(self.values)
        if len(shape) < 2 or shape[2:] not in ((), (3,)) or 0 in shape:
            raise ValueError(
                f"values must be (rows, columns) or (rows, columns, 3), not of shape {shape}. "
                "For a column of patches, use their `grid`."
            )
        _take_array(self, "values", shape)
        if len(self.colours) < 2 or not all(map(_is_colour, self.colours)):
            raise ValueError(f'colours must be two or more of "#rrggbb", not {self.colours!r:.60}.')
        if not -math.inf < self.low < self.high < math.inf:
            raise ValueError(f"low must be below high, not {self.low} and {self.high}.")

    def pixels(self, rows: slice = slice(None), columns: slice = slice(None)) -> NDArray[np.uint8]:
        """The colours of some cells: (rows, columns, 3)."""
        values = np.nan_to_num(self.values[rows, columns].astype(np.float32))
        if values.ndim == 2:
            stops = np.linspace(self.low, self.high, len(self.colours))
            channels = zip(*(bytes.fromhex(colour[1:]) for colour in self.colours), strict=True)
            values = np.dstack([np.interp(values, stops, channel) for channel in channels])
        return (values.clip(0, 255) + 0.5).astype(np.uint8)  # type: ignore[no-any-return]


Layer = Sprites | Lines | Raster


@dataclass(frozen=True)
class Scene:
    """A rectangle from (0, 0) to (width, height), y down, with layers drawn in order."""

    width: float
    height: float
    layers: Sequence[Layer]
    _: KW_ONLY
    background: str = "#0b1020"
    background_bottom: str | None = None
    """Makes the background a gradient from top to bottom."""
    antialias: bool = True
    wireframe: bool = False
    """Draw only the outlines of shapes."""
    readings: Mapping[str, str | int | float] = field(default_factory=dict)
    """A few values to show beside the tick and the populations, such as the trial."""

    def __post_init__(self) -> None:
        if not (0 < self.width < math.inf and 0 < self.height < math.inf):
            raise ValueError(f"A scene needs a positive size, not {self.width} × {self.height}.")
        if not isinstance(self.layers, Sequence) or not all(
            isinstance(layer, Layer) for layer in self.layers
        ):
            raise TypeError("A scene's layers are a list of kit.Sprites, kit.Lines and kit.Raster.")
        _check_colours(self, "background", "background_bottom")
