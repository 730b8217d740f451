"""Who mates with whom, where animals have two parents."""

import math
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.origins.params import CHOOSINESS, MatingParams
from evolarium.worlds.origins.state import Animals, looks


@kit.kernel
def choose_partners(animals: Animals, due: int, grid: kit.Grid, params: MatingParams, key: int) -> int:
    """List a `partner` beside each of the `due` that has anyone in range, and count them. The others wait."""
    found = 0
    for place in range(due):
        row = animals.due[place]
        partner = _draw_partner(animals, row, grid, params, key)
        if partner >= 0:
            animals.due[found], animals.partner[found] = row, partner
            found += 1
    return found


@kit.helper
def _draw_partner(animals: Animals, row: int, grid: kit.Grid, params: MatingParams, key: int) -> int:
    """The radius may be wider than a small land, so the grid does not wrap: the seeker goes round instead."""
    radius, own = params.radius, _looks_of(animals, row)
    fussiness = params.strength * animals.genes[row, CHOOSINESS]
    partner, best = -1, -math.inf
    for image in range(9):
        x, y = animals.x[row] + (image % 3 - 1) * grid.width, animals.y[row] + (image // 3 - 1) * grid.height
        if not (-radius <= x <= grid.width + radius and -radius <= y <= grid.height + radius):
            continue
        for band in kit.bands_near(grid, y, radius):
            for slot in kit.slots_near(grid, band, x, radius):
                dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                for lane in lanes.each(dx * dx + dy * dy <= radius * radius):
                    other = int(grid.row[slot + lane])
                    log_weight = -fussiness * fussiness * _squared_distance(own, _looks_of(animals, other))
                    score = kit.mate_score(key, animals.id[row], animals.id[other], log_weight)
                    if score > best and other != row:
                        partner, best = other, score
    return partner


@kit.helper
def _looks_of(animals: Animals, row: int) -> tuple[Any, ...]:
    at = np.uint64(row)
    return looks(
        animals.size[at], animals.diet[at], animals.gut[at], animals.top_speed[at], animals.sight[at]
    )


@kit.helper
def _squared_distance(one: tuple[float, ...], other: tuple[float, ...]) -> float:
    total = 0.0
    for trait in range(len(one)):
        total += (one[trait] - other[trait]) * (one[trait] - other[trait])
    return total
