"""Times a sweep of StrangeWorld, what its time courses cost, and the client's memory as runs grow in number.

    python benchmarks/sweep.py

It exits with 1 on a miss. Times are of the whole command, with a warm kernel cache.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MOST_SECONDS, MOST_GROWTH, MOST_SLOWDOWN = 20, 1.1, 1.1
GRID = """
world = "strangeworld"
ticks = 1000
replicates = 5

[vary]
"food.rate" = [0.5, 1.5, 3.0]
"mutation.rate" = [0.001, 0.01, 0.1]
"""
CLIENT = """
import resource, sys
from commands import megabytes
from evolarium.cli import execute

status = execute(sys.argv[1:])
print(megabytes(resource.getrusage(resource.RUSAGE_SELF)))
sys.exit(status)
"""
WITHOUT_COURSES = """
from evolarium.sweeps.folder import RunData
from evolarium.sweeps.one_run import Thinning

Thinning.add = RunData.write = lambda *_: None
"""
"""Every sweep keeps its time courses, so the baseline has to cut them out."""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The client's peak."""


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def sweep(text: str, workers: int = 2, preamble: str = "") -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sweep.toml")
        file.write_text(text)
        command = [sys.executable, "-c", preamble + CLIENT, "sweep", file, "--out", f"{folder}/out"]
        began, used = time.perf_counter(), cpu_seconds()
        printed = subprocess.check_output(
            [*command, f"--workers={workers}"], cwd=Path(__file__).parent, text=True
        )
        seconds = time.perf_counter() - began
    if " 0 failed" not in printed:
        raise SystemExit(printed)
    return Cost(seconds, cpu_seconds() - used, float(printed.split()[-1]))


def short_runs(count: int) -> float:
    return sweep(f'world = "strangeworld"\nticks = 200\nreplicates = {count}').megabytes


def slowdown() -> tuple[float, float]:
    """By the clock and in CPU time. With one worker, no run goes on while a course is written."""
    pairs = [(sweep(GRID, 1), sweep(GRID, 1, WITHOUT_COURSES)) for _ in range(5)]
    return (
        statistics.median(kept.seconds / cut.seconds for kept, cut in pairs),
        statistics.median(kept.cpu_seconds / cut.cpu_seconds for kept, cut in pairs),
    )


def main() -> int:
    few, many = short_runs(100), short_runs(1000)  # These also warm the cache.
    print(f"Client's peak memory: {few:.0f} MB for 100 runs, {many:.0f} MB for 1,000 (target: within 10%)")
    seconds = statistics.median(sweep(GRID).seconds for _ in range(3))
    print(f"3 × 3 settings × 5 seeds × 1,000 ticks: {seconds:.1f} s (target: under {MOST_SECONDS})")
    clock, cpu = slowdown()
    print(f"With time courses: {clock:.3f} times as long, {cpu:.3f} times the CPU (target: {MOST_SLOWDOWN})")
    return int(seconds >= MOST_SECONDS or many > MOST_GROWTH * few or clock > MOST_SLOWDOWN)


if __name__ == "__main__":
    sys.exit(main())
