"""Turns a phase into the table that `driver.py` carries out, with the phases that it calls spelt out."""

import array
import ctypes
import math
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Any

import numpy as np

from evolarium.arrays import Array, address_of
from evolarium.compiler.backend import backend
from evolarium.compiler.interface import MOST_RESULTS
from evolarium.compiler.kernels import is_kernel
from evolarium.compiler.lanes import WIDTH
from evolarium.compiler.records import ADDRESS_ATTRIBUTE
from evolarium.engine import threads
from evolarium.engine.model.population import Population
from evolarium.engine.phases import ArrayRef, BoundPhase, Call, IntegerRef, Result, last_move
from evolarium.engine.tick import driver

_WORD = ctypes.sizeof(IntegerRef)
_NAMED_DEPTH = 3
"""The tick, its `step`, and the phases that `step` calls. Deeper ones count as part of those."""


class AttributeRef:
    """An attribute of a Python object, or an item of one, copied for compiled code and back again."""

    def __init__(self, owner: object, name: str, item: int | None = None) -> None:
        self.owner, self.name, self.item = owner, name, item
        self.cell: Any = ctypes.c_double() if isinstance(self.get(), float | np.floating) else IntegerRef()

    def get(self) -> Any:
        value = getattr(self.owner, self.name)
        return value if self.item is None else value[self.item]

    def copy_in(self) -> None:
        value = getattr(self.owner, self.name) if self.item is None else self.get()
        self.cell.value = value if type(value) is int else getattr(value, ADDRESS_ATTRIBUTE, value)

    def copy_out(self) -> None:
        if self.item is None:
            setattr(self.owner, self.name, self.cell.value)
        else:
            getattr(self.owner, self.name)[self.item] = self.cell.value

    def __bool__(self) -> bool:
        raise TypeError(f"{self.name} has no value until the tick runs. Give it to a call as `when=`.")


def value_of(argument: Any) -> Any:
    """An argument as Python would pass it now."""
    if isinstance(argument, AttributeRef):
        return argument.get()
    if isinstance(argument, Call):
        return argument.results[0]
    if isinstance(argument, Result):
        return argument.call.results[argument.position]
    if isinstance(argument, ArrayRef):
        return argument.get() if argument.rows is None else argument.get()[: count_of(argument.rows)]
    return argument.value if isinstance(argument, IntegerRef) else argument


def count_of(argument: Any) -> int:
    return len(argument) if isinstance(argument, Population) else int(value_of(argument))


class _ArrayCells:
    """The address and the shape of an array that may be replaced, where compiled code reads them."""

    def __init__(self, get: Callable[[], Array]) -> None:
        values = get()
        if not values.flags.c_contiguous:
            raise TypeError("In a phase, a kernel takes only contiguous arrays.")
        self.type = _array_type(values.dtype, values.ndim, values.flags.writeable)
        self._get, self._last = get, None
        self._words = (ctypes.c_int64 * (1 + values.ndim))()
        first = ctypes.addressof(self._words)
        self.addresses = range(first, first + ctypes.sizeof(self._words), _WORD)

    def follow(self) -> None:
        values: Any = self._get()
        if values is not self._last:
            self._words[:], self._last = [address_of(values), *values.shape], values


@cache
def _array_type(dtype: np.dtype[Any], dimensions: int, is_writeable: bool) -> Hashable:
    """Cached, since the compiler is slow to tell an array's type."""
    example = np.empty((1,) * dimensions, dtype)
    example.flags.writeable = is_writeable
    return backend.type_of(example)


def _result_address(call: Call, position: int = 0) -> int:
    return ctypes.addressof(call.results) + _WORD * position


