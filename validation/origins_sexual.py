"""Long checks of Origins' preset `sexual`, on seeds that it was not tuned on. Exits 1 if one misses.

python validation/origins_sexual.py [species] [at_random] [claims] [--seeds 28001..28020]
"""

import argparse
import sys

import numpy as np

from evolarium.engine import state
from evolarium.evidence.claims import ClaimStudy
from evolarium.evidence.requests import read_seeds
from evolarium.jobs.workers import Workers
from evolarium.kinds.taxa import NONE
from evolarium.settings.settings import make_settings
from evolarium.worlds.origins import Origins
from evolarium.worlds.origins.speciation import TICKS, has_three_species, hunters_matings, names_three_species

LONG, MELTING = 200_000, 10_000
MOST_WITH_SPECIES, MOST_WITH_ONE_KIND = 0.9, 0.95
SETTINGS = make_settings(Origins, preset="sexual")


def censuses(world, until: int):
    while world.tick < until:
        world.run(world.animals.census_every)
        world.take_logs()
        yield world.animals


def melting(world) -> tuple[float, int]:
    """The ticks until one kind is left, in a copy that mates at random from now on, and its mergers."""
    copy = Origins(world.params, world.seed)
    state.restore(copy, state.capture(world))
    copy.change({"mating.strength": 0})
    before = (copy.animals.taxa.merged_into != NONE).sum()
    for animals in censuses(copy, world.tick + MELTING):
        if len(animals.taxa.living) == 1:
            return copy.tick - world.tick, (animals.taxa.merged_into != NONE).sum() - before
    return np.inf, (copy.animals.taxa.merged_into != NONE).sum() - before


def species(seeds: list[int]) -> bool:
    firsts, at_the_end, later, shares, melts, rescues, fewest = [], [], [], [], [], 0, np.inf
    for seed in seeds:
        world, first, matings = Origins(SETTINGS.params, seed).start(), np.inf, np.zeros(2, np.int64)
        for animals in censuses(world, LONG):
            has_three = has_three_species(world) and names_three_species(animals)
            first, fewest = min(first, world.tick if has_three else np.inf), min(fewest, len(animals))
            if world.tick > TICKS:
                later.append(has_three)
            elif world.tick > TICKS - 10_000 and not world.tick % animals.mating_memory:
                matings += hunters_matings(world)
            if world.tick == TICKS:
                at_the_end.append(has_three)
                melts.append(melting(world))
        firsts.append(first)
        shares.append(matings[1] / matings[0] if matings[0] else np.nan)
        rescues += animals.rescues
        print(
            f"seed {seed}: three named species at {first:,}; at {TICKS:,}: {at_the_end[-1]}; {matings[1]} of "
            f"{matings[0]} matings cross; one kind {melts[-1][0]:,} ticks after; rescues {animals.rescues}"
        )
    early = sum(first <= TICKS for first in firsts)
    print(f"Three named species by tick {TICKS:,}: {early} of {len(seeds)}; median {np.median(firsts):,.0f}")
    print(
        f"  at that very census: {sum(at_the_end)}; from then to {LONG:,}: {np.mean(later):.1%} of censuses"
    )
    print(f"Crossing in the 10,000 ticks before: {np.nanmin(shares):.2%} to {np.nanmax(shares):.2%}")
    waits = [wait for wait, _ in melts]
    print(f"With strength 0 from then on, one kind after {min(waits):,} to {max(waits):,} ticks")
    print(f"  with a merger in {sum(mergers > 0 for _, mergers in melts)} runs")
    print(f"Rescues in {LONG:,} ticks: {rescues}; fewest animals at a census: {fewest}")
    return early >= MOST_WITH_SPECIES * len(seeds) and not rescues


def at_random(seeds: list[int]) -> bool:
    single, params = 0, SETTINGS.params.changed({"mating.strength": 0.0})
    for seed in seeds:
        world = Origins(params, seed).start()
        most = max(len(animals.taxa.living) for animals in censuses(world, TICKS))
        single += most == 1
        print(f"seed {seed}, mating at random: {most} living kinds at most; rescues {world.animals.rescues}")
    print(f"One kind at every census up to tick {TICKS:,}: {single} of {len(seeds)}")
    return single >= MOST_WITH_ONE_KIND * len(seeds)


def claims(seeds: list[int]) -> bool:
    """Of the first ten seeds. A claim that does not hold is a finding, and no failure."""
    with Workers(1) as workers:
        results = ClaimStudy(SETTINGS, seeds[:10]).carry_out(workers, lambda: None)
    for result in results:
        print(f"| {result['claim']} | {result['criterion']} | **{result['verdict']}** | {result['seen']} |")
    return True


if __name__ == "__main__":
    checks = {check.__name__: check for check in (species, at_random, claims)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=["species", "at_random"], help=", ".join(checks))
    parser.add_argument("--seeds", type=read_seeds, default="28001..28020")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    passed = [checks[name](arguments.seeds) for name in arguments.checks]
    sys.exit(not all(passed))
