"""Long checks of Origins, on seeds that it was not tuned on. Exits 1 if one misses its threshold.

python validation/origins.py [kinds] [evidence] [claims] [long] [--seeds 15001..15020]
"""

import argparse
import statistics
import sys

import numpy as np

import evolarium
from evolarium.evidence.claims import ClaimStudy, SeedLab
from evolarium.evidence.requests import read_seeds
from evolarium.jobs.workers import Workers
from evolarium.kinds.taxa import NONE, Origin
from evolarium.settings.settings import make_settings
from evolarium.viewer.playback.playback import FIRST_SPEED
from evolarium.worlds.origins import Origins, roles
from evolarium.worlds.origins.claims import FEWEST_GRAZERS, FEWEST_HUNTERS

EARLY, LATE, LONG, SPAN = 40_000, 200_000, 1_000_000, 500
MOST_RUNS, NAMED, AGREEMENT = 0.9, 0.85, 0.85
WATCHING = 3 * 60 * round(FIRST_SPEED)
THREE = {roles.CLOVER_GRAZER, roles.HEATHER_GRAZER, roles.HUNTER}
TESTED = ("specialisation", "fleeing", "hunting")
LONG_RUNS = {None: 1, "islands": 1, "three-plants": 1, "seasons": 1}
"""Presets, each with its number of seeds."""


def censuses(seed: int, ticks: int, preset: str | None = None):
    world = SeedLab(Origins, seed, preset).start()
    while world.tick < ticks:
        world.run(SPAN)
        world.birth_log.clear()
        world.death_log.clear()
        yield world


def agreement(animals) -> float:
    """The share of animals whose own genes give the role of their kind."""
    diet, gut, agreeing = animals.diet, animals.gut, 0
    for taxon in animals.taxa.living:
        rows, role = animals.taxon == taxon, animals.role_of(taxon)
        column = "other_grazers" if role == roles.GRAZER else role.name.replace(" ", "_") + "s"
        agreeing += roles.plain_count(diet[rows], gut[rows])[column]
    return agreeing / len(animals)


def kinds(seeds: list[int]) -> bool:
    firsts, named_firsts, hunter_firsts, rescues, named, held, agreeing = [], [], [], 0, [], [], []
    for seed in seeds:
        first = named_first = hunter_first = np.inf
        for world in censuses(seed, LATE):
            animals = world.animals
            count = roles.plain_count(animals.diet, animals.gut)
            grazers = min(count["clover_grazers"], count["heather_grazers"])
            has_three = grazers >= FEWEST_GRAZERS and count["hunters"] >= FEWEST_HUNTERS
            living = set(map(animals.role_of, animals.taxa.living))
            first = min(first, world.tick if has_three else np.inf)
            named_first = min(named_first, world.tick if living >= THREE else np.inf)
            hunter_first = min(hunter_first, world.tick if roles.HUNTER in living else np.inf)
            named += [living >= THREE] * has_three
            held += [has_three] * bool(first < world.tick)
            agreeing.append(agreement(animals))
        print(f"seed {seed}: three kinds at {first:,}, named at {named_first:,}, rescues {animals.rescues}")
        firsts.append(first)
        named_firsts.append(named_first)
        hunter_firsts.append(hunter_first)
        rescues += animals.rescues
    early, named_early = (sum(tick <= EARLY for tick in ticks) for ticks in (firsts, named_firsts))
    watched = sum(tick <= WATCHING for tick in hunter_firsts)
    print(f"Three kinds by tick {EARLY:,}: {early} of {len(seeds)} (median {statistics.median(firsts):,.0f})")
    print(f"  and then {np.mean(held):.1%} of the time; rescues in {LATE:,} ticks: {rescues}")
    print(f"Named by the tracker by tick {EARLY:,}: {named_early}; whenever counted: {np.mean(named):.1%}")
    print(f"Animals with the role of their kind: {np.mean(agreeing):.1%}")
    print(
        f"A kind of hunter by tick {WATCHING:,}: {watched} (median {statistics.median(hunter_firsts):,.0f})"
    )
    return (
        min(early, named_early) >= MOST_RUNS * len(seeds)
        and not rescues
        and np.mean(named) >= NAMED
        and np.mean(agreeing) >= AGREEMENT
        and watched > len(seeds) / 2
    )


def evidence(seeds: list[int]) -> bool:
    holds = True
    for selection in (True, False):
        params = {"selection": selection}
        result = evolarium.verify("origins", seeds=seeds, params=params, assays=TESTED, workers=1)
        print(f"selection = {selection}\n{result}")
        holds &= all((test["verdict"] == "selected") == selection for test in result["tests"])
    return holds


def claims(seeds: list[int]) -> bool:
    """Of the first ten seeds. A claim that does not hold is a finding, and no failure."""
    with Workers(1) as workers:
        results = ClaimStudy(make_settings(Origins), seeds[:10]).carry_out(workers, lambda: None)
    for result in results:
        print(f"| {result['claim']} | {result['criterion']} | **{result['verdict']}** | {result['seen']} |")
    return True


def long(seeds: list[int]) -> bool:
    """Of the second half of each run, when the first niches have long been filled."""
    print("| Preset | Runs | Living kinds | Branchings | Extinctions | Successions | Kinds in all |")
    rescues = 0
    for preset, count in LONG_RUNS.items():
        rows = []
        for seed in seeds[:count]:
            living = []
            for world in censuses(seed, LONG, preset):
                living.append(len(world.animals.taxa.living))
            taxa, rescues = world.animals.taxa, rescues + world.animals.rescues
            late = taxa.first_tick > LONG / 2
            splits, successions = (
                (late & (taxa.origin == origin)).sum() for origin in (Origin.SPLIT, Origin.SUCCEEDED)
            )
            endings = ((taxa.last_tick != NONE) & (taxa.last_tick > LONG / 2)).sum()
            events = np.array([splits, endings - successions, successions]) * 200_000 / LONG
            rows.append([np.mean(living[len(living) // 2 :]), *events, len(taxa)])
        figures = [", ".join(f"{value:.3g}" for value in column) for column in np.transpose(rows)]
        print(f"| {preset or 'defaults'} | {len(rows)} | {' | '.join(figures)} |")
    print(f"Events are per 100,000 ticks. Rescues: {rescues}")
    return True


if __name__ == "__main__":
    checks = {check.__name__: check for check in (kinds, evidence, claims, long)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=["kinds", "evidence"], help=", ".join(checks))
    parser.add_argument("--seeds", type=read_seeds, default="15001..15020")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    sys.exit(not all([checks[name](arguments.seeds) for name in arguments.checks]))  # noqa: C419
