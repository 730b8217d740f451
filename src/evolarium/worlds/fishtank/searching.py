"""What the senses and the rules share: walking a grid's slots, and finding the nearest."""

from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.fishtank.params import Traits
from evolarium.worlds.fishtank.state import DEAD, MATURE, NONE, Fish

TINY = 1e-9
"""Keeps a division by a distance of zero finite."""
SLACK = 0.25
"""Added to a search radius that is an upper bound, against rounding in float32."""


@kit.helper
def span(start: int, stop: int) -> range:
    """Unsigned indices spare every access its test for counting from the end."""
    return range(np.uint64(start), np.uint64(stop))


@kit.helper
def living(home: kit.Grid, first: int, stop: int) -> kit.Array:
    """Which of sixteen slots hold living fish."""
    return (lanes.load(home.stage, first) != DEAD) & (lanes.index() < stop - first)  # type: ignore[no-any-return]


@kit.helper
def row_in(home: kit.Grid, slot: Any) -> Any:
    return np.uint64(home.row[np.uint64(slot)])


@kit.helper
def set_urge(fish: Fish, row: int, urge: int, x: float, y: float) -> None:
    fish.urges[row, 2 * urge], fish.urges[row, 2 * urge + 1] = x, y


@kit.helper
def wants_food(fish: Fish, row: int, traits: Traits) -> bool:
    return (fish.energy[row] < traits.hungry_below) & (fish.busy[row] == 0)  # type: ignore[no-any-return]


@kit.helper
def _closest(squares: kit.Array, slots: kit.Array, radius: float) -> int:
    """Of each lane's nearest candidate, the slot of the nearest of all."""
    if not lanes.count(squares <= radius * radius):
        return NONE
    lane = lanes.first(squares == lanes.lowest(squares))
    return int(slots[lane]) + lane


@kit.helper
def nearest_item(grid: kit.Grid, x: float, y: float, radius: float) -> int:
    """The slot of whatever is nearest within `radius`, or NONE."""
    squares, slots = lanes.full(np.inf), lanes.full(0)
    for band in kit.bands_near(grid, y, radius):
        for slot in kit.slots_near(grid, band, x, radius):
            dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
            squared = dx * dx + dy * dy
            squares, slots = np.minimum(squared, squares), np.where(squared < squares, slot, slots)
    return _closest(squares, slots, radius)


@kit.helper
def nearest_mate(grid: kit.Grid, x: float, y: float, radius: float, but_row: int) -> int:
    """The slot of the nearest other mature fish within `radius`, or NONE."""
    squares, slots = lanes.full(np.inf), lanes.full(0)
    for band in kit.bands_near(grid, y, radius):
        for slot in kit.slots_near(grid, band, x, radius):
            dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
            squared, stage = dx * dx + dy * dy, lanes.load(grid.stage, slot)
            wanted = (stage == MATURE) & (lanes.load(grid.row, slot) != but_row)
            better = wanted & (squared < squares)
            squares, slots = np.where(better, squared, squares), np.where(better, slot, slots)
    return _closest(squares, slots, radius)
