"""Arenas for outside controllers: one trial that never ends, or a universe for each ship."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids.arenas import horizon, nothing
from evolarium.worlds.gravitoids.rules import Rules
from evolarium.worlds.gravitoids.sky import PLANET_COLUMNS, empty_skies
from evolarium.worlds.gravitoids.state import Ships
from evolarium.worlds.gravitoids.universe import draw_planets

_MAY_NEED_PLANETS = (
    "step", "fly", "fly_once", "locate", "decide", "accelerate", "move_planets", "note_planets", "move",
    "populate", "settle", "start_trial", "place_planets",
)  # fmt: skip


def _together(genomes: Array, arena: kit.Arena) -> Rules:
    world: Rules = arena.stage({}, {"ship.count": 0})
    usual_scene = world.scene

    def scene(world: Rules, switches: Mapping[str, bool]) -> kit.Scene:
        """A ship's fear would be that of a brain that is not flying it."""
        return replace(usual_scene({**switches, "m": False}), readings={})

    return world.replace(end_trial_if_over=nothing, scene=scene)


class _PlanetsOfEach:
    """Stands in for the planets. Each column has a row for every ship, as the skies have them."""

    def __init__(self, tables: Array, most: int) -> None:
        self._tables = tables[:, :most]

    def __getattr__(self, column: str) -> Array:
        if column not in PLANET_COLUMNS:
            raise AttributeError(column)
        skies, most, _, width = self._tables.shape
        return self._tables[:, :, PLANET_COLUMNS.index(column)].swapaxes(1, 2).reshape(skies * width, most)


def _apart(genomes: Array, arena: kit.Arena) -> Rules | None:
    """Whenever a ship is settled, its lane gets another universe."""
    world_type: Any = arena.world_type
    world: Rules = world_type(arena.params, arena.seed, sterile=True)
    if any(kit.is_replaced(world, name, Rules) for name in _MAY_NEED_PLANETS):
        return None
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

    vars(world).update(skies=skies, planets=_PlanetsOfEach(skies.tables, most))
    return world.replace(settle=settle, locate=nothing, note_planets=nothing, end_trial_if_over=nothing)


def _crashes(ships: Ships) -> Array:
    return np.logical_not(ships.flying)


EPISODE = kit.Episode(ticks=horizon, deaths=_crashes, stage=_together, apart=_apart)
