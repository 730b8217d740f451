"""Draws a scene to an image, as the viewer does on its canvas.

Pillow has no antialiasing, so shapes are drawn on a finer canvas, which is then reduced.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from evolarium.scene.layers import Lines, Raster, Scene, Sprites
from evolarium.scene.shapes import Circle, Polygon, Stroke

Array = NDArray[Any]
Ink = tuple[int, ...]

MAX_SIDE = 8192
_MOST_FINE_PIXELS = 40_000_000
_FINENESS = 3
_SMALLEST_RADIUS = 0.7
"""In pixels. Smaller sprites are drawn this large, so that they stay in sight."""
_CROWD, _LARGEST_SPECK = 3000, 1.0
"""A layer with more sprites than this, all of them under so many pixels, is drawn as specks."""
_MOST_LINES = 20_000
"""More lines than this are a solid wash, so an even sample is drawn."""
_GLOW_REACH = 2.2
_GRADIENT_SIDE = 256


def picture_size(scene: Scene, width: int) -> tuple[int, int]:
    """`width` pixels wide, unless that would make it too tall."""
    if not (isinstance(width, int | float | np.number) and 1 <= width <= MAX_SIDE):
        raise ValueError(f"width must be from 1 to {MAX_SIDE:,} pixels, not {width!r:.60}.")
    zoom = min(width / scene.width, MAX_SIDE / scene.height)
    return max(1, round(scene.width * zoom)), max(1, round(scene.height * zoom))


def draw(scene: Scene, width: int) -> Image.Image:
    size = picture_size(scene, width)
    fineness = max(1, min(_FINENESS, math.isqrt(_MOST_FINE_PIXELS // (size[0] * size[1]))))
    canvas = _Canvas(scene, size, fineness if scene.antialias else 1)
    for layer in scene.layers:
        if isinstance(layer, Lines):
            canvas.draw_lines(layer)
        elif isinstance(layer, Raster):
            canvas.draw_raster(layer)
        else:
            canvas.draw_sprites(layer)
    return canvas.image.reduce(canvas.pixel)


class _Placed(NamedTuple):
    """The sprites that are in sight, in the canvas's pixels."""

    x: Array
    y: Array
    size: Array
    opacity: Array
    colour: Array
    cos: Array
    sin: Array
    flip: Array

    def points(self, shape_points: Any) -> Array:
        """A shape's points for every sprite: (sprites, x and y of each point in turn)."""
        ahead, aside = np.array(shape_points, float).reshape(-1, 2).T
        ahead, aside = self.size[:, None] * ahead, (self.size * self.flip)[:, None] * aside
        x = self.x[:, None] + self.cos[:, None] * ahead - self.sin[:, None] * aside
        y = self.y[:, None] + self.sin[:, None] * ahead + self.cos[:, None] * aside
        return np.stack([x, y], axis=2).reshape(len(x), -1)

    def inks(self, colour: str | None, opacity: float) -> list[Ink]:
        colours = self.colour if colour is None else np.tile(ImageColor.getrgb(colour), (len(self.x), 1))
        alphas = np.round(255 * opacity * self.opacity).clip(0, 255)
        return list(map(tuple, np.column_stack([colours, alphas]).astype(int).tolist()))


