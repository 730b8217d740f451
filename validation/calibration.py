"""Holds the kit and each kind of verdict to what theory says, in a Wright-Fisher world.

    python validation/calibration.py fixation   the chance that an allele fixes, against Kimura's formula
    python validation/calibration.py nulls      of 200 tests with nothing to find, 17 or fewer may find it
    python validation/calibration.py genes      with no predators, `food` is selected and `flee` is not

With no argument it runs all three, in some minutes, and exits with status 1 on a miss.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from evidence import print_heading, print_row
from scipy import stats
from wright_fisher import WrightFisher

import evolarium
from evolarium import kit
from evolarium.runs.events import Release

NULLS, MOST_FALSE_ALARMS = 200, 17
FIXATION_RUNS, TANKS = 2000, 20
FIXATION_CASES = ((50, 0.1, 0.0), (50, 0.1, 0.02), (50, 0.1, 0.05), (100, 0.01, 0.05), (50, 0.5, -0.02))
"""N, q and s."""
SORTED_FILE = {"cell": np.linspace([1, 1], [0, 0], 25)}
RARE_ALLELE = {"cell": np.eye(10)[:, [0, 0]]}
MUTATING = {"genes": 4, "mutation": 0.05}
LUCKY = 0.68
CONTROL = MUTATING | {"advantage": 2, "selection": False}


def kimura(size: int, start: float, advantage: float) -> float:
    strength = -2 * size * advantage
    return math.expm1(strength * start) / math.expm1(strength) if advantage else start


def fixes(size: int, start: float, advantage: float, seed: int) -> bool:
    founders = np.zeros((size, 2))
    founders[: round(start * size)] = 1
    params = WrightFisher.params_type(size=size, advantage=advantage)
    world = WrightFisher(params, seed).start({"cell": founders})
    while 0 < (frequency := world.cells.genes[:, 0].mean()) < 1:
        world.run(1)
    return bool(frequency)


def fixation(first_seed: int) -> bool:
    """The interval is wide enough that all the cases together miss by chance 1 time in 200."""
    print_heading("N", "q", "s", "Kimura", f"Fixed, of {FIXATION_RUNS:,}", "99.9% interval")
    has_passed = True
    for number, case in enumerate(FIXATION_CASES):
        first = first_seed + number * FIXATION_RUNS
        fixed = sum(fixes(*case, seed) for seed in range(first, first + FIXATION_RUNS))
        low, high = stats.binomtest(fixed, FIXATION_RUNS).proportion_ci(0.999)
        print_row(*case, f"{kimura(*case):.3f}", f"{fixed / FIXATION_RUNS:.3f}", f"{low:.3f} to {high:.3f}")
        has_passed &= low <= kimura(*case) <= high
    return has_passed


def grown(seed: int, ticks: int = 30, **options: Any) -> evolarium.Simulation:
    return evolarium.make(WrightFisher, seed=seed, threads=1, **options).step(ticks)


def verify(runs: Any, **options: Any) -> dict[str, Any]:
    return evolarium.verify(runs, workers=1, **options)


def is_selected(runs: Any, **options: Any) -> bool:
    return any(test["verdict"] == "selected" for test in verify(runs, **options)["tests"])


def has_selected_gene(runs: Any, but: str = "") -> bool:
    genes = verify(runs, per_gene=True)["genes"]
    if but:
        return any(gene["p"] <= 0.05 for gene in genes if gene["gene"] != but)
    return any(gene["verdict"] == "selected" for gene in genes)


def has_changed(runs: Any, **options: Any) -> bool:
    return verify(runs, **options)["tests"][0]["change"] != "maintained"


def with_release(seed: int) -> evolarium.Simulation:
    simulation = grown(seed, 10, params={"mutation": 0.02})
    simulation.intervene(Release(species="cell", genomes=SORTED_FILE["cell"].tolist(), count=100))
    return simulation.step(20)


def selected_at_first(seed: int, **params: Any) -> evolarium.Simulation:
    """Strong selection up to tick 20, and none after it."""
    ending = [{"tick": 20, "set": {"advantage": 0}}]
    return grown(seed, 50, params=MUTATING | {"advantage": 5} | params, schedule=ending)


class Standstill(WrightFisher):
    """Each cell leaves one exact copy, so the population's true score never changes."""

    name = "standstill"

    def step(self) -> None:
        parents = np.arange(len(self.cells))
        self.breed(self.cells, parents, mutate=False)
        self.remove(self.cells, parents)


def standing_still(seed: int, **options: Any) -> evolarium.Simulation:
    return evolarium.make(Standstill, seed=seed, threads=1, **options).step(5)


class Stopping(WrightFisher):
    """Ends its own run as soon as drift has carried its genes high."""

    name, sample_every, default_ticks = "stopping", 1, 60

    def finished(self) -> bool:
        return bool(self.cells.genes[:, 0].mean() > LUCKY)


class Stoppable(WrightFisher):
    name, sample_every, default_ticks = "stoppable", 1, 60


def stopped(world: type[WrightFisher], seed: int, **options: Any) -> evolarium.Simulation:
    """Mutation keeps drawing the mean back to 0.5, so it has many separate chances to be high."""
    return evolarium.make(world, seed=seed, params={"size": 20, "mutation": 0.2}, **options).step(60)


def differs_from_an_equal(runs: Any, rival: str) -> bool:
    """The assay is luck alone, and its rivals are as lucky."""

    def luck(role: str, arena: kit.Arena) -> float:
        return float(kit.Random(arena.seed).normal(role, 1, 10, 2)[0])

    assay = kit.Assay(
        "luck",
        "cell",
        lambda genomes, arena: luck(str(genomes.sum()), arena),
        yardsticks={"yardstick": partial(luck, "script")},
        knockouts={"knock-out": lambda genomes, arena: luck(f"numb {genomes.sum()}", arena)},
    )
    comparisons = verify(runs, assays=[assay])["tests"][0]["comparisons"]
    return {one["name"]: one["verdict"] for one in comparisons}[rival] == "different"


