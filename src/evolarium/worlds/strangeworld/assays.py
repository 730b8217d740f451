"""How StrangeWorld's genomes are scored: alone among targets, and among a run's own prey or hunters."""

import math
from functools import partial
from operator import attrgetter
from typing import Any

from evolarium import kit
from evolarium.worlds.strangeworld import arenas, scripts
from evolarium.worlds.strangeworld.state import BLUE, GREEN, RED

DRIVING_STRAIGHT, SCRIPTED_STEERING, BLINDING = "driving straight", "scripted steering", "antennas blinded"
_SAMPLE, _FEWEST_TRIALS = 32, 128


def _meals_alone(attempt: kit.Attempt) -> float:
    """The mean meals of lone trials. Every genome has as many as any other, and each trial its own draws."""
    species, genomes = attempt.species, attempt.genomes
    count = len(genomes) * math.ceil(_FEWEST_TRIALS / len(genomes))
    world = attempt.control(arenas.alone(species, genomes, attempt.arena, count)).run(arenas.TICKS)
    return arenas.meals_of(world, species) / len(world.species[species])


def _catches(attempt: kit.Attempt) -> float:
    world = attempt.run()
    return float(world.herbivores_eaten / len(world.carnivores))


def _ticks_uncaught(attempt: kit.Attempt) -> float:
    world = attempt.run()
    return float(len(world.herbivores) * arenas.TICKS / max(1, world.herbivores_eaten))


def _episode(steering: kit.Hook, **details: Any) -> kit.Episode:
    return kit.Episode(
        ticks=arenas.TICKS,
        deaths=attrgetter("restarts"),
        scripts={DRIVING_STRAIGHT: scripts.STRAIGHT, SCRIPTED_STEERING: steering},
        knockouts={BLINDING: scripts.BLINDED},
        decided_in=scripts.DECIDED_IN,
        **details,
    )


def _alone(species: str, colour: int, unit: str) -> kit.Episode:
    return _episode(
        scripts.steering(colour, turn=1),
        stage=partial(arenas.room_among_targets, species),
        apart=partial(arenas.apart, species),
        score=_meals_alone,
        gain=attrgetter("meals"),
        unit=unit,
        meets_residents=False,
    )


def _in_the_wild(species: str, steering: kit.Hook, **details: Any) -> kit.Episode:
    stage = partial(arenas.wild, species)
    return _episode(steering, stage=stage, places=arenas.IN_THE_WILD[species], **details)


FORAGING = kit.episode_assay(
    "foraging",
    "herbivore",
    _alone("herbivore", GREEN, "meals"),
    unit="meals in 1,000 ticks",
    sample_size=_SAMPLE,
    show=partial(arenas.among_targets, "herbivore"),
)
HUNTING = kit.episode_assay(
    "hunting",
    "carnivore",
    _alone("carnivore", BLUE, "catches"),
    unit="catches in 1,000 ticks",
    sample_size=_SAMPLE,
    against="prey that drive straight",
    show=partial(arenas.among_targets, "carnivore"),
)
WILD_HUNTING = kit.episode_assay(
    "wild-hunting",
    "carnivore",
    _in_the_wild(
        "carnivore", scripts.steering(BLUE, turn=1), score=_catches, gain=attrgetter("meals"), unit="catches"
    ),
    unit="catches in 1,000 ticks",
    headline=False,
    sample_size=_SAMPLE,
    against="herbivores with random genes",
)
ESCAPING = kit.episode_assay(
    "escaping",
    "herbivore",
    _in_the_wild("herbivore", scripts.steering(RED, turn=-1), score=_ticks_uncaught),
    unit="ticks between captures",
    headline=False,
    sample_size=_SAMPLE,
    against="carnivores with random genes",
)
ASSAYS = (FORAGING, HUNTING, WILD_HUNTING, ESCAPING)
