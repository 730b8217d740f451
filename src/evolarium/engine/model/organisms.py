"""A population that carries genes and has a pedigree."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.compiler.lanes import WIDTH, zeros
from evolarium.compiler.records import Record
from evolarium.engine.model.genome import Genome, checked_genomes, of_shape
from evolarium.engine.model.population import FIRST_BYTES, Column, Population, View
from evolarium.engine.phases import ArrayRef, Call, IntegerRef, note_move
from evolarium.errors import InputError

NOBODY = -1
_REMEMBERED_DEAD = 16


class GenePool(NamedTuple):
    """Some individuals' ids, generations and inherited genomes."""

    id: Array
    generation: Array
    genomes: Array


class BirthBuffer:
    """Room in which compiled phases make newborns."""

    def __init__(self, genome: Genome) -> None:
        young = max(64, FIRST_BYTES // (4 * 8 + 2 * genome.length * np.dtype(genome.dtype).itemsize))
        self.family = np.empty((4, young), np.int64)
        """The rows of their parents and of their other parents, their ids, and their matings."""
        self.genomes = np.empty((2, young, genome.length), genome.dtype)
        self.pieces = [np.empty((2, young, one.length), one.dtype) for one, *_ in genome._pieces(0)]
        """The same, for each part of a genome of parts."""

    def listed(self, row: int) -> Array:
        return self.family[row]  # type: ignore[no-any-return]

    def whole(self, parent: int) -> Array:
        return self.genomes[parent]  # type: ignore[no-any-return]

    def piece(self, number: int, parent: int) -> Array:
        return self.pieces[number][parent]  # type: ignore[no-any-return]

    def reserve(self, young: int) -> None:
        if young > self.family.shape[1]:
            self.family = np.empty((4, 2 * young), np.int64)
            self.genomes, *self.pieces = (
                np.empty((2, 2 * young, old.shape[2]), old.dtype) for old in (self.genomes, *self.pieces)
            )
            note_move()


class Organisms(Population):
    """The members of one species. Subclass it and declare columns.

    `genes` is what individuals behave by, a row each. With `selection = false` those are random
    genomes of their own, while what they pass on, `inherited()`, descends as usual.

    With `genes_in_lanes`, kernels get `gene_lanes[row // 16, gene]` in place of `genes[row, gene]`:
    one gene of sixteen individuals, ready for `lanes.load`. With "too", they get both.
    """

    genes_in_lanes: ClassVar[bool | Literal["too"]] = False
    census_every: ClassVar[int] = 0

    born = Column(np.int64, meaning="When it was born, founded or released", unit="tick")
    generation = Column(np.int32, meaning="The most births between it and a founder", unit="births")
    parent = Column(np.int64, NOBODY, meaning="Its parent, or -1", unit="id")
    other_parent = Column(np.int64, NOBODY, meaning="Its second parent, or -1", unit="id")
    young = Column(np.int32, meaning="Its children so far", unit="individuals")

    def __init__(self, name: str, params: Any, genome: Genome, number: int, own_genes_key: int) -> None:
        self.genome = genome
        self.rescues, self._births, self._deaths = 0, IntegerRef(), IntegerRef()
        self._family, self._birth_buffer = View(), BirthBuffer(genome)
        self._number = number
        self._own_genes_key = None if params.selection else own_genes_key
        no_genomes = np.empty((0, genome.length), genome.dtype)
        self._last_to_die = GenePool(np.empty(0, np.int64), np.empty(0, np.int32), no_genomes)
        self._imported = no_genomes
        # A store is (blocks, genes, lanes). The first is inherited, and the others are expressed.
        usual = np.empty((0, genome.length, WIDTH if self.genes_in_lanes is True else 1), genome.dtype)
        self._stores = [usual] * (1 if params.selection else 2)
        if self.genes_in_lanes == "too":
            self._stores.append(np.empty((0, genome.length, WIDTH), np.float32))
        super().__init__(name, params)

    @property
    def births(self) -> int:
        return self._births.value

    @property
    def deaths(self) -> int:
        return self._deaths.value

    @property
    def _inherited(self) -> Array:
        return self._stores[0]

    @property
    def _expressed(self) -> Array:
        return self._stores[self._own_genes_key is not None]

    @property
    def genes(self) -> Array:
        """The genomes that individuals behave by: (individuals, genes), not to be written to."""
        if self.genes_in_lanes is True:
            genes = take(self._expressed, np.arange(self._length))
        else:
            genes = self._expressed[: self._length, :, 0]
        return _read_only(genes)

    @property
    def gene_lanes(self) -> Array:
        return _read_only(self._stores[-1])

    def expressed(self, rows: Any) -> Array:
        """A copy of `genes[rows]`."""
        return take(self._expressed, self._rows(rows))

    def inherited(self, rows: Any = None) -> Array:
        """A copy of the genomes that these rows, or all rows, pass on."""
        return take(self._inherited, np.arange(self._length) if rows is None else self._rows(rows))

    def gene_pool(self) -> GenePool:
        """The living or, when there are none, the last to die."""
        return (
            GenePool(self.id.copy(), self.generation.copy(), self.inherited()) if self else self._last_to_die
        )

    def census(self, tick: int) -> None:
        """Called at the start and after every `census_every` ticks, where that is not 0, to observe."""

    def _bytes_per_row(self) -> int:
        return super()._bytes_per_row() + sum(store.shape[1] * store.itemsize for store in self._stores)

    def _kernel_fields(self) -> dict[str, Any]:
        fields = super()._kernel_fields()
        if self.genes_in_lanes:
            fields["gene_lanes"] = self.gene_lanes
        if self.genes_in_lanes is not True:
            fields["genes"] = _read_only(self._expressed[:, :, 0])
        return fields

    def _allocate(self, rows: int) -> None:
        self._stores = [_enlarged(store, rows, self._length) for store in self._stores]
        super()._allocate(rows)
        family = {
            name: self._arrays[name]
            for name in ("id", "born", "generation", "parent", "other_parent", "young")
        }
        facts = {"number": self._number, "capacity": self._capacity, "handed_down": self._handed_down()}
        Record("Family", family | facts, length=self._count).attach(self._family)

    def _handed_down(self) -> Array:
        """A column that the young copy from their first parent, or an empty array."""
        return np.empty(0, np.int32)

    def _note_matings(self, tick: int, parents: Array, others: Array) -> None:
        """These rows have just had the last rows as their young, one to each pair."""

    def _noting_matings(self, tick: Any, parents: ArrayRef, others: ArrayRef) -> list[Call]:
        """The same, for a phase."""
        return []

    def _store_refs(self) -> list[ArrayRef]:
        return [ArrayRef(lambda number=number: self._stores[number]) for number in range(len(self._stores))]  # type: ignore[misc]

    def _give_genes(self, start: int, genomes: Array, count: int) -> None:
        genomes = of_shape(self.genome, genomes, count)
        for store in self._stores:
            copy_in(store, start, genomes)
        if self._own_genes_key is not None:
            self._give_own_genes(start, self.id[start : start + count])

    def _give_own_genes(self, start: int, ids: Array) -> None:
        assert self._own_genes_key is not None
        genomes = of_shape(self.genome, self.genome.draw(self._own_genes_key, ids), len(ids))
        for store in self._stores[1:]:
            copy_in(store, start, genomes)

    def _remember_the_last(self, rows: Array) -> None:
        """If these rows are all that are left, keep some of their genomes for a rescue."""
        if len(rows) == self._length:
            kept = rows[-_REMEMBERED_DEAD:]
            self._last_to_die = GenePool(self.id[kept], self.generation[kept], self.inherited(kept))

    def _state(self) -> dict[str, Array]:
        return super()._state() | {
            "genes": self.inherited(),
            "counts": np.array([self.births, self.deaths, self.rescues], np.int64),
            "imported": self._imported,
            **{f"last_to_die.{name}": values for name, values in self._last_to_die._asdict().items()},
        }

    def _restore(self, state: Mapping[str, Array]) -> None:
        def genomes(name: str, count: int) -> Array:
            if len(state[name]) != count:
                raise InputError(f"{self.name}.{name} has {len(state[name])} rows, not {count}.")
            return checked_genomes(self.genome, state[name], self.name) if count else self._imported[:0]

        super()._restore(state)
        self._give_genes(0, genomes("genes", self._length), self._length)
        self._births.value, self._deaths.value, self.rescues = map(int, state["counts"])
        self._imported = genomes("imported", len(state["imported"]))
        dead = state["last_to_die.id"]
        generations = state["last_to_die.generation"].reshape(dead.shape)
        self._last_to_die = GenePool(dead, generations, genomes("last_to_die.genomes", len(dead)))


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def _enlarged(store: Array, rows: int, used: int) -> Array:
    lanes = store.shape[2]
    # Room for the rows that the columns round up to. Pages that are never touched cost no memory.
    larger = zeros(rows // lanes + 144 // lanes, *store.shape[1:], dtype=store.dtype)
    blocks = -(-used // lanes)
    larger[:blocks] = store[:blocks]
    return larger


def take(store: Array, rows: Array) -> Array:
    genomes = np.empty((len(rows), store.shape[1]), store.dtype)
    copy_out(store, rows, genomes)
    return genomes


@helper
def place_of(store: Array, row: int) -> tuple[Any, Any]:
    """A row's block and lane. Without signs, indexing is much quicker."""
    block, lane = (row // WIDTH, row % WIDTH) if store.shape[2] == WIDTH else (row, 0)
    return np.uint64(block), np.uint64(lane)


@kernel
def copy_out(store: Array, rows: Array, genomes: Array) -> None:
    for position in range(len(rows)):
        block, lane = place_of(store, rows[position])
        for gene in range(store.shape[1]):
            genomes[position, gene] = store[block, gene, lane]


@kernel
def copy_in(store: Array, start: int, genomes: Array) -> None:
    for position in range(len(genomes)):
        block, lane = place_of(store, start + position)
        for gene in range(store.shape[1]):
            store[block, gene, lane] = genomes[position, gene]


@kernel
def copy_genes(source: Array, start: int, target: Array, to: int, genes: int) -> None:
    for position in range(len(source)):
        for gene in range(genes):
            target[position, to + gene] = source[position, start + gene]


@kernel
def fill_gene_gaps(start: int, stop: int, store: Array, rows: Array, length: int) -> None:
    """Do for a range of genes what `remove_rows` does for the columns."""
    for done in range(len(rows)):
        block, lane = place_of(store, rows[len(rows) - 1 - done])
        last_block, last_lane = place_of(store, length - 1 - done)
        for gene in range(np.uint64(start), np.uint64(stop)):
            store[block, gene, lane] = store[last_block, gene, last_lane]
