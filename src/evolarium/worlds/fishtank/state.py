"""What is in the tank: fish, their corpses and plant food."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank.params import Hunter, Prey, TankParams, Traits

SPECIES = ("tetra", "angelfish", "shark")

INFANT, ADULT, MATURE, DEAD = range(4)
STAGE_NAMES = ("infant", "adult", "mature", "dead")

# A chromosome holds one weight for each urge, in this order.
COHESION, SEPARATION, ALIGNMENT, FOOD, MATE, FLEE, FIRST_STRANGER = range(7)
URGE_NAMES = ("cohesion", "separation", "alignment", "food", "mate", "flee")
MOST_URGES = FIRST_STRANGER + len(SPECIES) - 1

FULL = 100.0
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
    x = kit.Column()
    y = kit.Column()
    gone = kit.Column(np.bool_, scratch=True)
    """Eaten or dissolved in this tick. Rows stay put until its end, so that the grids stay true."""
    winner = kit.Column(np.int32, NONE, scratch=True)
    """While a meal or a mating is contested, the row of the fish with the best draw so far."""


class Morsels(Edible):
    """Plant food, and the base of corpses."""

    since = kit.Column(np.int64)


class Corpses(Morsels):
    """Dead fish, under the ids they had in life. They lie still: `vx` tells which way they face."""

    vx = kit.Column()
    growth = kit.Column()


class Fish(kit.Organisms, Edible):
    vx = kit.Column()
    vy = kit.Column()
    ax = kit.Column()
    ay = kit.Column()
    stage = kit.Column(np.int8, INFANT)
    energy = kit.Column()
    growth = kit.Column()
    """From 0 at birth to 1 in an adult."""
    longevity = kit.Column(default=1)
    """Its own lifespan, as a multiple of the species'."""
    busy = kit.Column(np.int32)
    """Ticks until it can bite again."""
    cooldown = kit.Column(np.int32)
    """Ticks until it can be mature again."""
    meals = kit.Column(np.int32)
    target = kit.Column(np.int64, NONE)
    """With `steering.keep_target`, the id of its food, and where that was last seen."""
    target_x = kit.Column()
    target_y = kit.Column()

    urges = kit.Column(width=2 * MOST_URGES, scratch=True)
    """The x and y of each steering vector, before its weight."""
    sum_x = kit.Column(scratch=True)
    sum_y = kit.Column(scratch=True)
    noise_x = kit.Column(scratch=True)
    noise_y = kit.Column(scratch=True)
    by_place = kit.Column(np.int32, scratch=True)
    """All rows in the grid's order. Fish that follow one another there look at the same memory."""
    food_slot = kit.Column(np.int32, scratch=True)
    food_gap = kit.Column(scratch=True)
    mate_gap = kit.Column(scratch=True)
    """No food, or no mate, was nearer than this before the move. Most fish then need no second look."""
    choice = kit.Column(np.int32, scratch=True)
    """The grid slot of the food it bites, and later the row of the fish it courts."""
    choosers = kit.Column(np.int32, scratch=True)


@dataclass(eq=False)
class Shoal:
    """One species with all that its rules need."""

    fish: Fish
    corpses: Corpses
    grid: kit.Grid
    """The living (kind 0) and the dead (kind 1), as they were at the start of the tick."""
    settings: Traits
    traits: Traits
    """`settings` cut to what all species have, so that one compiled kernel serves them all."""
    crowding: float
    floor: int
    slots: int = 0
    mature: int = 0
    """How many slots of the grid are in use, and how many fish in it are ready to mate."""
    prey: "Shoal | None" = None
    predator: "Shoal | None" = None

    @property
    def hunting(self) -> Hunter:
        assert isinstance(self.settings, Hunter)
        return self.settings

    @property
    def predator_sight(self) -> float:
        return self.settings.predator_sight if isinstance(self.settings, Prey) else 0.0
