"""An episode: the one description of a task, for assays, learning agents and people alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evolarium.arenas.arena import Arena
from evolarium.arrays import Array
from evolarium.engine.control import Controller, Hook


@dataclass(frozen=True, kw_only=True)
class Episode:
    """A task: where it is set, how long it lasts and what counts. `episode_assay` makes an assay of it.

    People and learning agents take it as one life of one individual.
    The functions `gain` and `deaths` take the species, and give a running total for each member.
    """

    ticks: int | Callable[[Any], int] = 1000
    """The time limit, or a function from the parameters to it."""
    gain: Callable[[Any], Array] | None = None
    """What counts, such as meals. By default, ticks alive."""
    unit: str = "ticks survived"
    deaths: Callable[[Any], Array] | None = None
    """Needed where the dead stay in their rows. Whoever is removed has died in any case."""
    stage: Callable[[Array, Arena], Any] | None = None
    """A started world whose first members carry these genomes. Those that it lacks are released into it.

    By default it is the world as it starts, with nobody born, and with `arena.residents` for the others.
    """
    places: int | None = None
    """How many the stage is made for. A sample takes them in turn, and players share them with residents."""
    apart: Callable[[Array, Arena], Any] | None = None
    """Like `stage`, but no member can affect another, and its `settle` takes an array of rows too.

    It may give None where that cannot be done.
    """
    meets_residents: bool = True
    """False where the other species are scripted, or absent."""
    scored: Callable[[Array], Array] | None = None
    """The genomes of a sample that take part. By default, all."""
    scored_name: str = ""
    """What sentences call them, after their number: "most carnivorous"."""
    rivals: Callable[[Array], Array] | None = None
    """Those of the scored whom a person plays against. By default, all."""
    score: "Callable[[Attempt], float] | None" = None
    """By default, the mean of what the genomes' carriers gain in one life, which is a player's reward."""
    scripts: Mapping[str, Hook] = field(default_factory=dict)
    """Hooks that set the actions, by name. Each is a yardstick."""
    knockouts: Mapping[str, Hook] = field(default_factory=dict)
    """Hooks that take senses away, by name, such as `kit.blind("smell")`."""
    decided_in: str = "decide"
    """The rule around which those hooks go."""

    def time_limit(self, params: Any) -> int:
        return self.ticks(params) if callable(self.ticks) else self.ticks

    def take_part(self, genomes: Array) -> Array:
        """Those of a sample that are scored."""
        return (self.scored(genomes) if self.scored else genomes)[: self.places]

    def staged(self, species: str, genomes: Array, arena: Arena, count: int | None = None) -> Any:
        """Its world, with at least the first `count` of `genomes` in it: by default, all."""
        if self.stage:
            world = self.stage(genomes, arena)
        else:
            world = arena.stage({**arena.residents, species: genomes})
        return with_all_released(world, species, genomes[:count])


def with_all_released(world: Any, species: str, genomes: Array) -> Any:
    """The world, with a member for each genome that its stage has left out."""
    members = world.members(species)
    if len(members) < len(genomes):
        world.release(members, genomes[len(members) :], len(genomes) - len(members))
    return world


@dataclass(frozen=True)
class Attempt:
    """What an episode's `score` is given: genomes at the task, perhaps with a script or a knock-out."""

    episode: Episode
    species: str
    genomes: Array
    arena: Arena
    knockout: Hook | None = None
    script: Hook | None = None

    def score(self) -> float:
        return (self.episode.score or _mean_reward)(self)

    def run(self, before: Hook | None = None) -> Any:
        """A new staged world, run to the time limit. `before` is one more hook, for a blinded control."""
        world = self.stage()
        replace(self, knockout=before, script=None).control(world)
        return world.run(self.episode.time_limit(self.arena.params))

    def stage(self) -> Any:
        """A new world at the start of the task, with the hooks in place."""
        return self.control(self.episode.staged(self.species, self.genomes, self.arena))

    def control(self, world: Any) -> Any:
        """Put the hooks in a world that the score has staged by itself, and return that."""
        if self.knockout or self.script:
            members, around = world.members(self.species), self.episode.decided_in
            world._controllers.add(
                Controller(members, before=self.knockout, after=self.script, around=around)
            )
        return world


def _mean_reward(attempt: Attempt) -> float:
    """What those who carry the genomes gain, on average, until each dies or the time is up."""
    episode, world = attempt.episode, attempt.stage()
    members = world.members(attempt.species)
    carriers = episode.places or (len(attempt.genomes) if episode.stage else len(members))
    living = members.id[:carriers].copy()
    lives = len(living)

    def totals(count: Any) -> Array:
        """For each of the living, what `count` says of it, or NaN if it has been removed."""
        _, present, rows = np.intersect1d(living, members.id, assume_unique=True, return_indices=True)
        values = np.full(len(living), np.nan)
        values[present] = count(members)[rows] if count else 0
        return values

    reward = 0.0
    for _ in range(episode.time_limit(attempt.arena.params)):
        gains, deaths = totals(episode.gain), totals(episode.deaths)
        world.run(1)
        reward += np.nansum(totals(episode.gain) - gains) if episode.gain else len(living)
        living = living[totals(episode.deaths) <= deaths]
        if not len(living):
            break
    return float(reward) / lives
