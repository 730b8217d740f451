"""Is there a tank in which clever tetras hurt the angelfish and help the sharks?

    python validation/tank_search.py

A cross-entropy search over the settings below, with the rest as in the preset `original`. Each tank runs for
6,000 ticks on a seed of its own and then gets the claim's own experiment. Its score is the lesser of its two
margins, and a tank that needed a rescue is out. The best of many noisy scores flatters, so at the end the
search's centre and its three best tanks are tried again on new seeds, at the claim's full length.

It takes about ten minutes. Either answer is a result. One of its 320 tanks met both thresholds once, and did
not on new seeds.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.engine.model.params import flat_values
from evolarium.evidence.claims import SeedLab
from evolarium.worlds.fishtank import FishTank, TankParams, claims

RANGES = {
    "stranger_sight": (40, 140),
    "food.corpse_lifetime": (60, 2000),
    "tetra.predator_sight": (15, 45),
    "angelfish.founders": (50, 200),
    "angelfish.top_speed": (1.3, 2.2),
    "angelfish.food_sight": (25, 100),
    "angelfish.predator_sight": (15, 90),
    "angelfish.metabolism": (0.008, 0.05),
    "angelfish.crowding": (40, 150),
    "angelfish.meal": (10, 40),
    "angelfish.hungry_below": (70, 100),
    "angelfish.confusion": (0.02, 2),
    "angelfish.cooldown": (200, 2000),
    "angelfish.lifespan": (2000, 8000),
    "shark.founders": (20, 50),
    "shark.top_speed": (0.3, 1.5),
    "shark.food_sight": (15, 120),
    "shark.bite_radius": (1.5, 18),
    "shark.confusion": (0.02, 20),
    "shark.handling": (40, 400),
    "shark.meal": (10, 80),
    "shark.metabolism": (0.002, 0.012),
}
"""Each is searched on a logarithmic scale."""
ROUNDS, TANKS, KEPT, TICKS = 8, 40, 10, 6000
FINAL_SEEDS = range(901, 906)


class Trial(NamedTuple):
    angelfish: float
    sharks: float
    """Both are changes in meals a head."""
    rescues: int

    @property
    def margin(self) -> float:
        """Above 0 where the claim holds."""
        margin = float(np.minimum(-self.angelfish, self.sharks)) - claims.NOTICEABLE
        return -math.inf if self.rescues or math.isnan(margin) else margin


def settings_at(point: kit.Array) -> dict[str, float]:
    """A point runs from 0 to 1 along each range."""
    usual = flat_values(TankParams())
    return {
        key: round(float(low * (high / low) ** share), 0 if isinstance(usual[key], int) else 4)
        for (key, (low, high)), share in zip(RANGES.items(), point, strict=True)
    }


def try_tank(changes: Mapping[str, float], seed: int, ticks: int) -> Trial:
    lab = SeedLab(FishTank, seed, "original", changes)
    tank = lab.start()
    founders = claims.living_genomes(tank)
    angelfish, sharks = claims.meal_ratios(lab, tank.run(ticks), founders)
    return Trial(angelfish - 1, sharks - 1, sum(fish.rescues for fish in tank.species.values()))


def tell(title: str, trials: list[Trial]) -> None:
    angelfish, sharks, _ = np.nanmean(trials, axis=0)
    passed, rescued = sum(trial.margin >= 0 for trial in trials), sum(trial.rescues > 0 for trial in trials)
    print(
        f"{title}: angelfish {angelfish:+.0%}, sharks {sharks:+.0%}. "
        f"Of {len(trials)} runs, {passed} met both thresholds and {rescued} needed a rescue.",
        flush=True,
    )


def main() -> None:
    random, tried = np.random.default_rng(1), []
    points = random.uniform(size=(TANKS, len(RANGES)))
    for number in range(ROUNDS):
        seeds = range(number * TANKS + 1, (number + 1) * TANKS + 1)
        trials = [
            try_tank(settings_at(point), seed, TICKS) for point, seed in zip(points, seeds, strict=True)
        ]
        tell(f"Round {number + 1}", trials)
        tried += [(trial.margin, point) for trial, point in zip(trials, points, strict=True)]
        best = points[np.argsort([-trial.margin for trial in trials], kind="stable")[:KEPT]]
        centre, spread = best.mean(axis=0), np.maximum(best.std(axis=0), 0.1)
        points = np.clip(random.normal(centre, spread, points.shape), 0, 1)
    tried.sort(key=lambda entry: -entry[0])
    finalists = {"The centre": centre} | {f"Place {place + 1}": tried[place][1] for place in range(3)}
    for title, point in finalists.items():
        changes = settings_at(point)
        tell(title, [try_tank(changes, seed, claims.TICKS) for seed in FINAL_SEEDS])
        print("  " + " ".join(f"--set {key}={value:g}" for key, value in changes.items()), flush=True)


if __name__ == "__main__":
    main()
