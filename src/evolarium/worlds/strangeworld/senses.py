"""The antennas."""

from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.strangeworld.body import DEGREE, Field, rotated, wrapped
from evolarium.worlds.strangeworld.params import LIMIT, AnimalParams
from evolarium.worlds.strangeworld.state import BLUE, GREEN, NOTHING, RED, Animals

_COLOURS = 3
_FELT = _COLOURS * lanes.WIDTH * lanes.WIDTH


@kit.helper
def right_antenna(body: AnimalParams) -> tuple[float, float]:
    """How far ahead of the body, and how far to its right, that antenna's centre is. The left mirrors it."""
    angle = body.antenna_angle * DEGREE
    return body.antenna_distance * kit.cos(angle), body.antenna_distance * kit.sin(angle)


@kit.helper
def nearness(dx: Any, dy: Any, radius: float) -> Any:
    """What a thing adds to a reading: 1 at the antenna's centre, falling to 0 at its rim."""
    return 1 - np.minimum(np.sqrt(dx * dx + dy * dy) * (1 / radius), 1)


@kit.helper
def _feel(
    grid: kit.Grid, boxes: kit.Array, x: float, y: float, radius: float, own_kind: int, own_row: int
) -> Any:
    """The red, green and blue nearness around an antenna centred on (x, y), still spread over the lanes."""
    red, green, blue = lanes.full(0), lanes.full(0), lanes.full(0)
    box = own_row % lanes.WIDTH
    for band in kit.bands_in(boxes, box):
        for slot in kit.slots_in(grid, band, boxes, box):
            kind = lanes.load(grid.kind, slot)
            kind = np.where((kind == own_kind) & (lanes.load(grid.row, slot) == own_row), NOTHING, kind)
            near = nearness(lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y, radius)
            red += np.where(kind == RED, near, 0)
            green += np.where(kind == GREEN, near, 0)
            blue += np.where(kind == BLUE, near, 0)
    return red, green, blue


@kit.helper
def _at(colour: int, animal: int) -> int:
    return (colour * lanes.WIDTH + animal) * lanes.WIDTH


@kit.kernel
def sense(
    start: int, stop: int, animals: Animals, kind: int, grid: kit.Grid, body: AnimalParams, field: Field
) -> None:
    """Fill in the six readings. `kind` is the species' place in the grid."""
    ahead, aside = right_antenna(body)
    # Adding up in a loop of its own lets the CPU overlap one animal's search with the next.
    felt, boxes = lanes.scratch(_FELT), lanes.scratch(64)
    for at in range(0, _FELT, lanes.WIDTH):  # Fewer than sixteen animals leave some of it unwritten.
        lanes.store(felt, at, lanes.full(0))
    for first in range(start, stop, lanes.WIDTH):
        heading_x, heading_y = lanes.load(animals.heading_x, first), lanes.load(animals.heading_y, first)
        for side, columns in (
            (aside, (animals.right_red, animals.right_green, animals.right_blue)),
            (-aside, (animals.left_red, animals.left_green, animals.left_blue)),
        ):
            offset_x, offset_y = rotated(ahead, side, heading_x, heading_y)
            x, y = lanes.load(animals.x, first) + offset_x, lanes.load(animals.y, first) + offset_y
            if not field.walls:
                x, y = wrapped(x, field.width), wrapped(y, field.height)
            kit.boxes_near(grid, x, y, body.antenna_radius, boxes)
            for animal in range(min(lanes.WIDTH, stop - first)):
                red, green, blue = _feel(
                    grid, boxes, x[animal], y[animal], body.antenna_radius, kind, first + animal
                )
                lanes.store(felt, _at(RED, animal), red)
                lanes.store(felt, _at(GREEN, animal), green)
                lanes.store(felt, _at(BLUE, animal), blue)
            for colour in range(_COLOURS):
                lanes.store(columns[colour], first, np.minimum(lanes.totals(felt, _at(colour, 0)), 1) * LIMIT)
