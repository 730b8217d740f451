"""The helper threads of a process.

Waking a thread takes a tenth of a millisecond, and a large tick would do it twenty times. So a thread that
has to wait first lingers, awake and without the GIL. That is for speed alone: locks keep the order.
"""

import atexit
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue

import numba
import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel

_LINGERING_TURNS = 8000
"""About four milliseconds. Each turn offers the core to whatever else wants it."""
_COURTESY_STEPS = 2000
"""About ten microseconds, in which the thread that rang lets go of the GIL."""

_give_way = numba.types.ExternalFunction(
    "SwitchToThread" if sys.platform == "win32" else "sched_yield", numba.int32()
)


@kernel
def _linger(bell: Array, rings: int, courtesy: int) -> float:
    """Wait a while for `bell` to count more than `rings`."""
    for _ in range(_LINGERING_TURNS):
        if bell[0] != rings:
            break
        _give_way()
    pastime = 0.0
    for _ in range(courtesy):
        pastime = 1 / (1 + pastime)
    return pastime


def linger(bell: Array, rings: int, place_in_line: int = 1) -> None:
    if not numba.config.DISABLE_JIT:
        _linger(bell, rings, place_in_line * _COURTESY_STEPS)


class _Errand:
    """Work that a helper does if it takes the lock before the caller does."""

    def __init__(self, work: Callable[[int], None], number: int) -> None:
        self._work: Callable[[int], None] | None = work
        self._number, self._lock, self._done = number, threading.Lock(), np.zeros(1, np.int64)
        self._error: BaseException | None = None

    def run(self) -> None:
        if self._lock.acquire(blocking=False):
            try:
                assert self._work is not None
                self._work(self._number)
            except BaseException as error:
                self._error = error
            self._lock.release()
            self._done[0] = 1

    def finish(self) -> BaseException | None:
        """Wait for the helper if one has begun, and keep any other from beginning."""
        if not self._lock.acquire(blocking=False):
            linger(self._done, 0)
            self._lock.acquire()
        self._work = None  # An idle helper must not keep a world alive.
        return self._error


class Crew:
    def __init__(self) -> None:
        self._errands: SimpleQueue[_Errand | None] = SimpleQueue()
        self._bell = np.zeros(1, np.int64)
        self._helpers: list[threading.Thread] = []
        # A helper must not be in compiled code when the interpreter frees that.
        atexit.register(self._dismiss)

    def together(self, threads: int, work: Callable[[int], None]) -> None:
        """Call `work(0)`, and `work(1)` and so on in those helpers that can begin before it is over."""
        while len(self._helpers) < threads - 1:
            linger(self._bell, -1)  # Any compiling is then the caller's, and over before it goes on.
            helper = threading.Thread(
                target=self._serve, args=(len(self._helpers) + 1,), name="kernel", daemon=True
            )
            helper.start()
            self._helpers.append(helper)
        errands = [_Errand(work, number) for number in range(1, threads)]
        try:
            for errand in errands:
                self._errands.put(errand)
            self._bell[0] += 1
            work(0)
        finally:
            errors = [errand.finish() for errand in errands]
        for error in filter(None, errors):
            raise error

    def _serve(self, place_in_line: int) -> None:
        while (errand := self._errands.get()) is not None:
            errand.run()
            rings = int(self._bell[0])
            if self._errands.empty():
                linger(self._bell, rings, place_in_line)

    def _dismiss(self) -> None:
        helpers, self._helpers = self._helpers, []
        for _ in helpers:
            self._errands.put(None)
        self._bell[0] += 1
        for helper in helpers:
            helper.join()
