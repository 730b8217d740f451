"""The network, for sixteen animals at a time: one in each lane.

`signals` has a row of sixteen values for each neuron, layer after layer, inputs first.
"""

from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.strangeworld.params import (
    INPUTS,
    LIMIT,
    MOST_HIDDEN_LAYERS,
    OUTPUTS,
    WIDEST_LAYER,
    BrainParams,
)
from evolarium.worlds.strangeworld.state import Animals

_INPUTS, _OUTPUTS = len(INPUTS), len(OUTPUTS)
_MOST_NEURONS = _INPUTS + MOST_HIDDEN_LAYERS * WIDEST_LAYER + _OUTPUTS
_SIGNALS = _MOST_NEURONS * lanes.WIDTH
"""Room for the signals of the largest brain."""


@kit.helper
def signal(signals: kit.Array, neuron: int) -> Any:
    return lanes.load(signals[np.uint64(neuron)], 0)


@kit.helper
def set_signal(signals: kit.Array, neuron: int, values: Any) -> None:
    lanes.store(signals[np.uint64(neuron)], 0, values)


@kit.helper
def _response(weighted_sum: Any, mean_weight: Any) -> Any:
    divisor = np.where(mean_weight < 0, np.minimum(mean_weight, -1), np.maximum(mean_weight, 1))
    return np.minimum(np.maximum(weighted_sum / divisor, -LIMIT), LIMIT)


@kit.helper
def decide(weights: kit.Array, signals: kit.Array, brain: BrainParams, absolute: bool) -> tuple[Any, Any]:
    """Fill in `signals` from its inputs, and give the rotation and displacement. `weights` is (genes, 16)."""
    gene, first_source, sources = 0, 0, _INPUTS
    for layer in range(brain.hidden_layers + 1):
        first_neuron = first_source + sources
        neurons = brain.width if layer < brain.hidden_layers else _OUTPUTS
        for neuron in range(first_neuron, first_neuron + neurons):
            weighted_sum, weight_sum = lanes.full(0), lanes.full(0)
            for source in range(sources):
                weight = lanes.load(weights[np.uint64(gene + source)], 0)
                weighted_sum += weight * signal(signals, first_source + source)
                weight_sum += weight
            if absolute:  # Apart, to keep a branch out of the loop above.
                weight_sum = lanes.full(0)
                for source in range(sources):
                    weight_sum += abs(lanes.load(weights[np.uint64(gene + source)], 0))
            gene += sources
            set_signal(signals, neuron, _response(weighted_sum, weight_sum / sources))
        first_source, sources = first_neuron, neurons
    return signal(signals, first_source), signal(signals, first_source + 1)


@kit.kernel
def think(start: int, stop: int, animals: Animals, brain: BrainParams, absolute: bool) -> None:
    """Replace each animal's rotation and displacement with what its network now gives."""
    gene_lanes, signals = animals.gene_lanes, lanes.scratch(_SIGNALS).reshape(_MOST_NEURONS, lanes.WIDTH)
    lanes.require_rows(gene_lanes)
    lanes.require_rows(signals)
    inputs = (
        animals.right_red, animals.right_green, animals.right_blue,
        animals.left_red, animals.left_green, animals.left_blue,
        animals.health, animals.rotation, animals.displacement,
    )  # fmt: skip
    for first in range(start, stop, lanes.WIDTH):
        for neuron in range(_INPUTS):
            set_signal(signals, neuron, lanes.load(inputs[neuron], first))
        rotation, displacement = decide(gene_lanes[first // lanes.WIDTH], signals, brain, absolute)
        lanes.store(animals.rotation, first, rotation)
        lanes.store(animals.displacement, first, displacement)


def activations(genome: kit.Array, inputs: kit.Array, brain: BrainParams) -> list[kit.Array]:
    """Every layer's signals in one network, inputs first."""
    signals = np.zeros((sum(brain.layers), lanes.WIDTH), np.float32)
    signals[:_INPUTS, 0] = inputs
    decide(genome[:, np.newaxis], signals, brain, brain.absolute)
    return np.split(signals[:, 0], np.cumsum(brain.layers)[:-1])
