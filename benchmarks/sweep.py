"""Times a sweep of StrangeWorld on two cores, and checks that the client's memory is flat.

    python benchmarks/sweep.py

It exits with 1 on a miss. Times are of the whole command, with a warm kernel cache.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_SECONDS, MOST_GROWTH = 20, 1.1
GRID = """
world = "strangeworld"
ticks = 1000
replicates = 5

[vary]
"food.rate" = [0.5, 1.5, 3.0]
"mutation.rate" = [0.001, 0.01, 0.1]
"""
CLIENT = """
import sys
from cases import peak_megabytes
from evolarium.cli import execute

status = execute(sys.argv[1:])
print(peak_megabytes())
sys.exit(status)
"""


def sweep(text: str) -> tuple[float, float]:
    """Seconds, and the client's peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sweep.toml")
        file.write_text(text)
        command = [
            sys.executable,
            "-c",
            CLIENT,
            "sweep",
            str(file),
            "--out",
            f"{folder}/out",
            "--workers",
            "2",
        ]
        began = time.perf_counter()
        printed = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
        seconds = time.perf_counter() - began
    if " 0 failed" not in printed:
        raise SystemExit(printed)
    return seconds, float(printed.split()[-1])


def short_runs(count: int) -> float:
    return sweep(f'world = "strangeworld"\nticks = 20\nreplicates = {count}')[1]


def main() -> int:
    few, many = short_runs(100), short_runs(1000)  # These also warm the cache.
    print(f"Client's peak memory: {few:.0f} MB for 100 runs, {many:.0f} MB for 1,000 (target: within 10%)")
    seconds = statistics.median(sweep(GRID)[0] for _ in range(3))
    print(f"3 × 3 settings × 5 seeds × 1,000 ticks: {seconds:.1f} s (target: under {MOST_SECONDS})")
    return int(seconds >= MOST_SECONDS or many > MOST_GROWTH * few)


if __name__ == "__main__":
    sys.exit(main())
