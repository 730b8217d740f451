"""How StrangeWorld's genomes are scored: alone among targets, and among a run's own prey."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.strangeworld import trials
from evolarium.worlds.strangeworld.params import StrangeParams
from evolarium.worlds.strangeworld.reserve import Reserve, open_reserve
from evolarium.worlds.strangeworld.state import BLUE, GREEN
from evolarium.worlds.strangeworld.trials import BLINDED, BRAIN, STEERING, STRAIGHT

DRIVING_STRAIGHT, SCRIPTED_STEERING, BLINDING = "driving straight", "scripted steering", "antennas blinded"
_FEWEST_TRIALS = 128
_SHOWN_ANIMALS = 8
_WILD_HUNTERS, _WILD_PREY = 64, 300


def _meals_alone(species: str, pilot: int, genomes: kit.Array, arena: kit.Arena) -> float:
    """The mean meals of lone trials. Every genome has as many as any other, and each trial its own draws."""
    if not len(genomes):
        return 0.0
    params: StrangeParams = arena.params
    hunts = species == "carnivore"
    count = len(genomes) * math.ceil(_FEWEST_TRIALS / len(genomes))
    course = trials.Course(
        colour=BLUE if hunts else GREEN,
        target_radius=params.herbivore.radius if hunts else params.food.radius,
        target_speed=trials.PREY_SPEED if hunts else 0.0,
        pilot=pilot,
        absolute=params.brain.absolute,
        trials=count,
    )
    body = params.carnivore if hunts else params.herbivore
    key, meals = kit.Random(arena.seed).key("trials"), 0
    for first in range(0, count, lanes.WIDTH):
        entrants = genomes[np.arange(first, first + lanes.WIDTH) % len(genomes)]
        weights = np.ascontiguousarray(entrants.T, np.int16)
        meals += trials.run_trials(weights, first, body, params.brain, course, key)
    return meals / count


def _show_alone(species: str, genomes: kit.Array, arena: kit.Arena) -> Reserve:
    """The lone arena's targets, with a few animals at once so that there is something to see."""
    hunts = species == "carnivore"
    food = 0 if hunts else trials.TARGETS
    changes: dict[str, Any] = {
        "scale": 1,
        "field": {"width": trials.SIDE, "height": trials.SIDE, "walls": False},
        "food": {"initial": food, "cap": food, "rate": food},
        "herbivore.founders": trials.TARGETS if hunts else _SHOWN_ANIMALS,
        "carnivore.founders": _SHOWN_ANIMALS if hunts else 0,
    }
    if hunts:
        changes["herbivore"] = {"top_speed": trials.PREY_SPEED, "living_cost": 0, "move_cost": 0}
    return open_reserve(arena, {species: genomes}, changes, {"herbivore": STRAIGHT} if hunts else {})


def _wild(pilot: int, genomes: kit.Array, arena: kit.Arena) -> Reserve:
    """Hunters among the run's prey or, with no run, among random prey."""
    genes = {"carnivore": genomes}
    if len(prey := arena.residents.get("herbivore", ())):
        genes["herbivore"] = np.asarray(prey)
    changes = {"herbivore.founders": _WILD_PREY, "carnivore.founders": _WILD_HUNTERS}
    return open_reserve(arena, genes, changes, {"carnivore": pilot})


def _catches_in_the_wild(pilot: int, genomes: kit.Array, arena: kit.Arena) -> float:
    if not len(genomes):
        return 0.0
    world = _wild(pilot, genomes, arena).run(trials.TICKS)
    return world.herbivores_eaten / len(world.carnivores)


def _scripted(score: Callable[..., float], pilot: int, arena: kit.Arena) -> float:
    unread_genome = np.zeros((1, arena.params.genome(arena.params.herbivore).length), np.int16)
    return score(pilot, unread_genome, arena)


def _assay(name: str, species: str, score: Callable[..., float], **details: Any) -> kit.Assay:
    return kit.Assay(
        name,
        species,
        partial(score, BRAIN),
        sample_size=32,
        yardsticks={
            DRIVING_STRAIGHT: partial(_scripted, score, STRAIGHT),
            SCRIPTED_STEERING: partial(_scripted, score, STEERING),
        },
        knockouts={BLINDING: partial(score, BLINDED)},
        **details,
    )


FORAGING = _assay(
    "foraging",
    "herbivore",
    partial(_meals_alone, "herbivore"),
    unit="meals in 1,000 ticks",
    show=partial(_show_alone, "herbivore"),
)
HUNTING = _assay(
    "hunting",
    "carnivore",
    partial(_meals_alone, "carnivore"),
    unit="catches in 1,000 ticks",
    show=partial(_show_alone, "carnivore"),
)
WILD_HUNTING = _assay(
    "wild-hunting",
    "carnivore",
    _catches_in_the_wild,
    unit="catches in 1,000 ticks",
    headline=False,
    show=partial(_wild, BRAIN),
)
ASSAYS = (FORAGING, HUNTING, WILD_HUNTING)
