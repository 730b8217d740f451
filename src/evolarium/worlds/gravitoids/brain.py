"""What a ship sees, how much it fears each thing, and the thrust that it wishes for.

Things are numbered: the planets, then the nearest horizontal wall, then the nearest vertical wall.
`genes` is a table (genes, 16), with a ship in each lane.
"""

import math
from typing import Final, NamedTuple

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids import state
from evolarium.worlds.gravitoids.params import GravitoidsParams, ShipParams
from evolarium.worlds.gravitoids.physics import Motion
from evolarium.worlds.gravitoids.sky import (
    FREE,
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
)

WALLS: Final = 2

# What reaches a quadratic as 1. These are fixed, so that a gene means the same in every universe.
FAR: Final = 200.0
HEAVY: Final = 245.0
LARGE: Final = 35.0
FAST: Final = 3.0
TERRIFYING: Final = 3.0


class Sight(NamedTuple):
    """The unit vector toward a thing, the gap between surfaces, and the ship's velocity relative to it."""

    toward_x: Lanes
    toward_y: Lanes
    gap: Lanes
    vx: Lanes
    vy: Lanes


class Threat(NamedTuple):
    fear: Lanes
    thing: Lanes
    toward_x: Lanes
    toward_y: Lanes
    gap: Lanes


@kit.helper
def _nearer_wall(place: Lanes, extent: float) -> tuple[Lanes, Lanes]:
    """The sign of the way to the nearer wall along one axis, and how far it is."""
    is_low = place < extent / 2
    return np.where(is_low, -1, 1), np.where(is_low, place, extent - place)


@kit.helper
def see(ship: Motion, sky: Array, thing: int, params: GravitoidsParams) -> Sight:
    (x, y, vx, vy), radius = ship, params.ship.radius
    if thing < len(sky):
        planet = sky[thing]
        dx, dy = get(planet, X) - x, get(planet, Y) - y
        apart = length(dx, dy)
        gap, per_pixel = apart - get(planet, RADIUS) - radius, 1 / apart
        return Sight(dx * per_pixel, dy * per_pixel, gap, vx - get(planet, VX), vy - get(planet, VY))
    if thing == len(sky):
        sign, apart = _nearer_wall(y, params.universe.height)
        return Sight(lanes.full(0), sign, apart - radius, vx, vy)
    sign, apart = _nearer_wall(x, params.universe.width)
    return Sight(sign, lanes.full(0), apart - radius, vx, vy)


@kit.helper
def _quadratic(genes: Array, first_gene: int, x: Lanes) -> Lanes:
    return (get(genes, first_gene) * x + get(genes, first_gene + 1)) * x + get(genes, first_gene + 2)


@kit.helper
def _distance(gap: Lanes) -> Lanes:
    return np.minimum(gap * (1 / FAR), 1)


@kit.helper
def fear_of_motion(genes: Array, sight: Sight) -> tuple[Lanes, Lanes, Lanes]:
    """The terms that planets and walls share: distance, direction and closing speed."""
    closing = sight.vx * sight.toward_x + sight.vy * sight.toward_y
    return (
        _quadratic(genes, state.DISTANCE, _distance(sight.gap)),
        _quadratic(genes, state.DIRECTION, closing / length(sight.vx, sight.vy)),
        _quadratic(genes, state.CLOSING, clip(closing * (1 / FAST), -1, 1)),
    )


@kit.helper
def fear_of_planet(genes: Array, planet: Array) -> tuple[Lanes, Lanes, Lanes]:
    """The terms for mass, size and being free to move."""
    return (
        _quadratic(genes, state.MASS, get(planet, PLANET_MASS) * (1 / HEAVY)),
        _quadratic(genes, state.SIZE, get(planet, RADIUS) * (1 / LARGE)),
        _quadratic(genes, state.MOBILITY, get(planet, FREE)),
    )


@kit.helper
def fear_of_walls(genes: Array) -> Lanes:
    return _quadratic(genes, state.WALL, lanes.full(1))


@kit.helper
def _fear(genes: Array, sky: Array, thing: int, sight: Sight) -> Lanes:
    distance, direction, closing = fear_of_motion(genes, sight)
    if thing >= len(sky):
        return distance + direction + closing + fear_of_walls(genes)
    mass, size, mobility = fear_of_planet(genes, sky[thing])
    fear = distance + direction + closing + (mass + size + mobility)
    return np.where(get(sky[thing], RADIUS) > 0, fear, -math.inf)


@kit.helper
def _either(condition: Lanes, one: Threat, other: Threat) -> Threat:
    return Threat(
        np.where(condition, one.fear, other.fear),
        np.where(condition, one.thing, other.thing),
        np.where(condition, one.toward_x, other.toward_x),
        np.where(condition, one.toward_y, other.toward_y),
        np.where(condition, one.gap, other.gap),
    )


@kit.helper
def worst_threats(ship: Motion, genes: Array, sky: Array, params: GravitoidsParams) -> tuple[Threat, Threat]:
    """The most feared thing and the runner-up. Of two that are feared alike, the earlier leads."""
    zero = lanes.full(0)
    worst = runner_up = Threat(lanes.full(-math.inf), zero, zero, zero, zero)
    for thing in range(len(sky) + WALLS):
        sight = see(ship, sky, thing, params)
        fear = _fear(genes, sky, thing, sight)
        threat = Threat(fear, lanes.full(thing), sight.toward_x, sight.toward_y, sight.gap)
        runner_up = _either(fear > worst.fear, worst, _either(fear > runner_up.fear, threat, runner_up))
        worst = _either(fear > worst.fear, threat, worst)
    return worst, runner_up


@kit.helper
def _bearing(x: Lanes, y: Lanes) -> Lanes:
    """The direction of a unit vector in half turns, from -1 to 1, to within 4.1°."""
    from_east = 0.5 - 0.5 * x / np.maximum(abs(x) + abs(y), 1e-9)
    return np.where(y < 0, -from_east, from_east)


@kit.helper
def response(genes: Array, threat: Threat, ship: ShipParams) -> tuple[Lanes, Lanes]:
    """The thrust that one threat calls for. Its strength never falls as fear rises."""
    alarm = np.maximum((threat.fear - ship.calm) * (1 / TERRIFYING), 0)
    rise = (abs(get(genes, state.STRENGTH)) * alarm + abs(get(genes, state.STRENGTH + 1))) * alarm
    idle = get(genes, state.STRENGTH + 2)
    strength = ship.max_thrust * clip(rise + (abs(idle) if ship.restless else idle), 0, 1)
    if ship.absolute_headings:
        cue, from_x, from_y = _bearing(threat.toward_x, threat.toward_y), lanes.full(1), lanes.full(0)
    else:
        cue, from_x, from_y = _distance(threat.gap), -threat.toward_x, -threat.toward_y
    turn = math.pi * ship.swerve * _quadratic(genes, state.TURN, cue)
    cos, sin = kit.cos(turn), kit.sin(turn)
    return strength * (from_x * cos - from_y * sin), strength * (from_x * sin + from_y * cos)


@kit.helper
def share_of_worst(genes: Array) -> Lanes:
    """The most feared thing's share of the thrust: from a half to all."""
    return 0.75 + 0.25 * get(genes, state.SHARE)


@kit.helper
def wish(genes: Array, worst: Threat, runner_up: Threat, ship: ShipParams) -> tuple[Lanes, Lanes]:
    share = share_of_worst(genes)
    first_x, first_y = response(genes, worst, ship)
    second_x, second_y = response(genes, runner_up, ship)
    return share * first_x + (1 - share) * second_x, share * first_y + (1 - share) * second_y
