"""The kernels of a tick. Each takes sixteen ships at a time, and skips sixteen that have all crashed."""

from typing import Final

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids import brain, physics
from evolarium.worlds.gravitoids.params import GravitoidsParams, UniverseParams
from evolarium.worlds.gravitoids.physics import Motion
from evolarium.worlds.gravitoids.sky import Lanes, sky_number
from evolarium.worlds.gravitoids.state import Ships

WIDTH: Final = lanes.WIDTH


@kit.helper
def in_flight(ships: Ships, first: int) -> Lanes:
    return lanes.load(ships.flying, first) > 0


@kit.helper
def motion_of(ships: Ships, first: int) -> Motion:
    x, y = lanes.load(ships.x, first), lanes.load(ships.y, first)
    return Motion(x, y, lanes.load(ships.vx, first), lanes.load(ships.vy, first))


@kit.helper
def _update(column: Array, first: int, flying: Lanes, values: Lanes) -> None:
    lanes.store(column, first, np.where(flying, values, lanes.load(column, first)))


@kit.kernel
def count_the_tick(ships: Ships) -> int:
    """Credit this tick to the ships that begin it in flight, and count them."""
    flying = 0
    for row in range(len(ships)):
        flying += ships.flying[row]
        ships.survived[row] += ships.flying[row]
        ships.fitness[row] += ships.flying[row]
    return flying


@kit.kernel
def decide(
    start: int, stop: int, ships: Ships, tables: Array, counts: Array, params: GravitoidsParams
) -> None:
    """Note what each ship fears most, and the thrust that it wishes for."""
    gene_lanes = ships.gene_lanes
    lanes.require_rows(gene_lanes)
    lanes.require_rows(tables)
    for first in range(start, stop, WIDTH):
        if lanes.count(in_flight(ships, first)):
            at = sky_number(first, counts)
            genes, sky = gene_lanes[first // WIDTH], tables[at][: counts[at]]
            worst, runner_up = brain.worst_threats(motion_of(ships, first), genes, sky, params)
            wish_x, wish_y = brain.wish(genes, worst, runner_up, params.ship)
            lanes.store(ships.feared, first, worst.thing)
            lanes.store(ships.wish_x, first, wish_x)
            lanes.store(ships.wish_y, first, wish_y)


@kit.kernel
def accelerate(
    start: int, stop: int, ships: Ships, tables: Array, counts: Array, params: GravitoidsParams
) -> None:
    lanes.require_rows(tables)
    for first in range(start, stop, WIDTH):
        flying, at = in_flight(ships, first), sky_number(first, counts)
        if lanes.count(flying):
            ship, sky = motion_of(ships, first), tables[at][: counts[at]]
            thrust = lanes.load(ships.thrust_x, first), lanes.load(ships.thrust_y, first)
            wish = lanes.load(ships.wish_x, first), lanes.load(ships.wish_y, first)
            thrust_x, thrust_y = physics.turned_thrust(thrust, wish, params.ship)
            gravity_x, gravity_y = physics.gravity_on(ship, sky, params.universe)
            _update(ships.thrust_x, first, flying, thrust_x)
            _update(ships.thrust_y, first, flying, thrust_y)
            _update(ships.vx, first, flying, ship.vx + (gravity_x + thrust_x))
            _update(ships.vy, first, flying, ship.vy + (gravity_y + thrust_y))
            for lane in lanes.each(flying & physics.is_full(thrust_x, thrust_y, params.ship)):
                ships.full_thrust[first + lane] += 1


@kit.kernel
def move_planets(ships: Ships, tables: Array, counts: Array, universe: UniverseParams, shared: bool) -> None:
    """In a lone sky, which may be `shared` by all lanes, or in each one that a ship still flies in."""
    lanes.require_rows(tables)
    if shared and counts[0] <= WIDTH:
        physics.move_shared_planets(tables[0][: counts[0]], universe)
        return
    for number in range(len(counts)):
        if len(counts) == 1 or lanes.count(in_flight(ships, number * WIDTH)):
            physics.move_planets(tables[number][: counts[number]], universe)


@kit.kernel
def move(start: int, stop: int, ships: Ships, tables: Array, counts: Array, params: GravitoidsParams) -> None:
    """Move the ships, after the planets. Those that hit something on the way are out."""
    lanes.require_rows(tables)
    for first in range(start, stop, WIDTH):
        flying, at = in_flight(ships, first), sky_number(first, counts)
        if lanes.count(flying):
            ship = motion_of(ships, first)
            _update(ships.x, first, flying, ship.x + ship.vx)
            _update(ships.y, first, flying, ship.y + ship.vy)
            for lane in lanes.each(flying & physics.crashes(ship, tables[at][: counts[at]], params)):
                ships.flying[first + lane] = False


@kit.kernel
def is_over(ships: Ships, ticks: int, cap: int) -> bool:
    """Whether a trial has reached its cap, or has no ship left."""
    for first in range(0, len(ships), WIDTH):
        if lanes.count(in_flight(ships, first)):
            return 0 < cap <= ticks
    return True
