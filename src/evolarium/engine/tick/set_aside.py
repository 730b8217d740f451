"""Rows that take no more part are moved behind the rest while compiled ticks run, so kernels skip them.

They are back in their places before any Python runs, so neither it nor the digest can tell.
"""

from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler import lanes
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.model.organisms import Organisms, place_of
from evolarium.engine.model.population import Population, View
from evolarium.engine.phases import ArrayRef, Call, IntegerRef, call


class SetAside:
    """The swaps that have been made in one population. Each put a row at the end and shortened it."""

    def __init__(self, things: Population) -> None:
        self._things, self._count = things, IntegerRef()
        self._rows = np.empty(0, np.int64)

    def calls(self, column: int) -> list[Call]:
        things, done = self._things, self._count
        rows = ArrayRef(self._room)
        new = call(_list_unmarked, things._layout, column, rows, done)
        swaps = [call(swap, stored, rows, done, new, things._count, 1) for swap, stored in self._swappers()]
        shortened = Call(sum, (new,), add_to=done, take_from=things._count)
        return [new, call([*swaps, shortened], when=new)]

    def put_back(self) -> None:
        if count := self._count.value:
            self._things._count.value += count
            self._count.value = 0
            for swap, stored in self._swappers():
                swap(
                    stored.get() if isinstance(stored, ArrayRef) else stored,
                    self._rows,
                    0,
                    count,
                    len(self._things),
                    -1,
                )

    def _room(self) -> Array:
        if len(self._rows) < self._things._capacity:
            self._rows = np.empty(self._things._capacity, np.int64)
        return self._rows

    def _swappers(self) -> list[tuple[Any, Any]]:
        stores = self._things._store_refs() if isinstance(self._things, Organisms) else []
        return [(_swap_columns, self._things._layout), *((_swap_genes, store) for store in stores)]


@kernel
def _list_unmarked(layout: View, column: int, rows: Array, done: int) -> int:
    """Add rows that are false in a column to `rows`, from the highest down.

    It leaves whole lots of sixteen, since a lot that is cut short is slow to load and store.
    """
    marks, marked = layout.bytes[layout.starts[column] : layout.starts[column] + len(layout)], 0
    for first in range(0, len(marks), lanes.WIDTH):
        marked += lanes.count(lanes.load(marks, first) > 0)
    row, count, spare = len(marks), 0, len(marks) - (marked + lanes.WIDTH - 1) // lanes.WIDTH * lanes.WIDTH
    while count < spare:
        row -= 1
        rows[done + count] = row
        count += not marks[row]
    return count


@kernel
def _swap_columns(layout: View, rows: Array, done: int, count: int, length: int, way: int) -> None:
    for turn in range(count):
        swap = turn if way > 0 else count - 1 - turn
        for column in range(len(layout.starts)):
            start, size = layout.starts[column], layout.row_bytes[column]
            one, other = start + rows[done + swap] * size, start + (length - 1 - swap) * size
            if size % 4:
                _swap(layout.bytes, one, other, size)
            else:
                _swap(layout.words, one >> 2, other >> 2, size >> 2)


@helper
def _swap(values: Array, one: int, other: int, size: int) -> None:
    for offset in range(size):
        here, there = np.uint64(one + offset), np.uint64(other + offset)
        values[here], values[there] = values[there], values[here]


@kernel
def _swap_genes(store: Array, rows: Array, done: int, count: int, length: int, way: int) -> None:
    for turn in range(count):
        swap = turn if way > 0 else count - 1 - turn
        (block, lane), (last, last_lane) = (
            place_of(store, rows[done + swap]),
            place_of(store, length - 1 - swap),
        )
        for gene in range(store.shape[1]):
            kept = store[block, gene, lane]
            store[block, gene, lane], store[last, gene, last_lane] = store[last, gene, last_lane], kept
