"""Rows of state in columns that grow. Growth, saving and the digest all come from the declaration."""

from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.compiler.records import Record
from evolarium.errors import EvolariumError, InputError, unknown
from evolarium.limits import MAX_POPULATION, MAX_POPULATION_BYTES

Declared = TypeVar("Declared")
_CACHE_LINE = 64
_ROW = np.dtype(np.int64)


def declared(owner: type, kind: type[Declared]) -> dict[str, Declared]:
    """The class attributes of one kind, by name, base classes first."""
    merged = {name: value for base in reversed(owner.__mro__) for name, value in vars(base).items()}
    return {name: value for name, value in merged.items() if isinstance(value, kind)}


class Column:
    """Declares a column of a population. Reading it gives a NumPy view of the present rows.

    A view lasts until rows are added or removed. `width` gives each row several values, and may be
    a function of the parameters. A `scratch` column carries values within one tick and is not saved.
    """

    def __init__(
        self,
        dtype: DTypeLike = np.float32,
        default: float = 0,
        *,
        width: int | Callable[[Any], int] | None = None,
        scratch: bool = False,
    ) -> None:
        self.dtype, self.default, self.width, self.scratch = np.dtype(dtype), default, width, scratch
        if self.dtype.kind not in "biuf":
            raise TypeError(f"A column holds numbers or booleans, not {self.dtype}.")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, population: None, owner: type) -> Self: ...
    @overload
    def __get__(self, population: "Population", owner: type) -> Array: ...
    def __get__(self, population: "Population | None", owner: type) -> "Array | Self":
        return self if population is None else population._arrays[self.name][: population._length]

    def __set__(self, population: "Population", values: Any) -> None:
        population._arrays[self.name][: population._length] = values


