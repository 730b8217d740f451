"""Runs a kernel over ranges of rows on a pool of threads.

Numba's own `parallel=True` compiles slowly, aborts on concurrent calls and can drop writes.
"""

import math
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from numbers import Integral
from typing import Any

from evolarium.compiler.lanes import WIDTH
from evolarium.errors import InputError
from evolarium.limits import MAX_THREADS

MIN_ROWS_PER_THREAD = 2048
"""Calling in a thread, whose cache holds none of the data, costs nearly so many rows of a typical kernel."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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

    Each thread begins with a share of its own, and so gets much the same rows in every phase, which it
    finds in its cache. Then it helps with the others' shares.
    """
    threads = min(threads, int(rows * cost) // MIN_ROWS_PER_THREAD)
    if threads < 2:
        kernel(0, rows, *arguments)
        return
    size, least = _whole_blocks(rows / threads), MIN_ROWS_PER_THREAD / 6 / cost
    shares = [_shrinking_ranges(start, min(rows, start + size), least) for start in range(0, rows, size)]

    def work(number: int) -> None:
        for share in shares[number:] + shares[:number]:
            while share:
                try:
                    start, stop = share.popleft()
                except IndexError:  # Another thread was quicker.
                    break
                kernel(start, stop, *arguments)

    helpers = [thread_pool().submit(work, number) for number in range(1, len(shares))]
    try:
        work(0)
    finally:  # One that has not begun by now would find nothing left.
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error


def _whole_blocks(rows: float) -> int:
    return math.ceil(rows / WIDTH) * WIDTH


def _shrinking_ranges(start: int, end: int, least: float) -> deque[tuple[int, int]]:
    """Long ranges first and short ones last, so that threads finish together even if one starts late."""
    ranges: deque[tuple[int, int]] = deque()
    while start < end:
        stop = min(end, start + _whole_blocks(max(least, (end - start) / 2.5)))
        ranges.append((start, stop))
        start = stop
    return ranges
