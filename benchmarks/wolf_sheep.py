"""Times examples/wolf_sheep.py as ABMFrameworksComparison does: the median of runs of 100 ticks.

Each run is a whole simulation, from its founding on, with its statistics and its pedigree.
"""

import statistics
import time
from pathlib import Path

from yardstick import run_yardstick

import evolarium

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "wolf_sheep.py"
RUNS, TICKS = 21, 100


def one_run(seed: int) -> tuple[float, int]:
    began = time.perf_counter()
    simulation = evolarium.make(EXAMPLE, seed=seed, threads=1).step(TICKS)
    return time.perf_counter() - began, simulation.world.agent_steps


if __name__ == "__main__":
    one_run(0)  # It compiles.
    seconds, steps = map(statistics.median, zip(*map(one_run, range(1, RUNS + 1)), strict=True))
    print(f"Wolf-Sheep-Grass, large: {1000 * seconds:.0f} ms a run of {steps:,} agent-steps")
    print(f"{steps / seconds / run_yardstick()[0]:.2f} Y")
