"""Keeps a world's plans, and carries them out: compiled as far as they go, with Python in between."""

import contextlib
import ctypes
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.backend import backend
from evolarium.engine.model.population import Population
from evolarium.engine.phases import BoundPhase, Call, IntegerRef, Phase, pause
from evolarium.engine.threads import thread_pool
from evolarium.engine.tick import driver
from evolarium.engine.tick.plan import AttributeRef, Plan, count_of, value_of
from evolarium.engine.tick.set_aside import SetAside
from evolarium.engine.tick.survey import kernels_for
from evolarium.errors import EvolariumError, MissingKernelError

_WORK = 100_000
"""Rows that each thread handles before the loop comes back, so that Ctrl-C waits hundredths of a second."""
_MOST_PLANS = 256
_LONG_RUN = 8
_surveyed: set[tuple[type, str]] = set()
"""The classes of world, each with a phase's name, whose kernels this process has seen to."""


class Planner:
    def __init__(self, world: Any) -> None:
        self._world = world
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._attributes: dict[tuple[int, str, int | None], AttributeRef] = {}
        self._params: object = None
        self._crowds = np.empty((0, 2), np.int64)
        self.is_compiled = backend.IS_ENABLED
        """If false, new plans leave every kernel for Python to call, through `World.parallel`."""
        self.set_aside: dict[Population, SetAside] = {}
        self.is_long_run = IntegerRef()
        """1 while enough compiled ticks may follow this one to repay setting rows aside."""
        self._is_running = False
        self._paused: tuple[Plan, int] | None = None
        """The plan, and the instruction from which it goes on."""
        self._postponed: list[Callable[[], None]] = []

    def forget(self) -> None:
        """Plan afresh from now on, as a world must whose parameters or phases have changed."""
        self._params = None

    def attribute(self, owner: object, name: str, item: int | None = None) -> AttributeRef:
        key = (id(owner), name, item)
        if key not in self._attributes:
            self._attributes[key] = AttributeRef(owner, name, item)
        return self._attributes[key]

    def run_phase(self, phase: Phase[...], arguments: tuple[Any, ...], named: Mapping[str, Any]) -> None:
        if named:
            arguments = inspect.signature(phase.calls).bind(None, *arguments, **named).args[1:]
        self.run(phase, arguments, 1)

    def plan(self, phase: Phase[...], arguments: tuple[Any, ...] = ()) -> Plan:
        world = self._world
        if self._params is not world.params or len(self._plans) > _MOST_PLANS:
            self._params, self._plans, self._attributes = world.params, {}, {}
        key = (phase, *map(id, arguments))
        if key not in self._plans:
            root = Call(BoundPhase(phase, world), arguments)
            if self._is_first_plan(phase):
                self._compile(root)
                _surveyed.add((type(world), phase.calls.__name__))
            try:
                self._plans[key] = Plan(root, compiled=self.is_compiled)
            except MissingKernelError:  # A call from Python can make up for a signature that a page lacks.
                self._plans[key] = Plan(root, compiled=False)
            crowds = [
                (ctypes.addressof(things._count), things.limit) for things in world.populations.values()
            ]
            self._crowds = np.array(crowds, np.int64).reshape(-1, 2)
        return self._plans[key]

    def compile_ahead(self, phase: Phase[...]) -> None:
        """If the world may use a second core, have that begin on a phase's kernels."""
        if self._world.threads > 1 and self._is_first_plan(phase):
            with contextlib.suppress(Exception):  # A fault in the phase is reported when it is planned.
                backend.compile_ahead(kernels_for(Call(BoundPhase(phase, self._world))))
            self.forget()  # What the survey saw of the state may be about to change.

    def _is_first_plan(self, phase: Phase[...]) -> bool:
        return self.is_compiled and (type(self._world), phase.calls.__name__) not in _surveyed

    def _compile(self, root: Call) -> None:
        wanted = kernels_for(root)
        if self._world.threads > 1:
            backend.compile_ahead(wanted)
        backend.compile_all(wanted)

    def run(self, phase: Phase[...], arguments: tuple[Any, ...], times: int) -> None:
        """Carry out a phase at least once and up to `times` times. A turn that needs Python is the last."""
        self._carry_out(self.plan(phase, arguments), 0, times)

    def run_to_pause(self, phase: Phase[...]) -> None:
        """Carry out a phase as far as its call of `pause`, or else to its end."""
        self._carry_out(self.plan(phase), 0, 1, pauses=True)

    def resume(self) -> None:
        """Finish the phase that is paused, if any is."""
        if self._paused:
            (plan, at), self._paused = self._paused, None
            self._carry_out(plan, at, 1)

    def between_plans(self, action: Callable[[], None]) -> None:
        """Do it now or, since a plan holds the parameters and grids that it began with, once that ends."""
        if self._is_running or self._paused:
            self._postponed.append(action)
        else:
            action()

    def _carry_out(self, plan: Plan, at: int, times: int, *, pauses: bool = False) -> None:
        was_running, self._is_running = self._is_running, True
        try:
            self._drive(plan, at, times, pauses)
        finally:
            self._is_running = was_running
        while self._postponed and not (was_running or self._paused):
            self._postponed.pop(0)()

    def _drive(self, plan: Plan, at: int, times: int, pauses: bool) -> None:
        threads, board, board_address = self._world.threads, None, 0
        try:
            while True:
                plan.copy_in()
                self.is_long_run.value = plan.is_compiled and times > _LONG_RUN
                reason, at, times = driver.drive(
                    plan.table, at, times, _WORK * threads, self._crowds, board_address, threads
                )
                plan.copy_out()
                if reason == driver.DONE:
                    return
                if reason == driver.NEEDS_THREADS:
                    board = _wake_threads(plan, threads)
                    board_address = board.ctypes.data
                    continue
                self._put_back()
                if pauses and plan.calls[at].function is pause:
                    self._paused = plan, at + 1
                    return
                self._call(plan.calls[at])  # A kernel that has failed fails again here, with its own error.
                if reason == driver.FAILED:
                    raise EvolariumError(f"The kernel {plan.calls[at].function.__name__} raised an error.")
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


def _wake_threads(plan: Plan, threads: int) -> Array:
    """Gives the board on which they wait for work."""
    board = driver.new_board(threads)
    backend.entry_of(driver.serve, (*map(backend.type_of, (plan.table, board, 0, 0)),), False)  # Compiles it.
    for share in range(1, threads):
        thread_pool().submit(driver.serve, plan.table, board, share, threads)
    return board
