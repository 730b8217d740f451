"""Runs a kernel over ranges of rows on a pool of threads.

Numba's own `parallel=True` compiles slowly, aborts on concurrent calls and can drop writes.
"""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from evolarium.engine.errors import InputError
from evolarium.engine.lanes import WIDTH
from evolarium.engine.limits import MAX_THREADS

MIN_ROWS_PER_THREAD = 4096
"""Waking a thread costs as much as a few thousand rows of a typical kernel."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(asked: int | None) -> int:
    if asked is None:
        return min(available_cores(), MAX_THREADS)
    if not isinstance(asked, int) or not 1 <= asked <= MAX_THREADS:
        raise InputError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {asked!r}.")
    return asked


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child inherits a pool but not its threads."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="kernel")


def run_split(
    threads: int, kernel: Callable[..., Any], rows: int, arguments: tuple[Any, ...], cost: float = 1
) -> None:
    """Call `kernel(start, stop, *arguments)` on ranges that cover `rows` and start at multiples of 16."""
    threads = min(threads, int(rows * cost) // MIN_ROWS_PER_THREAD)
    if threads < 2:
        kernel(0, rows, *arguments)
        return
    ranges = iter(_shrinking_ranges(rows, threads, MIN_ROWS_PER_THREAD / 2 / cost))

    def work() -> None:
        for start, stop in ranges:
            kernel(start, stop, *arguments)

    pool = _pool(os.getpid())
    others = [pool.submit(work) for _ in range(threads - 1)]
    try:
        work()
    finally:
        errors = [other.exception() for other in others if not other.cancel()]
    for error in filter(None, errors):
        raise error


def _shrinking_ranges(rows: int, threads: int, least: float) -> list[tuple[int, int]]:
    """Long ranges first and short ones last, so that threads finish together even if one starts late."""
    ranges, start = [], 0
    while start < rows:
        stop = min(rows, start + math.ceil(max(least, (rows - start) / (1.5 * threads)) / WIDTH) * WIDTH)
        ranges.append((start, stop))
        start = stop
    return ranges
