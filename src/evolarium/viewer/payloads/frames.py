"""Scenes as bytes for the page, cut down to what the camera sees.

A frame is the length of a JSON header as a little-endian uint32, the header, and then the arrays that the
header points at, each aligned to eight bytes. `static/core/frame.js` reads it.
"""

import dataclasses
import json
import math
import struct
import zlib
from typing import Any, NamedTuple

import numpy as np
import pydantic_core

from evolarium.arrays import Array
from evolarium.scene.layers import Layer, Lines, Raster, Scene, Sprites
from evolarium.scene.shapes import Shape

CROWD = 3000
"""With more of one layer in view, the page draws dots, so headings and ids are left out."""
MOST_LINES = 4000
"""More lines than this are a solid wash, so an even sample of them is sent."""
MOST_CELLS = 160_000
"""Of a raster with more cells in view, every second or third is sent, or fewer still."""
_STEPS = 65535
_REACH = 4
"""How far a shape or its halo may reach from its sprite, in sizes."""


class Box(NamedTuple):
    """A rectangle in world coordinates."""

    left: float
    top: float
    right: float
    bottom: float

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def following(self, x: float, y: float, scene: Scene) -> "Box":
        """Centred on a point, as far as the scene's edges allow."""
        across, down = (self.right - self.left) / 2, (self.bottom - self.top) / 2
        x, y = min(max(x, across), scene.width - across), min(max(y, down), scene.height - down)
        return Box(x - across, y - down, x + across, y + down)

    def within(self, other: "Box") -> "Box":
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Box(
            left, top, max(left, min(self.right, other.right)), max(top, min(self.bottom, other.bottom))
        )


