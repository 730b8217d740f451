"""What the engine asks of a genome, and the operators that a birth can record."""

from abc import ABC
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.gene_changes import GeneChange, from_to, moved_back
from evolarium.engine.model.returns import wrong_return
from evolarium.engine.random import fill_uniform, uniform
from evolarium.errors import InputError


class Operator(IntEnum):
    """How a newborn's genome was made. The numbers are stored, so they never change."""

    FOUNDER = 0
    COPY = 1
    MUTATION = 2
    CROSSOVER = 3
    RESCUE = 4
    IMPORT = 5


@kernel
def _take_either(first: Array, second: Array, key: int, matings: Array) -> None:
    for row in range(len(matings)):
        for gene in range(first.shape[1]):
            if uniform(key, matings[row], gene) >= 0.5:
                first[row, gene] = second[row, gene]


class Genome(ABC):
    """A kind of genome: its shape, and how it is drawn, mutated and crossed.

    Genomes are rows of a 2-D array. Every operator is a pure function of its arguments, and draws
    by id. That lets the gene drop repeat a run's inheritance with fresh draws, by changing the key.

    A subclass overrides `mutate`, and `cross` if it likes. To let compiled phases give birth without Python,
    it sets `mutation_kernel` and `crossover_kernel` instead.
    """

    length: int
    dtype: type[np.generic]
    low: float
    high: float
    names: tuple[str, ...] = ()
    """One name for each gene, where genes mean something alone. Their means go into the statistics."""
    unit: float = 1.0
    """What a stored 1 stands for, where genes are shown."""
    is_diploid: bool = False
    has_linked_genes: bool = False
    """Whether named genes tend to be passed on together. A gene drop then keeps the real crossovers."""
    mutates_after_crossing: bool = True
    mutation_kernel: tuple[Any, ...] | None = None
    """`(kernel, *more)`, where `kernel(genomes, key, ids, *more)` mutates each row. Empty for no mutation."""
    crossover_kernel: tuple[Any, ...] = (_take_either,)
    """`(kernel, *more)`, where `kernel(first, second, key, matings, *more)` makes each `first` a child."""

    def draw(self, key: int, ids: Array) -> Array:
        """One random genome for each id, uniform over the genes' range."""
        genomes = np.empty((len(ids), self.length), self.dtype)
        is_whole = np.issubdtype(self.dtype, np.integer)
        batch = max(1, 2**18 // max(1, self.length))
        for start in range(0, len(ids), batch):
            part = ids[start : start + batch]
            chances = np.empty((len(part), self.length))
            fill_uniform(key, part, chances)
            spread = chances * (self.high - self.low + is_whole)
            genomes[start : start + batch] = self.low + (np.floor(spread) if is_whole else spread)
        return genomes

    def mutate(self, genomes: Array, key: int, ids: Array) -> None:
        """Mutate each row in place."""
        if self.mutation_kernel is None:
            raise NotImplementedError(f"{type(self).__name__} needs a mutate method.")
        _require_shape(self, genomes, len(ids))
        if self.mutation_kernel:
            self.mutation_kernel[0](genomes, key, ids, *self.mutation_kernel[1:])

    def cross(self, first: Array, second: Array, key: int, matings: Array) -> Array:
        """One child for each pair of rows; here, each gene from either parent.

        Twins share a mating and have their parents in opposite order.
        """
        children, second = of_shape(self, first, len(matings)).copy(), of_shape(self, second, len(matings))
        self.crossover_kernel[0](children, second, key, matings, *self.crossover_kernel[1:])
        return children

    def gene_ranges(self) -> tuple[Array, Array]:
        """The lowest and the highest value of each gene."""
        return np.full(self.length, self.low), np.full(self.length, self.high)

    def with_genes(self, genomes: Array, values: Mapping[str, float]) -> Array:
        """A copy of the rows, in which these named genes have these values, on the scale that is shown."""
        changed = np.array(genomes, self.dtype)
        for name, value in values.items():
            stored = value / self.unit
            changed[:, self.names.index(name)] = (
                round(stored) if np.issubdtype(self.dtype, np.integer) else stored
            )
        return changed

    def gene_name(self, gene: int) -> str:
        """What the text of a change calls the gene at this position."""
        return self.names[gene].replace("_", " ") if gene < len(self.names) else f"gene {gene}"

    def changes(self, parent: Array, child: Array) -> list[GeneChange]:
        """How one genome differs from its parent's: here, a change for each gene."""
        found = []
        for gene in np.flatnonzero(parent != child).tolist():
            before, after = parent[gene].item(), child[gene].item()
            text = f"{self.gene_name(gene)} {from_to(before * self.unit, after * self.unit)}"
            found.append(GeneChange(text, gene, before, after))
        return found

    def undo(self, genes: Array, change: GeneChange) -> Array:
        """A copy of one genome without one of `changes`. It may be that of a later descendant."""
        undone, gene = genes.copy(), change.place
        low, high = (ends[gene] for ends in self.gene_ranges())
        undone[gene] = moved_back(genes[gene].item(), change.before, change.after, low, high)
        return undone

    def gene_labels(self) -> list[str]:
        """A heading for each gene in a table: its name, or else its number."""
        return [*self.names, *map(str, range(len(self.names), self.length))]

    def reconciled(self, genomes: Array, owner: str) -> Array:
        """Genomes that a person has given, with whatever follows from other genes made exact, or an error."""
        return genomes

    def _pieces(self, key: int) -> "list[Piece]":
        """The stretches that are inherited each by operators of its own: here, the whole."""
        return [Piece(self, slice(0, self.length), key)]


class Piece(NamedTuple):
    genome: Genome
    place: slice
    key: int


class NoGenes(Genome):
    """The genome of a species that has none."""

    length, dtype, low, high, mutation_kernel = 0, np.int8, 0, 0, ()


def _require_shape(genome: Genome, genomes: Any, count: int) -> None:
    """Kernels check no index."""
    if np.shape(genomes) != (count, genome.length):
        raise ValueError(
            f"{type(genome).__name__} needs {count} genomes of {genome.length} genes here, "
            f"not an array of shape {np.shape(genomes)}. Check what its draw and cross return."
        )


def of_shape(genome: Genome, genomes: Any, count: int) -> Array:
    """`genomes` as kernels take them, or an error if they are not `count` of this kind."""
    _require_shape(genome, genomes, count)
    return np.ascontiguousarray(genomes, genome.dtype)


def returned_genomes(genome: Genome, method: Any, genomes: Any, count: int) -> Array:
    """The same, of what a genome's own `draw` or `cross` has returned."""
    if np.shape(genomes) != (count, genome.length):
        raise wrong_return(method, genomes, f"an array of shape {(count, genome.length)}, a genome a row")
    return np.ascontiguousarray(genomes, genome.dtype)


def _mutates(genome: Genome, operator: Operator) -> bool:
    return operator is Operator.MUTATION or (operator is Operator.CROSSOVER and genome.mutates_after_crossing)


def compiled_operators(genome: Genome, operator: Operator) -> tuple[tuple[Any, ...], tuple[Any, ...]] | None:
    """The crossover and the mutation that `inherit` would apply to a piece, or None if one is Python."""
    crosses, mutates, own = operator is Operator.CROSSOVER, _mutates(genome, operator), type(genome)
    if crosses and own.cross is not Genome.cross:
        return None
    if mutates and (own.mutate is not Genome.mutate or genome.mutation_kernel is None):
        return None
    crossover = genome.crossover_kernel if crosses else ()
    mutation = genome.mutation_kernel if mutates else None
    return crossover, mutation or ()


def check_probabilities(**rates: float) -> None:
    for name, rate in rates.items():
        if not 0 <= rate <= 1:
            raise ValueError(f"{name} is a probability, from 0 to 1, not {rate}.")


def inherit(
    genome: Genome, operator: Operator, first: Array, second: Array, key: int, ids: Array, matings: Array,
    crossing_key: int | None = None,
) -> Array:  # fmt: skip
    """The genomes of newborns with parents. `first` is used up; `second` matters to a crossover alone."""
    if operator is Operator.CROSSOVER:
        # A mating is numbered by its first child's id, so its draws need a key of their own.
        children = genome.cross(first, second, (key if crossing_key is None else crossing_key) ^ 1, matings)
        first = returned_genomes(genome, genome.cross, children, len(ids))
    if _mutates(genome, operator):
        mutate: Any = genome.mutate
        returned = mutate(first, key, ids)
        if np.shape(returned) == first.shape and not np.array_equal(returned, first):
            raise wrong_return(mutate, returned, "nothing, and change the rows in place: genomes[:] = ...")
    return first


def checked_genomes(genome: Genome, given: Any, owner: str) -> Array:
    """`given` as an array of genomes, or an error that says why `owner` cannot carry them."""
    try:
        values = np.asarray(given)
    except ValueError:
        values = np.empty(0)
    if values.ndim != 2 or not len(values) or values.dtype.kind not in "iuf":
        raise InputError(f"Genes for {owner} must be one or more lists of {genome.length} numbers.")
    if values.shape[1] != genome.length:
        raise InputError(f"With these settings {owner} has {genome.length} genes, not {values.shape[1]}.")
    is_whole = np.issubdtype(genome.dtype, np.integer)
    low, high = genome.low, genome.high
    if not is_whole:  # A gene at a bound may have been rounded past it when it was stored.
        stored = np.array([low, high], genome.dtype).tolist()
        low, high = min(low, stored[0]), max(high, stored[1])
    wrong = ~((values >= low) & (values <= high))
    if is_whole and values.dtype.kind == "f":
        wrong |= values != np.floor(values)
    if wrong.any():
        allowed = f"{'whole ' if is_whole else ''}numbers from {genome.low:g} to {genome.high:g}"
        raise InputError(f"Genes for {owner} must be {allowed}, not {values[wrong][0]}.")
    if type(genome).gene_ranges is not Genome.gene_ranges:
        _check_each_range(genome, values, owner)
    return np.ascontiguousarray(values, genome.dtype)


def _check_each_range(genome: Genome, values: Array, owner: str) -> None:
    low, high = genome.gene_ranges()
    rounding = 1e-6 * np.maximum(abs(low), abs(high))
    for row, gene in np.argwhere((values < low - rounding) | (values > high + rounding))[:1]:
        name = genome.names[gene] if gene < len(genome.names) else f"number {gene}"
        raise InputError(
            f"The gene {name} of {owner} goes from {low[gene]:g} to {high[gene]:g}, "
            f"so it cannot be {values[row, gene]:g}."
        )
