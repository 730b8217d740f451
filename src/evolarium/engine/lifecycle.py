"""Who comes and who goes: the part of a world that hands out ids and keeps the pedigree."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, final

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
        self._genes_seed, self._genes_key = seed, genes_key(seed)
        self._founder_genes: Mapping[str, Array] = {}

    @final
    def take_logs(self) -> tuple[Array, Array]:
        """Hand over the births and the deaths so far, a row for each column, and start both logs afresh."""
        taken = self.birth_log.rows.T.copy(), self.death_log.rows.T.copy()
        self.birth_log.clear()
        self.death_log.clear()
        return taken

    @property
    def _random_seed(self) -> int:
        return self.random._seed

    def settle(self, members: Any, rows: slice) -> None:
        """Give newcomers their place and first values: founders, the rescued and the released."""

    @final
    def parallel(self, kernel: Callable[..., Any], rows: int, *arguments: Any, cost: float = 1) -> None:
        """Call `kernel(start, stop, *arguments)` over `rows`, on several threads if there are enough.

        The kernel writes to its own rows alone. `start` is a multiple of 16. `cost` is the work in one row,
        in units of about 50 ns.
        """
        if self.threads == 1 or rows * cost < threads.MIN_ROWS_PER_THREAD:
            kernel(0, rows, *arguments)
        else:
            threads.run_split(self.threads, kernel, rows, arguments, cost)

    @final
    def add(self, things: Population, count: int, /, **columns: Any) -> slice:
        """Add things that have no genes, such as food."""
        if isinstance(things, Organisms):
            raise TypeError(f"{things.name} has genes: use found, breed or mate to add to it.")
        rows = self._append(things, count)
        if columns:
            things._fill(rows, columns)
        return rows

    @final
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
            things._remember_the_last(rows)
            log, cost = self.death_log, len(rows) * _COST_OF_A_GENE
            birth_log.record_deaths(things._family, rows, self.tick, log.reserve(len(rows)), len(log))
            log.count.value += len(rows)
            things._deaths.value += len(rows)
            for store in things._stores if things.genome.length else ():
                self.parallel(fill_gene_gaps, things.genome.length, store, rows, len(things), cost=cost)
        things._count.value -= remove_rows(things._layout, rows, 0)
        return len(rows)

    @final
    def found(self, members: Organisms, count: int, /, **columns: Any) -> slice:
        """Add individuals with no parents and random genomes or, at the start, the run's gene files."""
        if members.name in self._founder_genes:
            # A further call goes on through the genomes, or the last of them might never have a turn.
            genomes = np.roll(self._founder_genes[members.name], -len(members) - members.deaths, axis=0)
            return self.release(members, genomes, count, **columns)
        rows = self._append(members, count)
        self._log_newcomers(members, rows, Operator.FOUNDER)
        for start in range(rows.start, rows.stop, _FOUNDING_BATCH):
            ids = members.id[start : start + _FOUNDING_BATCH]
            drawn = members.genome.draw(self._genes_key, ids)
            genomes = returned_genomes(members.genome, members.genome.draw, drawn, len(ids))
            members._give_genes(start, genomes, len(ids))
        return self._settled(members, rows, columns)

    @final
    def release(self, members: Organisms, genomes: Array, count: int, /, **columns: Any) -> slice:
        """Add individuals with no parents that carry `genomes` in turn."""
        count = int(count)
        genomes = np.asarray(genomes, members.genome.dtype)[:count]
        genomes = genomes.reshape(-1 if members.genome.length else len(genomes), members.genome.length)
        rows = self._append(members, count)
        turns = np.arange(count) % max(1, len(genomes))
        logged = self._log_newcomers(members, rows, Operator.IMPORT)
        logged[:, birth_log.MATING] = len(members._imported) + turns
        members._imported = np.concatenate([members._imported, genomes])
        for start in range(0, count, _FOUNDING_BATCH):
            batch = turns[start : start + _FOUNDING_BATCH]
            members._give_genes(rows.start + start, genomes[batch], len(batch))
        return self._settled(members, rows, columns)

    @final
    def rescue(self, members: Organisms, count: int, /, **columns: Any) -> slice:
        """Add unmutated copies of living individuals or, with none alive, of one of the last to die.

        It counts as one rescue. A species that never had a member stays empty.
        """
        count = int(count)
        if self.sterile or count <= 0:
            return _NONE_ADDED
        pool = members.gene_pool()
        if not len(pool.id):
            return _NONE_ADDED
        was_extinct = not len(members)
        rows = self._append(members, count)
        ids = members.id[rows]
        picks = self.random.uniform("rescue", np.full(count, ids[0]) if was_extinct else ids, 0, len(pool.id))
        donors = picks.astype(np.int64)
        members.parent[rows], members.generation[rows] = pool.id[donors], pool.generation[donors] + 1
        self._log_newcomers(members, rows, Operator.RESCUE)
        members._give_genes(rows.start, pool.genomes[donors], count)
        members.rescues += 1
        return self._settled(members, rows, columns)

    @final
    def breed(self, members: Organisms, parents: Any, /, *, mutate: bool = True, **columns: Any) -> slice:
        """Add one child for each row in `parents`, with its genome mutated. Repeat a row for a litter."""
        operator = Operator.MUTATION if mutate else Operator.COPY
        return self._bear(members, operator, members._rows(parents), _NO_ROWS, 1, columns)

    @final
    def mate(
        self, members: Organisms, first: Any, second: Any, /, *, twins: bool = False, **columns: Any
    ) -> slice:
        """Add one child of each pair by crossover, or with `twins` two complementary ones, side by side."""
        first, second = members._rows(first), members._rows(second)
        if len(first) != len(second):
            raise ValueError(
                f"mate needs as many second parents as first, not {len(second)} and {len(first)}."
            )
        if twins:
            first, second = first.repeat(2), second.repeat(2)
            first[1::2], second[1::2] = second[::2], first[::2]
        return self._bear(members, Operator.CROSSOVER, first, second, 2 if twins else 1, columns)

    def _bear(
        self, members: Organisms, operator: Operator, parents: Array, others: Array, litter: int, columns: Any
    ) -> slice:
        if self.sterile or not len(parents):
            return _NONE_ADDED
        parents, others = parents.copy(), others.copy()  # They may be columns, which are about to change.
        rows = self._append(members, len(parents))
        log = self._log_births(members, len(parents), operator, litter, parents, others)
        if genes := members.genome.length:
            family = members, rows.start, operator, parents, others, log
            self.parallel(self._pass_on_genes, len(parents), *family, cost=genes * _COST_OF_A_GENE)
        members._births.value += len(parents)
        if len(others):
            members._note_matings(self.tick, parents, others)
        if columns:
            members._fill(rows, columns)
        return rows

    def _pass_on_genes(
        self, start: int, stop: int, members: Organisms, first_row: int, operator: Operator, parents: Array,
        others: Array, log: Array,
    ) -> None:  # fmt: skip
        first = second = take(members._inherited, parents[start:stop])
        ids, matings = members._arrays["id"][first_row + start : first_row + stop], _NO_ROWS
        if len(others):
            second = take(members._inherited, others[start:stop])
            matings = log[start:stop, birth_log.MATING].copy()
        genomes = inherit(members.genome, operator, first, second, self._genes_key, ids, matings)
        members._give_genes(first_row + start, genomes, stop - start)

    def _append(self, things: Population, count: int) -> slice:
        count = int(count)
        things._require_changeable()
        rows = things._append(count, self.next_id)
        self.next_id += count
        return rows

    def _log_newcomers(self, members: Organisms, rows: slice, operator: Operator) -> Array:
        return self._log_births(members, rows.stop - rows.start, operator, 1, _NO_ROWS, _NO_ROWS)

    def _log_births(
        self, members: Organisms, count: int, operator: Operator, litter: int, parents: Array, others: Array
    ) -> Array:
        """Gives the new rows of the log."""
        log, logged = self.birth_log, len(self.birth_log)
        room = log.reserve(count)
        log.count.value += birth_log.record_births(
            members._family, count, self.tick, int(operator), litter, parents, others, room, logged
        )
        return log.rows[logged:]

    def _settled(self, members: Organisms, rows: slice, columns: Mapping[str, Any]) -> slice:
        self.settle(members, rows)
        members._fill(rows, columns)
        return rows
