"""Runs a kernel over ranges of rows on a pool of threads.

Numba's own `parallel=True` compiles slowly, aborts on concurrent calls and can drop writes.
"""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from numbers import Integral
from typing import Any

from evolarium.compiler.lanes import WIDTH
from evolarium.errors import InputError
from evolarium.limits import MAX_THREADS, available_cores

MIN_ROWS_PER_THREAD = 2048
"""Calling in a thread, whose cache holds none of the data, costs nearly so many rows of a typical kernel."""


def thread_count(asked: int | None) -> int:
    if asked is None:
        return min(available_cores(), MAX_THREADS)
    if not isinstance(asked, Integral) or not 1 <= asked <= MAX_THREADS:
        raise InputError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {asked!r}.")
    return int(asked)


def thread_pool() -> ThreadPoolExecutor:
    return _pool(os.getpid())


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child inherits a pool but not its threads."""
    return ThreadPoolExecutor(MAX_THREADS, "kernel")


def run_split(
    threads: int, kernel: Callable[..., Any], rows: int, arguments: tuple[Any, ...], cost: float = 1
) -> None:
    """Call `kernel(start, stop, *arguments)` on ranges that cover `rows` and start at multiples of 16.

    This serves `World.parallel`. Phases share out their rows in compiled code, in `tick/driver.py`.
    """
    threads = min(threads, int(rows * cost) // MIN_ROWS_PER_THREAD)
    if threads < 2:
        kernel(0, rows, *arguments)
        return
    ranges = iter(_shrinking_ranges(rows, threads, least=MIN_ROWS_PER_THREAD / 6 / cost))

    def work() -> None:
        for start, stop in ranges:  # All threads draw from the one iterator.
            kernel(start, stop, *arguments)

    helpers = [thread_pool().submit(work) for _ in range(1, threads)]
    try:
        work()
    finally:  # One that has not begun by now would find nothing left.
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error


def _shrinking_ranges(rows: int, threads: int, least: float) -> list[tuple[int, int]]:
    """Long ranges first and short ones last, so that threads finish together even if one starts late."""
    ranges, start = [], 0
    while start < rows:
        length = max(least, (rows - start) / (2 * threads))
        stop = min(rows, start + math.ceil(length / WIDTH) * WIDTH)
        ranges.append((start, stop))
        start = stop
    return ranges
