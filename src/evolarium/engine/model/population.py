"""Rows of state in columns that grow. Growth, saving and the digest all come from the declaration."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any, Self, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike

from evolarium.arrays import Array
from evolarium.compiler import lanes
from evolarium.compiler.intrinsics import move_bytes
from evolarium.compiler.kernels import helper, kernel
from evolarium.compiler.records import Record
from evolarium.engine.phases import ArrayRef, IntegerRef, note_move
from evolarium.errors import EvolariumError, InputError, unknown
from evolarium.limits import population_limits

Declared = TypeVar("Declared")
_ROW = np.dtype(np.int64)
FIRST_BYTES, _AMPLE_BYTES = 2**16, 2**20
"""A buffer starts at the first size and grows quickly to the second, since a move costs many ticks' time."""


def declared(owner: type, declaration: type[Declared]) -> dict[str, Declared]:
    """The class attributes of one type, by name, base classes first."""
    merged: dict[str, Any] = {}
    for base in reversed(owner.__mro__[:-1]):
        merged |= vars(base).copy()  # A plain dictionary merges much faster than a class's own.
    return {name: value for name, value in merged.items() if isinstance(value, declaration)}


class Column:
    """Declares a column of a population. Reading it gives a NumPy view of the present rows.

    A view lasts until rows are added or removed. `width` gives each row several values, and may be
    a function of the parameters. A `scratch` column carries values within one tick and is not saved.
    `meaning` and `unit` describe it in tables of a population's columns.
    """

    def __init__(
        self,
        dtype: DTypeLike = np.float32,
        default: float = 0,
        *,
        width: int | Callable[[Any], int] | None = None,
        scratch: bool = False,
        meaning: str = "",
        unit: str = "",
    ) -> None:
        self.meaning, self.unit = meaning, unit
        self.default, self.width, self.scratch = default, width, scratch
        self.dtype = np.dtype(np.int64 if dtype is int else dtype)  # In a page, `int` would have 32 bits.
        if self.dtype.kind not in "biuf":
            raise TypeError(f"A column holds numbers or booleans, not {self.dtype}.")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, population: None, owner: type) -> Self: ...
    @overload
    def __get__(self, population: "Population", owner: type) -> Array: ...
    def __get__(self, population: "Population | None", owner: type) -> "Array | Self":
        return self if population is None else population._arrays[self.name][: population._count.value]

    def __set__(self, population: "Population", values: Any) -> None:
        population._arrays[self.name][: population._count.value] = values


class View:
    """Stands in kernels for the record that was last attached to it."""

    def __getattr__(self, field: str) -> Any:
        """For kernels that run uncompiled."""
        if field.startswith("_") or field not in self._record._values:
            raise AttributeError(field)
        return self._record._values[field]

    def __len__(self) -> int:
        return self._record._length.value  # type: ignore[no-any-return]


