"""Arenas on the world's own rules: held-out universes to score a pilot in, and a trial to watch."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, Final, NoReturn

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids import flight
from evolarium.worlds.gravitoids.params import USUAL_CAP, GravitoidsParams
from evolarium.worlds.gravitoids.rules import Rules
from evolarium.worlds.gravitoids.sky import PLANET_COLUMNS, Skies, empty_skies

_HELD_OUT: Final = "held-out universes"


def horizon(params: GravitoidsParams) -> int:
    """The longest flight. A score needs an end even where trials have none."""
    return params.trial.cap or USUAL_CAP


def survival_times(
    world_type: Any,
    params: GravitoidsParams,
    seed: int,
    universes: int,
    genome: Array,
    **phases: Callable[..., Any],
) -> Array:
    """The ticks that a genome survives alone in each held-out universe of a seed, with `phases` replaced."""
    settings = _for_scoring(params)
    order, skies = held_out_skies(world_type, settings, seed, universes)
    try:
        world = _side_by_side(world_type, settings, seed, universes, **phases)
        world.skies.tables[:], world.skies.counts[:] = skies
        world.release(world.ships, genome[np.newaxis], universes)
        return _fly_out(world)[np.argsort(order)]
    except _NeedsPlanetsError:
        world = _held_out(world_type, settings, seed).replace(**phases)
        world.release(world.ships, genome[np.newaxis], 1)
        return np.concatenate([_fly_out(_enter(world, universe)) for universe in range(universes)])


@lru_cache(maxsize=8)
def _for_scoring(params: GravitoidsParams) -> GravitoidsParams:
    return params.changed({"selection": True, "trial.cap": horizon(params)})


def _held_out(world_type: Any, params: GravitoidsParams, seed: int) -> Rules:
    """A world with no ships yet, where no trial follows another."""
    world: Rules = world_type(params, seed, sterile=True)
    world.universe_purpose = _HELD_OUT
    return world.replace(end_trial_if_over=_pause_if_over)


@kit.phase
def _pause_if_over(world: Rules) -> kit.Calls:
    yield kit.call(_do_nothing, when=kit.call(flight.is_over, world.ships, 0, 0))  # Python ends an `advance`.


def _do_nothing() -> None:
    pass


@kit.phase
def nothing(world: Rules) -> kit.Calls:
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
def _side_by_side(
    world_type: Any, params: GravitoidsParams, seed: int, universes: int, **phases: Callable[..., Any]
) -> Rules:
    """The fast way: a universe for each ship, all at once."""
    world = _held_out(world_type, params, seed)
    vars(world).update(skies=empty_skies(math.ceil(universes / lanes.WIDTH)), planets=_NoPlanets())
    return world.replace(locate=nothing, note_planets=nothing, **phases)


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

    def clear_if_over(world: Rules) -> None:
        if world.is_trial_over():
            world.remove(world.ships, np.ones(len(world.ships), np.bool_))

    def scene(world: Rules, switches: Mapping[str, bool]) -> kit.Scene:
        return replace(usual_scene(switches), readings={"Ships alive": int(world.ships.flying.sum())})

    return world.replace(end_trial_if_over=clear_if_over, scene=scene)
