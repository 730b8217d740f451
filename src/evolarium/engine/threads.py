"""Runs a kernel over ranges of rows on a pool of threads.

Numba's own `parallel=True` compiles slowly, aborts on concurrent calls and can drop writes.
"""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from evolarium.engine.crew import Crew
from evolarium.engine.errors import InputError
from evolarium.engine.lanes import WIDTH
from evolarium.engine.limits import MAX_THREADS

MIN_ROWS_PER_THREAD = 1024
"""Calling in a thread, whose cache holds none of the data, costs nearly so many rows of a typical kernel."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(asked: int | None) -> int:
    if asked is None:
        return min(available_cores(), MAX_THREADS)
    if not isinstance(asked, int) or not 1 <= asked <= MAX_THREADS:
        raise InputError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {asked!r}.")
    return asked


@cache
def _pool(process: int) -> Crew:
    """One for each process, since a forked child inherits a crew but not its threads."""
    return Crew()


def worthwhile_threads(threads: int, work: float) -> int:
    """How many of `threads` to use on so many typical rows."""
    return 1 if work < 2 * MIN_ROWS_PER_THREAD else min(threads, int(work) // MIN_ROWS_PER_THREAD)


def run_split(
    threads: int, kernel: Callable[..., Any], rows: int, arguments: tuple[Any, ...], cost: float = 1
) -> None:
    """Call `kernel(start, stop, *arguments)` on ranges that cover `rows` and start at multiples of 16."""
    threads = worthwhile_threads(threads, rows * cost)
    if threads == 1:
        kernel(0, rows, *arguments)
        return
    share, least = _whole_blocks(rows / threads), MIN_ROWS_PER_THREAD / cost
    shares = [_shrinking_ranges(start, min(rows, start + share), least) for start in range(0, rows, share)]
    run_shares(kernel, shares, arguments)


def run_shares(
    kernel: Callable[..., Any], shares: Iterable[Iterable[tuple[int, int]]], arguments: tuple[Any, ...]
) -> None:
    """A thread for each share of ranges. One that is through with its own takes the others' last ranges.

    So a thread gets much the same rows in every phase, and finds them in its own cache.
    """
    left = [deque(share) for share in shares]

    def work(number: int) -> None:
        for take in (left[number].popleft, *(share.pop for share in left)):
            while True:
                try:
                    start, stop = take()
                except IndexError:
                    break
                kernel(start, stop, *arguments)

    _pool(os.getpid()).together(len(left), work)


def _whole_blocks(rows: float) -> int:
    return math.ceil(rows / WIDTH) * WIDTH


def _shrinking_ranges(start: int, end: int, least: float) -> list[tuple[int, int]]:
    """Long ranges first and short ones last, so that threads finish together even if one starts late."""
    ranges = []
    while start < end:
        stop = min(end, start + _whole_blocks(max(least, (end - start) / 2)))
        ranges.append((start, stop))
        start = stop
    return ranges
