"""Sizes past which the engine refuses, far above real use and checked before allocating."""

import os
from contextvars import ContextVar

MAX_SEED = 2**53 - 1
"""The largest integer that every JSON reader keeps exactly."""

MAX_TICK = 2**53 - 1

MAX_POPULATION = 5_000_000
"""Rows in one population. A run that passes it stops between two ticks."""

MAX_POPULATION_BYTES = 4 * 2**30
"""Columns and genes of one population, for worlds with large genomes."""

population_limits = ContextVar("population_limits", default=(MAX_POPULATION, MAX_POPULATION_BYTES))
"""The rows and bytes that a new population is held to. A classroom lowers them for each pupil."""

MAX_GRID_CELLS = 16_000_000
"""Cells in a neighbour grid. A sparser world gets larger cells."""

MAX_PAIRS = 100_000_000
"""Pairs that one neighbour query may return."""

MAX_THREADS = 256


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