def null_cases() -> Iterator[tuple[str, Callable[[int], bool]]]:
    """Each says, for a seed, whether the test cried wolf. Pooled runs take that seed and the next few."""

    def five(seed: int, make: Callable[..., Any] = grown, **options: Any) -> list[evolarium.Simulation]:
        return [make(seed + number, **options) for number in range(5)]

    one_at_a_time: kit.Assay = replace(WrightFisher.assays[0], sample_size=1)
    noisy, sexual = {"noise": 0.1}, {"sexual": True}
    yield "Founders from a sorted gene file", lambda seed: is_selected(grown(seed, genes=SORTED_FILE))
    yield "Founders with a rare allele, 5 runs", lambda seed: is_selected(five(seed, genes=RARE_ALLELE))
    yield "A release in mid-run", lambda seed: is_selected(with_release(seed))
    yield "`--since`, after selection has ended", lambda seed: is_selected(selected_at_first(seed), since=20)
    yield "The same, sexual", lambda seed: is_selected(selected_at_first(seed, **sexual), since=20)
    yield "The same, 5 runs", lambda seed: is_selected(five(seed, selected_at_first), since=20)
    yield "`change`, a population that stands still", lambda seed: has_changed(standing_still(seed))
    yield "The same, with `--since`", lambda seed: has_changed(standing_still(seed, params=noisy), since=2)
    yield "The same, samples of one", lambda seed: has_changed(standing_still(seed), assays=[one_at_a_time])
    yield "The same, a rare allele", lambda seed: has_changed(standing_still(seed, genes=RARE_ALLELE))
    yield "The same, 2 runs", lambda seed: has_changed(five(seed, standing_still, params=noisy)[:2])
    yield "`change`, 5 drifting runs", lambda seed: has_changed(five(seed, params=MUTATING | noisy))
    yield "5 existing runs, pooled", lambda seed: is_selected(five(seed, params=CONTROL))
    yield "A two-sided assay", lambda seed: is_selected(grown(seed, params=CONTROL), assays="level")
    yield "The same, 5 runs", lambda seed: is_selected(five(seed, params=CONTROL), assays="level")
    yield "`--per-gene`, any of 5 genes", lambda seed: has_selected_gene(grown(seed, params=CONTROL | sexual))
    yield "The same, 5 runs", lambda seed: has_selected_gene(five(seed, params=CONTROL))
    beside = partial(grown, params={"advantage": 1, "mutation": 0.01} | sexual)
    yield "An idle gene beside a selected one", lambda seed: has_selected_gene(beside(seed), but="gene_0")
    until = partial(stopped, Stoppable, until=f"cell_gene_gene_0 > {LUCKY}")
    yield "Stopped by `--until` when a gene is high", lambda seed: is_selected(until(seed))
    yield "The same, 5 runs", lambda seed: is_selected(five(seed, until))
    yield "Stopped by `finished()` when a gene is high", lambda seed: is_selected(stopped(Stopping, seed))
    yield "The same, `--per-gene`", lambda seed: has_selected_gene(stopped(Stopping, seed))
    yield "A yardstick that is as good", lambda seed: differs_from_an_equal(grown(seed), "yardstick")
    yield "The same, 2 runs", lambda seed: differs_from_an_equal(five(seed)[:2], "yardstick")
    yield "The same, 5 runs", lambda seed: differs_from_an_equal(five(seed), "yardstick")
    yield "A knock-out that changes nothing", lambda seed: differs_from_an_equal(grown(seed), "knock-out")


def nulls(first_seed: int) -> bool:
    print_heading("Test", f"False alarms in {NULLS}")
    has_passed = True
    for number, (name, cries_wolf) in enumerate(null_cases()):
        first = first_seed + number * 5 * NULLS
        alarms = sum(map(cries_wolf, range(first, first + 5 * NULLS, 5)))
        print_row(name, alarms)
        has_passed &= alarms <= MOST_FALSE_ALARMS
    return has_passed


def genes(first_seed: int) -> bool:
    """The tanks pooled, and each alone. 4 false alarms or more in 20 would come 1 time in 60 by chance."""
    tanks = [
        evolarium.make("fishtank", preset="no-predators", seed=seed).step(10_000)
        for seed in range(first_seed, first_seed + TANKS)
    ]
    pooled, *alone = (
        {gene["gene"]: gene for gene in verify(runs, per_gene=True, assays="foraging")["genes"][:6]}
        for runs in (tanks, *tanks)
    )
    print_heading("Gene", "Founders", "Evolved", "Chance", "Pooled", f"Selected alone, of {TANKS}")
    selected = {name: sum(tank[name]["verdict"] == "selected" for tank in alone) for name in pooled}
    for name, gene in pooled.items():
        means = (f"{gene[key]:.2f}" for key in ("founders", "evolved", "neutral"))
        print_row(f"`{name}`", *means, gene["verdict"], selected[name])
    return pooled["food"]["direction"] == "up" and not pooled["flee"]["direction"] and selected["flee"] < 4


if __name__ == "__main__":
    checks = {check.__name__: check for check in (fixation, nulls, genes)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks, nargs="?")
    parser.add_argument("--first-seed", type=int, default=500_001)
    arguments = parser.parse_args()
    passed = [
        check(arguments.first_seed) for name, check in checks.items() if arguments.check in (None, name)
    ]
    sys.exit(not all(passed))
