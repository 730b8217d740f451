"""`world.live`: the state, random keys, and adding and removing rows, for use in phases.

Each change of rows has a compiled way for the usual case. Where that does not fit, as when a buffer has to
grow, the call goes to the world's Python method, with the same result.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine import random
from evolarium.engine.model import birth_log, organisms, population
from evolarium.engine.model.genome import Operator, compiled_operators
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.population import Population
from evolarium.engine.phases import ArrayRef, Call, call
from evolarium.engine.space import contests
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

    def uniform(self, purpose: str, things: Population, *, into: str) -> Call:
        """As `random.uniform` of their ids, into a float64 column. It is quicker than drawing row by row."""
        _column_number(things, into, np.float64)
        return call(
            random.fill_first_uniform, self.key(purpose), things._column_ref("id"), things._column_ref(into)
        )

    def round(self, purpose: str, amount: float) -> Call:
        """As `random.round`."""
        return call(random.rounded, self.key(purpose), float(amount))

    def fill(self, grid: Grid, *populations: Population, when: Any = (), into: Any = ()) -> Call:
        """As `grid.fill`."""
        return call(grid._filling(populations), when=when, into=into)

    def contest(
        self, purpose: str, things: Population, wants: str, prizes: Population, places: str, *, won: str
    ) -> Call:
        """As `winners`. The column `wants` has the row of `prizes` that each wants, or -1.

        `places` is a column of `prizes`. The winners are marked in the boolean column `won`.
        """
        _column_number(things, wants, np.integer)
        _column_number(things, won, np.bool_)
        _column_number(prizes, places)
        workspace = lru_cache(1)(contests.workspace)

        def room(part: int) -> Array:
            return workspace(things._capacity, prizes._capacity)[part]

        return call(
            contests.contest, self.key(purpose), things._column_ref("id"), things._column_ref(wants),
            prizes._column_ref(places), True, things._column_ref(won),
            ArrayRef(partial(room, 0), prizes), ArrayRef(partial(room, 1)), ArrayRef(partial(room, 2)),
        )  # fmt: skip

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
                if things.genome.length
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
        self,
        members: Organisms,
        parents: str,
        count: Any = None,
        *,
        litter: int = 1,
        mutate: bool = True,
        copy: Sequence[str] = (),
    ) -> Call:
        """As `World.breed`, for the rows that are true in the column `parents`.

        With a `count`, it is an int64 column that lists so many rows. Each has `litter` young, which start
        with its values in the columns `copy`. The result is the number of young, which are the last rows.
        """
        if count is None:
            marks = _column_number(members, parents, np.bool_)
            count, listed = (
                call(population.list_marked, members._layout, marks),
                ArrayRef(lambda: members._listed),
            )
        else:
            listed = _list_of_rows(members, parents)

        def in_python(rows: Array) -> Any:
            rows = members._rows(rows.repeat(litter))
            copied = {name: getattr(members, name)[rows] for name in copy}
            return self._world.breed(members, rows, mutate=mutate, **copied)

        operator = Operator.MUTATION if mutate else Operator.COPY
        return self._bear(members, [listed], count, operator, litter, in_python, copy)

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

        lists = [_list_of_rows(members, name) for name in ([pairs, partners] if partners else [pairs])]
        return self._bear(members, lists, count, Operator.CROSSOVER, 2 if twins else 1, in_python)

    def _bear(
        self,
        members: Organisms,
        lists: list[ArrayRef],
        count: Any,
        operator: Operator,
        litter: int,
        in_python: Callable[..., slice],
        copy: Sequence[str] = (),
    ) -> Call:
        world, wanted = self._world, self.sum(count)
        if inborn := [name for name in copy if hasattr(Organisms, name)]:
            raise TypeError(f"The young get their own {inborn[0]}, so it cannot be copied.")
        copied = [_column_number(members, name, any_width=True) for name in copy]

        def slowly(count: int) -> slice:
            rows = in_python(*(listed.get()[: len(members)][:count] for listed in lists))
            members._birth_buffer.reserve(rows.stop - rows.start)
            return rows

        if world.sterile:
            return self.sum()
        compiled = self._compiled_births(members, lists, wanted, operator, litter, copied)
        return self._either(wanted, compiled, slowly)

    def _compiled_births(
        self, members: Organisms, lists: list[ArrayRef], wanted: Call, operator: Operator, litter: int,
        copied: list[int],
    ) -> list[Call]:  # fmt: skip
        """List the parents, make their young in the birth buffer, and copy those into new rows."""
        buffer, log, is_paired = members._birth_buffer, self._world.birth_log, operator is Operator.CROSSOVER
        stride = 2 if is_paired and len(lists) == 1 else 1
        young = call(
            birth_log.list_parents, members._family, lists[0], lists[-1], stride, wanted, litter,
            self.next_id, ArrayRef(lambda: buffer.family), log.buffer, log.count,
        )  # fmt: skip
        parents, others, ids, matings = (ArrayRef(partial(buffer.listed, row), young) for row in range(4))
        first, second = (ArrayRef(partial(buffer.whole, parent), young) for parent in range(2))
        inheritance = self._inheritance(members, operator, young, (first, second), ids, matings)
        if inheritance is None:
            return []
        calls = []
        if members.genome.length:
            stores = members._store_refs()
            calls.append(call(organisms.copy_out, stores[0], parents, first))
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
        calls += [call(population.copy_to_last, members._layout, column, parents) for column in copied]
        if is_paired:
            calls += members._noting_matings(self.tick, parents, others)
        return [young, call(calls, when=young), self.sum(young)]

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


def _list_of_rows(members: Organisms, name: str) -> ArrayRef:
    _column_number(members, name, np.int64)
    return ArrayRef(lambda: members._arrays[name])


def _column_number(
    things: Population, name: str, dtype: type = np.generic, *, any_width: bool = False
) -> int:
    if name not in things._arrays:
        raise unknown(f"column of {things.name}", name, things._arrays)
    column = things._arrays[name]
    if not issubclass(column.dtype.type, dtype) or not (any_width or column.ndim == 1):
        of_type = "" if dtype is np.generic else f" of {dtype.__name__},"
        raise TypeError(f"{things.name}.{name} must be a column{of_type} with no width.")
    return list(things._arrays).index(name)
