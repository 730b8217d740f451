"""Runs a kernel over ranges of rows on a pool of threads.

Numba's own `parallel=True` compiles slowly, aborts on concurrent calls and can drop writes.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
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
    parts = min(threads, int(rows * cost) // MIN_ROWS_PER_THREAD)
    if parts < 2:
        kernel(0, rows, *arguments)
        return
    size = -(-rows // (parts * WIDTH)) * WIDTH
    pool = _pool(os.getpid())
    others = [
        pool.submit(kernel, start, min(start + size, rows), *arguments) for start in range(size, rows, size)
    ]
    try:
        kernel(0, min(size, rows), *arguments)
    finally:
        wait(others)
    for other in others:
        other.result()
