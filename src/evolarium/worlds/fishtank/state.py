"""What is in the tank: fish, their corpses and plant food."""

from collections.abc import Mapping

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank.params import TankParams

SPECIES = ("tetra", "angelfish", "shark")

INFANT, ADULT, MATURE, DEAD = range(4)
STAGE_NAMES = ("infant", "adult", "mature", "dead")

# A chromosome holds one weight for each urge, in this order.
COHESION, SEPARATION, ALIGNMENT, FOOD, MATE, FLEE, FIRST_STRANGER = range(7)
URGE_NAMES = ("cohesion", "separation", "alignment", "food", "mate", "flee")
MOST_URGES = FIRST_STRANGER + len(SPECIES) - 1

FULL = 100.0
FULL_STEERING = 4.0
"""A weighted sum of this length asks for top acceleration."""
NONE = -1


def strangers(species: str) -> list[str]:
    return [other for other in SPECIES if other != species]


def chromosome(species: str, params: TankParams) -> kit.ByteGenes:
    others = strangers(species) if params.neighbours == "genes" else []
    return kit.ByteGenes([*URGE_NAMES, *(f"{other}_cohesion" for other in others)])


def with_weights(genome: kit.Genome, genomes: kit.Array, weights: Mapping[str, float]) -> kit.Array:
    """A copy of `genomes` with some weights replaced, where this kind of genome has them."""
    changed = genomes.copy()
    for place, name in enumerate(genome.names):
        if name in weights:
            changed[:, place] = round(weights[name] / genome.unit)
    return changed


class Edible(kit.Population):
    x = kit.Column(meaning="Position", unit="tank units")
    y = kit.Column(meaning="Position", unit="tank units")
    gone = kit.Column(np.bool_, scratch=True)
    """Eaten or dissolved in this tick. Rows stay put until its end, so that the grids stay true."""
    winner = kit.Column(np.int32, NONE, scratch=True)
    """While a meal or a mating is contested, the row of the fish with the best draw so far."""


class Morsels(Edible):
    """Plant food, and the base of corpses."""

    since = kit.Column(np.int64, meaning="When it appeared", unit="tick")


class Corpses(Morsels):
    """Dead fish, under the ids they had in life. They lie still: `vx` tells which way they face."""

    vx = kit.Column(meaning="Its last speed to the right", unit="tank units a tick")
    growth = kit.Column(meaning="How far it had grown", unit="0 to 1")


class Fish(kit.Organisms, Edible):
    vx = kit.Column(meaning="Velocity", unit="tank units a tick")
    vy = kit.Column(meaning="Velocity", unit="tank units a tick")
    ax = kit.Column(meaning="Steering, smoothed over ticks", unit="tank units a tick²")
    ay = kit.Column(meaning="Steering, smoothed over ticks", unit="tank units a tick²")
    stage = kit.Column(np.int8, INFANT, meaning="0 infant, 1 adult, 2 mature")
    energy = kit.Column(meaning="It starves at 0", unit="points, up to 100")
    growth = kit.Column(meaning="From 0 at birth to 1 in an adult", unit="0 to 1")
    longevity = kit.Column(default=1, meaning="Its own lifespan", unit="times the species'")
    busy = kit.Column(np.int32, meaning="Time until it can bite again", unit="ticks")
    cooldown = kit.Column(np.int32, meaning="Time until it can be mature again", unit="ticks")
    meals = kit.Column(np.int32, meaning="Meals in its life", unit="meals")
    target = kit.Column(np.int64, NONE, meaning="With `steering.keep_target`, its food, or -1", unit="id")
    target_x = kit.Column(meaning="Where that was last seen", unit="tank units")
    target_y = kit.Column(meaning="Where that was last seen", unit="tank units")

    urges = kit.Column(
        width=2 * MOST_URGES,
        scratch=True,
        meaning="The x and y of each urge before its weight, in the order of the genes",
        unit="-2 to 2",
    )
    sum_x = kit.Column(scratch=True, meaning="The weighted sum of its urges", unit="4 is full steering")
    sum_y = kit.Column(scratch=True, meaning="The weighted sum of its urges", unit="4 is full steering")
    noise_x = kit.Column(scratch=True)
    noise_y = kit.Column(scratch=True)
    food_slot = kit.Column(np.int32, scratch=True)
    """With `steering.keep_target`, where its food is in the grid."""
    choice = kit.Column(np.int32, NONE, scratch=True)
    """During meals, the grid slot of the food it bites; during matings, the row of the fish it courts."""
    choosers = kit.Column(np.int32, scratch=True)
    """Room to list the rows that have a `choice`."""
    crossing = kit.Column(np.int64, scratch=True)
    """Room to list, two by two, the rows of the pairs whose young cross over."""
    mutating = kit.Column(np.int64, scratch=True)


SENSES = {"urges": (-2.0, 2.0)}
LONGEST_SUM = 2 * FULL_STEERING
ACTIONS = dict.fromkeys(("sum_x", "sum_y"), (-LONGEST_SUM, LONGEST_SUM))
STEERING = kit.Steering("sum_x", "sum_y", strength=FULL_STEERING, full=FULL_STEERING)

VISIBLE = ("vx", "vy", "stage")
"""What a grid shows of each fish, beside its place."""
GAPS = ("food_gap", "mate_gap")
"""Also by slot: no food, or no mate, was nearer than this before the move. Most fish then look no more."""
