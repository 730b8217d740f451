"""Does the preset `original` tell each world's story? `python validation/originals.py [CHECK ...]`

claims      Prints the first table of docs/claims.md. 13 of its 14 claims or more are reproduced.
foraging    At the preset's own length, StrangeWorld's herbivores score 2.5 times driving straight or more,
            and 45% of scripted steering or more.
survival    StrangeWorld and the tank need no rescue in 100,000 ticks.
milestones  When each milestone comes, in ticks and in seconds at the preset's opening speed. With
            `selection = false` it is also counted, with no target.

Each uses seeds 14001 to 14010, which no setting was tuned on. Together they take about ten minutes.
"""

import sys

import numpy as np
from checks import run_checks
from evidence import print_heading, print_row

import evolarium
from evolarium.evidence.claims import ClaimStudy, SeedLab
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import find_world
from evolarium.runs.story import milestones_of
from evolarium.settings.config import resolve
from evolarium.worlds.strangeworld import StrangeWorld
from evolarium.worlds.strangeworld.assays import DRIVING_STRAIGHT, FORAGING, SCRIPTED_STEERING

PRESET, SEEDS = "original", range(14001, 14011)
WORLDS = ("strangeworld", "gravitoids", "fishtank")


def claims() -> bool:
    print_heading("Claim", "Test", "Verdict", "Seen")
    verdicts = []
    with Workers(1) as workers:
        for world in WORLDS:
            print_row(f"**{find_world(world).title}**", "", "", "")
            for result in ClaimStudy(resolve(world, preset=PRESET), SEEDS).carry_out(workers, lambda: None):
                print_row(result["claim"], result["criterion"], f"**{result['verdict']}**", result["seen"])
                verdicts.append(result["verdict"])
    return verdicts.count("reproduced") >= 13


def foraging() -> bool:
    ticks, runs = resolve("strangeworld", preset=PRESET).length.total, []
    for seed in SEEDS:
        lab = SeedLab(StrangeWorld, seed, PRESET)
        world = lab.start().run(ticks)
        arena = lab.arena(world)
        yardsticks = [FORAGING.yardsticks[name](arena) for name in (DRIVING_STRAIGHT, SCRIPTED_STEERING)]
        runs.append([FORAGING.score(lab.sample(world, FORAGING), arena), *yardsticks])
    (evolved, straight, scripted), scores = np.mean(runs, axis=0), np.array(runs)[:, 0]
    print(
        f"\nAt tick {ticks:,} herbivores found {evolved:.1f} meals ({min(scores):.1f} to {max(scores):.1f} "
        f"by run): {evolved / straight:.1f} times driving straight ({straight:.1f}), and "
        f"{evolved / scripted:.0%} of scripted steering ({scripted:.1f})."
    )
    return bool(evolved >= 2.5 * straight and evolved >= 0.45 * scripted)


def survival() -> bool:
    print_heading("Species", "Mean number", "Fewest, counted every 50 ticks", "Rescues")
    total = 0
    for name in ("strangeworld", "fishtank"):
        counts, rescues = [], []
        for seed in SEEDS:
            world = SeedLab(find_world(name), seed, PRESET).start()
            counts += [[len(kind) for kind in world.run(50).species.values()] for _ in range(100_000 // 50)]
            rescues.append([kind.rescues for kind in world.species.values()])
        for species, numbers, own in zip(
            world.species, np.transpose(counts), np.sum(rescues, axis=0), strict=True
        ):
            print_row(species, f"{numbers.mean():.0f}", numbers.min(), own)
            total += own
    return bool(total == 0)


def _milestone_ticks(world: str, seeds: range, *, selection: bool) -> list[dict[str, int]]:
    length = resolve(world, preset=PRESET).length
    runs = (
        evolarium.make(world, preset=PRESET, seed=seed, params={"selection": selection}, threads=1)
        for seed in seeds
    )
    return [{reached.text: reached.tick for reached in milestones_of(run.run_to(length))} for run in runs]


def milestones() -> bool:
    print_heading("Milestone", "Runs", "Median tick", "Seconds", "Runs of 3 without selection")
    for name in WORLDS:
        world_type = find_world(name)
        runs, controls = (
            _milestone_ticks(name, SEEDS, selection=True),
            _milestone_ticks(name, SEEDS[:3], selection=False),
        )
        for text in (milestone.text for milestone in world_type.milestones):
            ticks = [run[text] for run in runs if text in run]
            median, speed = np.median(ticks or [np.nan]), world_type.presets[PRESET].speed
            by_chance = sum(text in run for run in controls)
            if ticks:
                print_row(text, len(ticks), f"{median:,.0f}", f"{median / speed:.0f}", by_chance)
    return True


CHECKS = {check.__name__: check for check in (claims, foraging, survival, milestones)}


if __name__ == "__main__":
    sys.exit(run_checks(CHECKS, __doc__))
