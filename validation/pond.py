"""The world that `evolarium new` writes must reach `selected` in each single run, whatever the seed.

python validation/pond.py [FIRST_SEED [RUNS]]
"""

import sys

import evolarium
from evolarium.authoring.pond import Pond


def main(first_seed: int = 1000, runs: int = 20) -> int:
    missed = 0
    for seed in range(first_seed, first_seed + runs):
        [test] = evolarium.verify(evolarium.make(Pond, seed=seed).step(Pond.default_ticks), workers=1)[
            "tests"
        ]
        missed += test["verdict"] != "selected"
        print(
            f"seed {seed}: {test['evolved']:.2f} against {test['neutral']:.2f}, p = {test['p']}", flush=True
        )
    print(f"selected in {runs - missed} of {runs} runs")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