class Population:
    """Things of one sort, such as food: a row each. Subclass it and declare columns.

    Kernels take a population whole: `food.x[row]`, `len(food)`. Removing rows moves others into
    their places, so only the `id` of a thing lasts.
    """

    id = Column(np.int64, meaning="Its number, which the run never gives out again")

    def __init__(self, name: str, params: Any) -> None:
        self.name = name
        self._count, self._capacity = IntegerRef(), 0
        self._layout = View()
        """The columns as bare bytes, so that one kernel adds or removes a row of any population."""
        self._listed = np.empty(0, np.int64)
        self._columns = declared(type(self), Column)
        self._arrays: dict[str, Array] = {}
        for column in self._columns.values():
            width = column.width(params) if callable(column.width) else column.width
            shape = (1,) if width is None else (1, width)
            self._arrays[column.name] = np.full(shape, column.default, column.dtype)
        self._row_bytes = np.array([row.nbytes for row in self._arrays.values()], np.int64)
        most_rows, most_bytes = population_limits.get()
        self.limit = min(most_rows, most_bytes // self._bytes_per_row())
        self._allocate(min(FIRST_BYTES // self._bytes_per_row(), self.limit))

    def __len__(self) -> int:
        return self._count.value

    @property
    def _length(self) -> int:
        return self._count.value

    def row_of(self, identity: int) -> int | None:
        """The present row of the thing with this id, or None if it is gone."""
        rows = (self.id == identity).nonzero()[0]
        return int(rows[0]) if len(rows) else None

    def _bytes_per_row(self) -> int:
        return sum(self._row_bytes.tolist())

    def _kernel_fields(self) -> dict[str, Any]:
        return dict(self._arrays)

    def _column_ref(self, name: str) -> ArrayRef:
        """The present rows of a column, for a phase."""
        return ArrayRef(lambda: self._arrays[name], self)

    def _allocate(self, rows: int) -> None:
        """Put all columns in one new buffer."""
        # An odd number of cache lines keeps the columns from competing for the same cache sets.
        room = (rows // lanes.CACHE_LINE + 1 | 1) * lanes.CACHE_LINE
        self._capacity = room - 1  # The last row holds each column's default.
        starts, length = (
            list(accumulate((size * room for size in self._row_bytes.tolist()), initial=0)),
            self._length,
        )
        data = lanes.zeros(starts.pop(), dtype=np.uint8)
        for (name, old), start in zip(self._arrays.items(), starts, strict=True):
            new = self._arrays[name] = np.ndarray((room, *old.shape[1:]), old.dtype, data, start)
            new[-1] = old[-1]
            if length:
                new[:length] = old[:length]
        self._listed = np.zeros(room, np.int64)
        layout: dict[str, Any] = {
            "bytes": data,
            "words": data.view(np.uint32),
            "long_words": data.view(np.uint64),
            "starts": np.array(starts, np.int64),
            "row_bytes": self._row_bytes,
            "id": self._arrays["id"],
            "listed": self._listed,
            "capacity": self._capacity,
        }
        Record("Layout", layout, length=self._count).attach(self._layout)
        self._attach()

    def _attach(self) -> None:
        """Show kernels the present `_kernel_fields`."""
        Record(type(self).__name__, self._kernel_fields(), self._arrays, self._count).attach(self)
        note_move()

    def _require_changeable(self) -> None:
        """Raise if a world may not add or remove rows."""

    def _reserve(self, length: int) -> None:
        if length > self._capacity:
            # A run stops between ticks once it passes the limit; this guards against a single leap.
            if length > self.limit * (2 if self._length else 1):
                error = EvolariumError if self._length else InputError
                raise error(
                    f"{length:,} of {self.name} is past the limit of {self.limit:,}. Use a smaller world."
                )
            self._allocate(self._room_for(length))

    def _room_for(self, length: int) -> int:
        return max(length + length // 2, min(8 * length, _AMPLE_BYTES // self._bytes_per_row(), self.limit))

    def _append(self, count: int, first_id: int) -> slice:
        if count < 0:
            raise ValueError(f"Cannot add {count} rows to {self.name}.")
        start = self._length
        self._reserve(start + count)
        self._count.value += add_rows(self._layout, count, first_id)
        return slice(start, start + count)

    def _fill(self, rows: slice, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if name not in self._arrays:
                raise unknown(f"column of {self.name}", name, self._arrays)
            self._arrays[name][rows] = value

    def _rows(self, chosen: Any) -> Array:
        """Row numbers from a mask or from row numbers, checked because kernels check nothing."""
        is_plain = type(chosen) is np.ndarray and chosen.dtype is _ROW and chosen.strides == (_ROW.itemsize,)
        if is_plain and all_below(chosen, self._length):  # The usual case, spared the conversions.
            return chosen  # type: ignore[no-any-return]
        chosen = np.asarray(chosen)
        if chosen.dtype.kind == "b":
            if chosen.shape != (self._length,):
                raise IndexError(
                    f"A mask of shape {chosen.shape} does not fit {self._length} rows of {self.name}."
                )
            return np.flatnonzero(chosen)
        if chosen.size and chosen.dtype.kind not in "iu":
            raise IndexError(f"Rows of {self.name} are chosen by a mask or by whole numbers.")
        rows = np.ascontiguousarray(chosen, np.int64).ravel()
        if not all_below(rows, self._length):
            raise IndexError(
                f"{self.name} has rows 0 to {self._length - 1}, not {rows.min()} to {rows.max()}."
            )
        return rows

    def _state(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name, column in self._columns.items() if not column.scratch}

    def _restore(self, state: Mapping[str, Array]) -> None:
        """Columns that `state` lacks, being newer than it, take their defaults."""
        self._count.value = 0
        # A run that has passed the limit is saved as it stands, and `_reserve` lets it get this far.
        if (
            self._capacity < len(state["id"]) <= 3 * self.limit + 2 * lanes.CACHE_LINE
            and state["id"].ndim == 1
        ):
            self._allocate(len(state["id"]))
        self._append(len(state["id"]), 0)
        self._restore_columns(state)

    def _restore_columns(self, state: Mapping[str, Array]) -> None:
        for name, column in Population._state(self).items():
            if name in state:
                if state[name].shape != column.shape:
                    raise InputError(f"{self.name}.{name} has shape {state[name].shape}, not {column.shape}.")
                column[:] = state[name]


@kernel
def all_below(rows: Array, length: int) -> bool:
    inside = True
    for position in range(len(rows)):
        inside &= 0 <= rows[position] < length
    return inside


@kernel
def add_rows(layout: View, count: int, first_id: int) -> int:
    """Blank the rows after the last, if they fit. Gives how many the caller is to add to the length."""
    if len(layout) + count > layout.capacity:
        return 0
    for column in range(len(layout.starts)):
        start, size = layout.starts[column], layout.row_bytes[column]
        for new in range(count):
            _copy(layout, start, size, len(layout) + new, layout.capacity)
    for new in range(count):
        layout.id[np.uint64(len(layout) + new)] = first_id + new
    return count


@kernel
def copy_to_last(layout: View, column: int, sources: Array) -> None:
    """In one column, give the last rows the values of the rows `sources`."""
    start, size, first = layout.starts[column], layout.row_bytes[column], len(layout) - len(sources)
    for new in range(len(sources)):
        _copy(layout, start, size, first + new, sources[new])


@helper
def _copy(layout: View, start: int, size: int, target: int, source: int) -> None:
    """One row of a column to another. The compiler takes these tests out of a loop over rows."""
    if size == 8:
        layout.long_words[np.uint64(start // 8 + target)] = layout.long_words[np.uint64(start // 8 + source)]
    elif size == 4:
        layout.words[np.uint64(start // 4 + target)] = layout.words[np.uint64(start // 4 + source)]
    elif size == 1:
        layout.bytes[np.uint64(start + target)] = layout.bytes[np.uint64(start + source)]
    else:
        move_bytes(layout.bytes, start + target * size, start + source * size, size)


@kernel
def list_marked(layout: View, column: int) -> int:
    """List the rows that are true in a column, and count them. Few are, so it looks at sixteen at a time."""
    marks, count = layout.bytes[layout.starts[column] : layout.starts[column] + len(layout)], 0
    for first in range(0, len(marks), lanes.WIDTH):
        for lane in lanes.each(lanes.load(marks, first) > 0):
            layout.listed[count] = first + lane
            count += 1
    return count


@kernel
def remove_rows(layout: View, rows: Array, keep_order: int) -> int:
    """Close the gaps at these rising rows. Gives how many the caller is to take from the length."""
    for column in range(len(layout.starts)):
        start, size = layout.starts[column], layout.row_bytes[column]
        if keep_order:
            for gap in range(len(rows)):
                first, stop = rows[gap] + 1, rows[gap + 1] if gap + 1 < len(rows) else len(layout)
                source = start + first * size
                move_bytes(layout.bytes, source - (gap + 1) * size, source, (stop - first) * size)
        else:  # The last row moves into each gap, from the highest gap down.
            for done in range(len(rows)):
                _copy(layout, start, size, rows[np.uint64(len(rows) - 1 - done)], len(layout) - 1 - done)
    return len(rows)
