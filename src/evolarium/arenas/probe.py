"""What an individual would do: its genome is given senses in an empty copy of its world."""

import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from evolarium.arenas.signals import as_numbers, limited, signals_of
from evolarium.arrays import Array
from evolarium.engine.world import World
from evolarium.errors import InputError

_SETTLING_TICKS = 60
"""A brain gets so long to settle. One that has not is averaged over as many more, whatever its rhythm."""


class Probe:
    """Copies of one genome that decide side by side, by the world's own `decide`."""

    def __init__(
        self, world_type: type[World[Any]], params: Any, species: str, genome: Array, count: int
    ) -> None:
        self.world = world_type(params.changed({"selection": True}), 0, sterile=True)
        self.senses, self.actions = signals_of(self.world, species)
        self._members = members = self.world.species[species]
        self.world.release(members, genome[np.newaxis], count)
        self._newborn = {name: getattr(members, name).copy() for name in members._columns}
        self._sensed_whole = [signal for signal in self.senses.signals if signal.population]
        self._lock = threading.Lock()

    def __call__(self, senses: Array) -> Array:
        """What they decide in one tick."""
        with self._lock:
            self._begin(senses)
            return self._decide(len(senses))

    def settled(self, senses: Array, held: int | None = None) -> Array:
        """What they come to do while the world stays so. A brain with a memory needs some ticks for that.

        Its memory is those senses that it writes itself. The one at the place `held` is not left to it.
        """
        if self._sensed_whole and len(senses) > 1:  # Each has surroundings of its own.
            return np.concatenate([self.settled(vector[np.newaxis], held) for vector in senses])
        world, count, answers = self.world, len(senses), []
        with self._lock:
            self._begin(senses)
            for _ in range(2 * _SETTLING_TICKS):
                answers.append(self._decide(count))
                before, senses = senses, self.senses.read(world, slice(count), count)
                if held is not None:
                    senses[:, held] = before[:, held]
                    self.senses.write(world, slice(count), senses)
                if np.array_equal(senses, before):
                    return answers[-1]
        return np.mean(answers[_SETTLING_TICKS:], axis=0)  # type: ignore[no-any-return]

    def _begin(self, senses: Array) -> None:
        for name, values in self._newborn.items():
            setattr(self._members, name, values)
        if self._sensed_whole:
            self._surround(senses[0])
        self.senses.write(self.world, slice(len(senses)), senses)

    def _decide(self, count: int) -> Array:
        """The actions of the first `count` copies."""
        self.world.decide(self._members)
        return limited(self.world, self.actions, self.actions.read(self.world, slice(count), count))

    def _surround(self, senses: Array) -> None:
        """Put in the things that it senses whole. Rows of zeros at the end are padding."""
        for attribute in dict.fromkeys(signal.population for signal in self._sensed_whole):
            columns = {
                one.column: senses[one.place] for one in self._sensed_whole if one.population == attribute
            }
            things, count = (
                self.world.populations[attribute],
                len(np.trim_zeros(np.any([*columns.values()], 0), "b")),
            )
            self.world.remove(things, np.arange(len(things)))
            self.world.add(things, count, **{name: values[:count] for name, values in columns.items()})
        self.world.perceive()


@lru_cache(maxsize=64)
def _probe_of(world_type: Any, params: Any, species: str, genome: bytes, dtype: Any, count: int) -> Probe:
    return Probe(world_type, params, species, np.frombuffer(genome, dtype), count)


def probe(world: World[Any], identity: int, given: Any) -> Any:
    """As `Simulation.probe`."""
    found = world.find(identity)
    if found is None:
        raise InputError(f"Nobody with the id {identity} is alive at tick {world.tick:,}.")
    members, row = found
    genome = members.expressed([row])[0]

    def copies(count: int) -> Probe:
        world_type: Any = type(world)
        return _probe_of(world_type, world.params, members.name, genome.tobytes(), genome.dtype, count)

    one = copies(1)
    senses = one.senses
    if given is None or isinstance(given, Mapping):
        world.perceive()
        vector = senses.changed(senses.read(world, slice(row, row + 1), 1)[0], given or {})
        actions = one.actions.by_name(one(senses.checked(vector, ())[np.newaxis])[0])
        return {name: values.tolist() for name, values in actions.items()}
    values = as_numbers(given, f"The senses of {members.name}")
    values = senses.checked(values, values.shape[:1] if values.ndim > 1 else ())
    if values.ndim == 1:
        return one(values[np.newaxis])[0]
    if not len(values):
        return np.empty((0, len(one.actions)), np.float32)
    if any(signal.population for signal in senses.signals):  # Each has surroundings of its own.
        return np.concatenate([one(vector[np.newaxis]) for vector in values])
    return copies(1 << (len(values) - 1).bit_length())(values)