class Plan:
    """The instructions for one call. With `compiled` false, every kernel is left for Python to call."""

    _entry_of = staticmethod(backend.entry_of)

    def __init__(self, root: Call, *, compiled: bool) -> None:
        self._words = array.array("q")
        self.calls: dict[int, Call] = {}
        """The call that each instruction makes, where it makes one."""
        self.phases: list[str] = []
        """For each instruction, the name of the phase that it belongs to."""
        self.read: dict[AttributeRef, None] = {}
        self.written: dict[AttributeRef, None] = {}
        self._cells: list[Any] = []
        """Keeps alive whatever else the instructions point at."""
        self.is_compiled = compiled
        self._phase, self._depth = "", 0
        self._on_the_spot: set[Call] = set()
        self._arrays: dict[Callable[[], Array], _ArrayCells] = {}
        self._records: dict[int, tuple[Any, IntegerRef]] = {}
        self._counts: dict[Call, int] = {}
        """The calls that have been made, with how many whole numbers each gives."""
        self._bound_at: object = None
        self._add(root)
        self.table = np.frombuffer(self._words, np.int64).reshape(-1, driver.FIELDS)

    def copy_in(self) -> None:
        """Bring what compiled code reads up to date with Python."""
        for attribute in self.read:
            attribute.copy_in()
        moved = last_move()
        if self._bound_at is not moved:
            self._bound_at = moved
            for cells in self._arrays.values():
                cells.follow()
            for owner, cell in self._records.values():
                cell.value = getattr(owner, ADDRESS_ATTRIBUTE)

    def copy_out(self) -> None:
        for attribute in self.written:
            attribute.copy_out()

    def _emit(self, *fields: int) -> int:
        """Gives the number of the new instruction."""
        self._words.extend(fields + (0,) * (driver.FIELDS - len(fields)))
        self.phases.append(self._phase)
        return len(self.phases) - 1

    def _land(self, jumps: list[int]) -> None:
        """Let these instructions jump to the next one."""
        for jump in jumps:
            self._words[jump * driver.FIELDS + driver.NUMBER] = len(self.phases)

    def _address(self, cell: Any) -> int:
        self._cells.append(cell)
        return ctypes.addressof(cell)

    def _add(self, call: Call) -> None:
        result, jumps = _result_address(call), []
        if call.when or call.unless or not is_kernel(call.function):
            self._emit(driver.CLEAR, result)
        for condition in call.when:
            jumps.append(self._emit(driver.IF, 0, self._number(condition)))
        for condition in call.unless:
            jumps.append(self._emit(driver.UNLESS, 0, self._number(condition)))
        self._counts[call] = counts = self._add_body(call, result)
        if jumps and counts > 1:  # They too have to be 0 where the call is left out.
            skip = self._emit(driver.UNLESS, 0, self._number(0))
            self._land(jumps)
            for position in range(1, counts):
                self._emit(driver.CLEAR, _result_address(call, position))
            jumps = [skip]
        self._land(jumps)
        if not counts and (call.into or call.add_to):
            raise TypeError(f"{call.function.__name__} returns no whole number to store.")
        for target in call.into:
            self._emit(driver.CLEAR, self._target(target))
        for target in call.add_to + call.into:
            self._emit(driver.ADD, self._target(target), result, 1)
        for target in call.take_from:
            self._emit(driver.ADD, self._target(target), result, -1)

    def _add_body(self, call: Call, result: int) -> int:
        function = call.function
        if function is sum:
            for term in call.arguments:
                self._emit(driver.ADD, result, self._number(term), 1)
        elif isinstance(function, BoundPhase):
            if any(isinstance(given, Call | Result | AttributeRef) for given in call.arguments):
                raise TypeError("A phase takes nothing that changes from tick to tick. Read that inside it.")
            (phase, world), outer = function, self._phase
            self._depth += 1
            if self._depth <= _NAMED_DEPTH:
                self._phase = phase.calls.__name__
            self._add_each(phase.calls(world, *call.arguments) or ())
            self._phase, self._depth = outer, self._depth - 1
        elif not callable(function):
            calls = self._add_each(function)
            if calls:  # A list has the result of its last call.
                self._emit(driver.ADD, result, _result_address(calls[-1]), 1)
        elif is_kernel(function) and self.is_compiled:
            return self._add_kernel(call, result)
        else:
            for given in (*call.arguments, call.rows):
                self._make_if_new(given.rows if isinstance(given, ArrayRef) else given)
            self.calls[self._emit(driver.PYTHON, result)] = call
            return MOST_RESULTS if is_kernel(function) or not self.is_compiled else 1
        return 1

    def _add_each(self, items: Iterable[Any]) -> list[Call]:
        calls = [item if isinstance(item, Call) else Call(item) for item in items]
        for call in calls:
            self._add(call)
        return calls

    def _add_kernel(self, call: Call, result: int) -> int:
        addresses: list[int] = []
        types = tuple(self._pass(given, addresses) for given in call.arguments)
        entry = self._entry_of(call.function, types, call.rows is not None)
        operation, rows = (driver.KERNEL, 0) if call.rows is None else (driver.ROWS, self._number(call.rows))
        piece = WIDTH * math.ceil(threads.MIN_ROWS_PER_THREAD / 8 / max(call.cost, 1e-6) / WIDTH)
        table = array.array("q", addresses)
        self._cells.append(table)
        fields = (operation, result, rows, piece, entry.adapter, entry.address, table.buffer_info()[0])
        self.calls[self._emit(*fields)] = call
        return 0 if rows else entry.counts

    def _pass(self, given: Any, addresses: list[int]) -> Hashable:
        """Add the addresses from which a kernel's argument is read, and give its type."""
        if isinstance(given, np.ndarray):
            return self._pass(ArrayRef(lambda: given), addresses)
        if isinstance(given, ArrayRef):
            if given.get not in self._arrays:
                self._arrays[given.get] = _ArrayCells(given.get)
            cells = self._arrays[given.get]
            data, rows, *shape = cells.addresses
            addresses += [data, rows if given.rows is None else self._number(given.rows), *shape]
            return cells.type
        if isinstance(given, AttributeRef):
            self.read[given] = None
            addresses.append(ctypes.addressof(given.cell))
        elif hasattr(given, ADDRESS_ATTRIBUTE):
            _, cell = self._records.setdefault(id(given), (given, IntegerRef()))
            addresses.append(ctypes.addressof(cell))
        elif isinstance(given, (float, np.floating)):
            cell_type = ctypes.c_float if isinstance(given, np.float32) else ctypes.c_double
            addresses.append(self._address(cell_type(float(given))))
        else:
            addresses.append(self._number(given))
        return backend.type_of(value_of(given))

    def _number(self, given: Any) -> int:
        """The address of a whole number."""
        if isinstance(given, (Call, Result)):
            call, position = (given, 0) if isinstance(given, Call) else given
            self._make_if_new(call)
            if position >= self._counts[call]:
                raise TypeError(
                    f"{call.function.__name__} does not return the whole number that is asked for."
                )
            return _result_address(call, position)
        if isinstance(given, AttributeRef) and isinstance(given.cell, IntegerRef):
            self.read[given] = None
            given = given.cell
        elif isinstance(given, Population):
            given = given._count
        elif isinstance(given, (int, np.integer, np.bool_)):
            given = IntegerRef(int(given))
        if not isinstance(given, IntegerRef):
            raise TypeError(f"In a phase, {given!r:.60} cannot be given to a kernel, or be counted.")
        return self._address(given)

    def _target(self, given: Any) -> int:
        if isinstance(given, AttributeRef):
            self.written[given] = None
        elif not isinstance(given, IntegerRef):
            raise TypeError("A result can be stored only in what comes from `self.live`.")
        return self._number(given)

    def _make_if_new(self, given: Any) -> None:
        call = given.call if isinstance(given, Result) else given
        if isinstance(call, Call) and (call not in self._counts or call in self._on_the_spot):
            self._on_the_spot.add(call)
            self._add(call)
