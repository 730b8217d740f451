"""Checks `trace`, and verdicts on pooled replays, where the truth is known.

    python validation/descent.py [finding] [nothing] [replays]

finding   In 90 or more of 100 runs, `trace` names a mutation that turned on each switch that ends up on.
          A switch may also go off and on again between two scored ancestors. That is counted apart.
nothing   Where no mutation matters, it calls one `mattered` in 17 or fewer of 200 runs.
replays   Pooled replays with no selection are called `selected` in 17 or fewer of 200 tries.
"""

import sys
from itertools import pairwise
from typing import Any

import numpy as np
from calibration import MOST_FALSE_ALARMS, NULLS
from checks import run_checks
from evidence import print_heading, print_row
from switches import ON, Switches
from wright_fisher import WrightFisher

import evolarium

FIRST_SEED, RUNS, FEWEST_FOUND, REPLAYS = 2_000_001, 100, 90, 5
WITH_SWITCHES = {
    "3 switches, no noise": {"noise": 0},
    "3 switches, noise of a quarter of their effect": {},
    "The same, with two parents": {"sexual": True},
}
HARDER = {"3 switches, noise of half their effect": {"noise": 0.5}}
"""Reported, and not required: 12 arenas are too few to be sure of such an effect."""
WITH_NONE = {
    "Normal noise": {"switches": 0},
    "Skewed noise": {"switches": 0, "skewed": True},
}


def traced(seed: int, params: dict[str, Any]) -> dict[str, Any]:
    run = evolarium.make(Switches, seed=seed, params=params, threads=1).step(Switches.default_ticks)
    return evolarium.trace(run, workers=1)


def true_effects(trace: dict[str, Any]) -> dict[tuple[int, str], int]:
    """Of each change that turned a switch on or off, by its ancestor and its gene."""
    effects, line = {}, trace["ancestors"]
    for parent, child in pairwise(line):
        for gene, value in child["genes"].items():
            if gene.startswith("switch") and (effect := (value > ON) - (parent["genes"][gene] > ON)):
                effects[child["id"], gene] = effect
    return effects


def gene_of(step: dict[str, Any]) -> str:
    return "_".join(step["change"].split()[:2])


def finding() -> bool:
    print_heading(
        "World", f"All found, of {RUNS}", "And every passing flip", "An idle one named", "Intervals that hold"
    )
    has_passed = True
    for number, (name, params) in enumerate((WITH_SWITCHES | HARDER).items()):
        found = every_flip = false = 0
        covered = []
        for seed in range(FIRST_SEED + number * RUNS, FIRST_SEED + (number + 1) * RUNS):
            trace = traced(seed, params)
            truth, steps = true_effects(trace), {(step["id"], gene_of(step)): step for step in trace["steps"]}
            named = {change for change, step in steps.items() if step["verdict"] == "mattered"}
            genes = trace["ancestors"][-1]["genes"]
            on = {gene for gene, value in genes.items() if gene.startswith("switch") and value > ON}
            found += bool(on) and on <= {gene for identity, gene in named if truth.get((identity, gene)) == 1}
            every_flip += truth.keys() <= named
            false += bool(named - truth.keys())
            intervals = [(step["interval"], truth.get(change, 0)) for change, step in steps.items()]
            covered += [low - 1e-9 <= effect <= high + 1e-9 for (low, high), effect in intervals]
        print_row(name, found, every_flip, false, f"{np.mean(covered):.1%} of {len(covered)}")
        has_passed &= name in HARDER or found >= FEWEST_FOUND
    return has_passed


def nothing() -> bool:
    print_heading("No mutation matters", f"Runs with a `mattered`, of {NULLS}")
    has_passed = True
    for number, (name, params) in enumerate(WITH_NONE.items()):
        seeds = range(FIRST_SEED + 1000 + number * NULLS, FIRST_SEED + 1000 + (number + 1) * NULLS)
        traces = (traced(seed, params) for seed in seeds)
        alarms = sum(any(step["verdict"] == "mattered" for step in trace["steps"]) for trace in traces)
        print_row(name, alarms)
        has_passed &= alarms <= MOST_FALSE_ALARMS
    return has_passed


def pooled_verdict(seed: int, start: int) -> str:
    run = evolarium.make(WrightFisher, seed=seed, params={"size": 20, "mutation": 0.1}, threads=1).step(start)
    forks = [run.fork(seed=seed + 1 + number).step(8) for number in range(REPLAYS)]
    return str(evolarium.verify(forks, since=start, workers=1)["tests"][0]["verdict"])


def replays() -> bool:
    print_heading(f"{REPLAYS} replays with no selection", f"`selected`, of {NULLS}")
    has_passed = True
    for start in (0, 10):
        seeds = (FIRST_SEED + 10_000 * (1 + start) + 10 * number for number in range(NULLS))
        alarms = sum(pooled_verdict(seed, start) == "selected" for seed in seeds)
        print_row(f"From tick {start}", alarms)
        has_passed &= alarms <= MOST_FALSE_ALARMS
    return has_passed


if __name__ == "__main__":
    sys.exit(run_checks({"finding": finding, "nothing": nothing, "replays": replays}, __doc__))
