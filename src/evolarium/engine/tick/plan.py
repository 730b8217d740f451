"""Turns a phase into the table that `driver.py` carries out, with the phases that it calls spelt out."""

import ctypes
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from evolarium.compiler.backend import backend
from evolarium.compiler.interface import MOST_RESULTS
from evolarium.compiler.kernels import is_kernel
from evolarium.compiler.lanes import WIDTH
from evolarium.compiler.records import ADDRESS_ATTRIBUTE
from evolarium.engine import threads
from evolarium.engine.model.population import Population
from evolarium.engine.phases import ArrayRef, BoundPhase, Call, IntegerRef, Result, last_move
from evolarium.engine.tick import driver


class AttributeRef:
    """An attribute of a Python object, or an item of one, copied for compiled code and back again."""

    def __init__(self, owner: object, name: str, item: int | None = None) -> None:
        self.owner, self.name, self.item = owner, name, item
        self.cell: Any = ctypes.c_double() if isinstance(self.get(), float | np.floating) else IntegerRef()

    def get(self) -> Any:
        value = getattr(self.owner, self.name)
        return value if self.item is None else value[self.item]

    def copy_in(self) -> None:
        value = self.get()
        self.cell.value = getattr(value, ADDRESS_ATTRIBUTE, value)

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
    if isinstance(argument, Call | Result):
        return argument.results[0] if isinstance(argument, Call) else argument.call.results[argument.position]
    if isinstance(argument, ArrayRef):
        return argument.get() if argument.rows is None else argument.get()[: count_of(argument.rows)]
    return argument.value if isinstance(argument, IntegerRef) else argument


def count_of(argument: Any) -> int:
    return len(argument) if isinstance(argument, Population) else int(value_of(argument))


