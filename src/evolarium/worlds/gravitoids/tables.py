"""The tables that flights are computed in, sixteen lanes wide.

A *squad* is sixteen ships: (SHIP_FIELDS, 16). A *sky* is the planets that each lane flies among:
(planets, PLANET_FIELDS, 16). In a trial the ships differ and every lane has the same planets. In an assay
every lane has the same ship and its own universe. So both run on the same rules.
"""

from typing import Any, Final, TypeAlias

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids.params import MAX_PLANETS
from evolarium.worlds.gravitoids.state import GENES, Planets

Lanes: TypeAlias = Any
"""Sixteen float32 values, or a number that stands for sixteen alike."""

X, Y, VX, VY = range(4)
"""The first fields of both planets and ships."""
RADIUS, PLANET_MASS, FREE, LAST_X, LAST_Y = range(4, 9)
"""A lane with fewer planets than its neighbours is padded with planets of no radius and no mass."""
PLANET_FIELDS: Final = 9
PLANET_COLUMNS: Final = {
    "x": X, "y": Y, "vx": VX, "vy": VY, "radius": RADIUS, "mass": PLANET_MASS, "free": FREE,
}  # fmt: skip
THRUST_X, THRUST_Y, FULL_THRUST, ROW, FIRST_GENE = range(4, 9)
SHIP_FIELDS: Final = FIRST_GENE + GENES

SKY_SHAPE: Final = (MAX_PLANETS, PLANET_FIELDS, lanes.WIDTH)
SKY_ROOM: Final = MAX_PLANETS * PLANET_FIELDS * lanes.WIDTH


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


@kit.helper
def copy_sky(sky: Array, copy: Array) -> None:
    for planet in range(len(copy)):
        for field in range(PLANET_FIELDS):
            put(copy[planet], field, get(sky[planet], field))


def sky_of(planets: Planets) -> Array:
    """These planets in every lane."""
    sky = np.zeros((len(planets), PLANET_FIELDS, lanes.WIDTH), np.float32)
    for name, field in PLANET_COLUMNS.items():
        sky[:, field] = getattr(planets, name)[:, None]
    return sky
