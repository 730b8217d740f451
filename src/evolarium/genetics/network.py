"""The weights of a layered neural network."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.genome import Genome, check_probabilities
from evolarium.engine.portable import log
from evolarium.engine.random import normal, uniform, uniform_pair


class NetworkGenes(Genome):
    """Whole-number weights within ±`limit` for fully connected `layers`, given as sizes, inputs first.

    They are stored layer by layer, then neuron by neuron. In a mutation each weight, with probability
    `rate`, gains a normal step with standard deviation `step`, and is rounded and clipped.
    """

    dtype = np.int16

    def __init__(
        self, layers: Sequence[int], *, limit: int = 1000, rate: float = 0.01, step: float = 400
    ) -> None:
        check_probabilities(rate=rate)
        self.layers = tuple(layers)
        self.length = sum(inputs * neurons for inputs, neurons in pairwise(layers))
        self.low, self.high = -limit, limit
        self.mutation_kernel = (_mutate, float(rate), float(step), float(limit)) if rate > 1e-15 else ()

    def matrices(self, genome: Array) -> list[Array]:
        """One genome as a (neurons, inputs) matrix for each layer."""
        shapes = [(neurons, inputs) for inputs, neurons in pairwise(self.layers)]
        parts = np.split(genome, np.cumsum([neurons * inputs for neurons, inputs in shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def gene_name(self, gene: int) -> str:
        for layer, (inputs, neurons) in enumerate(pairwise(self.layers)):
            if gene < inputs * neurons:
                target, source = divmod(gene, inputs)
                return f"weight from {self._neuron(layer, source)} to {self._neuron(layer + 1, target)}:"
            gene -= inputs * neurons
        raise IndexError("There is no such weight.")

    def _neuron(self, layer: int, place: int) -> str:
        if layer in (0, len(self.layers) - 1):
            return f"{'output' if layer else 'input'} {place + 1}"
        return f"neuron {place + 1} of hidden layer {layer}"

    def draw(self, key: int, ids: Array) -> Array:
        genomes = np.empty((len(ids), self.length), self.dtype)
        _draw(genomes, key, ids, int(self.high))
        return genomes


@kernel
def _draw(genomes: Array, key: int, ids: Array, limit: int) -> None:
    length = genomes.shape[1]
    for row in range(len(ids)):
        for weight in range(0, length, 2):
            first, second = uniform_pair(key, ids[row], weight)
            genomes[row, min(weight + 1, length - 1)] = int(second * (2 * limit + 1)) - limit
            genomes[row, weight] = int(first * (2 * limit + 1)) - limit


@kernel
def _mutate(genomes: Array, key: int, ids: Array, rate: float, step: float, limit: float) -> None:
    # The gaps between mutated weights are geometric, which saves a draw for every weight.
    gap_scale = 1.0 / log(1.0 - rate) if rate < 1 else 0.0
    for row in range(len(ids)):
        weight, draw = -1, 0
        while True:
            weight += 1 + int(log(1.0 - uniform(key, ids[row], draw)) * gap_scale)
            if weight >= genomes.shape[1]:
                break
            moved = np.floor(genomes[row, weight] + step * normal(key, ids[row], draw + 1) + 0.5)
            genomes[row, weight] = min(max(moved, -limit), limit)
            draw += 2
