"""What a fish senses: one steering vector, an urge, for each of its genes.

Fish take their turns by place, sixteen slots of their `home` grid at a time, so that each looks at much
the same memory as the one before it.
"""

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

_BLOCK = lanes.WIDTH * lanes.WIDTH
_SUMS = 6
_ROOM_FOR_SUMS = _SUMS * _BLOCK
_ROOM_FOR_TOTALS = _SUMS * lanes.WIDTH
_OFFSET, _FLOW, _AWAY = range(0, _SUMS, 2)


@kit.helper
def span(start: int, stop: int) -> range:
    """Unsigned indices spare every access its test for counting from the end."""
    return range(np.uint64(start), np.uint64(stop))


@kit.helper
def living(home: kit.Grid, first: int, stop: int) -> kit.Array:
    """Which of sixteen slots hold living fish."""
    return (lanes.load(home.stage, first) != DEAD) & (lanes.index() < stop - first)  # type: ignore[no-any-return]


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
def _face(fish: Fish, row: int, urge: int, x: float, y: float, grid: kit.Grid, slot: int) -> float:
    """Set an urge to the unit vector from (x, y) toward a slot. Gives the distance."""
    dx, dy = grid.x[slot] - x, grid.y[slot] - y
    distance = math.sqrt(dx * dx + dy * dy)
    per_distance = 1 / max(distance, TINY)
    set_urge(fish, row, urge, dx * per_distance, dy * per_distance)
    return distance


@kit.kernel
def show_in_grid(fish: Fish, grid: kit.Grid, slots: int) -> None:
    """Put into the grid what others can see of a fish."""
    for first in range(0, slots, lanes.WIDTH):
        lanes.store(grid.stage, first, lanes.full(DEAD))
        is_fish = (lanes.load(grid.row, first) != NONE) & (lanes.load(grid.kind, first) == 0)
        for lane in lanes.each(is_fish & (lanes.index() < slots - first)):
            slot = np.uint64(first + lane)
            row = np.uint64(grid.row[slot])
            grid.vx[slot], grid.vy[slot], grid.stage[slot] = fish.vx[row], fish.vy[row], fish.stage[row]


@kit.helper
def _sum_neighbours(grid: kit.Grid, x: float, y: float, traits: Traits, sums: kit.Array, at: int) -> int:
    """Store the offsets, velocities and pushes of the living near (x, y), lane by lane. Counts them."""
    radius, personal_space = traits.flock_radius, traits.separation_radius
    reach = max(radius, personal_space)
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
    _store_vector(sums, _OFFSET, at, offset_x, offset_y)
    _store_vector(sums, _FLOW, at, flow_x, flow_y)
    _store_vector(sums, _AWAY, at, away_x, away_y)
    return seen


@kit.helper
def _store_vector(sums: kit.Array, which: int, at: int, x: kit.Array, y: kit.Array) -> None:
    lanes.store(sums, which * _BLOCK + at * lanes.WIDTH, x)
    lanes.store(sums, (which + 1) * _BLOCK + at * lanes.WIDTH, y)


@kit.helper
def _vector(totals: kit.Array, which: int, lane: int) -> tuple[float, float]:
    return totals[which * lanes.WIDTH + lane], totals[(which + 1) * lanes.WIDTH + lane]


@kit.helper
def _see_neighbours(
    fish: Fish, home: kit.Grid, first: int, alive: kit.Array, company: kit.Grid, traits: Traits
) -> None:
    """Cohesion, separation and alignment. It comes first, and leaves every other urge at zero."""
    sums, counts = lanes.scratch(_ROOM_FOR_SUMS), lanes.scratch(_ROOM_FOR_TOTALS)
    for lane in lanes.each(alive):
        slot = np.uint64(first + lane)
        counts[lane] = _sum_neighbours(company, home.x[slot], home.y[slot], traits, sums, lane)
    totals = lanes.scratch(_ROOM_FOR_TOTALS)
    for which in range(_SUMS):
        lanes.store(totals, which * lanes.WIDTH, lanes.totals(sums, which * _BLOCK))
    for lane in lanes.each(alive):
        slot, seen = np.uint64(first + lane), int(counts[lane])
        row = np.uint64(home.row[slot])
        lanes.store(fish.urges[row], 0, lanes.full(0))
        # The fish has seen itself. That adds nothing to an offset, or to a difference of velocities.
        per_other = 1 / max(seen - 1, 1)
        pull, match = per_other / traits.flock_radius, per_other / traits.top_speed
        offset_x, offset_y = _vector(totals, _OFFSET, lane)
        set_urge(fish, row, COHESION, offset_x * pull, offset_y * pull)
        flow_x, flow_y = _vector(totals, _FLOW, lane)
        drift_x, drift_y = flow_x - seen * home.vx[slot], flow_y - seen * home.vy[slot]
        set_urge(fish, row, ALIGNMENT, drift_x * match, drift_y * match)
        push_x, push_y = _vector(totals, _AWAY, lane)
        cut = 1 / max(1.0, math.sqrt(push_x * push_x + push_y * push_y))
        set_urge(fish, row, SEPARATION, push_x * cut, push_y * cut)


@kit.helper
def _see_food(
    fish: Fish, home: kit.Grid, first: int, alive: kit.Array, food: kit.Grid, traits: Traits
) -> None:
    hunger = lanes.full(0)
    for lane in lanes.each(alive):
        wanted = wants_food(fish, np.uint64(home.row[np.uint64(first + lane)]), traits)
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
        mate = _nearest_mate(home, x, y, sight, row)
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
    start: int, stop: int, fish: Fish, home: kit.Grid, company: kit.Grid, food: kit.Grid, has_food: bool,
    predators: kit.Grid, predator_sight: float, traits: Traits,
) -> None:  # fmt: skip
    """Fill in the urges of the fish in some slots. With no predators, `predator_sight` is below zero."""
    for first in range(start, stop, lanes.WIDTH):
        alive = living(home, first, stop)
        if lanes.count(alive):
            _see_neighbours(fish, home, first, alive, company, traits)
            _see_mates(fish, home, first, alive, traits.mate_sight)
            if has_food:
                _see_food(fish, home, first, alive, food, traits)
            if predator_sight >= 0:
                _see_predators(fish, home, first, alive, predators, predator_sight)


@kit.kernel
def see_strangers(
    start: int, stop: int, fish: Fish, home: kit.Grid, grid: kit.Grid, sight: float, urge: int
) -> None:
    """Cohesion with the living fish of another species."""
    for first in range(start, stop, lanes.WIDTH):
        for lane in lanes.each(living(home, first, stop)):
            x, y = home.x[first + lane], home.y[first + lane]
            offset_x = offset_y = lanes.full(0)
            seen = 0
            for band in kit.bands_near(grid, y, sight):
                for slot in kit.slots_near(grid, band, x, sight):
                    dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                    near = (lanes.load(grid.stage, slot) != DEAD) & (dx * dx + dy * dy <= sight * sight)
                    offset_x = np.where(near, offset_x + dx, offset_x)
                    offset_y = np.where(near, offset_y + dy, offset_y)
                    seen += lanes.count(near)
            pull, row = 1 / (max(seen, 1) * sight), home.row[first + lane]
            set_urge(fish, row, urge, lanes.total(offset_x) * pull, lanes.total(offset_y) * pull)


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
