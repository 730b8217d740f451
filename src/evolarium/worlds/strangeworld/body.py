"""Kernels for where things are: placing, turning, moving, and what living costs."""

import math
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.strangeworld.params import LIMIT, AnimalParams
from evolarium.worlds.strangeworld.state import Animals, Food

DEGREE = math.pi / 180
PLACING = "x", "y", "heading"
"""The purposes of the keys that `place_anew` takes."""


class Field(kit.Group):
    """The world's edges at its scale, as kernels take them."""

    width: float
    height: float
    walls: bool


@kit.helper
def wrapped(position: Any, side: float) -> Any:
    return position - side * np.floor(position / side)


@kit.helper
def shortest(offset: Any, side: float) -> Any:
    """An offset along one side of a torus, taken the shorter way round."""
    return offset - side * np.floor(offset * (1 / side) + 0.5)


@kit.helper
def direction(turns: Any) -> tuple[Any, Any]:
    return kit.cos(2 * math.pi * turns), kit.sin(2 * math.pi * turns)


@kit.helper
def rotated(x: Any, y: Any, cosine: Any, sine: Any) -> tuple[Any, Any]:
    return x * cosine - y * sine, x * sine + y * cosine


@kit.helper
def turned(heading_x: Any, heading_y: Any, rotation: Any, body: AnimalParams) -> tuple[Any, Any]:
    angle = rotation * (body.top_turn * DEGREE / LIMIT)
    x, y = rotated(heading_x, heading_y, kit.cos(angle), kit.sin(angle))
    length = np.sqrt(x * x + y * y)  # Rounding would otherwise stretch the heading over a long life.
    return x / length, y / length


@kit.kernel
def room_for(food: Food, sprouting: int, cap: int) -> int:
    return max(0, min(sprouting, cap - len(food)))


@kit.kernel
def scatter(food: Food, count: int, field: Field, key: int) -> None:
    """Put the last `count` items of food at random places."""
    for row in range(len(food) - count, len(food)):
        across, down = kit.uniform_pair(key, food.id[row], 0)
        food.x[row], food.y[row] = across * field.width, down * field.height


@kit.kernel
def place_anew(
    animals: Animals, count: int, body: AnimalParams, field: Field, x_key: int, y_key: int, heading_key: int
) -> None:
    """Give the first `count` rows that are listed in `due` a random place, and the health of a newborn."""
    for listed in range(count):
        row = animals.due[listed]
        identity = animals.id[row]
        animals.x[row] = field.width * kit.uniform(x_key, identity, 0)
        animals.y[row] = field.height * kit.uniform(y_key, identity, 0)
        animals.heading_x[row], animals.heading_y[row] = direction(kit.uniform(heading_key, identity, 0))
        animals.health[row] = body.newborn_health
        animals.rotation[row] = animals.displacement[row] = 0


@kit.kernel
def place_young(animals: Animals, count: int, body: AnimalParams, field: Field, key: int) -> None:
    """Put the last `count` rows, the litters of those that were `due`, beside their parents."""
    for birth in range(count):
        row, parent = len(animals) - count + birth, animals.due[birth // body.litter]
        bearing, heading = kit.uniform_pair(key, animals.id[row], 0)
        away_x, away_y = direction(bearing)
        x = animals.x[parent] + body.birth_distance * away_x
        y = animals.y[parent] + body.birth_distance * away_y
        if field.walls:
            animals.x[row], animals.y[row] = min(max(x, 0), field.width), min(max(y, 0), field.height)
        else:
            animals.x[row], animals.y[row] = wrapped(x, field.width), wrapped(y, field.height)
        animals.heading_x[row], animals.heading_y[row] = direction(heading)
        animals.health[row] = body.newborn_health


@kit.kernel
def starve(animals: Animals, body: AnimalParams, selected: int) -> int:
    """Take the cost of living, mark as dead those who are left with nothing, and count them."""
    deaths = 0
    for row in range(len(animals)):
        animals.dead[row] = False
    for first in range(0, len(animals), lanes.WIDTH):
        health = np.maximum(lanes.load(animals.health, first) - body.living_cost, 0)
        lanes.store(animals.health, first, health)
        for lane in lanes.each((health == 0) & (lanes.index() < len(animals) - first)):
            if animals.id[first + lane] != selected:
                animals.dead[first + lane] = True
                deaths += 1
    return deaths


@kit.kernel
def move(start: int, stop: int, animals: Animals, body: AnimalParams, field: Field) -> None:
    """Turn, move, and pay for the distance, sixteen animals at a time."""
    for first in range(start, stop, lanes.WIDTH):
        heading_x, heading_y = lanes.load(animals.heading_x, first), lanes.load(animals.heading_y, first)
        heading_x, heading_y = turned(heading_x, heading_y, lanes.load(animals.rotation, first), body)
        stride = lanes.load(animals.displacement, first) / LIMIT * body.top_speed
        from_x, from_y = lanes.load(animals.x, first), lanes.load(animals.y, first)
        x, y = from_x + stride * heading_x, from_y + stride * heading_y
        if field.walls:
            x, y = np.minimum(np.maximum(x, 0), field.width), np.minimum(np.maximum(y, 0), field.height)
            distance = np.sqrt((x - from_x) * (x - from_x) + (y - from_y) * (y - from_y))
        else:
            x, y, distance = wrapped(x, field.width), wrapped(y, field.height), abs(stride)
        health = lanes.load(animals.health, first) - distance * body.move_cost
        lanes.store(animals.heading_x, first, heading_x)
        lanes.store(animals.heading_y, first, heading_y)
        lanes.store(animals.x, first, x)
        lanes.store(animals.y, first, y)
        lanes.store(animals.health, first, np.maximum(health, 0))


@kit.kernel
def means(animals: Animals, body: AnimalParams) -> tuple[float, float, float]:
    """The mean speed, health and generation of one or more animals."""
    effort = health = generation = 0.0
    for row in range(len(animals)):
        effort += abs(animals.displacement[row])
        health += animals.health[row]
        generation += animals.generation[row]
    return effort / len(animals) / LIMIT * body.top_speed, health / len(animals), generation / len(animals)
