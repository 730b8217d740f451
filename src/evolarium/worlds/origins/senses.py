"""What an animal senses, and what its brain makes of it."""

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.origins.body import BIRTH_ENERGY
from evolarium.worlds.origins.land import digestion
from evolarium.worlds.origins.params import HIDDEN, INPUTS, LINKS, LandParams
from evolarium.worlds.origins.state import Animals, Land

CARRIED = ("jaw", "open_jaw", "heading_x", "heading_y")
"""What the grid knows of each animal. The `open_jaw` of a hidden one is too large to count as weaker."""
JAW_MARGIN, CROWD_RADIUS = 0.1, 30.0
_NOBODY = 1e9
_FIRST_HIDDEN = len(INPUTS)
_FIRST_ACTION = _FIRST_HIDDEN + HIDDEN
_NEURONS = _FIRST_ACTION + 2


@kit.helper
def _food(land: Land, cell: int, gut: float, plants: int) -> float:
    at = np.uint64(cell)
    return land.height[at] * digestion(gut, land.flavour[at], plants)  # type: ignore[no-any-return]


@kit.kernel
def sense_food(start: int, stop: int, animals: Animals, land: Land, params: LandParams) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        x, y, gut = animals.x[row], animals.y[row], animals.gut[row]
        far = animals.sight[row] * np.float32(0.5 * 0.5**0.5)
        dx, dy = far * animals.heading_x[row], far * animals.heading_y[row]
        cell = kit.cell_at(land, x, y)
        here = _food(land, cell, gut, params.plants)
        left = _food(land, kit.cell_at(land, x + dx + dy, y + dy - dx), gut, params.plants)
        right = _food(land, kit.cell_at(land, x + dx - dy, y + dy + dx), gut, params.plants)
        per_total = np.float32(1) / (left + right + here + np.float32(0.02))
        animals.cell[row], animals.food_here[row] = cell, here
        animals.food_ahead[row] = (np.float32(0.5) * (left + right) - here) * per_total
        animals.food_right[row] = (right - left) * per_total
        full = np.float32(BIRTH_ENERGY) * animals.size[row] * animals.size[row]
        animals.energy_sense[row] = min(max(animals.energy[row] / full, np.float32(0)), np.float32(1))


@kit.kernel
def describe(grid: kit.Grid, slots: int, animals: Animals, land: Land, params: LandParams) -> None:
    for slot in range(slots):
        if grid.row[slot] >= 0:
            row = np.uint64(grid.row[slot])
            jaw, is_hidden = (
                animals.diet[row] * animals.size[row],
                land.height[animals.cell[row]] > params.cover,
            )
            grid.jaw[slot], grid.open_jaw[slot] = jaw, np.float32(_NOBODY) if is_hidden else jaw
            grid.heading_x[slot], grid.heading_y[slot] = animals.heading_x[row], animals.heading_y[row]


@kit.helper
def _nearest(
    grid: kit.Grid, squares: kit.Array, slots: kit.Array, animals: Animals, row: int
) -> tuple[int, float, float]:
    """From each lane's nearest: the very nearest's row, or -1, and its direction ahead and to the right."""
    if not lanes.count(squares < _NOBODY):
        return -1, np.float32(0), np.float32(0)  # type: ignore[return-value]
    square = lanes.lowest(squares)
    lane = lanes.first(squares <= square)
    slot, scale = np.uint64(int(slots[lane]) + lane), np.float32(1) / np.sqrt(square + np.float32(1e-9))
    dx, dy = (grid.x[slot] - animals.x[row]) * scale, (grid.y[slot] - animals.y[row]) * scale
    ahead_x, ahead_y = animals.heading_x[row], animals.heading_y[row]
    return int(grid.row[slot]), dx * ahead_x + dy * ahead_y, dy * ahead_x - dx * ahead_y


@kit.kernel
def sense_animals(start: int, stop: int, animals: Animals, grid: kit.Grid) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        x, y, sight = animals.x[row], animals.y[row], animals.sight[row]
        ahead_x, ahead_y = animals.heading_x[row], animals.heading_y[row]
        jaw = animals.diet[row] * animals.size[row]
        below, above = jaw - np.float32(JAW_MARGIN), jaw + np.float32(JAW_MARGIN)
        weaker = stronger = lanes.full(_NOBODY)
        weaker_slot = stronger_slot = sum_x = sum_y = sum_turn = lanes.full(0)
        crowd, equals = 0, -1  # It sees itself too.
        for band in kit.bands_near(grid, y, sight):
            for slot in kit.slots_near(grid, band, x, sight):
                dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                square, jaws = dx * dx + dy * dy, lanes.load(grid.jaw, slot)
                near = square <= sight * sight
                if below > 0:
                    is_prey = near & (lanes.load(grid.open_jaw, slot) < below)
                    crowd += lanes.count(is_prey & (square <= CROWD_RADIUS * CROWD_RADIUS))
                    closer = is_prey & (square < weaker)
                    weaker, weaker_slot = (
                        np.where(closer, square, weaker),
                        np.where(closer, slot, weaker_slot),
                    )
                closer = near & (jaws > above) & (square < stronger)
                stronger, stronger_slot = (
                    np.where(closer, square, stronger),
                    np.where(closer, slot, stronger_slot),
                )
                is_equal = near & (jaws >= below) & (jaws <= above)
                turn = lanes.load(grid.heading_y, slot) * ahead_x - lanes.load(grid.heading_x, slot) * ahead_y
                sum_x += np.where(is_equal, dx, 0)
                sum_y += np.where(is_equal, dy, 0)
                sum_turn += np.where(is_equal, turn, 0)
                equals += lanes.count(is_equal)
        prey, ahead, right = _nearest(grid, weaker, weaker_slot, animals, row)
        animals.prey[row], animals.crowd[row] = prey, crowd
        animals.weaker_ahead[row], animals.weaker_right[row] = ahead, right
        _, ahead, right = _nearest(grid, stronger, stronger_slot, animals, row)
        animals.stronger_ahead[row], animals.stronger_right[row] = ahead, right
        share = np.float32(1) / np.float32(max(equals, 1))
        mean_x, mean_y = lanes.total(sum_x) * (share / sight), lanes.total(sum_y) * (share / sight)
        animals.equals_ahead[row] = mean_x * ahead_x + mean_y * ahead_y
        animals.equals_right[row] = mean_y * ahead_x - mean_x * ahead_y
        animals.equals_turn[row] = lanes.total(sum_turn) * share


@kit.kernel
def think(start: int, stop: int, animals: Animals) -> None:
    values, results = lanes.scratch(_FIRST_ACTION), lanes.scratch(_NEURONS)
    for row in range(np.uint64(start), np.uint64(stop)):
        values[0], values[1], values[2] = 1, animals.energy_sense[row], animals.food_here[row]
        values[3], values[4] = animals.food_ahead[row], animals.food_right[row]
        values[5], values[6] = animals.weaker_ahead[row], animals.weaker_right[row]
        values[7], values[8] = animals.stronger_ahead[row], animals.stronger_right[row]
        values[9], values[10] = animals.equals_ahead[row], animals.equals_right[row]
        values[11] = animals.equals_turn[row]
        for neuron in range(HIDDEN):
            values[_FIRST_HIDDEN + neuron] = animals.memory[row, neuron]
        kit.think_links(animals.genes[row][LINKS:], values, results)
        for neuron in range(HIDDEN):
            animals.memory[row, neuron] = results[_FIRST_HIDDEN + neuron]
        animals.pace[row], animals.turn[row] = results[_FIRST_ACTION], results[_FIRST_ACTION + 1]
