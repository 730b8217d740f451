"""What a body costs, how it moves and bites, and how it is born and dies."""

import math

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.origins.params import DIET, GUT, LINKS, SIGHT, SIZE, TOP_SPEED, BiteParams
from evolarium.worlds.origins.state import Animals

BIRTH_ENERGY, CHILD_COST, FLESH = 75.0, 50.0, 25.0
"""Each per unit of mass. A child has half of its cost as energy, and the other half is its flesh."""
TOP_TURN, WOBBLE = 0.35, 0.05
EATING_PACE, MOVE_COST, REACH = 0.3, 0.006, 4.0


@kit.kernel
def build(start: int, stop: int, animals: Animals) -> None:
    """Give newcomers the bodies of their genes, and their first energy."""
    for row in range(start, stop):
        genes = animals.genes[row]
        size, top_speed, sight = genes[SIZE], genes[TOP_SPEED], genes[SIGHT]
        animals.size[row], animals.top_speed[row], animals.sight[row] = size, top_speed, sight
        animals.diet[row], animals.gut[row] = genes[DIET], genes[GUT]
        tissue = 0.03 * size * math.sqrt(size) + 0.001 * size * size * top_speed * top_speed
        animals.upkeep[row] = 0.02 + tissue + 0.0002 * sight + 0.0003 * genes[LINKS]
        animals.energy[row] = (CHILD_COST - FLESH) * size * size


@kit.kernel
def move(start: int, stop: int, animals: Animals, width: float, height: float, key: int) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        animals.gain[row] = WOBBLE * (2 * kit.uniform(key, animals.id[row], 0) - 1)
    for first in range(start, stop, lanes.WIDTH):
        angle = TOP_TURN * _clipped(lanes.load(animals.turn, first)) + lanes.load(animals.gain, first)
        cos, sin = kit.cos(angle), kit.sin(angle)
        old_x, old_y = lanes.load(animals.heading_x, first), lanes.load(animals.heading_y, first)
        ahead_x, ahead_y = old_x * cos - old_y * sin, old_x * sin + old_y * cos
        length = np.sqrt(ahead_x * ahead_x + ahead_y * ahead_y)
        ahead_x, ahead_y = ahead_x / length, ahead_y / length
        speed = lanes.load(animals.top_speed, first) * (0.5 + 0.5 * _clipped(lanes.load(animals.pace, first)))
        speed = np.where(lanes.load(animals.eating, first) > 0, EATING_PACE * speed, speed)
        size = lanes.load(animals.size, first)
        cost = lanes.load(animals.upkeep, first) + MOVE_COST * size * size * speed * speed
        lanes.store(animals.heading_x, first, ahead_x)
        lanes.store(animals.heading_y, first, ahead_y)
        lanes.store(animals.speed, first, speed)
        lanes.store(animals.energy, first, lanes.load(animals.energy, first) - cost)
        lanes.store(animals.x, first, _wrapped(lanes.load(animals.x, first) + speed * ahead_x, width))
        lanes.store(animals.y, first, _wrapped(lanes.load(animals.y, first) + speed * ahead_y, height))


@kit.helper
def _clipped(action: kit.Array) -> kit.Array:
    return np.minimum(np.maximum(action, -1), 1)


@kit.helper
def _wrapped(place: kit.Array, side: float) -> kit.Array:
    inside = np.where(place < 0, place + side, place)
    return np.where(inside >= side, inside - side, inside)


@kit.kernel
def bite(animals: Animals, params: BiteParams, width: float, height: float, key: int) -> int:
    """All bite at once, and a draw decides between two that catch the same prey. Gives the kills."""
    for row in range(len(animals)):
        prey, animals.prey[row] = animals.prey[row], -1
        if animals.eating[row] > 0:
            animals.eating[row] -= 1
        elif prey >= 0:
            dx, dy = abs(animals.x[prey] - animals.x[row]), abs(animals.y[prey] - animals.y[row])
            dx, dy = min(dx, width - dx), min(dy, height - dy)
            size, prey_size = animals.size[row], animals.size[prey]
            if math.sqrt(dx * dx + dy * dy) <= REACH * (size + prey_size):
                edge = (animals.diet[row] * size - animals.diet[prey] * prey_size) * size / prey_size
                confusion = 1 + params.confusion * max(animals.crowd[row] - 1, 0)
                if kit.uniform(key, animals.id[row], 1) < params.chance * edge / confusion:
                    animals.prey[row] = prey
    kit.award(key, animals.id, animals.prey, animals.killer)
    kills = 0
    for prey in range(len(animals)):
        animals.dead[prey] = animals.killer[prey] >= 0
        if animals.dead[prey]:  # Before anyone gains, since a killer may be killed too.
            animals.gain[prey] = FLESH * animals.size[prey] * animals.size[prey] + max(
                animals.energy[prey], 0
            )
            kills += 1
    for prey in range(len(animals) if kills else 0):
        row = animals.killer[prey]
        if row >= 0:
            meat = params.meat * kit.exp(0.6 * kit.log(animals.diet[row])) * animals.gain[prey]
            animals.energy[row] += meat
            animals.meat[row] += meat
            animals.eating[row] = params.meal
            animals.kills[row] += 1
    return kills


@kit.kernel
def grow_old(animals: Animals, lifespan: int) -> None:
    for row in range(len(animals)):
        animals.age[row] += 1
        animals.dead[row] |= (animals.energy[row] <= 0) | (animals.age[row] >= lifespan)


@kit.kernel
def list_due(animals: Animals) -> int:
    count = 0
    for first in range(0, len(animals), lanes.WIDTH):
        size = lanes.load(animals.size, first)
        for lane in lanes.each(lanes.load(animals.energy, first) > BIRTH_ENERGY * size * size):
            animals.due[count] = first + lane
            count += 1
    return count


@kit.kernel
def deliver(animals: Animals, young: int, key: int) -> None:
    """The young are the last rows. Each starts where its parent is, and at its parent's expense."""
    first = len(animals) - young
    build(first, len(animals), animals)
    for child in range(first, len(animals)):
        parent, angle = animals.due[child - first], 2 * math.pi * kit.uniform(key, animals.id[child], 0)
        animals.x[child], animals.y[child] = animals.x[parent], animals.y[parent]
        animals.heading_x[child], animals.heading_y[child] = kit.cos(angle), kit.sin(angle)
        animals.energy[parent] -= CHILD_COST * animals.size[child] * animals.size[child]
