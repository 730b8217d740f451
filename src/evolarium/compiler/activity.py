"""Whether the compiler is at work just now, and for how long it has been. The back end reports here."""

import time
from typing import Literal


class Stopwatch:
    """Adds up the time between `start` and `stop`, which may be nested."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._depth = 0
        self._began = 0.0

    @property
    def is_running(self) -> bool:
        return self._depth > 0

    def start(self) -> None:
        if self._depth == 0:
            self._began = time.perf_counter()
        self._depth += 1

    def stop(self) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.perf_counter() - self._began


compile_clock = Stopwatch()
"""Runs while kernels are compiled or loaded, so that rates can leave that time out."""
cache_miss_clock = Stopwatch()
"""Runs only while a kernel that the cache does not hold is compiled."""


def compiler_activity() -> Literal["compiling", "loading"] | None:
    if cache_miss_clock.is_running:
        return "compiling"
    return "loading" if compile_clock.is_running else None
