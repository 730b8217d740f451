"""Arenas on the world's own rules: held-out universes to score in, a trial to watch, and some to play."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, Final, NoReturn

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids.params import USUAL_CAP, GravitoidsParams
from evolarium.worlds.gravitoids.rules import Rules
from evolarium.worlds.gravitoids.sky import PLANET_COLUMNS, Skies, empty_skies
from evolarium.worlds.gravitoids.state import Ships
from evolarium.worlds.gravitoids.universe import draw_planets

_HELD_OUT: Final = "held-out universes"
_MAY_NEED_PLANETS: Final = "populate", "settle", "place_planets", "step", "decide", "accelerate", "move"


def horizon(params: GravitoidsParams) -> int:
    """The longest flight. A score needs an end even where trials have none."""
    return params.trial.cap or USUAL_CAP


def survival_times(
    world_type: Any,
    params: GravitoidsParams,
    seed: int,
    universes: int,
    genome: Array,
    control: Callable[[Rules], Rules] = lambda world: world,
) -> Array:
    """The ticks that a genome survives alone in each held-out universe of a seed.

    All are flown at once, unless a variant's rule looks at the planets. `control` adds hooks to the world.
    """
    settings = _for_scoring(params)
    order, skies = held_out_skies(world_type, settings, seed, universes)
    try:
        world = control(_side_by_side(world_type, settings, seed, universes))
        world.skies.tables[:], world.skies.counts[:] = skies
        world.release(world.ships, genome[np.newaxis], universes)
        return _fly_out(world)[np.argsort(order)]
    except _NeedsPlanetsError:
        world = control(_held_out(world_type, settings, seed))
        world.release(world.ships, genome[np.newaxis], 1)
        return np.concatenate([_fly_out(_enter(world, universe)) for universe in range(universes)])


@lru_cache(maxsize=8)
def _for_scoring(params: GravitoidsParams) -> GravitoidsParams:
    return params.changed({"selection": True, "trial.cap": horizon(params)})


def _held_out(world_type: Any, params: GravitoidsParams, seed: int) -> Rules:
    """A world with no ships yet, where no trial follows another."""
    world: Rules = world_type(params, seed, sterile=True)
    world.universe_purpose = _HELD_OUT
    return world.replace(end_trial=_return_to_the_caller)


def _return_to_the_caller(world: Rules) -> None:
    """It need do nothing: `advance` returns after any tick in which it has had to call Python."""


@kit.phase
def _fly_on(world: Rules) -> kit.Calls:
    yield from ()


def _fly_out(world: Rules) -> Array:
    end = world.tick + world.params.trial.cap
    while world.tick < end and world.ships.flying.any():
        world.advance(end - world.tick)
    return world.ships.survived.copy()


def _enter(world: Rules, universe: int) -> Rules:
    world.universes, world.tick = universe, universe * world.params.trial.cap
    world.start_trial()
    return world


class _NeedsPlanetsError(Exception):
    """A variant's own rule looks at the planets, and side by side there is no one set of them."""


class _NoPlanets:
    def __getattr__(self, name: str = "", *_: object) -> NoReturn:
        raise _NeedsPlanetsError

    __len__ = __setattr__ = __getattr__


@kit.reused
def _side_by_side(world_type: Any, params: GravitoidsParams, seed: int, universes: int) -> Rules:
    """The fast way: a universe for each ship, all at once."""
    world = _held_out(world_type, params, seed)
    skies = empty_skies(math.ceil(universes / lanes.WIDTH))
    vars(world).update(is_side_by_side=True, skies=skies, planets=_NoPlanets())
    return world


@lru_cache(maxsize=32)
def held_out_skies(
    world_type: Any, params: GravitoidsParams, seed: int, universes: int
) -> tuple[Array, Skies]:
    """Sixteen universes to a sky, and their numbers. Like counts of planets go together, to spare padding."""
    world, drawn = _held_out(world_type, params, seed), []
    for universe in range(universes):
        planets = _enter(world, universe).planets
        drawn.append(np.column_stack([getattr(planets, name) for name in PLANET_COLUMNS]))
    order = np.argsort([len(planets) for planets in drawn], kind="stable")
    skies = empty_skies(math.ceil(universes / lanes.WIDTH))
    for place, universe in enumerate(order):
        sky, lane = divmod(place, lanes.WIDTH)
        skies.counts[sky] = count = len(drawn[universe])
        skies.tables[sky, :count, : len(PLANET_COLUMNS), lane] = drawn[universe]
    return order, skies


def exhibit(genomes: Array, arena: kit.Arena) -> Rules:
    """One trial to watch beside another. No next one comes: the ships go, and the planets drift on."""
    world: Rules = arena.stage(
        {"ship": genomes}, {"ship.count": len(genomes), "trial.cap": horizon(arena.params)}
    )
    usual_scene = world.scene

    def clear_the_ships(world: Rules) -> None:
        world.remove(world.ships, np.ones(len(world.ships), np.bool_))

    def scene(world: Rules, switches: Mapping[str, bool]) -> kit.Scene:
        return replace(usual_scene(switches), readings={"Ships alive": int(world.ships.flying.sum())})

    return world.replace(end_trial=clear_the_ships, scene=scene)


def together(genomes: Array, arena: kit.Arena) -> Rules:
    """One trial that never ends, for players. It has no ships yet."""
    world: Rules = arena.stage({}, {"ship.count": 0})
    usual_scene = world.scene

    def scene(world: Rules, switches: Mapping[str, bool]) -> kit.Scene:
        """A ship's fear would be that of a brain that is not flying it."""
        return replace(usual_scene({**switches, "m": False}), readings={})

    return world.replace(end_trial=_fly_on, scene=scene)


class _PlanetsOfEach:
    """Stands in for the planets. Each column has a row for every ship, as the skies have them."""

    def __init__(self, tables: Array, most: int) -> None:
        self._tables = tables[:, :most]

    def __getattr__(self, column: str) -> Array:
        if column not in PLANET_COLUMNS:
            raise AttributeError(column)
        skies, most, _, width = self._tables.shape
        return self._tables[:, :, PLANET_COLUMNS.index(column)].swapaxes(1, 2).reshape(skies * width, most)


def apart(genomes: Array, arena: kit.Arena) -> Rules | None:
    """A universe for each player. Whenever a ship is settled, its lane gets another."""
    world_type: Any = arena.world_type
    if kit.is_variant(world_type, *_MAY_NEED_PLANETS):
        return None
    world: Rules = world_type(arena.params, arena.seed, sterile=True)
    skies, most = empty_skies(math.ceil(len(genomes) / lanes.WIDTH)), world.params.planets.most
    skies.counts[:] = most
    key, universes = world.random.key(world.universe_purpose), list(range(len(genomes)))

    def settle(world: Rules, ships: Ships, rows: Any) -> None:
        Rules.settle(world, ships, rows)
        for row in np.arange(len(ships))[rows].tolist():
            sky, planets = skies.tables[row // lanes.WIDTH], draw_planets(key, universes[row], world.params)
            universes[row] += len(universes)
            sky[:most, :, row % lanes.WIDTH] = 0
            sky[: len(planets), :, row % lanes.WIDTH] = planets

    vars(world).update(is_side_by_side=True, skies=skies, planets=_PlanetsOfEach(skies.tables, most))
    return world.replace(settle=settle, end_trial=_fly_on)
