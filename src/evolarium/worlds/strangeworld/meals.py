"""Who eats what. Each animal first picks the nearest edible thing that it touches; then rivals are settled.

The grid still holds the places from before this tick's moves, which saves sorting everything twice.
"""

from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.strangeworld.body import Field, shortest
from evolarium.worlds.strangeworld.params import LIMIT, AnimalParams, StrangeParams
from evolarium.worlds.strangeworld.state import CARNIVORE, FOOD, HERBIVORE, NOTHING, Animals, Food

_CONTEST_DRAW, _SENIORITY_DRAW = range(2)


@kit.helper
def _box_of(grid: kit.Grid, animals: Animals, row: int, radius: float, boxes: kit.Array) -> int:
    """Which of `boxes` is around an animal. They are found for sixteen rows at a time."""
    if row % lanes.WIDTH == 0:
        kit.boxes_near(grid, lanes.load(animals.x, row), lanes.load(animals.y, row), radius, boxes)
    return row % lanes.WIDTH


@kit.kernel
def find_food(start: int, stop: int, herbivores: Animals, grid: kit.Grid, touch: float) -> None:
    boxes = lanes.scratch(64)
    for row in range(start, stop):
        box = _box_of(grid, herbivores, row, touch, boxes)
        x, y = herbivores.x[row], herbivores.y[row]
        nearest = np.float32(touch * touch)
        herbivores.target_kind[row] = NOTHING
        for band in kit.bands_in(boxes, box):
            for slot in kit.slots_in(grid, band, boxes, box):
                dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                squared = dx * dx + dy * dy
                nearer = (squared < nearest) & (lanes.load(grid.kind, slot) == FOOD)
                while lanes.count(nearer):
                    lane = lanes.first(nearer)
                    herbivores.target_kind[row], herbivores.target[row] = FOOD, grid.row[slot + lane]
                    nearest = squared[lane]
                    nearer &= squared < nearest


@kit.helper
def _wins_draw(animals: Animals, row: int, rival: int, key: int, draw: int) -> bool:
    own, other = animals.id[row], animals.id[rival]
    own_lot, other_lot = kit.uniform(key, own, draw), kit.uniform(key, other, draw)
    return bool(own_lot < other_lot or (own_lot == other_lot and own < other))


@kit.helper
def _may_cannibalise(carnivores: Animals, row: int, other: int, params: Any, tick: int, key: int) -> bool:
    born, other_born = carnivores.born[row], carnivores.born[other]
    if not params.allowed or tick - other_born <= params.grace:
        return False
    return bool(
        born < other_born if born != other_born else _wins_draw(carnivores, row, other, key, _SENIORITY_DRAW)
    )


@kit.helper
def _squared_distance(x: float, y: float, animals: Animals, row: int, field: Field) -> float:
    dx, dy = np.float64(animals.x[row] - x), np.float64(animals.y[row] - y)
    if not field.walls:
        dx, dy = shortest(dx, field.width), shortest(dy, field.height)
    return dx * dx + dy * dy


@kit.kernel
def find_prey(
    start: int,
    stop: int,
    carnivores: Animals,
    herbivores: Animals,
    grid: kit.Grid,
    params: StrangeParams,
    field: Field,
    pounce: float,
    selected: int,
    tick: int,
    key: int,
) -> None:
    """The grid names the animals that stood within `pounce`; their present places say who is touched."""
    boxes = lanes.scratch(64)
    for row in range(start, stop):
        box = _box_of(grid, carnivores, row, pounce, boxes)
        x, y = carnivores.x[row], carnivores.y[row]
        nearest = np.inf
        carnivores.target_kind[row] = NOTHING
        for band in kit.bands_in(boxes, box):
            for slot in kit.slots_in(grid, band, boxes, box):
                dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                kinds = lanes.load(grid.kind, slot)
                others = (kinds == HERBIVORE) | ((kinds == CARNIVORE) & (lanes.load(grid.row, slot) != row))
                for lane in lanes.each(others & (dx * dx + dy * dy < pounce * pounce)):
                    kind, other = grid.kind[slot + lane], grid.row[slot + lane]
                    prey = herbivores if kind == HERBIVORE else carnivores
                    body = params.herbivore if kind == HERBIVORE else params.carnivore
                    touch = params.carnivore.radius + body.radius
                    squared = _squared_distance(x, y, prey, other, field)
                    if squared >= min(nearest, touch * touch) or prey.id[other] == selected:
                        continue
                    if kind == HERBIVORE or _may_cannibalise(prey, row, other, params.cannibalism, tick, key):
                        carnivores.target_kind[row], carnivores.target[row], nearest = kind, other, squared


@kit.helper
def _bite(eaters: Animals, row: int, victims: Any, key: int) -> bool:
    """Kill an animal's target, or draw lots for it with whoever has. True if it was alive."""
    target, dead, eater = eaters.target[row], victims.dead, victims.eater
    was_alive = not dead[target]
    if not was_alive:
        if not _wins_draw(eaters, row, eater[target], key, _CONTEST_DRAW):
            return False
        eaters.fed[eater[target]] = False
    dead[target], eater[target], eaters.fed[row] = True, row, True
    return was_alive


@kit.helper
def _catch(eaters: Animals, kind: int, victims: Any, key: int) -> int:
    """Let those who have not been caught themselves kill their targets of one kind."""
    kills = 0
    for first in range(0, len(eaters), lanes.WIDTH):
        for lane in lanes.each(lanes.load(eaters.target_kind, first) == kind):
            if not eaters.dead[first + lane]:
                kills += _bite(eaters, first + lane, victims, key)
    return kills


@kit.helper
def _cannibalise(carnivores: Animals, key: int) -> int:
    """Settle chains of carnivores from the top, since one that is eaten spares its own target."""
    kills = 0
    for row in range(len(carnivores)):
        if carnivores.target_kind[row] == CARNIVORE:
            carnivores.attackers[carnivores.target[row]] += 1
    for top in range(len(carnivores)):
        row = top
        # The older eats, so no chain closes on itself. Each link is settled once all above it are.
        while carnivores.target_kind[row] == CARNIVORE and carnivores.attackers[row] == 0:
            if not carnivores.dead[row]:
                kills += _bite(carnivores, row, carnivores, key)
            carnivores.target_kind[row] = NOTHING
            row = carnivores.target[row]
            carnivores.attackers[row] -= 1
    return kills


@kit.kernel
def settle(carnivores: Animals, herbivores: Animals, food: Food, key: int) -> tuple[int, int, int]:
    """Mark the `fed` and the `dead`, from the top of the food chain down, and count the dead of each kind."""
    return (
        _cannibalise(carnivores, key),
        _catch(carnivores, HERBIVORE, herbivores, key),
        _catch(herbivores, FOOD, food, key),
    )


@kit.kernel
def feed(animals: Animals, body: AnimalParams) -> int:
    """Give the fed their health. Those whose meal earns a litter go to the front of `due`; count them."""
    litters = 0
    for first in range(0, len(animals), lanes.WIDTH):
        for lane in lanes.each(lanes.load(animals.fed, first) > 0):
            row = first + lane
            animals.fed[row] = False
            animals.health[row] = min(animals.health[row] + body.meal, LIMIT)
            animals.meals[row] += 1
            if animals.meals[row] % body.meals_per_litter == 0:
                animals.due[litters] = row
                litters += 1
    return litters