class _Canvas:
    def __init__(self, scene: Scene, size: tuple[int, int], fineness: int) -> None:
        self.pixel = fineness
        """The canvas's pixels in one of the picture's."""
        self._size, self._wireframe = size, scene.wireframe
        width, height = size[0] * fineness, size[1] * fineness
        self._zoom = width / scene.width
        top, bottom = scene.background, scene.background_bottom or scene.background
        shades = np.linspace(ImageColor.getrgb(top), ImageColor.getrgb(bottom), height).round()
        column = Image.fromarray(shades.astype(np.uint8)[:, None])
        self.image = column.resize((width, height), Image.Resampling.NEAREST)
        self._pen = ImageDraw.Draw(self.image, "RGBA")

    def draw_raster(self, layer: Raster) -> None:
        blend = Image.Resampling.BILINEAR if layer.smooth else Image.Resampling.NEAREST
        cells = Image.fromarray(layer.pixels()).resize(self.image.size, blend)
        self.image.paste(Image.blend(self.image, cells, min(max(layer.opacity, 0), 1)))

    def draw_lines(self, layer: Lines) -> None:
        ends = np.column_stack([layer.x, layer.y, layer.to_x, layer.to_y]) * self._zoom
        ends = ends[(np.abs(ends) < 2**20).all(axis=1)]
        ink = (*ImageColor.getrgb(layer.colour), round(255 * min(max(layer.opacity, 0), 1)))
        for line in ends[:: 1 + len(ends) // _MOST_LINES].tolist():
            self._pen.line(line, ink, max(1, round(layer.width * self.pixel)))

    def draw_sprites(self, layer: Sprites) -> None:
        placed = self._place(layer)
        if not len(placed.x) or not layer.shape:
            return
        if len(placed.x) > _CROWD and placed.size.max() < _LARGEST_SPECK * self.pixel:
            self._draw_specks(placed, max(part.opacity for part in layer.shape))
            return
        placed = placed._replace(size=np.maximum(placed.size, _SMALLEST_RADIUS * self.pixel))
        for start in range(0, len(placed.x), _CROWD):
            self._draw_shapes(layer, _Placed(*(values[start : start + _CROWD] for values in placed)))

    def _place(self, layer: Sprites) -> _Placed:
        count = len(layer.x)
        x, y, size = (self._zoom * np.broadcast_to(given, count) for given in (layer.x, layer.y, layer.size))
        opacity = np.broadcast_to(layer.opacity, count).clip(0, 1)
        colour = ImageColor.getrgb(layer.colour) if isinstance(layer.colour, str) else layer.colour
        across, down = (1, 0) if layer.facing is None else layer.facing
        angle = np.broadcast_to(np.nan_to_num(np.arctan2(down, across)), count)
        flip = np.where(layer.upright & (np.cos(angle) < 0), -1, 1)
        colours = np.broadcast_to(colour, (count, 3))
        placed = _Placed(x, y, size, opacity, colours, np.cos(angle), np.sin(angle), flip)
        reach = 4 * size + self.pixel
        in_sight = (opacity > 0) & (size >= 0) & (size < 4 * max(self.image.size))
        for position, side in zip((x, y), self.image.size, strict=True):
            in_sight &= (position > -reach) & (position < side + reach)
        return _Placed(*(values[in_sight] for values in placed))

    def _draw_shapes(self, layer: Sprites, placed: _Placed) -> None:
        """Each sprite whole before the next, so that one covers another."""
        parts = []
        for part in layer.shape:
            points = placed.points((part.x, part.y) if isinstance(part, Circle) else part.points)
            parts.append((part, points.tolist(), placed.inks(part.colour, part.opacity)))
        halos = placed.inks(layer.glow, 1) if layer.glow else None
        for sprite, size in enumerate(placed.size.tolist()):
            if halos:
                self._blend(_GLOW, halos[sprite], placed.x[sprite], placed.y[sprite], _GLOW_REACH * size)
            for part, places, inks in parts:
                self._draw_part(part, places[sprite], size, inks[sprite])

    def _draw_part(self, part: Circle | Polygon | Stroke, points: list[float], size: float, ink: Ink) -> None:
        if isinstance(part, Circle):
            self._draw_circle(part, points[0], points[1], part.radius * size, ink)
        elif len(points) < 4:
            return
        elif isinstance(part, Stroke):
            width = max(self.pixel, 0 if self._wireframe else round(part.width * size))
            self._pen.line(points, ink, width, joint="curve")
            if width > 2 * self.pixel and ink[3] == 255:
                for end in (points[:2], points[-2:]):
                    self._pen.circle(end, (width - 1) / 2, ink)
        elif self._wireframe:
            self._pen.line(points + points[:2], ink, self.pixel)
        else:
            self._pen.polygon(points, ink)

    def _draw_circle(self, part: Circle, x: float, y: float, radius: float, ink: Ink) -> None:
        is_rim = part.outline or self._wireframe
        # Pillow counts the pixels at both ends of a diameter in.
        inner = max(0, radius - 0.5 + (self.pixel / 2 if is_rim else 0))
        box = (x - inner, y - inner, x + inner, y + inner)
        if is_rim:
            self._pen.ellipse(box, outline=ink, width=self.pixel)
        elif inner < 1:
            self._pen.point((x, y), ink)
        else:
            self._pen.ellipse(box, ink)
            if part.shaded:
                self._blend(_LIGHT, (255, 255, 255, ink[3]), x, y, radius)
                self._blend(_SHADOW, (0, 0, 0, ink[3]), x, y, radius)

    def _blend(self, gradient: "_Gradient", ink: Ink, x: float, y: float, radius: float) -> None:
        side = max(1, round(2 * radius))
        if side <= 2 * max(self.image.size):
            mask = _sized(gradient, side, ink[3]) if side <= _GRADIENT_SIDE else gradient.mask(side, ink[3])
            self.image.paste(ink[:3], (round(x - side / 2), round(y - side / 2)), mask)

    def _draw_specks(self, placed: _Placed, opacity: float) -> None:
        """A crowd, all at once: each sprite's area is shared between the four nearest pixels."""
        width, height = self._size
        cover = np.maximum(math.pi * (placed.size / self.pixel) ** 2, 0.8) * placed.opacity
        x, y = placed.x / self.pixel - 0.5, placed.y / self.pixel - 0.5
        sums = np.zeros((4, width * height))
        for column in (np.floor(x), np.floor(x) + 1):
            for row in (np.floor(y), np.floor(y) + 1):
                inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
                share = inside * cover * (1 - abs(column - x)) * (1 - abs(row - y))
                pixels = np.where(inside, row * width + column, 0).astype(np.int64)
                for channel, values in enumerate((*placed.colour.T, 1)):
                    sums[channel] += np.bincount(pixels, share * values, width * height)
        colours = sums[:3] / np.maximum(sums[3], 1e-9)
        channels = np.vstack([colours, 255 * opacity * np.minimum(sums[3], 1)]).round().clip(0, 255)
        specks = Image.fromarray(channels.T.astype(np.uint8).reshape(height, width, 4))
        specks = specks.resize(self.image.size, Image.Resampling.NEAREST)
        self.image.paste(specks, mask=specks)


class _Gradient:
    """Alpha by the distance from a point, within the unit circle."""

    def __init__(self, centre: float, stops: tuple[float, ...], alphas: tuple[int, ...]) -> None:
        axis = (np.arange(_GRADIENT_SIDE) + 0.5) * 2 / _GRADIENT_SIDE - 1
        alpha = np.interp(np.hypot(axis - centre, axis[:, None] - centre), stops, alphas)
        self._alpha = alpha * (np.hypot(axis, axis[:, None]) <= 1)

    def mask(self, side: int, opacity: int) -> Image.Image:
        mask = Image.fromarray((self._alpha * (opacity / 255)).astype(np.uint8))
        return mask.resize((side, side), Image.Resampling.BILINEAR)


@lru_cache(maxsize=1024)
def _sized(gradient: _Gradient, side: int, opacity: int) -> Image.Image:
    return gradient.mask(side, opacity)


_UPPER_LEFT = -0.5 * math.sqrt(0.5)
_GLOW = _Gradient(0, (0, 0.35, 0.7, 1), (176, 104, 24, 0))
_LIGHT = _Gradient(_UPPER_LEFT, (0, 0.57), (153, 0))
_SHADOW = _Gradient(_UPPER_LEFT, (0.58, 1.5), (0, 187))
