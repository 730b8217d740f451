"""The planets as sixteen ships see them at once, one in each lane.

A *sky* is a table (planets, PLANET_FIELDS, 16). In a trial, every lane has the world's planets. In the assay
each ship has a universe of its own, and each sixteen ships a sky. So both run on the same rules.
"""

from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids.params import MAX_PLANETS
from evolarium.worlds.gravitoids.state import Planets

Lanes: TypeAlias = Any
"""Sixteen float32 values, or a number that stands for sixteen alike."""

X, Y, VX, VY, RADIUS, PLANET_MASS, FREE, LAST_X, LAST_Y = range(9)
"""A lane with fewer planets than its neighbours is padded with planets of no radius and no mass."""
PLANET_FIELDS: Final = 9
PLANET_COLUMNS: Final = ("x", "y", "vx", "vy", "radius", "mass", "free")
"""The columns that the first fields hold."""
_TOO_MANY: Final = f"A universe holds at most {MAX_PLANETS} planets."


class Skies(NamedTuple):
    """One sky for all ships, or one for each sixteen, and how many planets each has."""

    tables: Array
    counts: Array


def empty_skies(count: int) -> Skies:
    return Skies(lanes.zeros(count, MAX_PLANETS, PLANET_FIELDS, lanes.WIDTH), np.zeros(count, np.int64))


@kit.helper
def sky_number(ship: int, counts: Array) -> int:
    return min(ship // lanes.WIDTH, len(counts) - 1)


@kit.helper
def get(table: Array, field: int) -> Lanes:
    return lanes.load(table[field], 0)


@kit.helper
def put(table: Array, field: int, values: Lanes) -> None:
    lanes.store(table[field], 0, values)


@kit.helper
def clip(values: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return np.minimum(np.maximum(values, low), high)


@kit.helper
def length(x: Lanes, y: Lanes) -> Lanes:
    """The length of a vector; never zero, so that it can be divided by."""
    return np.maximum(np.sqrt(x * x + y * y), 1e-9)


@kit.kernel
def show_planets(planets: Planets, tables: Array, counts: Array) -> None:
    """Put these planets in every lane of the first sky."""
    if len(planets) > MAX_PLANETS:
        raise ValueError(_TOO_MANY)
    lanes.require_rows(tables)
    counts[0] = len(planets)
    for row in range(len(planets)):
        values = planets.x, planets.y, planets.vx, planets.vy, planets.radius, planets.mass
        for field in range(FREE):
            put(tables[0, row], field, lanes.full(values[field][row]))
        put(tables[0, row], FREE, lanes.full(1 if planets.free[row] else 0))


@kit.kernel
def note_planets(planets: Planets, tables: Array) -> None:
    """Take their new places and speeds from the first sky."""
    for row in range(len(planets)):
        planets.x[row], planets.y[row] = tables[0, row, X, 0], tables[0, row, Y, 0]
        planets.vx[row], planets.vy[row] = tables[0, row, VX, 0], tables[0, row, VY, 0]
