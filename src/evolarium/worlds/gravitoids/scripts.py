"""Pilots with no genes, as yardsticks: each thrusts away from the nearest thing, and brakes."""

import math

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids import brain
from evolarium.worlds.gravitoids.flight import in_flight, motion_of
from evolarium.worlds.gravitoids.params import SURVIVABLE_THRUST, USUAL_THRUST, GravitoidsParams
from evolarium.worlds.gravitoids.rules import Rules
from evolarium.worlds.gravitoids.sky import RADIUS, get, length, sky_number
from evolarium.worlds.gravitoids.state import Ships


def script(flee: float, brake: float) -> kit.Hook:
    """A hook that sets each ship's wish.

    `flee` is a share of the strongest thrust or, where that is fatal, of the usual one. `brake` is the thrust
    for each unit of speed.
    """

    @kit.phase
    def pilot(world: Rules, ships: Ships) -> kit.Calls:
        strongest = world.params.ship.max_thrust
        thrust = flee * (strongest if strongest <= SURVIVABLE_THRUST else USUAL_THRUST)
        yield kit.call(_flee_and_brake, ships, *world.skies, world.params, thrust, brake, rows=ships)

    return pilot


@kit.kernel
def _flee_and_brake(
    start: int,
    stop: int,
    ships: Ships,
    tables: Array,
    counts: Array,
    params: GravitoidsParams,
    flee: float,
    brake: float,
) -> None:
    for first in range(start, stop, lanes.WIDTH):
        if not lanes.count(in_flight(ships, first)):
            continue
        at = sky_number(first, counts)
        ship, sky = motion_of(ships, first), tables[at][: counts[at]]
        gap, toward_x, toward_y = lanes.full(math.inf), lanes.full(0), lanes.full(0)
        for thing in range(len(sky) + brain.WALLS):
            sight = brain.see(ship, sky, thing, params)
            is_nearer = sight.gap < gap
            if thing < len(sky):
                is_nearer &= get(sky[thing], RADIUS) > 0
            gap = np.where(is_nearer, sight.gap, gap)
            toward_x = np.where(is_nearer, sight.toward_x, toward_x)
            toward_y = np.where(is_nearer, sight.toward_y, toward_y)
        wish_x, wish_y = -flee * toward_x - brake * ship.vx, -flee * toward_y - brake * ship.vy
        allowed = np.minimum(params.ship.max_thrust / length(wish_x, wish_y), 1)
        lanes.store(ships.wish_x, first, allowed * wish_x)
        lanes.store(ships.wish_y, first, allowed * wish_y)
