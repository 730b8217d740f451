"""A species' declared senses or actions as one vector for each individual."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.population import declared
from evolarium.engine.world import Ranges, Things, World, species_of
from evolarium.errors import EvolariumError, InputError, shorten, unknown


class Signal(NamedTuple):
    name: str
    population: str
    """The attribute of a population that is sensed whole, or "" for the individual's own column."""
    column: str
    place: int | slice
    """Where it stands in the vector."""


class Signals:
    """The layout of such vectors. A column of another population is padded with zeros to its `most`."""

    def __init__(self, world: World[Any], species: str, ranges: Ranges, noun: str) -> None:
        self.species, self.noun = species, noun
        self.signals: list[Signal] = []
        self.labels: list[str] = []
        """A name for each value: "health", "urges[3]"."""
        bounds: list[tuple[float, float]] = []
        for name, (low, high) in ranges.items():
            population, _, column = name.rpartition(".")
            width, first = _width(world, species, population, column), len(bounds)
            place = first if width is None else slice(first, first + width)
            self.signals.append(Signal(name, population, column, place))
            self.labels += [name] if width is None else [f"{name}[{item}]" for item in range(width)]
            if population:  # Its padding has to be in range.
                low, high = min(low, 0), max(high, 0)
            bounds += [(low, high) for _ in self.labels[first:]]
        self.low, self.high = np.array(bounds, np.float32).reshape(-1, 2).T.copy()

    def __len__(self) -> int:
        return len(self.labels)

    def read(self, world: World[Any], rows: Array | slice, count: int) -> Array:
        """The vectors of `count` rows."""
        members, values = world.species[self.species], np.zeros((count, len(self)), np.float32)
        for name, population, column, place in self.signals:
            if not population:
                values[:, place] = getattr(members, column)[rows]
                continue
            seen, room = getattr(getattr(world, population), column), values[:, place]
            if seen.shape[-1] > room.shape[1]:
                raise EvolariumError(
                    f"{name} has {seen.shape[-1]} values, and its `most` is {room.shape[1]}."
                )
            # In an arena that keeps its members apart, each may have a row of things of its own.
            room[:, : seen.shape[-1]] = seen if seen.ndim == 1 else seen[rows]
        return values

    def write(self, world: World[Any], rows: Array | slice, values: Array) -> None:
        """Set the individuals' own columns."""
        members = world.species[self.species]
        for _, population, column, place in self.signals:
            if not population:
                getattr(members, column)[rows] = values[:, place]

    def by_name(self, vector: Array) -> dict[str, Array]:
        return {signal.name: vector[..., signal.place] for signal in self.signals}

    def checked(self, given: Any, shape: tuple[int, ...], whose: str = "") -> Array:
        """Vectors from outside, in `shape`, with each value a finite number."""
        subject = f"The {self.noun}s of {whose or self.species}"
        values = as_numbers(given, subject)
        if values.shape != (*shape, len(self)):
            raise InputError(
                f"{subject} must have the shape {(*shape, len(self))}, not {values.shape}: "
                f"{', '.join(signal.name for signal in self.signals)}."
            )
        if not np.isfinite(values).all():
            *row, item = first = tuple(np.argwhere(~np.isfinite(values))[0])
            where = f" in row {row[0]}" if row else ""
            raise InputError(
                f"The {self.noun} {self.labels[item]} of {whose or self.species}{where} is "
                f"{'NaN' if math.isnan(values[first]) else 'infinite'}. It must be a finite number."
            )
        return values

    def changed(self, vector: Array, changes: Mapping[str, Any]) -> Array:
        """A copy of one vector, with some signals replaced by name."""
        vector, known = vector.copy(), {signal.name: signal for signal in self.signals}
        for name, given in changes.items():
            if name not in known:
                raise unknown(f"{self.noun} of {self.species}", str(name), known)
            place, values = known[name].place, as_numbers(given, f"The {self.noun} {name}")
            shape = np.shape(vector[place])
            if known[name].population and values.ndim == 1 and len(values) < shape[0]:
                values = np.pad(values, (0, shape[0] - len(values)))
            if values.shape != shape:
                raise InputError(f"The {self.noun} {name} must have the shape {shape}, not {values.shape}.")
            vector[place] = values
        return vector


def as_numbers(given: Any, subject: str) -> Array:
    try:
        values = np.asarray(given)
    except ValueError:  # Its rows differ in length.
        values = np.asarray(None)
    if values.dtype.kind not in "biuf":
        raise InputError(f"{subject} must be numbers, not {shorten(given)}.")
    return values


def _width(world: World[Any], species: str, population: str, column: str) -> int | None:
    if population and population not in world.populations:
        raise unknown(f"population of {world.name}", population, world.populations)
    owner = world.populations[population] if population else world.species[species]
    if column not in owner._arrays:
        raise unknown(f"column of {owner.name}", column, owner._arrays)
    shape = owner._arrays[column].shape[1:]
    if not population:
        return shape[0] if shape else None
    things = declared(type(world), Things).get(population)
    if things is None or things.most is None or shape:
        raise InputError(
            f"{species} senses {population}.{column} whole, so that must be a column with no width, "
            "of kit.Things that declare their `most`."
        )
    return things.most(world.params)


def is_controllable(world_type: type[World[Any]], params: Any, species: str) -> bool:
    declaration = species_of(world_type)[species]
    return bool(declaration.senses(params) and declaration.actions(params))


def signals_of(world: World[Any], species: str) -> tuple[Signals, Signals]:
    """A species' senses and its actions."""
    declaration = species_of(type(world))[world.members(species).name]
    if not is_controllable(type(world), world.params, species):
        raise InputError(
            f"{species} of {world.name} declares no senses and actions, so nothing else can drive it. "
            "Give its kit.Species `senses` and `actions`, and its world `perceive` and `decide`."
        )
    return (
        Signals(world, species, declaration.senses(world.params), "sense"),
        Signals(world, species, declaration.actions(world.params), "action"),
    )


def limited(world: World[Any], actions: Signals, values: Array) -> Array:
    """Actions, a row each, as far as the world allows them."""
    values = world.limit_actions(world.species[actions.species], values)
    return np.minimum(np.maximum(values, actions.low), actions.high).astype(np.float32, copy=False)
