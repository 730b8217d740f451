"""The lone arena's targets. Each animal has thirty of its own, which reappear elsewhere when it eats them.

They are kept in a table (blocks of sixteen animals, TARGETS, 4, 16), so that each lane is an arena.
"""

import math
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.strangeworld.body import direction, rotated, shortest, wrapped
from evolarium.worlds.strangeworld.params import LIMIT, AnimalParams
from evolarium.worlds.strangeworld.senses import nearness, right_antenna
from evolarium.worlds.strangeworld.state import Animals

SIDE, TARGETS = 600.0, 30
_X, _Y, _HEADING_X, _HEADING_Y = range(4)


def empty_table(animals: int) -> Array:
    return lanes.zeros(math.ceil(animals / lanes.WIDTH), TARGETS, 4, lanes.WIDTH)


@kit.helper
def _drawn(key: int, row: int, thing: int, tick: int) -> tuple[float, float, float, float]:
    """A place and a heading for one of an animal's targets or, after them, for itself."""
    draw = 2 * (tick * (TARGETS + 1) + thing)
    across, down = kit.uniform_pair(key, row, draw)
    heading_x, heading_y = direction(kit.uniform(key, row, draw + 1))
    return across * SIDE, down * SIDE, heading_x, heading_y


@kit.helper
def _place_target(table: Array, row: int, target: int, key: int, tick: int) -> None:
    for field, value in enumerate(_drawn(key, row, target, tick)):
        table[row // lanes.WIDTH, target, field, row % lanes.WIDTH] = value


@kit.kernel
def scatter(animals: Animals, table: Array, key: int) -> None:
    for row in range(len(animals)):
        for target in range(TARGETS):
            _place_target(table, row, target, key, 0)


@kit.kernel
def restart_the_dead(animals: Animals, body: AnimalParams, key: int, tick: int) -> None:
    for first in range(0, len(animals), lanes.WIDTH):
        for lane in lanes.each(lanes.load(animals.dead, first) > 0):
            row = first + lane
            drawn = _drawn(key, row, TARGETS, tick)
            animals.x[row], animals.y[row], animals.heading_x[row], animals.heading_y[row] = drawn
            animals.health[row], animals.dead[row] = body.newborn_health, False
            animals.rotation[row] = animals.displacement[row] = 0
            animals.restarts[row] += 1


@kit.helper
def _offset(target: Array, x: Any, y: Any) -> tuple[Any, Any]:
    return shortest(lanes.load(target[_X], 0) - x, SIDE), shortest(lanes.load(target[_Y], 0) - y, SIDE)


@kit.helper
def _drive(place: Array, heading: Array, speed: float) -> None:
    lanes.store(place, 0, wrapped(lanes.load(place, 0) + speed * lanes.load(heading, 0), SIDE))


@kit.kernel
def sense(animals: Animals, table: Array, body: AnimalParams, colour: int) -> None:
    """Fill in the two readings of the targets' colour."""
    lanes.require_rows(table)
    ahead, aside = right_antenna(body)
    rights = animals.right_red, animals.right_green, animals.right_blue
    lefts = animals.left_red, animals.left_green, animals.left_blue
    for first in range(0, len(animals), lanes.WIDTH):
        targets = table[first // lanes.WIDTH]
        x, y = lanes.load(animals.x, first), lanes.load(animals.y, first)
        heading_x, heading_y = lanes.load(animals.heading_x, first), lanes.load(animals.heading_y, first)
        right_x, right_y = rotated(ahead, aside, heading_x, heading_y)
        left_x, left_y = rotated(ahead, -aside, heading_x, heading_y)
        right, left = lanes.full(0), lanes.full(0)
        for target in range(TARGETS):
            dx, dy = _offset(targets[target], x, y)
            right += nearness(dx - right_x, dy - right_y, body.antenna_radius)
            left += nearness(dx - left_x, dy - left_y, body.antenna_radius)
        lanes.store(rights[colour], first, np.minimum(right, 1) * LIMIT)
        lanes.store(lefts[colour], first, np.minimum(left, 1) * LIMIT)


@kit.kernel
def eat(animals: Animals, table: Array, speed: float, touch: float, key: int, tick: int) -> int:
    """The targets move. Each animal is `fed` with the nearest one that it touches. Gives the meals."""
    lanes.require_rows(table)
    meals = 0
    for first in range(0, len(animals), lanes.WIDTH):
        targets = table[first // lanes.WIDTH]
        x, y = lanes.load(animals.x, first), lanes.load(animals.y, first)
        for target in range(TARGETS if speed else 0):
            _drive(targets[target, _X], targets[target, _HEADING_X], speed)
            _drive(targets[target, _Y], targets[target, _HEADING_Y], speed)
        nearest, touched = lanes.full(touch * touch), lanes.full(-1)
        for target in range(TARGETS):
            dx, dy = _offset(targets[target], x, y)
            squared = dx * dx + dy * dy
            touched = np.where(squared < nearest, target, touched)
            nearest = np.minimum(squared, nearest)
        for lane in lanes.each((touched >= 0) & (lanes.index() < len(animals) - first)):
            _place_target(table, first + lane, int(touched[lane]), key, tick)
            animals.fed[first + lane] = True
            meals += 1
    return meals
