"""Checks that `compare` finds nothing where there is nothing: of 200 sweeps, in 17 or fewer.

    python validation/comparisons.py [--first-seed N]

The sweeps are of a Wright-Fisher world, whose `weather` changes the luck of a run and nothing else.
"""

import argparse
import sys
import tempfile
from typing import Any

import numpy as np
from calibration import MOST_FALSE_ALARMS, NULLS
from evidence import print_heading, print_row
from wright_fisher import CellParams, WrightFisher

import evolarium
from evolarium import kit

PAIRS = 10


class WeatherParams(CellParams):
    weather: int = kit.param(0, "Changes every draw of a parent", low=0, high=100)
    bonus: float = kit.param(0.0, "Added to the score, in the assay alone")
    risk: float = kit.param(0.0, "Chance in each generation that all die", low=0, high=1)


def score(genomes: kit.Array, arena: kit.Arena) -> float:
    return float(genomes[:, 0].mean() + arena.params.bonus)


class Weathered(WrightFisher):
    name, params_type = "weathered", WeatherParams
    assays = [kit.Assay("quality", "cell", score)]

    def step(self) -> None:
        cells, params, count = self.cells, self.params, len(self.cells)
        if count and self.random.uniform(f"storm {params.weather}", 1)[0] >= params.risk:
            shares = (1 + params.advantage * cells.genes[:, 0]).cumsum()
            draws = self.random.uniform(f"parents {params.weather}", count) * shares[-1]
            self.breed(cells, shares.searchsorted(draws).clip(max=count - 1))
        self.remove(cells, np.arange(count))


SCORE = "cell_quality_score"
FLATTERED = [{"name": "plain"}, {"name": "flattered", "set": {"weather": 1, "bonus": 1}}]
CASES: dict[str, tuple[dict[str, Any], str, list[str]]] = {
    "Two settings, one measure": ({"vary": {"weather": [0, 1]}}, "weather", [SCORE]),
    "Three settings, two measures": ({"vary": {"weather": [0, 1, 2]}}, "weather", [SCORE, "cell_gene_idle"]),
    "Averaged over a key that matters": (
        {"vary": {"weather": [0, 1], "advantage": [0, 5]}},
        "weather",
        [SCORE],
    ),
    "A setting that flatters its own assay": ({"case": FLATTERED}, "case", [SCORE]),
    "Some runs die out": ({"vary": {"weather": [0, 1], "risk": [0.01]}}, "weather", [SCORE]),
}
"""What the sweep file has, the key to compare by, and the measures."""


def finds_a_difference(plan: dict[str, Any], by: str, measures: list[str], seed: int) -> bool:
    shared = {"world": Weathered, "ticks": 10, "seed": seed, "replicates": PAIRS}
    with tempfile.TemporaryDirectory() as folder:
        evolarium.sweep(shared | {"params": {"size": 20, "mutation": 0.02}} | plan, folder, workers=1)
        found = evolarium.compare(folder, by, measures=measures, workers=1)["comparisons"]
    return any(one["verdict"] == "different" for one in found)


def main(first_seed: int) -> int:
    print_heading("Sweep", f"Differences found in {NULLS}")
    has_passed = True
    for number, (name, case) in enumerate(CASES.items()):
        seeds = range(first_seed + number * NULLS * PAIRS, first_seed + (number + 1) * NULLS * PAIRS, PAIRS)
        alarms = sum(finds_a_difference(*case, seed) for seed in seeds)
        print_row(name, alarms)
        has_passed &= alarms <= MOST_FALSE_ALARMS
    # A test that never finds anything would pass all of those.
    real = {"vary": {"advantage": [0, 5]}}, "advantage", [SCORE]
    found = sum(finds_a_difference(*real, first_seed + number * PAIRS) for number in range(NULLS))
    print_row("A real difference: selection against none", found)
    return int(not has_passed or found < NULLS // 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first-seed", type=int, default=700_001)
    sys.exit(main(parser.parse_args().first_seed))
