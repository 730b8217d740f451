"""What a fish senses: one steering vector, an urge, for each of its genes.

Fish take their turns by place, sixteen slots of their `home` grid at a time, so that each looks at much
the same memory as the one before it.
"""

import math

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.fishtank.flocking import see_neighbours
from evolarium.worlds.fishtank.params import Traits
from evolarium.worlds.fishtank.searching import (
    SLACK,
    TINY,
    living,
    nearest_item,
    nearest_mate,
    row_in,
    set_urge,
    span,
    wants_food,
)
from evolarium.worlds.fishtank.state import DEAD, FLEE, FOOD, MATE, MATURE, NONE, Edible, Fish


@kit.helper
def _face(fish: Fish, row: int, urge: int, x: float, y: float, grid: kit.Grid, slot: int) -> float:
    """Set an urge to the unit vector from (x, y) toward a slot. Gives the distance."""
    dx, dy = grid.x[slot] - x, grid.y[slot] - y
    distance = math.sqrt(dx * dx + dy * dy)
    per_distance = 1 / max(distance, TINY)
    set_urge(fish, row, urge, dx * per_distance, dy * per_distance)
    return distance


@kit.kernel
def show_in_grid(start: int, stop: int, fish: Fish, grid: kit.Grid) -> None:
    """Put into the grid what others can see of a fish."""
    for first in range(start, stop, lanes.WIDTH):
        lanes.store(grid.stage, first, lanes.full(DEAD))
        is_fish = (lanes.load(grid.row, first) != NONE) & (lanes.load(grid.kind, first) == 0)
        for lane in lanes.each(is_fish & (lanes.index() < stop - first)):
            slot = np.uint64(first + lane)
            row = np.uint64(grid.row[slot])
            grid.vx[slot], grid.vy[slot], grid.stage[slot] = fish.vx[row], fish.vy[row], fish.stage[row]


@kit.helper
def _see_food(
    fish: Fish, home: kit.Grid, first: int, alive: kit.Array, food: kit.Grid, traits: Traits
) -> None:
    hunger = lanes.full(0)
    for lane in lanes.each(alive):
        wanted = wants_food(fish, row_in(home, first + lane), traits)
        hunger = np.where(lanes.index() == lane, np.float32(wanted), hunger)
    lanes.store(home.food_gap, first, lanes.full(traits.food_sight))
    for lane in lanes.each(hunger > 0):
        slot = np.uint64(first + lane)
        x, y = home.x[slot], home.y[slot]
        item = nearest_item(food, x, y, traits.food_sight)
        if item != NONE:
            home.food_gap[slot] = _face(fish, home.row[slot], FOOD, x, y, food, item)


@kit.helper
def _see_mates(fish: Fish, home: kit.Grid, first: int, alive: kit.Array, sight: float) -> None:
    lanes.store(home.mate_gap, first, lanes.full(sight))
    for lane in lanes.each(alive & (lanes.load(home.stage, first) == MATURE)):
        slot = np.uint64(first + lane)
        x, y, row = home.x[slot], home.y[slot], home.row[slot]
        mate = nearest_mate(home, x, y, sight, row)
        if mate != NONE:
            home.mate_gap[slot] = _face(fish, row, MATE, x, y, home, mate)


@kit.helper
def _extent(positions: kit.Array, among: kit.Array, margin: float) -> tuple[float, float]:
    """The middle of some lanes' positions, and the distance from it that covers them with a margin."""
    low, high = (
        lanes.lowest(np.where(among, positions, np.inf)),
        -lanes.lowest(np.where(among, -positions, np.inf)),
    )
    return (low + high) / 2, (high - low) / 2 + margin + SLACK


@kit.helper
def _see_predators(
    fish: Fish, home: kit.Grid, first: int, alive: kit.Array, grid: kit.Grid, sight: float
) -> None:
    """Predators are few, so the sixteen look out together."""
    x, y = lanes.load(home.x, first), lanes.load(home.y, first)
    (middle_x, reach_x), (middle_y, reach_y) = _extent(x, alive, sight), _extent(y, alive, sight)
    least, away_x, away_y = lanes.full(np.inf), lanes.full(0), lanes.full(0)
    for band in kit.bands_near(grid, middle_y, reach_y):
        for slots in kit.slots_near(grid, band, middle_x, reach_x):
            near = abs(lanes.load(grid.x, slots) - middle_x) <= reach_x
            for lane in lanes.each(near & (lanes.load(grid.stage, slots) != DEAD)):
                dx, dy = x - grid.x[np.uint64(slots + lane)], y - grid.y[np.uint64(slots + lane)]
                squared = dx * dx + dy * dy
                away_x, away_y = np.where(squared < least, dx, away_x), np.where(squared < least, dy, away_y)
                least = np.minimum(squared, least)
    distance = np.maximum(np.sqrt(least), TINY)
    away_x, away_y = away_x / distance, away_y / distance
    for lane in lanes.each(alive & (least <= sight * sight)):
        set_urge(fish, home.row[first + lane], FLEE, away_x[lane], away_y[lane])


@kit.kernel
def sense(
    start: int, stop: int, fish: Fish, home: kit.Grid, company: kit.Grid, food: kit.Grid, food_slots: int,
    predators: kit.Grid, predator_slots: int, predator_sight: float, traits: Traits,
) -> None:  # fmt: skip
    """Fill in the urges of the fish in some slots."""
    for first in range(start, stop, lanes.WIDTH):
        alive = living(home, first, stop)
        if lanes.count(alive):
            see_neighbours(fish, home, first, alive, company, traits)
            _see_mates(fish, home, first, alive, traits.mate_sight)
            if food_slots:
                _see_food(fish, home, first, alive, food, traits)
            if predator_slots:
                _see_predators(fish, home, first, alive, predators, predator_sight)


@kit.helper
def id_in_slot(grid: kit.Grid, slot: int, fresh: Edible, dead: Edible) -> int:
    row = grid.row[slot]
    return NONE if row == NONE else dead.id[row] if grid.kind[slot] else fresh.id[row]


@kit.kernel
def see_target(
    start: int,
    stop: int,
    fish: Fish,
    grid: kit.Grid,
    fresh: Edible,
    dead: Edible,
    traits: Traits,
    stride: float,
) -> None:
    """Prefer the food that a fish chose earlier. That is within one `stride` of where it was, or gone."""
    for row in span(start, stop):
        x, y, is_hungry = fish.x[row], fish.y[row], wants_food(fish, row, traits)
        fish.food_slot[row] = nearest_item(grid, x, y, traits.food_sight) if is_hungry else NONE
        if fish.target[row] != NONE:
            for band in kit.bands_near(grid, fish.target_y[row], stride + SLACK):
                for first in kit.slots_near(grid, band, fish.target_x[row], stride + SLACK):
                    for slot in range(first, first + lanes.WIDTH):
                        if id_in_slot(grid, slot, fresh, dead) == fish.target[row]:
                            fish.food_slot[row] = slot
            if is_hungry and fish.food_slot[row] != NONE:
                _face(fish, row, FOOD, x, y, grid, fish.food_slot[row])


@kit.kernel
def remember_target(fish: Fish, grid: kit.Grid, fresh: Edible, dead: Edible) -> None:
    for row in range(len(fish)):
        slot = fish.food_slot[row]
        fish.target[row] = NONE
        if slot != NONE:
            fish.target[row] = id_in_slot(grid, slot, fresh, dead)
            fish.target_x[row], fish.target_y[row] = grid.x[slot], grid.y[slot]
