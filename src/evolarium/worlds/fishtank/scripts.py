"""What drives a fish in place of its own genes, and what can be taken from it.

A fish's brain is a weighted sum of its urges. So a script is a set of weights, and a knock-out zeroes one.
"""

from collections.abc import Mapping

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank.state import chromosome, with_weights

Weights = Mapping[str, float]
WANDERING: Weights = {}
FLOCKING: Weights = {"cohesion": 2, "separation": 4, "alignment": 4}
FOR_FOOD: Weights = {"food": 7}


def scripted(species: str, arena: kit.Arena, weights: Weights) -> kit.Array:
    """One genome with these weights, and all others at zero."""
    genome = chromosome(species, arena.params)
    return with_weights(genome, np.zeros((1, genome.length), np.int8), weights)


def without(gene: str, species: str, genomes: kit.Array, arena: kit.Arena) -> kit.Array:
    return with_weights(chromosome(species, arena.params), genomes, {gene: 0})
