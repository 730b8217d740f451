"""How long `evolarium verify` takes on one default run of each world, with a warm cache.

It is the whole command on the wall clock, starting Python included. Exits with 1 if a target is missed.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from yardstick import run_yardstick

SEED, REPEATS = 1000, 3
CASES = (
    ("strangeworld", "--ticks 4000", 20.0),
    ("gravitoids", "--generations 30", None),
    ("fishtank", "--ticks 20000", None),
)
"""A world, the length of its run, and the target in seconds."""


def seconds_for(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "evolarium", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> int:
    is_met = True
    with tempfile.TemporaryDirectory() as scratch:
        for world, length, target in CASES:
            folder = Path(scratch) / world
            seconds_for("run", world, *length.split(), "--seed", SEED, "--out", folder)
            seconds_for("verify", folder)  # Compiles the assays, if need be.
            seconds = statistics.median(seconds_for("verify", folder) for _ in range(REPEATS))
            line = (
                f"verify {world} {length}".ljust(44)
                + f"{seconds:.1f} s (Y = {run_yardstick()[0] / 1e6:.2f} M/s)"
            )
            if target:
                is_met &= seconds < target
                line += f"   target {target:g} s: {'met' if seconds < target else 'MISSED'}"
            print(line, flush=True)
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
