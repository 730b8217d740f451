"""What a fish senses: one steering vector, an urge, for each of its genes."""

import math

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.fishtank.params import Traits
from evolarium.worlds.fishtank.state import (
    ALIGNMENT,
    COHESION,
    DEAD,
    FLEE,
    FOOD,
    MATE,
    MATURE,
    NONE,
    SEPARATION,
    Edible,
    Fish,
)

TINY = 1e-9
"""Keeps a division by a distance of zero finite."""
SLACK = 0.25
"""Added to a search radius that is an upper bound, against rounding in float32."""


@kit.helper
def span(start: int, stop: int) -> range:
    """Unsigned indices spare every access its test for counting from the end."""
    return range(np.uint64(start), np.uint64(stop))


@kit.helper
def _row_in_turn(fish: Fish, turn: int) -> int:
    return np.uint64(fish.by_place[turn])  # type: ignore[return-value]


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
def _nearest_mate(grid: kit.Grid, x: float, y: float, radius: float, but_row: int) -> int:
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


@kit.helper
def _face(fish: Fish, row: int, urge: int, grid: kit.Grid, slot: int, sight: float) -> float:
    """Set an urge to the unit vector toward a slot. Gives the distance, or `sight` for NONE."""
    if slot == NONE:
        return sight
    dx, dy = grid.x[slot] - fish.x[row], grid.y[slot] - fish.y[row]
    distance = math.sqrt(dx * dx + dy * dy)
    per_distance = 1 / max(distance, TINY)
    set_urge(fish, row, urge, dx * per_distance, dy * per_distance)
    return distance


@kit.kernel
def show_in_grid(fish: Fish, grid: kit.Grid, slots: int) -> int:
    """Put into the grid what others can see of a fish, and list the rows by place. Counts the mature."""
    turn = mature = 0
    for slot in span(0, slots):
        grid.stage[slot] = DEAD
        if (grid.row[slot] != NONE) & (grid.kind[slot] == 0):
            row = np.uint64(grid.row[slot])
            grid.vx[slot], grid.vy[slot], grid.stage[slot] = fish.vx[row], fish.vy[row], fish.stage[row]
            fish.by_place[np.uint64(turn)] = row
            turn += 1
            mature += fish.stage[row] == MATURE
    return mature


@kit.kernel
def see_neighbours(start: int, stop: int, fish: Fish, grid: kit.Grid, traits: Traits) -> None:
    """Cohesion, separation and alignment, from the living fish in a grid that holds the fish itself.

    It comes first, and leaves every other urge at zero.
    """
    radius, personal_space = traits.flock_radius, traits.separation_radius
    reach = max(radius, personal_space)
    for turn in span(start, stop):
        row = _row_in_turn(fish, turn)
        x, y = fish.x[row], fish.y[row]
        offset_x = offset_y = away_x = away_y = flow_x = flow_y = lanes.full(0)
        seen = 0
        for band in kit.bands_near(grid, y, reach):
            for slot in kit.slots_near(grid, band, x, reach):
                dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                squared, alive = dx * dx + dy * dy, lanes.load(grid.stage, slot) != DEAD
                near = alive & (squared <= radius * radius)
                offset_x = np.where(near, offset_x + dx, offset_x)
                offset_y = np.where(near, offset_y + dy, offset_y)
                flow_x = np.where(near, flow_x + lanes.load(grid.vx, slot), flow_x)
                flow_y = np.where(near, flow_y + lanes.load(grid.vy, slot), flow_y)
                seen += lanes.count(near)
                close = alive & (squared < personal_space * personal_space) & (squared > TINY)
                push = 1 / np.sqrt(squared) - 1 / personal_space
                away_x = np.where(close, away_x - dx * push, away_x)
                away_y = np.where(close, away_y - dy * push, away_y)
        lanes.store(fish.urges[row], 0, lanes.full(0))
        # The fish has seen itself. That adds nothing to an offset, or to a difference of velocities.
        per_other = 1 / max(seen - 1, 1)
        pull, match = per_other / radius, per_other / traits.top_speed
        set_urge(fish, row, COHESION, lanes.total(offset_x) * pull, lanes.total(offset_y) * pull)
        drift_x, drift_y = (
            lanes.total(flow_x) - seen * fish.vx[row],
            lanes.total(flow_y) - seen * fish.vy[row],
        )
        set_urge(fish, row, ALIGNMENT, drift_x * match, drift_y * match)
        push_x, push_y = lanes.total(away_x), lanes.total(away_y)
        cut = 1 / max(1.0, math.sqrt(push_x * push_x + push_y * push_y))
        set_urge(fish, row, SEPARATION, push_x * cut, push_y * cut)


