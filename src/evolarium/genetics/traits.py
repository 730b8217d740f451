"""Named genes, each with a range and a way of mutating of its own."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.model.genome import Genome, check_probabilities
from evolarium.engine.portable import exp
from evolarium.engine.random import fill_uniform, normal, uniform

_LOW, _HIGH, _STEP, _BY_FACTOR, _RATE = range(5)


@dataclass(frozen=True)
class Trait:
    """One gene of `Traits`, from `low` to `high`."""

    low: float
    high: float
    _: KW_ONLY
    start: float | None = None
    """What every founder has. By default each draws its own."""
    step: float | None = None
    """The standard deviation of a mutation. By default a twentieth of the range, or 0.05 `by_factor`."""
    by_factor: bool = False
    """Mutate the logarithm, as suits a size or a speed."""

    def __post_init__(self) -> None:
        if not -math.inf < self.low <= self.high < math.inf:
            raise ValueError(f"A trait goes from low to high, not from {self.low} to {self.high}.")
        if self.start is not None and not self.low <= self.start <= self.high:
            raise ValueError(f"start must be from {self.low} to {self.high}, not {self.start}.")
        if self.step is not None and not 0 <= self.step < math.inf:
            raise ValueError(f"step must be 0 or more, not {self.step}.")
        if self.by_factor and self.low <= 0:
            raise ValueError(
                f"A trait that mutates by a factor must stay above 0, not go down to {self.low}."
            )


class Traits(Genome):
    """Named genes, each with its own range. In a mutation each takes a step with probability `rate`."""

    dtype = np.float32

    def __init__(self, traits: Mapping[str, Trait], *, rate: float = 0.3) -> None:
        check_probabilities(rate=rate)
        if not traits or not all(isinstance(trait, Trait) for trait in traits.values()):
            raise TypeError('Traits takes one or more, as in {"size": kit.Trait(1, 5)}.')
        self.names, self.length = tuple(traits), len(traits)
        self._starts = [trait.start for trait in traits.values()]
        self._table = np.array(
            [(one.low, one.high, step_of(one), one.by_factor, rate) for one in traits.values()], np.float64
        )
        self.low, self.high = float(self._table[:, _LOW].min()), float(self._table[:, _HIGH].max())
        self.mutation_kernel = _mutate, self._table

    def gene_ranges(self) -> tuple[Array, Array]:
        return self._table[:, _LOW], self._table[:, _HIGH]

    def draw(self, key: int, ids: Array) -> Array:
        chances, (low, high) = np.empty((len(ids), self.length)), self.gene_ranges()
        fill_uniform(key, ids, chances)
        genomes: Array = (low + (high - low) * chances).astype(self.dtype)
        for gene, start in enumerate(self._starts):
            if start is not None:
                genomes[:, gene] = start
        return genomes


def check_shape(genome: Genome, genomes: Array, count: int) -> None:
    """Kernels check nothing, so this stands before them."""
    if np.shape(genomes) != (count, genome.length):
        raise ValueError(f"These genomes must have shape {(count, genome.length)}, not {np.shape(genomes)}.")


def step_of(trait: Trait) -> float:
    return 0.05 * (1 if trait.by_factor else trait.high - trait.low) if trait.step is None else trait.step


@helper
def _mutate_one(genes: Array, key: int, identity: int, table: Array) -> None:
    for gene in range(len(table)):
        if uniform(key, identity, 2 * gene) < table[gene, _RATE]:
            step = table[gene, _STEP] * normal(key, identity, 2 * gene + 1)
            value = genes[gene] * exp(step) if table[gene, _BY_FACTOR] else genes[gene] + step
            genes[gene] = min(max(value, table[gene, _LOW]), table[gene, _HIGH])


@kernel
def _mutate(genomes: Array, key: int, ids: Array, table: Array) -> None:
    for row in range(len(ids)):
        _mutate_one(genomes[row], key, ids[row], table)
