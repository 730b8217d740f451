"""Keeps a world's plans, and carries them out: compiled as far as they go, with Python in between."""

import ctypes
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from evolarium.compiler.backend import backend
from evolarium.engine.lifecycle import Lifecycle, is_replaced
from evolarium.engine.model.population import Population
from evolarium.engine.phases import BoundPhase, Call, Cell, Phase, pause
from evolarium.engine.threads import thread_pool
from evolarium.engine.tick import driver
from evolarium.engine.tick.plan import Plan, Reading, count_of, value_of
from evolarium.engine.tick.set_aside import SetAside
from evolarium.errors import EvolariumError

_WORK = 100_000
"""Rows that each thread handles before the loop comes back, so that Ctrl-C waits hundredths of a second."""
_MOST_PLANS = 256
_LONG_RUN = 8


class Planner:
    def __init__(self, world: Any) -> None:
        self._world = world
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._readings: dict[tuple[int, str, int | None], Reading] = {}
        self._params: object = None
        self._crowds = np.empty((0, 2), np.int64)
        self.set_aside: dict[Population, SetAside] = {}
        self.is_long_run = Cell()
        """1 while enough compiled ticks may follow this one to repay setting rows aside."""

    def forget(self) -> None:
        """Plan afresh from now on, as a world must whose parameters or phases have changed."""
        self._params = None

    def reading(self, owner: object, name: str, item: int | None = None) -> Reading:
        if (key := (id(owner), name, item)) not in self._readings:
            self._readings[key] = Reading(owner, name, item)
        return self._readings[key]

    def run_phase(self, phase: Phase[...], arguments: tuple[Any, ...], named: Mapping[str, Any]) -> None:
        if named:
            arguments = inspect.signature(phase.calls).bind(None, *arguments, **named).args[1:]
        self.run(phase, arguments, 1)

    def plan(self, phase: Phase[...], arguments: tuple[Any, ...] = ()) -> Plan:
        world = self._world
        if self._params is not world.params or len(self._plans) > _MOST_PLANS:
            self._params, self._plans, self._readings = world.params, {}, {}
        if (key := (phase, *map(id, arguments))) not in self._plans:
            # A `parallel` of its own has to see every call.
            compiled = backend.IS_ENABLED and not is_replaced(world, "parallel", Lifecycle)
            self._plans[key] = Plan(Call(BoundPhase(phase, world), arguments), compiled=compiled)
            crowds = [
                (ctypes.addressof(things._count), things.limit) for things in world.populations.values()
            ]
            self._crowds = np.array(crowds, np.int64).reshape(-1, 2)
        return self._plans[key]

    def run(
        self, phase: Phase[...], arguments: tuple[Any, ...], times: int, at: int = 0, pauses: bool = False
    ) -> int:
        """Carry out a phase at least once and up to `times` times. A turn that needs Python is the last.

        With `pauses`, it stops at a call of `pause`, and gives the `at` to go on from. Otherwise it gives 0.
        """
        world, plan = self._world, self.plan(phase, arguments)
        threads, board, board_address = world.threads, None, 0
        try:
            while True:
                plan.copy_in()
                self.is_long_run.value = plan.is_compiled and times > _LONG_RUN
                if plan.is_compiled:
                    reason, at, times = driver.drive(
                        plan.table, at, times, _WORK * threads, self._crowds, board_address, threads
                    )
                else:
                    reason, at = _interpret(plan, at)
                plan.copy_out()
                if reason != driver.NEEDS_THREADS:
                    self._put_back()
                if reason == driver.DONE:
                    return 0
                if reason == driver.NEEDS_THREADS:
                    board = driver.new_board(threads)
                    board_address = board.ctypes.data
                    backend.entry_of(driver.serve, (*map(backend.type_of, (plan.table, board, 0, 0)),), False)
                    for share in range(1, threads):
                        thread_pool().submit(driver.serve, plan.table, board, share, threads)
                    continue
                if pauses and plan.calls[at].function is pause:
                    return at + 1
                self._call(plan.calls[at])  # A kernel that has failed fails again here, with its own error.
                if reason == driver.FAILED:
                    raise EvolariumError(f"The kernel {plan.calls[at].function.__name__} raised an error.")
                if (newer := self.plan(phase, arguments)) is not plan:  # The call has changed the parameters.
                    if board is not None:
                        driver.close(board)
                    board, board_address = None, 0
                    plan, at = plan.hand_over(at, newer)
                at, times = at + 1, 1
        finally:
            self._put_back()
            if board is not None:
                driver.close(board)

    def _put_back(self) -> None:
        for rows in self.set_aside.values():
            rows.put_back()

    def _call(self, call: Call) -> None:
        arguments = map(value_of, call.arguments)
        if call.rows is not None:
            self._world.parallel(call.function, count_of(call.rows), *arguments, cost=call.cost)
            return
        result = call.function(*arguments)
        for position, value in enumerate(result if isinstance(result, tuple) else [result]):
            if isinstance(value, int | np.integer | np.bool_) and position < len(call.results):
                call.results[position] = int(value)


def _interpret(plan: Plan, at: int) -> tuple[int, int]:
    """What `driver.drive` does, in plain Python, for a plan with no compiled calls."""
    while at < len(plan.instructions):
        operation, target, source, number, *_ = plan.instructions[at]
        if operation == driver.PYTHON:
            return driver.NEEDS_PYTHON, at
        if operation == driver.CLEAR:
            plan.cells[target].value = 0
        elif operation == driver.ADD:
            plan.cells[target].value += number * plan.cells[source].value
        elif (plan.cells[source].value > 0) != (operation == driver.IF):
            at = number - 1
        at += 1
    return driver.DONE, 0