class Population:
    """Things of one kind, such as food: a row each. Subclass it and declare columns.

    Kernels take a population whole: `food.x[row]`, `len(food)`. Removing rows moves others into
    their places, so only the `id` of a thing lasts.
    """

    id = Column(np.int64)
    _record: Record
    # Kernels alone have these two.
    _words: Array
    _blank_row: int

    def __init__(self, name: str, params: Any) -> None:
        self.name = name
        self._length = self._capacity = 0
        self._columns = declared(type(self), Column)
        self._arrays: dict[str, Array] = {}
        for column in self._columns.values():
            width = column.width(params) if callable(column.width) else column.width
            shape = (1,) if width is None else (1, width)
            self._arrays[column.name] = np.full(shape, column.default, column.dtype)
        self._row_bytes = np.array([row.nbytes for row in self._arrays.values()])
        self.limit = min(MAX_POPULATION, MAX_POPULATION_BYTES // self._bytes_per_row())
        self._allocate(0)

    def __len__(self) -> int:
        return self._length

    def row_of(self, identity: int) -> int | None:
        """The present row of the thing with this id, or None if it is gone."""
        rows = (self.id == identity).nonzero()[0]
        return int(rows[0]) if len(rows) else None

    def _bytes_per_row(self) -> int:
        return int(self._row_bytes.sum())

    def _kernel_fields(self) -> dict[str, Any]:
        layout = {"_bytes": self._bytes, "_starts": self._starts, "_row_bytes": self._row_bytes}
        return self._arrays | layout | {"_words": self._bytes.view(np.uint32), "_blank_row": self._capacity}

    def _allocate(self, rows: int) -> None:
        """Put all columns in one buffer, so that one kernel adds or removes a row of any population."""
        # An odd number of cache lines keeps the columns from competing for the same cache sets.
        room = (rows // _CACHE_LINE + 1 | 1) * _CACHE_LINE
        self._capacity = room - 1  # The last row holds each column's default.
        sizes = self._row_bytes * room
        self._bytes = np.zeros(sizes.sum() + _CACHE_LINE, np.uint8)
        self._starts = np.cumsum(sizes) - sizes + -self._bytes.ctypes.data % _CACHE_LINE
        for (name, old), start, size in zip(self._arrays.items(), self._starts, sizes, strict=True):
            new = self._bytes[start : start + size].view(old.dtype).reshape(room, *old.shape[1:])
            new[: self._length], new[-1] = old[: self._length], old[-1]
            self._arrays[name] = new
        Record(type(self).__name__, self._kernel_fields(), columns=self._arrays).attach(self)
        self._record.set_length(self._length)

    def _resize(self, length: int) -> None:
        if length > self._capacity:
            # A run stops between ticks once it passes the limit; this guards against a single leap.
            if length > self.limit * (2 if self._length else 1):
                error = EvolariumError if self._length else InputError
                raise error(
                    f"{length:,} of {self.name} is past the limit of {self.limit:,}. Use a smaller world."
                )
            self._allocate(length + length // 2)
        self._length = length
        self._record.set_length(length)

    def _append(self, count: int, first_id: int) -> slice:
        if count < 0:
            raise ValueError(f"Cannot add {count} rows to {self.name}.")
        start = self._length
        self._resize(start + count)
        _blank_rows(self, start, first_id)
        return slice(start, start + count)

    def _fill(self, rows: slice, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if name not in self._arrays:
                raise unknown(f"column of {self.name}", name, self._arrays)
            self._arrays[name][rows] = value

    def _rows(self, chosen: Any) -> Array:
        """Row numbers from a mask or from row numbers, checked because kernels check nothing."""
        is_plain = type(chosen) is np.ndarray and chosen.dtype is _ROW and chosen.strides == (_ROW.itemsize,)
        if is_plain and _all_below(chosen, self._length):  # The usual case, spared the conversions.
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
        if not _all_below(rows, self._length):
            raise IndexError(
                f"{self.name} has rows 0 to {self._length - 1}, not {rows.min()} to {rows.max()}."
            )
        return rows

    def _delete(self, rows: Array) -> None:
        """Remove rows given in rising order, each once."""
        _delete_rows(self, rows)
        self._resize(self._length - len(rows))

    def _state(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name, column in self._columns.items() if not column.scratch}

    def _restore(self, state: Mapping[str, Array]) -> None:
        """Columns that `state` lacks, being newer than it, take their defaults."""
        self._resize(0)
        # A run that has passed the limit is saved as it stands, and `_resize` lets it get this far.
        if self._capacity < len(state["id"]) <= 3 * self.limit + 2 * _CACHE_LINE and state["id"].ndim == 1:
            self._allocate(len(state["id"]))
        self._append(len(state["id"]), 0)
        for name, column in Population._state(self).items():
            if name in state:
                if state[name].shape != column.shape:
                    raise InputError(f"{self.name}.{name} has shape {state[name].shape}, not {column.shape}.")
                column[:] = state[name]


@kernel
def _all_below(rows: Array, length: int) -> bool:
    inside = True
    for position in range(len(rows)):
        inside &= 0 <= rows[position] < length
    return inside


@helper
def _copy_row(population: Population, target: int, source: int) -> None:
    for column in range(len(population._starts)):
        start, size = population._starts[column], population._row_bytes[column]
        to, origin = np.uint64(start + target * size), np.uint64(start + source * size)
        if size == 4:  # Most columns are.
            population._words[to >> np.uint64(2)] = population._words[origin >> np.uint64(2)]
        else:
            for offset in range(size):
                population._bytes[to + np.uint64(offset)] = population._bytes[origin + np.uint64(offset)]


@kernel
def _blank_rows(population: Population, start: int, first_id: int) -> None:
    for row in range(start, len(population)):
        _copy_row(population, row, population._blank_row)
        population.id[row] = first_id + row - start


@helper
def fill_gaps(population: Population, rows: Array) -> None:
    """Move the last row into each gap, from the highest gap down."""
    for done in range(len(rows)):
        _copy_row(population, rows[len(rows) - 1 - done], len(population) - 1 - done)


@kernel
def _delete_rows(population: Population, rows: Array) -> None:
    fill_gaps(population, rows)
