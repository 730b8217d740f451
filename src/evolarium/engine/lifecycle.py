"""Who comes and who goes: the part of a world that hands out ids and keeps the pedigree."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine import threads
from evolarium.engine.model import birth_log
from evolarium.engine.model.genome import Operator, inherit, returned_genomes
from evolarium.engine.model.organisms import Organisms, fill_gene_gaps, take
from evolarium.engine.model.population import Population, remove_rows
from evolarium.engine.random import Random, make_key

_NO_ROWS = np.empty(0, np.int64)
_MASK = np.dtype(bool)
_NONE_ADDED = slice(0, 0)
_FOUNDING_BATCH = 16_384
_COST_OF_A_GENE = 0.1
"""Of moving one gene of one individual, in the units of `parallel`."""


def is_replaced(world: object, name: str, rules: type) -> bool:
    """Whether a world has another method of this name than the class `rules` has."""
    return name in vars(world) or getattr(type(world), name) is not getattr(rules, name)


def genes_key(seed: int) -> int:
    """The key of all inheritance in a run. Ids are never reused, so it needs no tick."""
    return make_key(seed, 0, "genes")


class Lifecycle:
    """Adding and removing rows. Methods that add return the new rows as a slice, and take column values.

    Rows are chosen by a boolean mask or by row numbers.
    """

    tick: int
    next_id: int

    def __init__(self, seed: int, sterile: bool, threads: int) -> None:
        self.seed, self.threads = seed, threads
        self.sterile = sterile
        """True in an arena, where `breed`, `mate` and `rescue` add nobody."""
        self.random = Random(seed, partial(getattr, self, "tick"))
        self.birth_log = birth_log.Log(len(birth_log.BIRTH_COLUMNS))
        self.death_log = birth_log.Log(len(birth_log.DEATH_COLUMNS))
        self._genes_key = genes_key(seed)
        self._founder_genes: Mapping[str, Array] = {}

    def take_logs(self) -> tuple[Array, Array]:
        """Hand over the births and the deaths so far, a row for each column, and start both logs afresh."""
        taken = self.birth_log.rows.T.copy(), self.death_log.rows.T.copy()
        self.birth_log.clear()
        self.death_log.clear()
        return taken

    @property
    def _random_seed(self) -> int:
        return self.random._seed

    def settle(self, kind: Any, rows: slice) -> None:
        """Give newcomers their place and first values: founders, the rescued and the released."""

    def parallel(self, kernel: Callable[..., Any], rows: int, *arguments: Any, cost: float = 1) -> None:
        """Call `kernel(start, stop, *arguments)` over `rows`, on several threads if there are enough.

        The kernel writes to its own rows alone. `start` is a multiple of 16. `cost` is the work in one row,
        in units of about 50 ns.
        """
        if self.threads == 1 or rows * cost < threads.MIN_ROWS_PER_THREAD:
            kernel(0, rows, *arguments)
        else:
            threads.run_split(self.threads, kernel, rows, arguments, cost)

    def add(self, things: Population, count: int, /, **columns: Any) -> slice:
        """Add things that have no genes, such as food."""
        if isinstance(things, Organisms):
            raise TypeError(f"{things.name} has genes: use found, breed or mate to add to it.")
        rows = self._append(things, count)
        if columns:
            things._fill(rows, columns)
        return rows

    def remove(self, things: Population, chosen: Any, /) -> int:
        """Remove rows, and return how many. Other rows move, so earlier row numbers no longer hold."""
        things._require_changeable()
        if type(chosen) is np.ndarray and chosen.dtype is _MASK and chosen.shape == (things._length,):
            rows = chosen.nonzero()[0]
        else:
            rows = np.unique(things._rows(chosen))
        if not len(rows):
            return 0
        if isinstance(things, Organisms):
            things._mourn(rows)
            log, cost = self.death_log, len(rows) * _COST_OF_A_GENE
            birth_log.record_deaths(things._family, rows, self.tick, log.reserve(len(rows)), len(log))
            log.count.value += len(rows)
            things._deaths.value += len(rows)
            for store in things._stores:
                self.parallel(fill_gene_gaps, things.genome.length, store, rows, len(things), cost=cost)
        things._count.value -= remove_rows(things._layout, rows, 0)
        return len(rows)

    def found(self, kind: Organisms, count: int, /, **columns: Any) -> slice:
        """Add individuals with no parents and random genomes or, at the start, the run's gene files."""
        if kind.name in self._founder_genes:
            # A further call goes on through the genomes, or the last of them might never have a turn.
            genomes = np.roll(self._founder_genes[kind.name], -len(kind) - kind.deaths, axis=0)
            return self.release(kind, genomes, count, **columns)
        rows = self._append(kind, count)
        self._log_newcomers(kind, rows, Operator.FOUNDER)
        for start in range(rows.start, rows.stop, _FOUNDING_BATCH):
            ids = kind.id[start : start + _FOUNDING_BATCH]
            drawn = kind.genome.draw(self._genes_key, ids)
            kind._give_genes(
                start, returned_genomes(kind.genome, kind.genome.draw, drawn, len(ids)), len(ids)
            )
        return self._settled(kind, rows, columns)

    def release(self, kind: Organisms, genomes: Array, count: int, /, **columns: Any) -> slice:
        """Add individuals with no parents that carry `genomes` in turn."""
        count = int(count)
        genomes = np.asarray(genomes, kind.genome.dtype)[:count]
        genomes = genomes.reshape(-1 if kind.genome.length else len(genomes), kind.genome.length)
        rows = self._append(kind, count)
        turns = np.arange(count) % max(1, len(genomes))
        self._log_newcomers(kind, rows, Operator.IMPORT)[:, birth_log.MATING] = len(kind._imported) + turns
        kind._imported = np.concatenate([kind._imported, genomes])
        for start in range(0, count, _FOUNDING_BATCH):
            batch = turns[start : start + _FOUNDING_BATCH]
            kind._give_genes(rows.start + start, genomes[batch], len(batch))
        return self._settled(kind, rows, columns)

    def rescue(self, kind: Organisms, count: int, /, **columns: Any) -> slice:
        """Add unmutated copies of living individuals or, with none alive, of one of the last to die.

        It counts as one rescue. A species that never had a member stays empty.
        """
        count = int(count)
        if self.sterile or count <= 0 or not len((pool := kind.gene_pool()).id):
            return _NONE_ADDED
        was_extinct = not len(kind)
        rows = self._append(kind, count)
        ids = kind.id[rows]
        picks = self.random.uniform("rescue", np.full(count, ids[0]) if was_extinct else ids, 0, len(pool.id))
        donors = picks.astype(np.int64)
        kind.parent[rows], kind.generation[rows] = pool.id[donors], pool.generation[donors] + 1
        self._log_newcomers(kind, rows, Operator.RESCUE)
        kind._give_genes(rows.start, pool.genomes[donors], count)
        kind.rescues += 1
        return self._settled(kind, rows, columns)

    def breed(self, kind: Organisms, parents: Any, /, *, mutate: bool = True, **columns: Any) -> slice:
        """Add one child for each row in `parents`, with its genome mutated. Repeat a row for a litter."""
        operator = Operator.MUTATION if mutate else Operator.COPY
        return self._bear(kind, operator, kind._rows(parents), _NO_ROWS, 1, columns)

    def mate(
        self, kind: Organisms, first: Any, second: Any, /, *, twins: bool = False, **columns: Any
    ) -> slice:
        """Add one child of each pair by crossover, or with `twins` two complementary ones, side by side."""
        first, second = kind._rows(first), kind._rows(second)
        if len(first) != len(second):
            raise ValueError(
                f"mate needs as many second parents as first, not {len(second)} and {len(first)}."
            )
        if twins:
            first, second = first.repeat(2), second.repeat(2)
            first[1::2], second[1::2] = second[::2], first[::2]
        return self._bear(kind, Operator.CROSSOVER, first, second, 2 if twins else 1, columns)

    def _bear(
        self, kind: Organisms, operator: Operator, parents: Array, others: Array, brood: int, columns: Any
    ) -> slice:
        if self.sterile or not len(parents):
            return _NONE_ADDED
        parents, others = parents.copy(), others.copy()  # They may be columns, which are about to change.
        rows = self._append(kind, len(parents))
        log = self._log_births(kind, len(parents), operator, brood, parents, others)
        family, cost = (
            (kind, rows.start, operator, parents, others, log),
            kind.genome.length * _COST_OF_A_GENE,
        )
        self.parallel(self._pass_on_genes, len(parents), *family, cost=cost)
        kind._births.value += len(parents)
        if columns:
            kind._fill(rows, columns)
        return rows

    def _pass_on_genes(
        self, start: int, stop: int, kind: Organisms, first_row: int, operator: Operator, parents: Array,
        others: Array, log: Array,
    ) -> None:  # fmt: skip
        first = second = take(kind._inherited, parents[start:stop])
        ids, matings = kind._arrays["id"][first_row + start : first_row + stop], _NO_ROWS
        if len(others):
            second, matings = (
                take(kind._inherited, others[start:stop]),
                log[start:stop, birth_log.MATING].copy(),
            )
        genomes = inherit(kind.genome, operator, first, second, self._genes_key, ids, matings)
        kind._give_genes(first_row + start, genomes, stop - start)

    def _append(self, things: Population, count: int) -> slice:
        count = int(count)
        things._require_changeable()
        rows = things._append(count, self.next_id)
        self.next_id += count
        return rows

    def _log_newcomers(self, kind: Organisms, rows: slice, operator: Operator) -> Array:
        return self._log_births(kind, rows.stop - rows.start, operator, 1, _NO_ROWS, _NO_ROWS)

    def _log_births(
        self, kind: Organisms, count: int, operator: Operator, brood: int, parents: Array, others: Array
    ) -> Array:
        """Gives the new rows of the log."""
        log, logged = self.birth_log, len(self.birth_log)
        log.count.value += birth_log.record_births(
            kind._family, count, self.tick, int(operator), brood, parents, others, log.reserve(count), logged
        )
        return log.rows[logged:]

    def _settled(self, kind: Organisms, rows: slice, columns: Mapping[str, Any]) -> slice:
        self.settle(kind, rows)
        kind._fill(rows, columns)
        return rows
