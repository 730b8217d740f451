"""How a world lets its genomes be judged, by a plain score or by what follows from an episode."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any

import numpy as np

from evolarium.arenas.arena import Arena
from evolarium.arenas.episodes import Attempt, Episode
from evolarium.arrays import Array
from evolarium.engine.control import Hook
from evolarium.engine.random import make_key
from evolarium.engine.world import species_of

Score = Callable[[Array, Arena], float]


@dataclass(frozen=True)
class Assay:
    """Genomes in, one score out, in a fixed arena with no evolution."""

    name: str
    species: str
    score: Score
    """The score of a sample of genomes, (individuals, genes), as a pure function of its arguments."""
    _: KW_ONLY
    unit: str = "points"
    """What the score counts, to follow a number in a sentence: "meals in 1,000 ticks"."""
    higher_is_better: bool | None = True
    """None where neither way is better, as with size. The test is then two-sided."""
    headline: bool = True
    """Whether `verify` tests it. Keep to one headline assay a species."""
    sample_size: int = 20
    choose: Callable[[Any], Array] | None = None
    """The rows to sample from a world, such as its champion's. By default, living individuals at random."""
    chosen: str = ""
    """What sentences call those that `choose` picks: "the champion"."""
    against: str = ""
    """Whom the sample meets, where they do not come from `arena.residents`: "prey that drive straight"."""
    note: str = ""
    """A sentence for whoever reads of single changes in it, such as which genes cannot move its score."""
    yardsticks: Mapping[str, Callable[[Arena], float]] = field(default_factory=dict)
    """Scores of scripted policies, by name."""
    knockouts: Mapping[str, Score] = field(default_factory=dict)
    """The same score with something taken away, by name: "antennas blinded"."""
    show: Callable[[Array, Arena], Any] | None = None
    """A started world in which to watch these genomes. By default, `arena.stage` with them as founders."""
    episode: Episode | None = None
    """Offers it to outside controllers: `evolarium.envs`, and a person in the viewer."""


@dataclass(frozen=True)
class Search:
    """A yardstick that scores genomes which take long to find. A verdict's workers share the searching."""

    find: Callable[[Any, Any, int], Array]
    """The genomes that one search finds, given the arena's `world_type` and `params`, and its own number."""
    count: int
    score: Score
    """Of all that the searches find, in their order."""

    def __call__(self, arena: Arena) -> float:
        found = [self.find(arena.world_type, arena.params, number) for number in range(self.count)]
        return self.score_found(found, arena)

    def score_found(self, found: Sequence[Array], arena: Arena) -> float:
        return self.score(np.concatenate(found), arena)


def shown(assay: Assay | None, species: str, genomes: Array, arena: Arena) -> Any:
    """A started world in which to watch genomes: an assay's show, or else the world with nobody born."""
    return assay.show(genomes, arena) if assay and assay.show else arena.stage({species: genomes})


def episode_assay(name: str, species: str, episode: Episode, **details: Any) -> Assay:
    """An assay whose score, yardsticks, knock-outs and show follow from an episode.

    `details` are an `Assay`'s keywords. Any yardsticks and knock-outs there come after the episode's.
    """
    score, size = partial(_score, episode, species), details.get("sample_size", Assay.sample_size)
    yardsticks = {
        label: partial(_score_script, episode, species, size, script)
        for label, script in episode.scripts.items()
    }
    knockouts = {label: partial(score, knockout=hook) for label, hook in episode.knockouts.items()}
    details["yardsticks"] = {**yardsticks, **details.get("yardsticks", {})}
    details["knockouts"] = {**knockouts, **details.get("knockouts", {})}
    details.setdefault("unit", episode.unit)
    details.setdefault("show", partial(_show, episode, species))
    return Assay(name, species, score, episode=episode, **details)


def _score(episode: Episode, species: str, genomes: Array, arena: Arena, **hooks: Hook) -> float:
    genomes = episode.take_part(genomes)
    if not len(genomes):
        return 0.0
    return Attempt(episode, species, genomes, arena, **hooks).score()


def _score_script(episode: Episode, species: str, size: int, script: Hook, arena: Arena) -> float:
    """The script drives a sample of founders."""
    genome = species_of(arena.world_type)[species].genome(arena.params)
    founders = genome.draw(make_key(arena.seed, 0, "scripted"), np.arange(size, dtype=np.int64))
    return _score(episode, species, founders, arena, script=script)


def _show(episode: Episode, species: str, genomes: Array, arena: Arena) -> Any:
    return episode.staged(species, episode.take_part(genomes), arena)
