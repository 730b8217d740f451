"""Draws the planets of a universe."""

import math

import numpy as np

from evolarium import kit
from evolarium.kit import Array
from evolarium.worlds.gravitoids.params import MAX_PLANETS, GravitoidsParams
from evolarium.worlds.gravitoids.sky import FREE, PLANET_FIELDS, PLANET_MASS, RADIUS, VX, VY, X, Y

_ATTEMPTS = 200
"""A planet that finds no room in this many draws is left out."""


def draw_planets(key: int, universe: int, params: GravitoidsParams) -> Array:
    """The planets of the universe with this number under this key: (planets, PLANET_FIELDS)."""
    planets = np.zeros((MAX_PLANETS, PLANET_FIELDS), np.float32)
    return planets[: _place_planets(planets, key, universe, params)]


@kit.helper
def _has_room(placed: Array, x: float, y: float, radius: float, params: GravitoidsParams) -> bool:
    dx, dy = x - params.universe.width / 2, y - params.universe.height / 2
    has_room = math.sqrt(dx * dx + dy * dy) >= params.planets.clearance + radius
    for other in range(len(placed)):
        dx, dy = x - placed[other, X], y - placed[other, Y]
        has_room &= math.sqrt(dx * dx + dy * dy) >= placed[other, RADIUS] + radius
    return has_room


@kit.kernel
def _place_planets(planets: Array, key: int, universe: int, params: GravitoidsParams) -> int:
    rules, width, height = params.planets, params.universe.width, params.universe.height
    wanted = rules.fewest + int(kit.uniform(key, universe, 0) * (rules.most - rules.fewest + 1))
    placed = 0
    for planet in range(wanted):
        draw = 1 + planet * (2 + _ATTEMPTS)
        size, pinning = kit.uniform_pair(key, universe, draw)
        pace, turns = kit.uniform_pair(key, universe, draw + 1)
        radius = rules.min_radius + size * (rules.max_radius - rules.min_radius)
        is_free = pinning >= rules.pinned
        speed = pace * rules.max_speed * is_free
        for attempt in range(_ATTEMPTS):
            across, down = kit.uniform_pair(key, universe, draw + 2 + attempt)
            x, y = radius + across * (width - 2 * radius), radius + down * (height - 2 * radius)
            if _has_room(planets[:placed], x, y, radius, params):
                new = planets[placed]
                new[X], new[Y] = x, y
                new[VX], new[VY] = speed * kit.cos(math.tau * turns), speed * kit.sin(math.tau * turns)
                new[RADIUS], new[PLANET_MASS], new[FREE] = radius, rules.density * radius * radius, is_free
                placed += 1
                break
    return placed
