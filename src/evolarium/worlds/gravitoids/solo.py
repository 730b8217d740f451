"""Flies one pilot, evolved or scripted, through many universes that no trial uses: a universe a lane."""

import math
from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids import brain, physics
from evolarium.worlds.gravitoids.params import SURVIVABLE_THRUST, USUAL_CAP, USUAL_THRUST, GravitoidsParams
from evolarium.worlds.gravitoids.state import GENES
from evolarium.worlds.gravitoids.tables import (
    FIRST_GENE,
    PLANET_FIELDS,
    RADIUS,
    SHIP_FIELDS,
    SKY_ROOM,
    SKY_SHAPE,
    VX,
    VY,
    Lanes,
    X,
    Y,
    copy_sky,
    get,
    length,
    put,
)
from evolarium.worlds.gravitoids.universe import draw_planets

_SQUAD_ROOM: Final = SHIP_FIELDS * lanes.WIDTH
_NO_GENES: Final = np.empty(0)


class Script(NamedTuple):
    """A pilot with no genes: it thrusts away from the nearest thing, and against its own motion."""

    flee: float
    """A share of the strongest thrust or, where that is fatal, of the usual one."""
    brake: float
    """Thrust for each unit of speed."""


def horizon(params: GravitoidsParams) -> int:
    """The longest flight. A score needs an end even where trials have none."""
    return params.trial.cap or USUAL_CAP


def survival_times(pilot: Array | Script, params: GravitoidsParams, seed: int, universes: int) -> Array:
    """The ticks that a genome or a script survives in each of a seed's held-out universes."""
    genes, script = (_NO_GENES, pilot) if isinstance(pilot, Script) else (pilot, Script(0.0, 0.0))
    genes = np.array(genes, np.float32)
    times = np.empty((math.ceil(universes / lanes.WIDTH), lanes.WIDTH), np.float32)
    for sky, lane_times in zip(held_out_skies(params, seed, universes), times, strict=True):
        _fly_alone(genes, script, sky, params, horizon(params), lane_times)
    return times.ravel()[:universes].astype(np.int64)


@lru_cache(maxsize=8)
def held_out_skies(params: GravitoidsParams, seed: int, universes: int) -> list[Array]:
    """Sixteen universes to a sky. Those with as many planets share one, so that little is padding."""
    key = kit.Random(seed).key("held-out universes")
    drawn = sorted((draw_planets(key, universe, params) for universe in range(universes)), key=len)
    skies = []
    for first in range(0, universes, lanes.WIDTH):
        group = drawn[first : first + lanes.WIDTH]
        sky = np.zeros((len(group[-1]), PLANET_FIELDS, lanes.WIDTH), np.float32)
        for lane, planets in enumerate(group):
            sky[: len(planets), :, lane] = planets
        skies.append(sky)
    return skies


@kit.helper
def _scripted_wish(script: Script, squad: Array, sky: Array, params: GravitoidsParams) -> tuple[Lanes, Lanes]:
    gap, toward_x, toward_y = lanes.full(math.inf), lanes.full(0), lanes.full(0)
    for thing in range(len(sky) + brain.WALLS):
        sight = brain.see(squad, sky, thing, params)
        is_nearer = sight.gap < gap
        if thing < len(sky):
            is_nearer &= get(sky[thing], RADIUS) > 0
        gap = np.where(is_nearer, sight.gap, gap)
        toward_x = np.where(is_nearer, sight.toward_x, toward_x)
        toward_y = np.where(is_nearer, sight.toward_y, toward_y)
    strongest = params.ship.max_thrust
    flee = script.flee * (strongest if strongest <= SURVIVABLE_THRUST else USUAL_THRUST)
    wish_x = -flee * toward_x - script.brake * get(squad, VX)
    wish_y = -flee * toward_y - script.brake * get(squad, VY)
    allowed = np.minimum(params.ship.max_thrust / length(wish_x, wish_y), 1)
    return allowed * wish_x, allowed * wish_y


@kit.kernel
def _fly_alone(
    genes: Array, script: Script, start_sky: Array, params: GravitoidsParams, ticks: int, times: Array
) -> None:
    sky = lanes.scratch(SKY_ROOM).reshape(SKY_SHAPE)[: len(start_sky)]
    copy_sky(start_sky, sky)
    squad = lanes.scratch(_SQUAD_ROOM).reshape((SHIP_FIELDS, lanes.WIDTH))
    for field in range(SHIP_FIELDS):
        put(squad, field, lanes.full(0))
    put(squad, X, lanes.full(params.universe.width / 2))
    put(squad, Y, lanes.full(params.universe.height / 2))
    for gene in range(min(GENES, len(genes))):
        put(squad, FIRST_GENE + gene, lanes.full(genes[gene]))
    survived = lanes.full(0)
    flying = survived == 0
    for _ in range(ticks):
        if len(genes):
            worst, runner_up = brain.worst_threats(squad, sky, params)
            wish_x, wish_y = brain.wish(squad, worst, runner_up, params.ship)
        else:
            wish_x, wish_y = _scripted_wish(script, squad, sky, params)
        physics.accelerate_ships(squad, sky, wish_x, wish_y, params)
        physics.move_planets(sky, params.universe)
        survived += np.where(flying, 1, 0)
        flying &= ~physics.move_ships(squad, sky, params)
        if not lanes.count(flying):
            break
    lanes.store(times, 0, survived)
