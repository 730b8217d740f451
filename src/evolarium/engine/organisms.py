"""A population that carries genes and has a pedigree."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.compiler.lanes import WIDTH
from evolarium.engine.genome import Genome, checked_genomes
from evolarium.engine.population import Column, Population, fill_gaps
from evolarium.errors import InputError

NOBODY = -1
_REMEMBERED_DEAD = 16


class GenePool(NamedTuple):
    """Some individuals' ids, generations and inherited genomes."""

    id: Array
    generation: Array
    genomes: Array


class Organisms(Population):
    """The members of one species. Subclass it and declare columns.

    `genes` is what individuals behave by, a row each. With `selection = false` those are random
    genomes of their own, while what they pass on, `inherited()`, descends as usual.

    With `genes_in_lanes`, kernels get `gene_lanes[row // 16, gene]` in place of `genes[row, gene]`:
    one gene of sixteen individuals, ready for `lanes.load`.
    """

    genes_in_lanes: ClassVar[bool] = False
    _has_own_genes: bool  # In kernels alone.

    born = Column(np.int64)
    generation = Column(np.int32)
    parent = Column(np.int64, NOBODY)
    other_parent = Column(np.int64, NOBODY)
    young = Column(np.int32)

    def __init__(self, name: str, params: Any, genome: Genome, number: int, own_genes_key: int) -> None:
        self.genome = genome
        self.births = self.deaths = self.rescues = 0
        self._number = number
        self._own_genes_key = None if params.selection else own_genes_key
        no_genomes = np.empty((0, genome.length), genome.dtype)
        self._last_to_die = GenePool(np.empty(0, np.int64), np.empty(0, np.int32), no_genomes)
        self._imported = no_genomes
        self._inherited = np.empty((0, genome.length, WIDTH if self.genes_in_lanes else 1), genome.dtype)
        self._expressed = self._inherited
        super().__init__(name, params)

    @property
    def genes(self) -> Array:
        """The genomes that individuals behave by: (individuals, genes), not to be written to."""
        if self.genes_in_lanes:
            genes = take(self._expressed, np.arange(self._length))
        else:
            genes = self._expressed[: self._length, :, 0]
        genes.flags.writeable = False
        return genes

    @property
    def gene_lanes(self) -> Array:
        return self._expressed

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

    def _bytes_per_row(self) -> int:
        copies = 1 if self._own_genes_key is None else 2
        return super()._bytes_per_row() + copies * self.genome.length * self._inherited.itemsize

    def _kernel_fields(self) -> dict[str, Any]:
        genes = (
            {"gene_lanes": self._expressed} if self.genes_in_lanes else {"genes": self._expressed[:, :, 0]}
        )
        stores = {"_inherited": self._inherited, "_expressed": self._expressed}
        facts = {"_number": self._number, "_has_own_genes": self._own_genes_key is not None}
        return super()._kernel_fields() | genes | stores | facts

    def _allocate(self, rows: int) -> None:
        self._inherited = _enlarged(self._inherited, rows, self._length)
        shared = self._own_genes_key is None
        self._expressed = self._inherited if shared else _enlarged(self._expressed, rows, self._length)
        super()._allocate(rows)

    def _give_genes(self, start: int, genomes: Array) -> None:
        _put(self._inherited, start, genomes)
        if self._own_genes_key is not None:
            ids = self.id[start : start + len(genomes)]
            _put(self._expressed, start, self.genome.draw(self._own_genes_key, ids))

    def _mourn(self, rows: Array) -> None:
        """Count those about to go, and remember them if they are the last."""
        if len(rows) == self._length:
            kept = rows[-_REMEMBERED_DEAD:]
            self._last_to_die = GenePool(self.id[kept], self.generation[kept], self.inherited(kept))
        self.deaths += len(rows)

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
        self._give_genes(0, genomes("genes", self._length))
        self.births, self.deaths, self.rescues = map(int, state["counts"])
        self._imported = genomes("imported", len(state["imported"]))
        dead = state["last_to_die.id"]
        generations = state["last_to_die.generation"].reshape(dead.shape)
        self._last_to_die = GenePool(dead, generations, genomes("last_to_die.genomes", len(dead)))


def _enlarged(store: Array, rows: int, used: int) -> Array:
    lanes = store.shape[2]
    # Room for the rows that the columns round up to. Pages that are never touched cost no memory.
    larger = np.zeros((rows // lanes + 144 // lanes, *store.shape[1:]), store.dtype)
    blocks = -(-used // lanes)
    larger[:blocks] = store[:blocks]
    return larger


def take(store: Array, rows: Array) -> Array:
    genomes = np.empty((len(rows), store.shape[1]), store.dtype)
    _copy_out(store, rows, genomes)
    return genomes


@kernel
def _copy_out(store: Array, rows: Array, genomes: Array) -> None:
    for position in range(len(rows)):
        block, lane = divmod(rows[position], store.shape[2])
        for gene in range(store.shape[1]):
            genomes[position, gene] = store[block, gene, lane]


@kernel
def _put(store: Array, start: int, genomes: Array) -> None:
    for position in range(len(genomes)):
        block, lane = divmod(start + position, store.shape[2])
        for gene in range(store.shape[1]):
            store[block, gene, lane] = genomes[position, gene]


@helper
def _fill_gene_gaps(store: Array, rows: Array, length: int, start: int, stop: int) -> None:
    for done in range(len(rows)):
        block, lane = divmod(rows[len(rows) - 1 - done], store.shape[2])
        last_block, last_lane = divmod(length - 1 - done, store.shape[2])
        for gene in range(np.uint64(start), np.uint64(stop)):
            store[block, gene, lane] = store[last_block, gene, last_lane]


@kernel
def bury_rows(start: int, stop: int, kind: Organisms, rows: Array, tick: int, log: Array) -> None:
    """Fill the gaps in a range of genes. The first range also logs the deaths and fills the columns' gaps."""
    if start == 0:
        for death in range(len(rows)):
            log[death, 0], log[death, 1] = kind.id[rows[death]], tick
        fill_gaps(kind, rows)
    for store in range(1 + kind._has_own_genes):
        _fill_gene_gaps(kind._expressed if store else kind._inherited, rows, len(kind), start, stop)