@kit.kernel
def see_strangers(start: int, stop: int, fish: Fish, grid: kit.Grid, sight: float, urge: int) -> None:
    """Cohesion with the living fish of another species."""
    for turn in span(start, stop):
        row = _row_in_turn(fish, turn)
        x, y = fish.x[row], fish.y[row]
        offset_x = offset_y = lanes.full(0)
        seen = 0
        for band in kit.bands_near(grid, y, sight):
            for slot in kit.slots_near(grid, band, x, sight):
                dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                near = (lanes.load(grid.stage, slot) != DEAD) & (dx * dx + dy * dy <= sight * sight)
                offset_x = np.where(near, offset_x + dx, offset_x)
                offset_y = np.where(near, offset_y + dy, offset_y)
                seen += lanes.count(near)
        pull = 1 / (max(seen, 1) * sight)
        set_urge(fish, row, urge, lanes.total(offset_x) * pull, lanes.total(offset_y) * pull)


@kit.kernel
def see_food(start: int, stop: int, fish: Fish, grid: kit.Grid, traits: Traits) -> None:
    for turn in span(start, stop):
        row = _row_in_turn(fish, turn)
        slot = NONE
        if wants_food(fish, row, traits):
            slot = nearest_item(grid, fish.x[row], fish.y[row], traits.food_sight)
        fish.food_slot[row] = slot
        fish.food_gap[row] = _face(fish, row, FOOD, grid, slot, traits.food_sight)


@kit.kernel
def see_mates(start: int, stop: int, fish: Fish, grid: kit.Grid, traits: Traits) -> None:
    for turn in span(start, stop):
        row = _row_in_turn(fish, turn)
        slot = NONE
        if fish.stage[row] == MATURE:
            slot = _nearest_mate(grid, fish.x[row], fish.y[row], traits.mate_sight, row)
        fish.mate_gap[row] = _face(fish, row, MATE, grid, slot, traits.mate_sight)


@kit.helper
def _extent(positions: kit.Array, among: kit.Array, margin: float) -> tuple[float, float]:
    """The middle of some lanes' positions, and the distance from it that covers them with a margin."""
    low, high = (
        lanes.lowest(np.where(among, positions, np.inf)),
        -lanes.lowest(np.where(among, -positions, np.inf)),
    )
    return (low + high) / 2, (high - low) / 2 + margin + SLACK


@kit.kernel
def see_predators(start: int, stop: int, fish: Fish, home: kit.Grid, grid: kit.Grid, sight: float) -> None:
    """Predators are few, so sixteen fish that are side by side in their `home` grid look out together."""
    for first in range(start, stop, lanes.WIDTH):
        x, y = lanes.load(home.x, first), lanes.load(home.y, first)
        alive = (lanes.load(home.stage, first) != DEAD) & (lanes.index() < stop - first)
        if not lanes.count(alive):
            continue
        (middle_x, reach_x), (middle_y, reach_y) = _extent(x, alive, sight), _extent(y, alive, sight)
        least, away_x, away_y = lanes.full(np.inf), lanes.full(0), lanes.full(0)
        for band in kit.bands_near(grid, middle_y, reach_y):
            for slots in kit.slots_near(grid, band, middle_x, reach_x):
                near = abs(lanes.load(grid.x, slots) - middle_x) <= reach_x
                near &= lanes.load(grid.stage, slots) != DEAD
                for _ in range(lanes.count(near)):
                    lane = lanes.first(near)
                    near &= lanes.index() != lane
                    dx, dy = x - grid.x[slots + lane], y - grid.y[slots + lane]
                    squared = dx * dx + dy * dy
                    away_x, away_y = (
                        np.where(squared < least, dx, away_x),
                        np.where(squared < least, dy, away_y),
                    )
                    least = np.minimum(squared, least)
        distance, alarmed = np.maximum(np.sqrt(least), TINY), alive & (least <= sight * sight)
        away_x, away_y = away_x / distance, away_y / distance
        for _ in range(lanes.count(alarmed)):
            lane = lanes.first(alarmed)
            alarmed &= lanes.index() != lane
            set_urge(fish, home.row[first + lane], FLEE, away_x[lane], away_y[lane])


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
        if fish.target[row] != NONE:
            for band in kit.bands_near(grid, fish.target_y[row], stride + SLACK):
                for first in kit.slots_near(grid, band, fish.target_x[row], stride + SLACK):
                    for slot in range(first, first + lanes.WIDTH):
                        if id_in_slot(grid, slot, fresh, dead) == fish.target[row]:
                            fish.food_slot[row] = slot
            if wants_food(fish, row, traits):
                _face(fish, row, FOOD, grid, fish.food_slot[row], 0.0)


@kit.kernel
def remember_target(fish: Fish, grid: kit.Grid, fresh: Edible, dead: Edible) -> None:
    for row in range(len(fish)):
        slot = fish.food_slot[row]
        fish.target[row] = NONE
        if slot != NONE:
            fish.target[row] = id_in_slot(grid, slot, fresh, dead)
            fish.target_x[row], fish.target_y[row] = grid.x[slot], grid.y[slot]
