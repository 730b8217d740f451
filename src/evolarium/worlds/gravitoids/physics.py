"""Gravity, motion and crashes, for sixteen lanes at a time."""

from typing import Final, NamedTuple

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids.params import GravitoidsParams, ShipParams, UniverseParams
from evolarium.worlds.gravitoids.sky import (
    FREE,
    LAST_X,
    LAST_Y,
    PLANET_MASS,
    RADIUS,
    VX,
    VY,
    Lanes,
    X,
    Y,
    clip,
    get,
    length,
    put,
)

NEARLY_FULL: Final = 0.9
"""The share of the strongest thrust above which the statistics count it as full."""


class Motion(NamedTuple):
    x: Lanes
    y: Lanes
    vx: Lanes
    vy: Lanes


@kit.helper
def attraction(x: Lanes, y: Lanes, planet: Array, universe: UniverseParams) -> tuple[Lanes, Lanes]:
    """The acceleration at (x, y) toward each unit of a planet's mass."""
    return _attraction_across(get(planet, X) - x, get(planet, Y) - y, universe)


@kit.helper
def _attraction_across(dx: Lanes, dy: Lanes, universe: UniverseParams) -> tuple[Lanes, Lanes]:
    softened = dx * dx + dy * dy + universe.softening * universe.softening
    pull = universe.gravity / (softened * np.sqrt(softened))
    return pull * dx, pull * dy


@kit.helper
def gravity_on(ship: Motion, sky: Array, universe: UniverseParams) -> tuple[Lanes, Lanes]:
    gravity_x, gravity_y = lanes.full(0), lanes.full(0)
    for planet in range(len(sky)):
        pull_x, pull_y = attraction(ship.x, ship.y, sky[planet], universe)
        gravity_x += pull_x * get(sky[planet], PLANET_MASS)
        gravity_y += pull_y * get(sky[planet], PLANET_MASS)
    return gravity_x, gravity_y


@kit.helper
def turned_thrust(
    thrust: tuple[Lanes, Lanes], wish: tuple[Lanes, Lanes], ship: ShipParams
) -> tuple[Lanes, Lanes]:
    """Thrust has momentum: it moves toward the wish by a limited step."""
    change_x, change_y = wish[0] - thrust[0], wish[1] - thrust[1]
    allowed = np.minimum(ship.thrust_change / length(change_x, change_y), 1)
    return thrust[0] + allowed * change_x, thrust[1] + allowed * change_y


@kit.helper
def is_full(thrust_x: Lanes, thrust_y: Lanes, ship: ShipParams) -> Lanes:
    full = NEARLY_FULL * ship.max_thrust
    return thrust_x * thrust_x + thrust_y * thrust_y > full * full


@kit.helper
def _glide(place: Lanes, speed: Lanes, radius: Lanes, extent: float) -> tuple[Lanes, Lanes]:
    """A planet's next place and speed along one axis, bouncing off the edges."""
    unbounded = place + speed
    inside = clip(unbounded, radius, extent - radius)
    mirrored = clip(inside + (inside - unbounded), radius, extent - radius)
    return mirrored, np.where(inside == unbounded, speed, -speed)


@kit.helper
def move_planets(sky: Array, universe: UniverseParams) -> None:
    """One tick: each pair of planets attracts, and then all move."""
    for later in range(len(sky)):
        one = sky[later]
        x, y, vx, vy = get(one, X), get(one, Y), get(one, VX), get(one, VY)
        mass, free = get(one, PLANET_MASS), get(one, FREE)
        for earlier in range(later):
            other = sky[earlier]
            pull_x, pull_y = attraction(x, y, other, universe)
            on_one, on_other = get(other, PLANET_MASS) * free, -mass * get(other, FREE)
            vx, vy = vx + pull_x * on_one, vy + pull_y * on_one
            put(other, VX, get(other, VX) + pull_x * on_other)
            put(other, VY, get(other, VY) + pull_y * on_other)
        put(one, VX, vx)
        put(one, VY, vy)
    for index in range(len(sky)):
        planet = sky[index]
        x, vx = _glide(get(planet, X), get(planet, VX), get(planet, RADIUS), universe.width)
        y, vy = _glide(get(planet, Y), get(planet, VY), get(planet, RADIUS), universe.height)
        _put_motion(planet, Motion(x, y, vx, vy))


@kit.helper
def move_shared_planets(sky: Array, universe: UniverseParams) -> None:
    """The same bits sooner, for up to sixteen planets that are alike in all lanes.

    Each planet takes one lane, and feels the others in the same order and with the same signs.
    """
    x, y, vx, vy = _across(sky, X), _across(sky, Y), _across(sky, VX), _across(sky, VY)
    free, radius = _across(sky, FREE), _across(sky, RADIUS)
    for index in range(len(sky)):
        other, is_earlier, is_itself = sky[index], lanes.index() < index, lanes.index() == index
        dx = np.where(is_earlier, x - get(other, X), get(other, X) - x)
        dy = np.where(is_earlier, y - get(other, Y), get(other, Y) - y)
        pull_x, pull_y = _attraction_across(dx, dy, universe)
        mass = np.where(is_earlier, -get(other, PLANET_MASS), get(other, PLANET_MASS)) * free
        vx, vy = np.where(is_itself, vx, vx + pull_x * mass), np.where(is_itself, vy, vy + pull_y * mass)
    (x, vx), (y, vy) = _glide(x, vx, radius, universe.width), _glide(y, vy, radius, universe.height)
    for at in range(len(sky)):
        moved = Motion(lanes.full(x[at]), lanes.full(y[at]), lanes.full(vx[at]), lanes.full(vy[at]))
        _put_motion(sky[at], moved)


@kit.helper
def _across(sky: Array, field: int) -> Lanes:
    values = lanes.full(0)
    for index in range(len(sky)):
        values = np.where(lanes.index() == index, get(sky[index], field), values)
    return values


@kit.helper
def _put_motion(planet: Array, moved: Motion) -> None:
    put(planet, LAST_X, get(planet, X))
    put(planet, LAST_Y, get(planet, Y))
    put(planet, X, moved.x)
    put(planet, Y, moved.y)
    put(planet, VX, moved.vx)
    put(planet, VY, moved.vy)


@kit.helper
def crashes(ship: Motion, sky: Array, params: GravitoidsParams) -> Lanes:
    """Which ships hit something on their next move. The planets have made theirs."""
    last_x, last_y, radius = ship.x, ship.y, params.ship.radius
    x, y = last_x + ship.vx, last_y + ship.vy
    crashed = (x <= radius) | (x >= params.universe.width - radius)
    crashed |= (y <= radius) | (y >= params.universe.height - radius)
    for index in range(len(sky)):
        # A fast ship could jump a small planet, so find the closest point of its path, as the planet sees it.
        planet = sky[index]
        from_x, from_y = last_x - get(planet, LAST_X), last_y - get(planet, LAST_Y)
        path_x, path_y = x - get(planet, X) - from_x, y - get(planet, Y) - from_y
        path_squared = np.maximum(path_x * path_x + path_y * path_y, 1e-12)
        along = clip(-(from_x * path_x + from_y * path_y) / path_squared, 0, 1)
        miss_x, miss_y = from_x + along * path_x, from_y + along * path_y
        reach = get(planet, RADIUS) + radius
        crashed |= (miss_x * miss_x + miss_y * miss_y <= reach * reach) & (get(planet, RADIUS) > 0)
    return crashed
