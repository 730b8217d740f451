"""The recent matings of a species, from which its kinds follow gene flow. Each child counts as one."""

from collections.abc import Mapping

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.organisms import place_of
from evolarium.engine.model.population import View
from evolarium.engine.phases import ArrayRef, Call, IntegerRef, call, note_move
from evolarium.errors import InputError
from evolarium.kinds.taxa import NONE


class Matings:
    """A row for each, oldest first, with its tick and both parents' kinds and named genes as stored."""

    def __init__(self, genes: int) -> None:
        self._count = IntegerRef()
        self._arrays: dict[str, Array] = {
            "tick": np.empty(0, np.int64),
            "kinds": np.empty((0, 2), np.int32),
            "genes": np.empty((0, 2, genes), np.float32),
        }

    def __len__(self) -> int:
        return self._count.value

    @property
    def tick(self) -> Array:
        return self._arrays["tick"][: len(self)]

    @property
    def kinds(self) -> Array:
        """(matings, 2). They follow their kind through a split, a merger or a new name."""
        return self._arrays["kinds"][: len(self)]

    @property
    def genes(self) -> Array:
        """(matings, 2, named genes)"""
        return self._arrays["genes"][: len(self)]

    def between(self, kinds: Array, after: int = -1) -> Array:
        """The number of matings `after` a tick between each two of these kinds, whose ids rise."""
        counted = self.kinds[np.isin(self.kinds, kinds).all(axis=1) & (self.tick > after)]
        one, other = kinds.searchsorted(counted).T
        count = len(kinds)
        table = np.bincount(one * count + other, minlength=count**2).reshape(count, count)
        return (table + table.T - np.diag(table.diagonal())).astype(np.int64)  # type: ignore[no-any-return]

    def add(self, tick: int | Array, kinds: Array, genes: Array) -> None:
        start, stop = len(self), len(self) + len(kinds)
        if stop > len(self._arrays["tick"]):
            self._arrays = {
                name: np.resize(old, (2 * stop, *old.shape[1:])) for name, old in self._arrays.items()
            }
            note_move()
        for rows, values in zip(self._arrays.values(), (tick, kinds, genes), strict=True):
            rows[start:stop] = values
        self._count.value = stop

    def adding(
        self, tick: object, family: View, store: ArrayRef, parents: ArrayRef, others: ArrayRef
    ) -> Call:
        """`add` for a phase. It gives 0 where it leaves that to Python: to make room, or for a hybrid."""
        arrays = (ArrayRef(lambda name=name: self._arrays[name]) for name in self._arrays)  # type: ignore[misc]
        return call(
            _add_within_kinds, tick, family, store, parents, others, *arrays, self._count, add_to=self._count
        )

    def forget_until(self, tick: int) -> None:
        old = int(self.tick.searchsorted(tick, side="right"))
        for rows in self._arrays.values():
            rows[: len(self) - old] = rows[old : len(self)]
        self._count.value -= old

    def state(self) -> dict[str, Array]:
        """Nothing while there are none, so a species with one parent has no such state."""
        return {name: getattr(self, name) for name in self._arrays} if len(self) else {}

    def restore(self, state: Mapping[str, Array], kinds: int) -> None:
        self._count.value = 0
        if not state:
            return
        rows = np.shape(state.get("tick", ()))[:1]
        if any(
            np.shape(state.get(name, ())) != (*rows, *own.shape[1:]) for name, own in self._arrays.items()
        ):
            raise InputError("The record of matings does not fit the named genes of its species.")
        if not ((state["kinds"] >= NONE) & (state["kinds"] < kinds)).all():
            raise InputError("The record of matings names a kind that there is not.")
        self.add(state["tick"], state["kinds"], state["genes"])


@kernel
def _add_within_kinds(
    tick: int, family: View, store: Array, parents: Array, others: Array, ticks: Array, kinds: Array,
    genes: Array, count: int,
) -> int:  # fmt: skip
    if count + len(parents) > len(ticks):
        return 0
    for mating in range(len(parents)):
        ticks[count + mating] = tick
        for side in range(2):
            row = others[mating] if side else parents[mating]
            block, lane = place_of(store, row)
            kinds[count + mating, side] = family.handed_down[row]
            for gene in range(genes.shape[2]):
                genes[count + mating, side, gene] = store[block, gene, lane]
        if kinds[count + mating, 0] != kinds[count + mating, 1]:
            return 0
    return len(parents)
