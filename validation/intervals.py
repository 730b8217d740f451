"""Holds a verdict's 95% interval against the true effect, and against the verdict beside it.

    python validation/intervals.py known      in a Wright-Fisher world, where the true effect is known
    python validation/intervals.py foraging   in StrangeWorld, against many samples and arenas

Of 200 intervals, 180 or more must cover the effect, and every one must agree with its verdict.
With no argument it runs both. The second takes a quarter of an hour on two cores.
"""

import argparse
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from calibration import MUTATING, grown, verify
from evidence import print_heading, print_row
from wright_fisher import WrightFisher

import evolarium
from evolarium import kit
from evolarium.ancestry.lineage import Lineage
from evolarium.evidence.genedrop import Descent
from evolarium.evidence.sampling import arena_of
from evolarium.jobs.workers import Workers

RUNS, FEWEST_COVERED = 200, 180
TRUTH_SAMPLES, TRUTH_DROPS = 100, 25
QUALITY = WrightFisher.assays[0]


class Outcome(NamedTuple):
    covers: bool
    agrees: bool
    is_selected: bool
    width: float


def outcome(test: Mapping[str, Any], truth: float) -> Outcome:
    (low, high), is_selected = test["interval"], test["verdict"] == "selected"
    return Outcome(low <= truth <= high, is_selected == (low > 0), is_selected, high - low)


def report(name: str, outcomes: Iterable[Outcome]) -> bool:
    covers, agrees, selected, widths = zip(*outcomes, strict=True)
    print_row(name, sum(covers), sum(agrees), sum(selected), f"{fmean(widths):.2g}")
    return sum(covers) >= FEWEST_COVERED and all(agrees)


def print_columns() -> None:
    print_heading("Case", f"Covered, of {RUNS}", "Agree with the verdict", "`selected`", "Mean width")


def fickle_quality(genomes: kit.Array, arena: kit.Arena) -> float:
    """Good genes pay much in one arena and little in the next. On average they pay as in `quality`."""
    reward = kit.Random(arena.seed).uniform("reward", 1, 0, 2)[0]
    return float(reward * genomes[:, :-1].mean())


def in_cells(seed: int, params: Mapping[str, Any], assay: kit.Assay = QUALITY, runs: int = 1) -> Outcome:
    """Founders' genes and mutations are uniform from 0 to 1, so chance inheritance gives 0.5 on average."""
    simulations = [grown(seed + number, params=params) for number in range(runs)]
    truth = fmean(simulation.world.cells.genes[:, :-1].mean() for simulation in simulations) - 0.5
    return outcome(verify(simulations, assays=[assay])["tests"][0], truth)


def with_no_effect(seed: int) -> Outcome:
    return outcome(verify(grown(seed, params=MUTATING))["tests"][0], 0)


def known(first_seed: int) -> bool:
    strong, weak = MUTATING | {"advantage": 5}, MUTATING | {"advantage": 0.5}
    fickle = replace(QUALITY, score=fickle_quality)
    cases: dict[str, Callable[[int], Outcome]] = {
        "Strong selection": partial(in_cells, params=strong),
        "Weak selection": partial(in_cells, params=weak),
        "No selection": partial(in_cells, params=MUTATING),
        "The same, where what drift did counts as no effect": with_no_effect,
        "A noisy assay": partial(in_cells, params=strong | {"noise": 0.1}),
        "Samples of one": partial(in_cells, params=strong, assay=replace(QUALITY, sample_size=1)),
        "Arenas that differ, and little drift": partial(
            in_cells, params=strong | {"size": 300, "sexual": True}, assay=fickle
        ),
        "The same, 5 runs of weak selection": partial(in_cells, params=weak, assay=fickle, runs=5),
    }
    print_columns()
    has_passed = True
    for number, (name, case) in enumerate(cases.items()):
        first = first_seed + number * 5 * RUNS
        has_passed &= report(name, map(case, range(first, first + 5 * RUNS, 5)))
    return has_passed


def in_strangeworld(seed: int) -> Outcome:
    """The README's example, with another seed."""
    simulation = evolarium.make("strangeworld", preset="original", seed=seed, threads=1).step(4000)
    world, generator = simulation.world, np.random.default_rng(seed)
    herbivores, assay = world.members("herbivore"), world.assays[0]
    descent = Descent(Lineage.of(simulation.pedigree(), type(world), "herbivore"), herbivores.id, seed)

    def score(genomes: kit.Array) -> float:
        arena = replace(arena_of(world), seed=int(generator.integers(2**53, 2**54)))
        return assay.score(generator.permutation(genomes)[: assay.sample_size], arena)

    real = fmean(score(herbivores.inherited()) for _ in range(TRUTH_SAMPLES))
    by_chance = fmean(map(score, descent.dropped(range(1000, 1000 + TRUTH_DROPS))))
    return outcome(verify(simulation, assays=[assay])["tests"][0], real - by_chance)


def foraging(first_seed: int) -> bool:
    print_columns()
    with Workers() as workers:
        results = workers.results(in_strangeworld, range(first_seed, first_seed + RUNS))
        return report("StrangeWorld's foraging", (result for _, result in results))


if __name__ == "__main__":
    checks = {check.__name__: check for check in (known, foraging)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks, nargs="?")
    parser.add_argument("--first-seed", type=int, default=900_001)
    arguments = parser.parse_args()
    passed = [
        check(arguments.first_seed) for name, check in checks.items() if arguments.check in (None, name)
    ]
    sys.exit(not all(passed))