def plain(value: Any) -> Any:
    """`value` as JSON can hold it. NaN and the infinities become None."""
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if dataclasses.is_dataclass(value):
        return {"kind": type(value).__name__.lower(), **plain(vars(value))}
    if hasattr(value, "items"):
        return {str(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value]


def to_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def locate(scene: Scene, identity: int) -> dict[str, float] | None:
    """Where an individual is drawn, and how large."""
    for layer in reversed(scene.layers):
        if isinstance(layer, Sprites) and layer.ids is not None:
            for row in (layer.ids == identity).nonzero()[0]:
                size = layer.size[row] if isinstance(layer.size, np.ndarray) else layer.size
                place = {"x": float(layer.x[row]), "y": float(layer.y[row]), "size": float(size)}
                return place if all(map(math.isfinite, place.values())) else None
    return None


class FrameWriter:
    """Writes one tab's frames. A shape is sent only if the frame before did not use it."""

    def __init__(self, *, repeats_shapes: bool = False) -> None:
        self._repeats_shapes = repeats_shapes
        self._arrays: list[bytes] = []
        self._length = 0
        self._shapes: dict[int, tuple[Shape, str, Any]] = {}
        self._shapes_before: dict[int, tuple[Shape, str, Any]] = {}

    def add(self, scene: Scene, view: Box | None, *, safe: bool) -> dict[str, Any]:
        """Take in a scene's arrays, and return its entry for the header."""
        whole = Box(0, 0, scene.width, scene.height).grown(max(scene.width, scene.height) / 8)
        box = whole if view is None else view.within(whole)
        layers = [self._layer(layer, scene, box, safe) for layer in scene.layers]
        look = {name: value for name, value in vars(scene).items() if name != "layers"}
        return {**plain(look), "layers": layers}

    def finish(self, header: dict[str, Any]) -> bytes:
        known = () if self._repeats_shapes else {name for _, name, _ in self._shapes_before.values()}
        shapes = {name: parts for _, name, parts in self._shapes.values() if name not in known}
        # Several times as fast as Python's own, which is slow to write floats.
        text = pydantic_core.to_json({**header, "shapes": shapes}, inf_nan_mode="null")
        text += b" " * (-(len(text) + 4) % 8)
        frame = b"".join([struct.pack("<I", len(text)), text, *self._arrays])
        self._shapes_before = self._shapes
        self.discard()
        return frame

    def discard(self) -> None:
        """Forget what was added since the last frame."""
        self._arrays, self._length, self._shapes = [], 0, {}

    def _put(self, values: Array, dtype: str) -> int:
        data = values.astype(dtype, copy=False).tobytes()
        padding = bytes(-len(data) % 8)
        offset = self._length
        self._arrays += (data, padding)
        self._length += len(data) + len(padding)
        return offset

    def _shape_name(self, shape: Shape) -> str:
        # Each entry holds on to its shape, so that no other object can take its id.
        entry = self._shapes.get(id(shape)) or self._shapes_before.get(id(shape))
        if entry is None:
            parts = plain(shape)
            entry = (shape, f"{zlib.crc32(to_json(parts).encode()):x}", parts)
        self._shapes[id(shape)] = entry
        return entry[1]

    def _layer(self, layer: Layer, scene: Scene, box: Box, safe: bool) -> dict[str, Any]:
        if isinstance(layer, Raster):
            return self._raster(layer, scene, box)
        return (
            self._sprites(layer, box, safe) if isinstance(layer, Sprites) else self._lines(layer, box, safe)
        )

    def _raster(self, layer: Raster, scene: Scene, box: Box) -> dict[str, Any]:
        down, across = layer.values.shape[:2]
        width, height = scene.width / across, scene.height / down
        # One more cell on each side, for those at the edge of the view to blend into.
        left, right = max(0, math.floor(box.left / width) - 1), min(across, math.ceil(box.right / width) + 1)
        top, bottom = max(0, math.floor(box.top / height) - 1), min(down, math.ceil(box.bottom / height) + 1)
        right, bottom = max(left, right), max(top, bottom)
        every = max(1, math.ceil(math.sqrt((right - left) * (bottom - top) / MOST_CELLS)))
        pixels = layer.pixels(slice(top, bottom, every), slice(left, right, every))
        return {
            "kind": "raster",
            "count": pixels.size // 3,
            "across": pixels.shape[1],
            "box": [left * width, top * height, (right - left) * width, (bottom - top) * height],
            "smooth": bool(layer.smooth),
            "colour": layer.colours[-1],
            "opacity": float(layer.opacity),
            "label": layer.label,
            "arrays": {"colours": self._put(pixels, "u1")},
        }

    def _sprites(self, layer: Sprites, box: Box, safe: bool) -> dict[str, Any]:
        colour, glow = layer.colour, layer.glow
        if safe and layer.safe_colour:
            colour, glow = (colour, layer.safe_colour) if glow else (layer.safe_colour, None)
        largest = _largest(layer.size)
        box = box.grown(_REACH * largest + 1e-6)
        step_x, step_y = (box.right - box.left) / _STEPS, (box.bottom - box.top) / _STEPS
        x, y, rows = _on_grid(layer, box.left, box.top, step_x, step_y)
        arrays = {}
        if count := len(x):
            arrays["x"], arrays["y"] = self._put(x, "<u2"), self._put(y, "<u2")
            if isinstance(layer.size, np.ndarray):
                arrays["sizes"] = self._put(layer.size[rows], "<f4")
            if isinstance(layer.opacity, np.ndarray):
                arrays["opacities"] = self._put(layer.opacity[rows], "<f4")
            if not isinstance(colour, str):
                arrays["colours"] = self._put(colour[rows], "u1")
            if layer.facing is not None and count <= CROWD:
                across, down = layer.facing
                arrays["angles"] = self._put(np.arctan2(down[rows], across[rows]), "<f4")
            if layer.ids is not None and count <= CROWD:
                arrays["ids"] = self._put(layer.ids[rows], "<f8")
        return {
            "kind": "sprites",
            "count": count,
            "crowd": count > CROWD,
            "individuals": layer.ids is not None,
            "grid": [box.left, box.top, step_x, step_y],
            "shape": self._shape_name(layer.shape),
            "size": largest,
            "colour": colour if isinstance(colour, str) else _brightest(colour),
            "opacity": 1.0 if isinstance(layer.opacity, np.ndarray) else float(layer.opacity),
            "glow": glow,
            "upright": layer.upright,
            "label": layer.label,
            "arrays": arrays,
        }

    def _lines(self, layer: Lines, box: Box, safe: bool) -> dict[str, Any]:
        x, y, to_x, to_y = layer.x, layer.y, layer.to_x, layer.to_y
        seen = (np.maximum(x, to_x) >= box.left) & (np.minimum(x, to_x) <= box.right)
        seen &= (np.maximum(y, to_y) >= box.top) & (np.minimum(y, to_y) <= box.bottom)
        rows = seen.nonzero()[0]
        rows = rows[:: 1 + len(rows) // MOST_LINES]
        ends = np.stack([x[rows], y[rows], to_x[rows], to_y[rows]], axis=1)
        return {
            "kind": "lines",
            "count": len(rows),
            "colour": (safe and layer.safe_colour) or layer.colour,
            "width": float(layer.width),
            "opacity": float(layer.opacity),
            "label": layer.label,
            "arrays": {"ends": self._put(ends, "<f4")},
        }


def _on_grid(
    layer: Sprites, left: float, top: float, step_x: float, step_y: float
) -> tuple[Array, Array, Array | slice]:
    """The sprites that lie on a grid of `_STEPS`: their places on it, to be rounded down, and their rows."""
    if not len(layer.x):
        return layer.x, layer.y, slice(None)
    # A small layer costs by the number of NumPy's calls, and as a rule all of it is in view.
    places = np.array((layer.x, layer.y), float)
    x, y = places[0], places[1]
    x -= left - step_x / 2
    x *= 1 / step_x
    y -= top - step_y / 2
    y *= 1 / step_y
    flat = places.ravel()
    if flat[flat.argmin()] >= 0 and flat[flat.argmax()] < _STEPS + 1:  # Not if any is NaN.
        return x, y, slice(None)
    rows = ((x >= 0) & (x < _STEPS + 1) & (y >= 0) & (y < _STEPS + 1)).nonzero()[0]
    return x[rows], y[rows], rows


def _largest(size: float | Array) -> float:
    if isinstance(size, np.ndarray):
        largest = float(size[size.argmax()]) if len(size) else 0.0
        return (
            max(0, largest) if math.isfinite(largest) else float(size.max(initial=0, where=np.isfinite(size)))
        )
    return float(size)


def _brightest(colours: Array) -> str | None:
    """One colour that stands for a layer in the legend."""
    if not len(colours):
        return None
    sample = colours[:64]
    return f"#{sample[sample.sum(axis=1).argmax()].astype(np.uint8).tobytes().hex()}"
