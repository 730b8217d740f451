"""What it does: how one individual's actions answer to what is round it, and to each of its senses.

Its genome is put alone in the middle of an empty copy of its world, whose own `perceive` and `decide` answer.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.organisms import Organisms
from evolarium.engine.patches import Patches
from evolarium.engine.population import Population
from evolarium.engine.probe import Probe
from evolarium.engine.signals import is_controllable
from evolarium.engine.world import World, default_switches, species_of
from evolarium.scene.layers import Scene, Sprites
from evolarium.viewer.frames import plain
from evolarium.viewer.stick import Stick

_CELLS, _POINTS = 13, 21
_SPECIMENS = 8
"""Members of a species that are tried, since it may tell the weak from the strong."""
_MOST_MAPS, _MOST_CURVES = 5, 12
_BEARINGS = np.exp(2j * np.pi * np.arange(6) / 6)
_SHRINK = 0.75


def responses(world: World[Any], identity: int) -> dict[str, Any] | None:
    """None for one that is not alive, or declares no senses and actions."""
    found = world.find(identity)
    if found is None or not is_controllable(type(world), world.params, found[0].name):
        return None
    members, row = found
    probe = (type(world), world.params, members.name, members.expressed([row])[0])
    room, sweeper = _Room(world, Probe(*probe, 1)), Probe(*probe, _POINTS)
    has_directions = species_of(type(world))[members.name].steering and _has_places(members)
    maps = list(room.maps())[:_MOST_MAPS] if has_directions else []
    senses, actions = sweeper.senses, sweeper.actions
    # A sense that a map has moved is explained there. Of the rest, lists of values are hard to read.
    shown = (
        [one.place for one in senses.signals if isinstance(one.place, int)] if maps else range(len(senses))
    )
    spans = senses.high - senses.low
    swept = [place for place in shown if not room.moved[place] and math.isfinite(spans[place])]
    curves = []
    for place in swept[:_MOST_CURVES]:
        given = np.tile(room.at_rest, (_POINTS, 1))
        low, high = senses.low[place], senses.high[place]
        given[:, place] = np.linspace(low, high, _POINTS)
        answers = sweeper(given) / np.nan_to_num(np.maximum(-actions.low, actions.high).clip(1e-9), posinf=1)
        curves.append(
            {"sense": senses.labels[place], "low": low, "high": high, "actions": answers.T.round(3)}
        )
    return plain({"turns": room.stick.turns, "actions": actions.labels, "maps": maps, "curves": curves})  # type: ignore[no-any-return]


def _has_places(things: Population) -> bool:
    return {"x", "y"} <= things._columns.keys() and not isinstance(things, Patches)


def _move_last(things: Any, place: complex) -> None:
    things.x[-1], things.y[-1] = place.real, place.imag


class _Room:
    """The individual, at rest in the middle, and one other thing at a time. Places are complex numbers."""

    def __init__(self, real: World[Any], probe: Probe) -> None:
        self._real, self._probe, self._world = real, probe, probe.world
        self._self = members = probe.world.species[probe.senses.species]
        self.stick = Stick(probe.world, probe.actions)
        scene = probe.world.scene(default_switches(type(real)))
        self._middle, self._furthest = (
            complex(scene.width, scene.height) / 2,
            min(scene.width, scene.height) / 2.2,
        )
        # The picture has a creature that turns facing up.
        self._turn = 1j * _heading(scene, members.id[0]) if self.stick.turns else 1
        if _has_places(members):
            _move_last(members, self._middle)
        if "energy" in members._columns:  # One that is full may take no notice of food.
            members._arrays["energy"][0] /= 2
        self._own = {name: getattr(members, name)[0].copy() for name in members._columns}
        self.at_rest = self._senses()
        self.moved = np.zeros(len(probe.senses), np.bool_)
        """The senses that some map has changed."""

    def _senses(self) -> Array:
        self._world.perceive()
        return self._probe.senses.read(self._world, slice(1), 1)[0]  # type: ignore[no-any-return]

    def maps(self) -> Iterator[dict[str, Any]]:
        for attribute, real in self._real.populations.items():
            if not real or not _has_places(real):
                continue
            things, seen = self._world.populations[attribute], dict[bytes, dict[str, Any]]()
            for row in np.unique(
                np.linspace(0, len(real) - 1, _SPECIMENS if isinstance(real, Organisms) else 1).astype(int)
            ):
                self._bring_in(things, real, row)
                reach, felt = self._reach(things)
                if felt.any() and (felt & ~self._felt_by(seen)).any():
                    seen[felt.tobytes()] = self._map(things, reach) | {"felt": felt}
                    self.moved |= felt
                self._world.remove(things, [len(things) - 1])
            is_ambiguous = things is self._self and len(self._world.species) == 1
            for one in seen.values():
                labels = np.array(self._probe.senses.labels)[one.pop("felt")]
                yield one | {
                    "thing": f"{real.name}: {', '.join(labels[:3])}"
                    if len(seen) > 1 or is_ambiguous
                    else real.name
                }

    def _felt_by(self, seen: dict[bytes, dict[str, Any]]) -> Array:
        return np.any([np.zeros_like(self.moved), *(one["felt"] for one in seen.values())], axis=0)  # type: ignore[no-any-return]

    def _bring_in(self, things: Population, real: Population, row: int) -> None:
        """A copy of one from the run, standing still."""
        if isinstance(things, Organisms) and isinstance(real, Organisms):
            self._world.release(things, real.expressed([row]), 1)
        else:
            self._world.add(things, 1)
        for name, column in real._columns.items():
            if not column.scratch and name != "id":
                getattr(things, name)[-1] = 0 if name in ("vx", "vy") else getattr(real, name)[row]

    def _put(self, things: Population, offset: complex) -> Array:
        _move_last(things, self._middle + offset * self._turn)
        return self._senses()

    def _reach(self, things: Population) -> tuple[float, Array]:
        """How far off the thing is sensed at all, and by which senses."""
        reach, felt, radius, rings = 0.0, np.zeros_like(self.moved), self._furthest, 0
        while radius > self._furthest / 200 and rings < 3:
            for bearing in _BEARINGS:
                felt |= self._put(things, radius * bearing) != self.at_rest
            if felt.any():
                reach, rings = reach or min(radius / _SHRINK, self._furthest), rings + 1
            radius *= _SHRINK
        return reach, felt

    def _map(self, things: Population, reach: float) -> dict[str, Any]:
        steps, pushes = np.linspace(-reach, reach, _CELLS), np.full((_CELLS, _CELLS, 2), np.nan)
        for down, across in np.ndindex(_CELLS, _CELLS):
            offset = complex(steps[across], steps[down])
            if not down == across == _CELLS // 2 and (self._put(things, offset) != self.at_rest).any():
                self._world.decide(self._self)
                pushes[down, across] = self.stick.push(self._probe.decided(1)[0])
                for name, value in self._own.items():
                    getattr(self._self, name)[0] = value
        pushes /= 1 if self.stick.turns else np.nan_to_num(np.hypot(*pushes.T)).max() or 1
        places = [
            [None if math.isnan(push[0]) else push for push in line] for line in pushes.round(3).tolist()
        ]
        return {"reach": reach, "places": places}


def _heading(scene: Scene, identity: int) -> complex:
    for layer in scene.layers:
        if isinstance(layer, Sprites) and layer.ids is not None and layer.facing is not None:
            for row in (layer.ids == identity).nonzero()[0]:
                facing = complex(layer.facing[0][row], layer.facing[1][row])
                return facing / abs(facing) if facing else -1j
    return -1j
