"""Chromosomes of signed bytes."""

from collections.abc import Sequence

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.genome import Genome
from evolarium.engine.random import uniform, uniform_pair

_MOST_LOOSE_GENES = 8
"""With more, a cut so seldom parts two neighbours that an idle gene spreads with a selected one."""


class ByteGenes(Genome):
    """One signed byte for each name, in 4.4 fixed point: the value is the byte times `unit`, 1/16.

    A mutation replaces one random byte with a random value. A crossover cuts between two random
    bytes and joins the first parent's head to the second's tail, with no mutation.
    """

    dtype = np.int8
    low, high, unit = -128, 127, 1 / 16
    mutates_after_crossing = False

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.length = tuple(names), len(names)
        self.has_linked_genes = self.length > _MOST_LOOSE_GENES
        self.mutation_kernel, self.crossover_kernel = (_replace_one_byte,), (_join_tails,)


@kernel
def _replace_one_byte(genomes: Array, key: int, ids: Array) -> None:
    for row in range(len(ids)):
        place, value = uniform_pair(key, ids[row], 0)
        genomes[row, int(place * genomes.shape[1])] = int(value * 256) - 128


@kernel
def _join_tails(children: Array, second: Array, key: int, matings: Array) -> None:
    length = children.shape[1]
    for row in range(len(matings)):
        cut = 1 + int(uniform(key, matings[row], 0) * (length - 1))
        for gene in range(cut, length):
            children[row, gene] = second[row, gene]
