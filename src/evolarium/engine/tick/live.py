"""`world.live`: the state, random keys, and adding and removing rows, for use in phases.

Each change of rows has a compiled way for the usual case. Where that does not fit, as when a buffer has to
grow or the world has its own `breed`, the call goes to the world's Python method, with the same result.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine import random
from evolarium.engine.lifecycle import Lifecycle, is_replaced
from evolarium.engine.model import birth_log, organisms, population
from evolarium.engine.model.genome import Operator, compiled_operators
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.population import Population
from evolarium.engine.phases import Call, Late, call
from evolarium.engine.space.grid import Grid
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
            return [self._world._planner.reading(self._world, state, item) for item in range(len(value))]
        return self.read(self._world, state)

    def read(self, owner: object, name: str) -> Any:
        """An attribute that Python may change between phases: a number, or a group of parameters."""
        return self._world._planner.reading(owner, name)

    def sum(self, *counts: Any, add_to: Any = (), into: Any = ()) -> Call:
        """The total of whole numbers, of results, and of populations' lengths."""
        return call(sum, *counts, add_to=add_to, into=into)

    def deaths(self, kind: Organisms) -> Any:
        """As `kind.deaths`."""
        return kind._deaths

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
        is_plain = not isinstance(things, Organisms) and not is_replaced(world, "add", Lifecycle)
        return self._either(wanted, [added] * is_plain, lambda count: world.add(things, count))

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

        if is_replaced(world, "remove", Lifecycle):
            return call(in_python, 0)
        rows = Late(lambda: things._listed, count)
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
                    when=logged,
                )
                for store in things._late_stores()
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
        self, kind: Organisms, parents: str, count: Any, *, litter: int = 1, mutate: bool = True
    ) -> Call:
        """As `World.breed`, for the first `count` rows that are listed in the int64 column `parents`.

        Each has `litter` young. The result is the number of young, which are the last rows.
        """

        def in_python(listed: Array) -> Any:
            return self._world.breed(kind, listed.repeat(litter), **({} if mutate else {"mutate": False}))

        operator = Operator.MUTATION if mutate else Operator.COPY
        return self._bear(kind, parents, count, "breed", operator, litter, in_python)

    def mate(self, kind: Organisms, pairs: str, count: Any, *, twins: bool = False) -> Call:
        """As `World.mate`, for the first `count` rows listed in the int64 column `pairs`, two by two."""

        def in_python(listed: Array) -> Any:
            return self._world.mate(kind, listed[::2], listed[1::2], twins=twins)

        return self._bear(kind, pairs, count, "mate", Operator.CROSSOVER, 1 + twins, in_python)

    def _bear(
        self,
        kind: Organisms,
        column: str,
        count: Any,
        method: str,
        operator: Operator,
        litter: int,
        in_python: Callable[[Array], slice],
    ) -> Call:
        world, wanted = self._world, self.sum(count)
        _column_number(kind, column, np.int64)

        def slowly(count: int) -> slice:
            rows = in_python(getattr(kind, column)[:count])
            kind._brood.reserve(rows.stop - rows.start)
            return rows

        pieces = kind.genome._pieces(world._genes_key)
        operators = [compiled_operators(piece.genome, operator) for piece in pieces]
        if world.sterile and not is_replaced(world, method, Lifecycle):
            return self.sum()
        if None in operators or is_replaced(world, method, Lifecycle):
            return self._either(wanted, [], slowly)
        brood, log, family, is_paired = (
            kind._brood,
            world.birth_log,
            kind._family,
            operator is Operator.CROSSOVER,
        )
        young = call(
            birth_log.list_parents,
            family,
            Late(lambda: kind._arrays[column]),
            wanted,
            litter,
            is_paired,
            self.next_id,
            Late(lambda: brood.family),
            log.buffer,
            log.count,
        )
        parents, others, ids, matings = (Late(lambda row=row: brood.family[row], young) for row in range(4))  # type: ignore[misc]
        first, second = (Late(lambda row=row: brood.genomes[row], young) for row in range(2))  # type: ignore[misc]
        inherited, *_ = stores = kind._late_stores()
        calls = [call(organisms.copy_out, inherited, parents, first)]
        calls += [call(organisms.copy_out, inherited, others, second)] * is_paired
        for number, crossing in enumerate(kind.genome._pieces(world._genes_key ^ 1)):
            (piece, place, key), (cross, mutate) = pieces[number], operators[number] or ((), ())
            one, other, back = first, second, []
            if piece is not kind.genome:
                one, other = (Late(partial(brood.piece, number, row), young) for row in range(2))
                for whole, part in [(first, one), (second, other)][: 1 + is_paired]:
                    calls.append(call(organisms.copy_genes, whole, place.start, part, 0, piece.length))
                back = [call(organisms.copy_genes, one, 0, first, place.start, piece.length)]
            if cross:
                calls.append(call(cross[0], one, other, crossing.key, matings, *cross[1:]))
            if mutate:
                calls.append(call(mutate[0], one, key, ids, *mutate[1:]))
            calls += back
        calls += [call(organisms.copy_in, store, kind._count, first) for store in stores]
        if kind._own_genes_key is not None:
            calls.append(call(kind._give_own_genes, kind._count, ids))
        calls += [
            call(
                population.add_rows,
                kind._layout,
                young,
                self.next_id,
                add_to=(kind._count, kind._births, self.next_id),
            ),
            call(
                birth_log.record_births,
                family,
                young,
                self.tick,
                int(operator),
                litter,
                parents,
                others if is_paired else parents._replace(rows=0),
                log.buffer,
                log.count,
                add_to=log.count,
            ),
        ]
        return self._either(wanted, [young, call(calls, when=young)], slowly)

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
