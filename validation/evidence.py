"""The long statistical checks of `verify`, and the table of claims.

    python validation/evidence.py power     it finds selection where there is some
    python validation/evidence.py null      it finds none where there is none
    python validation/evidence.py claims    tests the claims with the default settings, for docs/claims.md

With no argument it runs the first two, which exit with status 1 on a miss. Each takes some minutes.
"""

import argparse
import sys
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import evolarium
from evolarium.evidence.claims import ClaimStudy
from evolarium.evidence.phrases import chance, figure
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import find_world
from evolarium.settings.config import resolve

WORLDS = ("strangeworld", "gravitoids", "fishtank")
POWER_RUNS, NULL_RUNS, CLAIM_RUNS = 10, 40, 10
MUST_BE_SELECTED: Sequence[tuple[str, dict[str, Any], str]] = (
    ("strangeworld", {"ticks": 4000}, "herbivore"),
    ("strangeworld", {"ticks": 20_000}, "carnivore"),
    ("gravitoids", {"generations": 30}, "ship"),
    ("fishtank", {"ticks": 20_000}, "tetra"),
)
NULL_LENGTHS: dict[str, dict[str, Any]] = {
    "strangeworld": {"ticks": 4000},
    "gravitoids": {"generations": 10},
    "fishtank": {"ticks": 5000},
}
MOST_FALSE_ALARMS, MEAN_P = 7, (0.35, 0.65)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def describe(length: dict[str, Any]) -> str:
    return " ".join(f"{total:,} {unit}" for unit, total in length.items())


def power(worlds: Sequence[str], first_seed: int, workers: int | None) -> bool:
    print_heading("Test", "Length", "Founders", "Chance", "Evolved", "Effect (95%)", "Corrected p", "Verdict")
    verdicts = []
    for world, length, species in (row for row in MUST_BE_SELECTED if row[0] in worlds):
        seeds = range(first_seed, first_seed + POWER_RUNS)
        tests = evolarium.verify(world, seeds=seeds, workers=workers, **length)["tests"]
        test = next(test for test in tests if test["species"] == species)
        scores = [test[key] for key in ("founders", "neutral", "evolved", "effect")] + test["interval"]
        *means, effect, low, high = (figure(score, test["evolved"]) for score in scores)
        name, interval = f"{species} {test['assay']}", f"{effect} ({low} to {high})"
        print_row(name, describe(length), *means, interval, chance(test["p_adjusted"]), test["verdict"])
        verdicts.append(test["verdict"])
    return set(verdicts) == {"selected"}


def null(worlds: Sequence[str], first_seed: int, workers: int | None) -> bool:
    """Each run's own p comes from its 19 drops, so it should be uniform over 0.05, 0.1, … 1."""
    print_heading("Test", "Length", "Testable runs", "Runs with p ≤ 0.05", "Mean p", "Pooled p")
    has_passed = True
    for world in worlds:
        seeds, length = range(first_seed, first_seed + NULL_RUNS), NULL_LENGTHS[world]
        result = evolarium.verify(world, seeds=seeds, params={"selection": False}, workers=workers, **length)
        for test in result["tests"]:
            ps = [run["p"] for run in test["by_run"] if not run["flaw"]]
            alarms, mean = sum(p <= 0.05 for p in ps), fmean(ps or [1])
            name = f"{test['species']} {test['assay']}"
            print_row(name, describe(length), len(ps), alarms, f"{mean:.2f}", chance(test["p"]))
            has_passed &= (
                len(ps) == NULL_RUNS and alarms <= MOST_FALSE_ALARMS and MEAN_P[0] <= mean <= MEAN_P[1]
            )
    return has_passed


def claims(worlds: Sequence[str], first_seed: int, workers: int | None) -> bool:
    """What `evolarium verify WORLD --claims` finds, without its other tests. Either verdict is a result."""
    print_heading("Claim", "Test", "Verdict", "Seen")
    with Workers(workers) as pool:
        for world in worlds:
            study = ClaimStudy(resolve(world), range(first_seed, first_seed + CLAIM_RUNS))
            results = study.carry_out(pool, lambda: None)
            for preset in dict.fromkeys(result["preset"] for result in results):
                setting = f"preset `{preset}`" if preset else "defaults"
                print_row(f"**{find_world(world).title}, {setting}**", "", "", "")
                for result in (result for result in results if result["preset"] == preset):
                    print_row(
                        result["claim"], result["criterion"], f"**{result['verdict']}**", result["seen"]
                    )
    return True


if __name__ == "__main__":
    checks = {check.__name__: check for check in (power, null, claims)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks, nargs="?")
    parser.add_argument("--world", choices=WORLDS, action="append")
    parser.add_argument("--first-seed", type=int, default=7001)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    chosen = [checks[arguments.check]] if arguments.check else [power, null]
    passed = [check(arguments.world or WORLDS, arguments.first_seed, arguments.workers) for check in chosen]
    sys.exit(not all(passed))
