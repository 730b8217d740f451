"""An individual alone in the middle of an empty world, and what it senses of one thing put near it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from evolarium.arenas.probe import Probe
from evolarium.arrays import Array
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.population import Population
from evolarium.engine.space.patches import Patches
from evolarium.engine.world import World, default_switches
from evolarium.kinds.classified import Classified
from evolarium.viewer.payloads.gait import heading_of

CELLS = 13
_SPECIMENS = 8
"""Members of a species that are tried, since it may tell the weak from the strong."""
_BEARINGS = np.exp(2j * np.pi * np.arange(6) / 6)
_SHRINK = 0.75
_VELOCITY = {"vx", "vy"}


class Survey(NamedTuple):
    """The senses with one thing in each of a square of cells in turn, row by row."""

    population: Population
    reach: float
    senses: Array
    is_sensed: Array
    """For each cell, whether the thing is sensed there at all."""


def has_places(things: Population) -> bool:
    return {"x", "y"} <= things._columns.keys() and not isinstance(things, Patches)


def put_in_the_middle(probe: Probe) -> complex:
    """Gives that place. Places are complex numbers."""
    scene = probe.world.scene(default_switches(type(probe.world)))
    middle = complex(scene.width, scene.height) / 2
    if has_places(members := probe.world.species[probe.senses.species]):
        _move_last(members, middle)
    return middle


def _move_last(things: Any, place: complex) -> None:
    things.x[-1], things.y[-1] = place.real, place.imag


class Surroundings:
    """It takes over the world of a `Probe` of one. With `faces_up`, cells are laid out as it faces."""

    def __init__(self, probe: Probe, faces_up: bool) -> None:
        self._probe, self._world = probe, probe.world
        self._self = members = probe.world.species[probe.senses.species]
        self._middle = put_in_the_middle(probe)
        self._furthest = min(self._middle.real, self._middle.imag) / 1.1
        self._turn = 1j * heading_of(probe.world, members.id[0]) if faces_up else 1
        for name in members._columns.keys() & _VELOCITY:  # Its own drift would skew every map.
            members._arrays[name][0] = 0
        if "energy" in members._columns:  # One that is full may take no notice of food.
            members._arrays["energy"][0] /= 2
        self.at_rest = self._senses()

    def surveys(self, real: World[Any]) -> Iterator[Survey]:
        """Of each sort of thing in a run that it senses, or senses in another way than those before."""
        for attribute, population in real.populations.items():
            if not population or not has_places(population):
                continue
            things, known = self._world.populations[attribute], np.zeros(len(self.at_rest), np.bool_)
            for row in _specimens(population):
                self._bring_in(things, population, row)
                reach, felt = self._reach(things)
                if (felt & ~known).any():
                    known |= felt
                    senses, is_sensed = self._sense_in_each_cell(things, reach)
                    if is_sensed.any():
                        yield Survey(population, reach, senses, is_sensed)
                self._world.remove(things, [len(things) - 1])

    def _senses(self) -> Array:
        self._world.perceive()
        return self._probe.senses.read(self._world, slice(1), 1)[0]  # type: ignore[no-any-return]

    def _bring_in(self, things: Population, real: Population, row: int) -> None:
        """A copy of one from the run. It stands still, and faces as the individual does."""
        if isinstance(things, Organisms) and isinstance(real, Organisms):
            self._world.release(things, real.expressed([row]), 1)
        else:
            self._world.add(things, 1)
        for name, column in real._columns.items():
            if name in _VELOCITY:
                getattr(things, name)[-1] = 0
            elif name in ("heading_x", "heading_y") and name in self._self._columns:
                getattr(things, name)[-1] = getattr(self._self, name)[0]
            elif not column.scratch and name != "id":
                getattr(things, name)[-1] = getattr(real, name)[row]

    def _put(self, things: Population, offset: complex) -> Array:
        _move_last(things, self._middle + offset * self._turn)
        return self._senses()

    def _reach(self, things: Population) -> tuple[float, Array]:
        """How far off the thing is sensed at all, and by which senses."""
        reach, felt, radius, rings = 0.0, np.zeros(len(self.at_rest), np.bool_), self._furthest, 0
        while radius > self._furthest / 200 and rings < 3:
            for bearing in _BEARINGS:
                felt |= self._put(things, radius * bearing) != self.at_rest
            if felt.any():
                reach, rings = reach or min(radius / _SHRINK, self._furthest), rings + 1
            radius *= _SHRINK
        return reach, felt

    def _sense_in_each_cell(self, things: Population, reach: float) -> tuple[Array, Array]:
        steps = np.linspace(-reach, reach, CELLS)
        senses = np.array([self._put(things, complex(across, down)) for down in steps for across in steps])
        is_sensed = (senses != self.at_rest).any(axis=1)
        is_sensed[CELLS * CELLS // 2] = False  # That is where it stands itself.
        return senses, is_sensed


def _specimens(population: Population) -> list[int]:
    if not isinstance(population, Organisms):
        return [0]
    rows = np.linspace(0, len(population) - 1, _SPECIMENS).astype(int)
    if isinstance(population, Classified):  # A rare kind may be the one that it fears.
        rows = np.append(rows, np.unique(population.taxon, return_index=True)[1])
    return np.unique(rows).tolist()  # type: ignore[no-any-return]
