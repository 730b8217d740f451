"""Does the champion of generation 50 outfly the scripted pilots? `python validation/gravitoids.py [SEED ...]`

It must average 1,000 ticks or more in held-out universes, and be ahead of flee-and-brake.
"""

import sys

import numpy as np

from evolarium import kit
from evolarium.arenas.arena import FIRST_ARENA_SEED
from evolarium.worlds.gravitoids import Gravitoids, GravitoidsParams
from evolarium.worlds.gravitoids.assays import SURVIVAL, finish_generations

SEEDS = range(1001, 1006)
TARGET = 1000


def scores(seed: int) -> dict[str, float]:
    world = Gravitoids(GravitoidsParams(), seed).start()
    arena = kit.Arena(Gravitoids, world.params, FIRST_ARENA_SEED + seed)
    found = {"founders": SURVIVAL.score(world.ships.inherited(), arena)}
    found |= {name: yardstick(arena) for name, yardstick in SURVIVAL.yardsticks.items()}
    for generation in (1, 10, 50):
        champion = finish_generations(world, generation).specimens(world.ships)
        found[f"champion {generation}"] = SURVIVAL.score(champion, arena)
    found |= {name: knockout(champion, arena) for name, knockout in SURVIVAL.knockouts.items()}
    measures = world.measure()
    return found | {
        "champion 50, in its trials": measures["champion_survival"],
        "champion 50, % at the cap": 100 * measures["held_out_at_cap"],
        "all ships, % at the cap": 100 * measures["share_at_cap"],
    }


def main() -> int:
    seeds = [int(seed) for seed in sys.argv[1:]] or list(SEEDS)
    runs = [scores(seed) for seed in seeds]
    means = {name: np.mean([run[name] for run in runs]) for name in runs[0]}
    print(f"{'seed':28}{'mean':>7}", *(f"{seed:6}" for seed in seeds))
    for name, mean in means.items():
        print(f"{name:28}{mean:7.0f}", *(f"{run[name]:6.0f}" for run in runs))
    is_met = means["champion 50"] >= TARGET and means["champion 50"] > means["flee and brake"]
    print("Met." if is_met else "Missed.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
