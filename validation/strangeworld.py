"""Does StrangeWorld evolve what it should? `python validation/strangeworld.py [CHECK ...]`

foraging  On 30 seeds both species live through 4,000 ticks with one rescue in all at most, herbivores
          find 3.5 times their founders' meals or more, and blinding halves their score.
chase     On 10 seeds of that preset, at tick 50,000 and among their own prey, carnivores beat driving
          straight by 1.3 times, and blinded they do not.
causes    The same figures for the defaults and for each half of `chase`, with no target.
"""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from checks import run_checks

from evolarium import kit
from evolarium.evidence.claims import SeedLab
from evolarium.worlds.strangeworld import StrangeWorld
from evolarium.worlds.strangeworld.assays import BLINDING, DRIVING_STRAIGHT, FORAGING, HUNTING, WILD_HUNTING

Figures = dict[str, kit.Array]


def study(
    title: str, changes: Mapping[str, Any], seeds: range, ticks: int, assays: Iterable[kit.Assay]
) -> Figures:
    """Print and return each figure of one setting, with a value for each seed."""
    runs = []
    for seed in seeds:
        lab = SeedLab(StrangeWorld, seed, params=changes)
        world = lab.start()
        founders = {assay.name: lab.sample(world, assay) for assay in assays}
        arena = lab.arena(world.run(ticks))
        run = {name: len(kind) for name, kind in world.species.items()}
        run["rescues"] = sum(kind.rescues for kind in world.species.values())
        for assay in assays:
            sample = lab.sample(world, assay)
            scores = {
                "founders": assay.score(founders[assay.name], arena),
                "evolved": assay.score(sample, arena),
                BLINDING: assay.knockouts[BLINDING](sample, arena),
                **{name: yardstick(arena) for name, yardstick in assay.yardsticks.items()},
            }
            run |= {f"{assay.name}: {name}": score for name, score in scores.items()}
        runs.append(run)
    figures = {name: np.array([run[name] for run in runs]) for name in runs[0]}
    print(f"\n{title}, tick {ticks:,}, seeds {seeds[0]} to {seeds[-1]}")
    for name, values in figures.items():
        spread = f"{values.mean():6.1f} ± {values.std(ddof=1):4.1f}"
        print(f"  {name:34}{spread}   from {values.min():.1f} to {values.max():.1f}")
    return figures


def foraging() -> bool:
    figures = study("Defaults", {}, range(1001, 1031), 4000, (FORAGING, HUNTING))
    founders, evolved, blinded = (
        figures[f"foraging: {name}"].mean() for name in ("founders", "evolved", BLINDING)
    )
    print(f"  Evolved: {evolved / founders:.2f} × founders. Blinded: {blinded / evolved:.2f} × evolved.")
    return bool(figures["rescues"].sum() <= 1 and evolved >= 3.5 * founders and blinded <= evolved / 2)


def hunts(title: str, changes: Mapping[str, Any]) -> bool:
    figures = study(title, changes, range(1101, 1111), 50_000, (WILD_HUNTING,))
    straight, evolved, blinded = (
        figures[f"{WILD_HUNTING.name}: {name}"] for name in (DRIVING_STRAIGHT, "evolved", BLINDING)
    )
    gain, blind_gain = evolved.mean() / straight.mean(), blinded.mean() / straight.mean()
    print(f"  Evolved: {gain:.2f} × driving straight (lowest run {min(evolved / straight):.2f}).", end=" ")
    print(f"Blinded: {blind_gain:.2f}.")
    return bool(gain >= 1.3 > blind_gain)


def chase() -> bool:
    return hunts("Chase", StrangeWorld.presets["chase"].params)


def causes() -> bool:
    changes = StrangeWorld.presets["chase"].params
    hunts("Defaults", {})
    hunts("Slow prey alone", {key: value for key, value in changes.items() if key.endswith("top_speed")})
    hunts("Small bodies alone", {key: value for key, value in changes.items() if key.endswith("radius")})
    return True


CHECKS = {"foraging": foraging, "chase": chase, "causes": causes}


if __name__ == "__main__":
    sys.exit(run_checks(CHECKS, __doc__, "foraging", "chase"))
