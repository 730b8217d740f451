"""Times `trace` of a hunter in Origins, and checks that its memory does not grow with the run. Run it alone.

python benchmarks/descent.py [--seeds 1 2 3]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from commands import timed, working_tree

TICKS, MOST_SECONDS, MOST_GROWTH = 40_000, 15, 1.1


def main(seeds: list[int]) -> int:
    has_passed = True
    with tempfile.TemporaryDirectory() as folder:
        runs = [Path(folder, str(seed)) for seed in seeds]
        for seed, run in zip(seeds, runs, strict=True):
            timed(working_tree(), "run", "origins", f"--seed={seed}", f"--ticks={TICKS}", "--out", run)
        timed(working_tree(), "trace", runs[0], "--kind=hunter")  # It compiles.
        for seed, run in zip(seeds, runs, strict=True):
            seconds, _, trace = timed(working_tree(), "trace", run, "--kind=hunter", "--json")
            counts = f"{len(trace['ancestors'])} ancestors, {len(trace['steps'])} changes tested"
            print(f"Seed {seed}: {seconds:.1f} s of {MOST_SECONDS}; {counts}", flush=True)
            has_passed &= seconds <= MOST_SECONDS
        megabytes = []
        for ticks in (TICKS, 10 * TICKS):
            timed(working_tree(), "resume", runs[0], f"--ticks={ticks}")
            megabytes.append(
                timed(working_tree(), "trace", runs[0], "--kind=hunter", "--workers=1").megabytes
            )
            print(f"At tick {ticks:,}: {megabytes[-1]:.0f} MB", flush=True)
    return int(not has_passed or megabytes[1] > MOST_GROWTH * megabytes[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    sys.exit(main(parser.parse_args().seeds))