class Plan:
    """The instructions for one call. With `compiled` false, every kernel is left for Python to call."""

    def __init__(self, root: Call, *, compiled: bool) -> None:
        self.instructions: list[list[int]] = []
        self.calls: dict[int, Call] = {}
        """The call that each instruction makes, where it makes one."""
        self.phases: list[str] = []
        """For each instruction, the name of the phase that it belongs to."""
        self.read: dict[AttributeRef, None] = {}
        self.written: dict[AttributeRef, None] = {}
        self.cells: dict[int, Any] = {}
        """Keeps alive all that the instructions point at."""
        self.is_compiled, self._path = compiled, list[str]()
        self._on_the_spot: set[Call] = set()
        self._movable: list[tuple[Any, list[IntegerRef]]] = []
        self._counts: dict[Call, int] = {}
        """The calls that have been made, with how many whole numbers each gives."""
        self._bound_at: object = None
        self._add(root)
        self.table = np.array(self.instructions, np.int64).reshape(-1, driver.FIELDS)

    def copy_in(self) -> None:
        """Bring what compiled code reads up to date with Python."""
        for attribute in self.read:
            attribute.copy_in()
        moved = last_move()
        if self._bound_at is not moved:
            self._bound_at = moved
            for source, cells in self._movable:
                if isinstance(source, ArrayRef):
                    array = source.get()
                    for cell, value in zip(cells, (array.ctypes.data, *array.shape), strict=True):
                        cell.value = value
                else:
                    cells[0].value = getattr(source, ADDRESS_ATTRIBUTE)

    def copy_out(self) -> None:
        for attribute in self.written:
            attribute.copy_out()

    def _emit(self, *fields: int) -> list[int]:
        padding = [0] * (driver.FIELDS - len(fields))
        self.instructions.append([*fields, *padding])
        self.phases.append(self._path[min(2, len(self._path) - 1)] if self._path else "")
        return self.instructions[-1]

    def _address(self, cell: Any) -> int:
        address = ctypes.addressof(cell)
        self.cells[address] = cell
        return address

    def _add(self, call: Call) -> None:
        result, jumps = self._address(call.cell_at(0)), []
        if call.when or call.unless or not is_kernel(call.function):
            self._emit(driver.CLEAR, result)
        for operation, conditions in ((driver.IF, call.when), (driver.UNLESS, call.unless)):
            jumps += [self._emit(operation, 0, self._number(condition)) for condition in conditions]
        self._counts[call] = counts = self._add_body(call, result)
        if jumps and counts > 1:  # They too have to be 0 where the call is left out.
            skip = self._emit(driver.UNLESS, 0, self._number(0))
            for jump in jumps:
                jump[driver.NUMBER] = len(self.instructions)
            for position in range(1, counts):
                self._emit(driver.CLEAR, self._address(call.cell_at(position)))
            jumps = [skip]
        for jump in jumps:
            jump[driver.NUMBER] = len(self.instructions)
        if not counts and (call.into or call.add_to):
            raise TypeError(f"{call.function.__name__} returns no whole number to store.")
        for target in call.into:
            self._emit(driver.CLEAR, self._target(target))
        for sign, targets in ((1, (*call.add_to, *call.into)), (-1, call.take_from)):
            for target in targets:
                self._emit(driver.ADD, self._target(target), result, sign)

    def _add_body(self, call: Call, result: int) -> int:
        function = call.function
        if function is sum:
            for term in call.arguments:
                self._emit(driver.ADD, result, self._number(term), 1)
        elif isinstance(function, BoundPhase):
            if any(isinstance(given, Call | Result | AttributeRef) for given in call.arguments):
                raise TypeError("A phase takes nothing that changes from tick to tick. Read that inside it.")
            phase, world = function
            self._path.append(phase.calls.__name__)
            self._add_each(phase.calls(world, *call.arguments) or ())
            self._path.pop()
        elif not callable(function):
            calls = self._add_each(function)
            if calls:  # A list has the result of its last call.
                self._emit(driver.ADD, result, self._address(calls[-1].cell_at(0)), 1)
        elif is_kernel(function) and self.is_compiled:
            return self._add_kernel(call, result)
        else:
            for given in (*call.arguments, call.rows):
                self._make_if_new(given.rows if isinstance(given, ArrayRef) else given)
            self.calls[len(self.instructions)] = call
            self._emit(driver.PYTHON, result)
            return MOST_RESULTS if is_kernel(function) or not self.is_compiled else 1
        return 1

    def _add_each(self, items: Iterable[Any]) -> list[Call]:
        calls = [item if isinstance(item, Call) else Call(item) for item in items]
        for call in calls:
            self._add(call)
        return calls

    def _add_kernel(self, call: Call, result: int) -> int:
        addresses = [address for given in call.arguments for address in self._argument(given)]
        types = tuple(backend.type_of(value_of(given)) for given in call.arguments)
        entry = backend.entry_of(call.function, types, call.rows is not None)
        rows = 0 if call.rows is None else self._number(call.rows)
        piece = WIDTH * math.ceil(threads.MIN_ROWS_PER_THREAD / 8 / max(call.cost, 1e-6) / WIDTH)
        table = self._address((ctypes.c_int64 * (len(addresses) + 1))(*addresses))
        self.calls[len(self.instructions)] = call
        self._emit(
            driver.ROWS if rows else driver.KERNEL, result, rows, piece, entry.adapter, entry.address, table
        )
        return 0 if rows else entry.counts

    def _argument(self, given: Any) -> list[int]:
        """The addresses from which a kernel's argument is read."""
        if isinstance(given, np.ndarray | ArrayRef):
            array = given if isinstance(given, ArrayRef) else ArrayRef(lambda: given)
            if not array.get().flags.c_contiguous:
                raise TypeError("In a phase, a kernel takes only contiguous arrays.")
            cells = [IntegerRef(), *map(IntegerRef, array.get().shape)]
            self._movable.append((array, cells))
            data, rows, *shape = map(self._address, cells)
            return [data, rows if array.rows is None else self._number(array.rows), *shape]
        if isinstance(given, AttributeRef):
            self.read[given] = None
            return [self._address(given.cell)]
        if hasattr(given, ADDRESS_ATTRIBUTE):
            cell = IntegerRef()
            self._movable.append((given, [cell]))
            return [self._address(cell)]
        if isinstance(given, float | np.floating):
            return [self._address(np.ctypeslib.as_ctypes_type(np.asarray(given).dtype)(given))]
        return [self._number(given)]

    def _number(self, given: Any) -> int:
        """The address of a whole number."""
        self._make_if_new(given)
        if isinstance(given, Call | Result):
            call, position = (given, 0) if isinstance(given, Call) else given
            if position >= self._counts[call]:
                raise TypeError(
                    f"{call.function.__name__} does not return the whole number that is asked for."
                )
            return self._address(call.cell_at(position))
        if isinstance(given, AttributeRef) and isinstance(given.cell, IntegerRef):
            self.read[given] = None
            given = given.cell
        elif isinstance(given, Population):
            given = given._count
        elif isinstance(given, int | np.integer | np.bool_):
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
