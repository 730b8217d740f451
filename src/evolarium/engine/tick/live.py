"""`world.live`: the state, random keys, and adding and removing rows, for use in phases.

Each change of rows has a compiled way for the usual case. Where that does not fit, as when a buffer has to
grow, the call goes to the world's Python method, with the same result.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine import random
from evolarium.engine.model import birth_log, organisms, population
from evolarium.engine.model.genome import Operator, compiled_operators
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.population import Population
from evolarium.engine.phases import ArrayRef, Call, call
from evolarium.engine.space.grid import Grid
from evolarium.engine.threads import MIN_ROWS_PER_THREAD
from evolarium.engine.tick.set_aside import SetAside
from evolarium.errors import unknown


class Live:
    """What a phase needs of its world as it will be when the tick runs.

    Any declared `State` is an attribute, as in `live.tick` and `live.selected`. Give these, and the calls
    that the methods return, to `kit.call`. Yield a call that changes something.
    """

    def __init__(self, world: Any) -> None:
        self._world = world

    def __getattr__(self, state: str) -> Any:
        if state.startswith("_"):
            raise AttributeError(state)
        value = getattr(self._world, state)
        if isinstance(value, np.ndarray):
            return [self._world._planner.attribute(self._world, state, item) for item in range(len(value))]
        return self.read(self._world, state)

    def read(self, owner: object, name: str) -> Any:
        """An attribute that Python may change between phases: a number, or a group of parameters."""
        return self._world._planner.attribute(owner, name)

    def sum(self, *counts: Any, add_to: Any = (), into: Any = ()) -> Call:
        """The total of whole numbers, of results, and of populations' lengths."""
        return call(sum, *counts, add_to=add_to, into=into)

    def deaths(self, members: Organisms) -> Any:
        """As `members.deaths`."""
        return members._deaths

    def key(self, purpose: str) -> Call:
        """As `random.key`."""
        return call(
            random.mix, self.read(self._world, "_random_seed"), self.tick, random.purpose_number(purpose)
        )

    def round(self, purpose: str, amount: float) -> Call:
        """As `random.round`."""
        return call(random.rounded, self.key(purpose), float(amount))

    def fill(self, grid: Grid, *populations: Population, when: Any = (), into: Any = ()) -> Call:
        """As `grid.fill`."""
        return call(grid._filling(populations), when=when, into=into)

    def add(self, things: Population, count: Any) -> Call:
        """As `World.add`. Its result is `count`; the new rows are the last."""
        things._require_changeable()
        world, wanted = self._world, self.sum(count)
        added = call(
            population.add_rows, things._layout, wanted, self.next_id, add_to=(things._count, self.next_id)
        )
        compiled = [] if isinstance(things, Organisms) else [added]
        return self._either(wanted, compiled, lambda count: world.add(things, count))

    def remove(self, things: Population, marked: str, *, keep_order: bool = False) -> Call:
        """As `World.remove`, of the rows that are true in the column `marked`. Its result is their number.

        The last rows fill the gaps. Things with no genes can `keep_order` instead, which takes longer.
        """
        things._require_changeable()
        if keep_order and isinstance(things, Organisms):
            raise TypeError(f"{things.name} has genes, so it cannot keep its order.")
        world, layout, column = self._world, things._layout, _column_number(things, marked, np.bool_)
        count = call(population.list_marked, layout, column)

        def in_python(_: int) -> Any:
            marks = getattr(things, marked)
            if keep_order:  # Then it is the last rows that go.
                kept = len(things) - population.remove_rows(layout, marks.nonzero()[0], 1)
                marks[:] = np.arange(len(things)) >= kept
            return world.remove(things, marks)

        rows = ArrayRef(lambda: things._listed, count)
        if not isinstance(things, Organisms):
            removed = Call(population.remove_rows, (layout, rows, int(keep_order)), take_from=things._count)
            return self._either(count, [removed], in_python)
        log = world.death_log
        logged = call(
            birth_log.record_deaths, things._family, rows, self.tick, log.buffer, log.count, add_to=log.count
        )
        compiled = [
            logged,
            *(
                call(
                    organisms.fill_gene_gaps,
                    store,
                    rows,
                    things._count,
                    rows=things.genome.length,
                    # Enough for threads that are awake to share, and never enough to wake them.
                    cost=MIN_ROWS_PER_THREAD / max(1, things.genome.length),
                    when=logged,
                )
                for store in things._store_refs()
            ),
            Call(
                population.remove_rows,
                (layout, rows, 0),
                when=logged,
                add_to=things._deaths,
                take_from=things._count,
            ),
        ]
        return self._either(count, compiled, in_python)

    def set_aside(self, things: Population, *, unless: str) -> Call:
        """Let kernels skip the rows that are false in the column `unless`. It changes no result.

        In the compiled ticks that follow, the population has lost all but fifteen of them at most, and is in
        another order. No row may be added or removed. Python always finds every row in its place.
        """
        planner = self._world._planner
        rows = planner.set_aside.setdefault(things, SetAside(things))
        return call(rows.calls(_column_number(things, unless, np.bool_)), when=planner.is_long_run)

    def breed(
        self, members: Organisms, parents: str, count: Any, *, litter: int = 1, mutate: bool = True
    ) -> Call:
        """As `World.breed`, for the first `count` rows that are listed in the int64 column `parents`.

        Each has `litter` young. The result is the number of young, which are the last rows.
        """

        def in_python(listed: Array) -> Any:
            return self._world.breed(members, listed.repeat(litter), mutate=mutate)

        operator = Operator.MUTATION if mutate else Operator.COPY
        return self._bear(members, [parents], count, operator, litter, in_python)

    def mate(
        self, members: Organisms, pairs: str, count: Any, *, partners: str | None = None, twins: bool = False
    ) -> Call:
        """As `World.mate`, for the first `count` rows listed in the int64 column `pairs`, two by two.

        With a second such column, `partners`, each row in `pairs` mates with the row listed beside it there.
        That has room for everyone to give birth at once.
        """

        def in_python(*listed: Array) -> Any:
            first, second = listed if partners else (listed[0][::2], listed[0][1::2])
            return self._world.mate(members, first, second, twins=twins)

        columns = [pairs, partners] if partners else [pairs]
        return self._bear(members, columns, count, Operator.CROSSOVER, 2 if twins else 1, in_python)

    def _bear(
        self,
        members: Organisms,
        columns: list[str],
        count: Any,
        operator: Operator,
        litter: int,
        in_python: Callable[..., slice],
    ) -> Call:
        world, wanted = self._world, self.sum(count)
        for column in columns:
            _column_number(members, column, np.int64)

        def slowly(count: int) -> slice:
            rows = in_python(*(getattr(members, column)[:count] for column in columns))
            members._birth_buffer.reserve(rows.stop - rows.start)
            return rows

        if world.sterile:
            return self.sum()
        return self._either(wanted, self._compiled_births(members, columns, wanted, operator, litter), slowly)

    def _compiled_births(
        self, members: Organisms, columns: list[str], wanted: Call, operator: Operator, litter: int
    ) -> list[Call]:
        """List the parents, make their young in the birth buffer, and copy those into new rows."""
        buffer, log, is_paired = members._birth_buffer, self._world.birth_log, operator is Operator.CROSSOVER
        listed, partners = (
            ArrayRef(lambda: members._arrays[columns[0]]),
            ArrayRef(lambda: members._arrays[columns[-1]]),
        )
        stride = 2 if is_paired and len(columns) == 1 else 1
        young = call(
            birth_log.list_parents, members._family, listed, partners, stride, wanted, litter,
            self.next_id, ArrayRef(lambda: buffer.family), log.buffer, log.count,
        )  # fmt: skip
        parents, others, ids, matings = (ArrayRef(partial(buffer.listed, row), young) for row in range(4))
        first, second = (ArrayRef(partial(buffer.whole, parent), young) for parent in range(2))
        inheritance = self._inheritance(members, operator, young, (first, second), ids, matings)
        if inheritance is None:
            return []
        stores = members._store_refs()
        calls = [call(organisms.copy_out, stores[0], parents, first)]
        if is_paired:
            calls.append(call(organisms.copy_out, stores[0], others, second))
        calls += inheritance
        calls += [call(organisms.copy_in, store, members._count, first) for store in stores]
        if members._own_genes_key is not None:
            calls.append(call(members._give_own_genes, members._count, ids))
        totals = (members._count, members._births, self.next_id)
        added = call(population.add_rows, members._layout, young, self.next_id, add_to=totals)
        logged = call(
            birth_log.record_births, members._family, young, self.tick, int(operator), litter, parents,
            others if is_paired else parents._replace(rows=0), log.buffer, log.count, add_to=log.count,
        )  # fmt: skip
        calls += [added, logged]
        if is_paired:
            calls += [*members._noting_matings(self.tick, parents, others), self.sum(logged)]
        return [young, call(calls, when=young)]

    def _inheritance(
        self, members: Organisms, operator: Operator, young: Call, genomes: tuple[ArrayRef, ArrayRef],
        ids: ArrayRef, matings: ArrayRef,
    ) -> list[Call] | None:  # fmt: skip
        """Turn the first parents' `genomes` into those of the young. None if the genome has no kernels."""
        calls, (first, second), genes_key = [], genomes, self._world._genes_key
        crossings = members.genome._pieces(genes_key ^ 1)
        for number, (piece, place, key) in enumerate(members.genome._pieces(genes_key)):
            operators = compiled_operators(piece, operator)
            if operators is None:
                return None
            cross, mutate = operators
            one, other, is_a_part = first, second, piece is not members.genome
            if is_a_part:  # Its kernels need it in an array of its own.
                buffer = members._birth_buffer
                one, other = (ArrayRef(partial(buffer.piece, number, parent), young) for parent in range(2))
                calls.append(call(organisms.copy_genes, first, place.start, one, 0, piece.length))
                if operator is Operator.CROSSOVER:
                    calls.append(call(organisms.copy_genes, second, place.start, other, 0, piece.length))
            if cross:
                calls.append(call(cross[0], one, other, crossings[number].key, matings, *cross[1:]))
            if mutate:
                calls.append(call(mutate[0], one, key, ids, *mutate[1:]))
            if is_a_part:
                calls.append(call(organisms.copy_genes, one, 0, first, place.start, piece.length))
        return calls

    def _either(self, count: Call, compiled: list[Call], in_python: Callable[[int], Any]) -> Call:
        """Try `compiled`, whose last call gives 0 if it could do nothing. The result is a number of rows."""

        def slowly(count: int) -> Any:
            rows = in_python(count)
            return rows.stop - rows.start if isinstance(rows, slice) else rows

        fast = call(compiled)
        slow = call(slowly, count, unless=fast)
        return call([count, call([fast, slow, self.sum(fast, slow)], when=count)])


def _column_number(things: Population, name: str, dtype: type) -> int:
    if name not in things._arrays:
        raise unknown(f"column of {things.name}", name, things._arrays)
    if things._arrays[name].dtype != dtype or things._arrays[name].ndim != 1:
        raise TypeError(f"{things.name}.{name} must be a column of {np.dtype(dtype)}, with no width.")
    return list(things._arrays).index(name)
