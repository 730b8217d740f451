"""How StrangeWorld's genomes are scored: alone among targets, and among a run's own prey or hunters."""

import math
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.strangeworld import arenas
from evolarium.worlds.strangeworld.pilots import BLINDED, BRAIN, STRAIGHT, Pilot, hand_over
from evolarium.worlds.strangeworld.rules import Rules
from evolarium.worlds.strangeworld.state import BLUE, GREEN, RED

DRIVING_STRAIGHT, SCRIPTED_STEERING, BLINDING = "driving straight", "scripted steering", "antennas blinded"
_FEWEST_TRIALS = 128

Score = Callable[[str, Pilot, kit.Array, kit.Arena], float]


def _meals_alone(species: str, pilot: Pilot, genomes: kit.Array, arena: kit.Arena) -> float:
    """The mean meals of lone trials. Every genome has as many as any other, and each trial its own draws."""
    count = len(genomes) * math.ceil(_FEWEST_TRIALS / len(genomes))
    world = arenas.alone(species, genomes, arena, count, pilot, briefly=True).run(arenas.TICKS)
    return arenas.meals_of(world, species) / len(world.species[species])


def _in_the_wild(species: str, genomes: kit.Array, arena: kit.Arena, pilot: Pilot = BRAIN) -> Rules:
    world: Any = arenas.wild({species: genomes}, arena)
    return hand_over(world, world.species[species], pilot)


def _catches(species: str, pilot: Pilot, genomes: kit.Array, arena: kit.Arena) -> float:
    world = _in_the_wild(species, genomes, arena, pilot).run(arenas.TICKS)
    return world.herbivores_eaten / len(world.carnivores)


def _ticks_uncaught(species: str, pilot: Pilot, genomes: kit.Array, arena: kit.Arena) -> float:
    world = _in_the_wild(species, genomes, arena, pilot).run(arenas.TICKS)
    return len(world.herbivores) * arenas.TICKS / max(1, world.herbivores_eaten)


def _episode(stage: Callable[[kit.Array, kit.Arena], Rules], **details: Any) -> kit.Episode:
    return kit.Episode(ticks=arenas.TICKS, deaths=attrgetter("restarts"), stage=stage, **details)


def _lone_episode(species: str, unit: str) -> kit.Episode:
    def apart(genomes: kit.Array, arena: kit.Arena) -> Rules:
        return arenas.alone(species, genomes, arena, len(genomes), BRAIN)

    stage = partial(arenas.room_among_targets, species)
    return _episode(stage, apart=apart, gain=attrgetter("meals"), unit=unit, meets_residents=False)


def _assay(name: str, species: str, score: Score, steering: Pilot, **details: Any) -> kit.Assay:
    def driven(pilot: Pilot, genomes: kit.Array, arena: kit.Arena) -> float:
        return score(species, pilot, genomes, arena) if len(genomes) else 0.0

    def scripted(pilot: Pilot, arena: kit.Arena) -> float:
        unread_genome = np.zeros((1, arena.params.genome(arena.params.herbivore).length), np.int16)
        return driven(pilot, unread_genome, arena)

    return kit.Assay(
        name,
        species,
        partial(driven, BRAIN),
        sample_size=32,
        yardsticks={
            DRIVING_STRAIGHT: partial(scripted, STRAIGHT),
            SCRIPTED_STEERING: partial(scripted, steering),
        },
        knockouts={BLINDING: partial(driven, BLINDED)},
        **details,
    )


FORAGING = _assay(
    "foraging",
    "herbivore",
    _meals_alone,
    Pilot(turn=1, colour=GREEN),
    unit="meals in 1,000 ticks",
    show=partial(arenas.among_targets, "herbivore"),
    episode=_lone_episode("herbivore", "meals"),
)
HUNTING = _assay(
    "hunting",
    "carnivore",
    _meals_alone,
    Pilot(turn=1, colour=BLUE),
    unit="catches in 1,000 ticks",
    against="prey that drive straight",
    show=partial(arenas.among_targets, "carnivore"),
    episode=_lone_episode("carnivore", "catches"),
)
WILD_HUNTING = _assay(
    "wild-hunting",
    "carnivore",
    _catches,
    Pilot(turn=1, colour=BLUE),
    unit="catches in 1,000 ticks",
    headline=False,
    against="herbivores with random genes",
    show=partial(_in_the_wild, "carnivore"),
    episode=_episode(partial(arenas.join_the_wild, "carnivore"), gain=attrgetter("meals"), unit="catches"),
)
ESCAPING = _assay(
    "escaping",
    "herbivore",
    _ticks_uncaught,
    Pilot(turn=-1, colour=RED),
    unit="ticks between captures",
    headline=False,
    against="carnivores with random genes",
    show=partial(_in_the_wild, "herbivore"),
    episode=_episode(partial(arenas.join_the_wild, "herbivore")),
)
ASSAYS = (FORAGING, HUNTING, WILD_HUNTING, ESCAPING)
