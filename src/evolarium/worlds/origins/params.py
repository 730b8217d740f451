"""The parameters and the genome of Origins. Lengths are in pixels."""

import math
from typing import Literal

from evolarium import kit

WIDTH, HEIGHT, PATCH = 1200.0, 680.0, 20.0
LONGEST_SIGHT = 80.0
SIZE, DIET, GUT, TOP_SPEED, SIGHT, CHOOSINESS = range(6)
"""The first genes. Only animals with two parents have the last, and alleles after it."""
HIDDEN, MOST_LINKS = 8, 32
LINKS = -1 - 3 * MOST_LINKS
"""Where the brain begins, with its count of links: from the end, since bodies differ in length."""
SENSES = {
    "energy_sense": (0.0, 1.0),
    "food_here": (0.0, 1.5),
    "food_ahead": (-1.0, 0.5),
    "food_right": (-1.0, 1.0),
    "weaker_ahead": (-1.0, 1.0),
    "weaker_right": (-1.0, 1.0),
    "stronger_ahead": (-1.0, 1.0),
    "stronger_right": (-1.0, 1.0),
    "equals_ahead": (-1.0, 1.0),
    "equals_right": (-1.0, 1.0),
    "equals_turn": (-1.0, 1.0),
}
ACTIONS = {"pace": (-1.0, 1.0), "turn": (-1.0, 1.0)}
INPUTS = ("always", *(name.removesuffix("_sense").replace("_", " ") for name in SENSES))


class LandParams(kit.Group):
    layout: Literal["plains", "islands", "wild"] = kit.param(
        "plains", "Broad plains, islands of green in a desert, or a landscape drawn from the seed"
    )
    plants: int = kit.param(2, "Sorts of plant, each in a region of its own", low=1, high=3)
    regrowth: float = kit.param(
        0.005, "Share of its missing height that a plant regains", low=0, high=0.1, unit="per tick", live=True
    )
    cover: float = kit.param(
        0.15, "Plants taller than this hide an animal from stronger ones", low=0, high=1, live=True
    )
    seasons: float = kit.param(
        0.0,
        "How far fertility swings with the seasons, which sweep from west to east",
        low=0,
        high=1,
        live=True,
    )
    year: int = kit.param(20_000, "Length of a year", low=100, high=1_000_000, unit="ticks", live=True)


class BiteParams(kit.Group):
    chance: float = kit.param(
        8.0, "Scales the chance that a bite kills; 0 for no biting", low=0, high=100, live=True
    )
    confusion: float = kit.param(0.3, "How much each further prey nearby confuses", low=0, high=10, live=True)
    meat: float = kit.param(
        0.8, "Share of a kill's energy that a pure hunter gains", low=0, high=1, live=True
    )
    meal: int = kit.param(40, "How long a kill takes to eat", low=0, high=1000, unit="ticks", live=True)


class MatingParams(kit.Group):
    sexual: bool = kit.param(
        False, "Whether animals have two parents, pairs of alleles and a gene for choosiness"
    )
    strength: float = kit.param(
        12.0, "With two parents: how much choosiness counts; 0 for random mating", low=0, high=100, live=True
    )
    radius: float = kit.param(
        160.0, "With two parents: how far away a partner may be", low=1, high=1000, unit="px", live=True
    )


class MutationParams(kit.Group):
    rate: float = kit.param(
        0.3, "Chance that a gene of the body shifts, or with two parents an allele", low=0, high=1, live=True
    )
    step: float = kit.param(0.06, "Standard deviation of that shift", low=0, high=1, live=True)
    weight: float = kit.param(0.1, "Chance that a link's weight shifts", low=0, high=1, live=True)
    add: float = kit.param(0.08, "Chance of a new link", low=0, high=1, live=True)
    lose: float = kit.param(0.01, "Chance that a link is lost", low=0, high=1, live=True)
    split: float = kit.param(0.02, "Chance that a new neuron splits a link", low=0, high=1, live=True)


class OriginsParams(kit.Params):
    founders: int = kit.param(500, "Animals at the start, at scale 1", low=0, high=10_000, unit="animals")
    lifespan: int = kit.param(
        1500, "Age at which an animal dies", low=10, high=100_000, unit="ticks", live=True
    )
    land: LandParams = LandParams()
    bite: BiteParams = BiteParams()
    mating: MatingParams = MatingParams()
    mutation: MutationParams = MutationParams()

    @property
    def size(self) -> tuple[float, float]:
        """Whole patches, and never too small a torus for the longest sight."""
        width, height = (PATCH * round(side * math.sqrt(self.scale) / PATCH) for side in (WIDTH, HEIGHT))
        return max(width, 2 * LONGEST_SIGHT), max(height, 2 * LONGEST_SIGHT)


def brain(params: OriginsParams) -> kit.LinkGenes:
    rates = params.mutation
    return kit.LinkGenes(
        INPUTS,
        list(ACTIONS),
        hidden=HIDDEN,
        links=MOST_LINKS,
        rate=rates.weight,
        add=rates.add,
        lose=rates.lose,
        split=rates.split,
    )


def genome(params: OriginsParams) -> kit.Parts:
    rate, step = params.mutation.rate, params.mutation.step
    body = {
        "size": kit.Trait(0.6, 2.5, start=1, step=step, by_factor=True),
        "diet": kit.Trait(0, 1, start=0.4, step=step),
        "gut": kit.Trait(0, 1, start=0.5, step=step),
        "top_speed": kit.Trait(0.5, 6, start=2, step=step, by_factor=True),
        "sight": kit.Trait(15, LONGEST_SIGHT, start=40, step=step, by_factor=True),
    }
    if not params.mating.sexual:
        return kit.Parts(body=kit.Traits(body, rate=rate), brain=brain(params))
    body["choosiness"] = kit.Trait(0, 1, start=0, step=step)
    loci = {name: kit.Loci(trait, 2) for name, trait in body.items()}
    return kit.Parts(body=kit.Diploid(loci, rate=rate), brain=brain(params))
