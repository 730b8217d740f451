"""An assay's episode, played: the part of an environment that needs neither Gymnasium nor PettingZoo."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evolarium.arenas.arena import FIRST_ARENA_SEED, Arena
from evolarium.arenas.assays import Assay
from evolarium.arenas.episodes import Episode, with_all_released
from evolarium.arenas.signals import Signals, signals_of
from evolarium.arenas.takeover import Takeover
from evolarium.arrays import Array
from evolarium.engine.world import World, default_switches, species_of
from evolarium.errors import InputError, shorten, unknown
from evolarium.scene.layers import Scene

_COMPANY = 500
"""Distinct genomes for the founders of a world's own start."""


@dataclass(frozen=True)
class Task:
    """Who is driven, where, and for what reward."""

    arena: Arena
    species: str
    assay: str | None
    episode: Episode
    senses: Signals
    actions: Signals

    @property
    def ticks(self) -> int:
        return self.episode.time_limit(self.arena.params)

    def shared(self, players: Array, arena: Arena) -> Any:
        """One arena for these genomes, with residents or else random genomes in the places that are left."""
        places = self.episode.places or (1 if self.episode.stage else _COMPANY)
        everyone = arena.company(self.species, players, places * math.ceil(len(players) / places))
        return self.episode.staged(self.species, everyone, arena, len(players))


def playable_assays(world_type: type[World[Any]], species: str) -> list[Assay]:
    return [assay for assay in world_type.assays if assay.species == species and assay.episode]


def make_task(arena: Arena, species: str | None, assay: str | None = None) -> Task:
    """By default the first assay with an episode; with residents of another species, the first to meet them.

    A species with no such assay has to stay alive in the world as it starts.
    """
    known = species_of(arena.world_type)
    if species is None:
        if len(known) != 1:
            raise InputError(
                f"Say which species to drive: {' or '.join(f'species={name!r}' for name in known)}."
            )
        (species,) = known
    if not isinstance(species, str):
        raise InputError(f"species must be a name, not {shorten(species)}.")
    signals = signals_of(arena.world_type(arena.params, arena.seed, sterile=True), species)
    episodes = {one.name: one.episode for one in playable_assays(arena.world_type, species) if one.episode}
    if assay is None:
        has_opponents = bool(arena.residents.keys() - {species})
        meetings = [name for name, episode in episodes.items() if has_opponents and episode.meets_residents]
        assay = next(iter([*meetings, *episodes]), None)
    elif str(assay) not in episodes:
        raise unknown(f"assay with an episode for {species}", str(assay), episodes)
    episode = episodes[assay] if assay else Episode()
    # Players need no hooks, and those that are closures would keep an environment from being pickled.
    return Task(arena, species, assay, replace(episode, scripts={}, knockouts={}, score=None), *signals)


class Game:
    """One arena, with a place for each player. Arrays have a row for each place.

    A player who has died keeps its last observation, and gains nothing until it is restarted.
    """

    def __init__(
        self, task: Task, seed: int, count: int, *, apart: bool = False, genomes: Array | None = None
    ) -> None:
        """The players carry `genomes`, or else the residents' in turn, or else random ones."""
        self.task, arena = task, replace(task.arena, seed=FIRST_ARENA_SEED + seed)
        if genomes is None:
            genome = species_of(arena.world_type)[task.species].genome(arena.params)
            genomes = arena.company(task.species, np.empty((0, genome.length), genome.dtype), count)
        self._genomes, episode = genomes, task.episode
        separate = episode.apart(genomes, arena) if apart and episode.apart else None
        self.is_apart = separate is not None
        self.world: World[Any] = (
            with_all_released(separate, task.species, genomes) if separate else task.shared(genomes, arena)
        )
        self.members = members = self.world.species[task.species]
        self.takeover = Takeover(self.world, task.species, members.id[:count].copy())
        self.steps = 0
        self.alive = np.ones(count, np.bool_)
        self.observations = np.zeros((count, len(task.senses)), np.float32)
        # With a row for each place, since `clip` and broadcasting are several times as slow.
        self._low, self._high = np.tile(task.senses.low, (count, 1)), np.tile(task.senses.high, (count, 1))
        self._gains, self._deaths = np.zeros(count), np.zeros(count)
        self._observe(fresh=self.alive)

    def step(self, actions: Array, restart: Sequence[int] | Array = ()) -> tuple[Array, Array]:
        """One tick. Gives the rewards, and who has died in it. The places in `restart` begin a new life."""
        playing = self.alive.copy()
        self.takeover.finish_tick(actions)
        self.steps += 1
        if len(restart):
            playing[restart] = False
            self._restart(np.asarray(restart))
        before = self._gains
        self._observe(fresh=restart)
        rewards = (self._gains - before) * playing if self.task.episode.gain else playing.astype(np.float64)
        return rewards, playing & ~self.alive

    def _observe(self, fresh: Any) -> None:
        takeover, episode = self.takeover, self.task.episode
        # Rounding can carry a sense just past its declared range, and so out of the observation space.
        senses = takeover.run_to_decision()
        np.maximum(senses, self._low[: len(senses)], out=senses)
        np.minimum(senses, self._high[: len(senses)], out=senses)
        present, rows = takeover.present, takeover.rows
        if episode.gain:
            self._gains = self._gains.copy()
            self._gains[present] = episode.gain(self.members)[rows]
        lives = np.zeros_like(self.alive)
        lives[present] = True
        if episode.deaths:
            deaths = np.zeros_like(self._deaths)
            deaths[present] = episode.deaths(self.members)[rows]
            lives &= deaths <= self._deaths
            self._deaths = deaths
        self.alive = self.alive & lives
        if len(fresh):
            self.alive[fresh] = True
        if not isinstance(present, slice):
            senses, seen = self.observations.copy(), senses
            senses[present] = seen
        if not self.alive.all():
            senses[~self.alive] = self.observations[~self.alive]
        self.observations = senses

    def _restart(self, places: Array) -> None:
        """The world's `settle` starts a life anew. Those who have been removed are released again."""
        takeover, row_of = self.takeover, np.full(len(self.alive), -1)
        row_of[takeover.present] = np.arange(len(self.members))[takeover.rows]
        rows = row_of[places]
        for some in [rows[rows >= 0]] if self.is_apart else _as_slices(rows[rows >= 0]):
            self.world.settle(self.members, some)  # type: ignore[arg-type]
        gone = places[rows < 0]
        if len(gone):
            ids = takeover.ids.copy()
            released = self.world.release(self.members, self._genomes[gone], len(gone))
            ids[gone] = self.members.id[released]
            takeover.follow(ids)

    def scene(self) -> Scene:
        """The arena, with whatever the world draws by default."""
        return self.world.scene(default_switches(type(self.world)))

    def sensed(self, place: int) -> Scene | None:
        return self.world.sensed(self.members, self.task.senses.by_name(self.observations[place]))


def _as_slices(rows: Array) -> list[slice]:
    """A slice for each unbroken run of rows."""
    slices: list[slice] = []
    for row in sorted(rows.tolist()):
        start = slices.pop().start if slices and slices[-1].stop == row else row
        slices.append(slice(start, row + 1))
    return slices
