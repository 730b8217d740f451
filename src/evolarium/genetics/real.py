"""Real-valued DNA."""

from collections.abc import Sequence

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.genome import Genome, check_probabilities
from evolarium.engine.random import normal, uniform_pair


class RealGenes(Genome):
    """Doubles from `low` to `high`. `genes` is their names or their number.

    A child of two takes each gene from either parent. In a mutation each gene is, with probability
    `redraw`, drawn anew; then with probability `rescale` multiplied by a number within 1 ± `rescale_by`;
    then with probability `nudge` moved by a normal step of `nudge_by`; and last clipped.
    """

    dtype = np.float64

    def __init__(
        self,
        genes: int | Sequence[str],
        low: float = -1.0,
        high: float = 1.0,
        *,
        nudge: float = 0.0,
        nudge_by: float = 0.1,
        redraw: float = 0.0,
        rescale: float = 0.0,
        rescale_by: float = 0.5,
    ) -> None:
        if isinstance(genes, int):
            self.length = genes
        else:
            self.names = (genes,) if isinstance(genes, str) else tuple(genes)
            self.length = len(self.names)
        if not low <= high:
            raise ValueError(f"Genes go from low to high, not from {low} to {high}.")
        check_probabilities(nudge=nudge, redraw=redraw, rescale=rescale)
        self.low, self.high = float(low), float(high)
        rates = float(redraw), float(rescale), float(rescale_by), float(nudge), float(nudge_by)
        self.mutation_kernel = _mutate, self.low, self.high, *rates


@kernel
def _mutate(
    genomes: Array, key: int, ids: Array, low: float, high: float, redraw: float, rescale: float,
    rescale_by: float, nudge: float, nudge_by: float,
) -> None:  # fmt: skip
    for row in range(len(ids)):
        for gene in range(genomes.shape[1]):
            value = genomes[row, gene]
            chance, amount = uniform_pair(key, ids[row], 4 * gene)
            if chance < redraw:
                value = low + (high - low) * amount
            chance, amount = uniform_pair(key, ids[row], 4 * gene + 1)
            if chance < rescale:
                value *= 1.0 + rescale_by * (2.0 * amount - 1.0)
            if nudge > 0 and uniform_pair(key, ids[row], 4 * gene + 2)[0] < nudge:
                value += nudge_by * normal(key, ids[row], 4 * gene + 3)
            genomes[row, gene] = min(max(value, low), high)
