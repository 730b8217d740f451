"""Does the fish tank evolve what it should? `python validation/fishtank.py [CHECK ...]`

survival  On 5 seeds all three species live through 100,000 ticks with no rescue. In the assay, tetra
          polarisation goes from under 0.25 to over 0.55, and the sharks' mean stays under 0.25.
verdict   Over 10 runs of 20,000 ticks, `verify` says `selected` for tetra schooling.
shelter   On 10 seeds of that preset the sheltering claim holds, and the tetras' mean weight for sharks is
          higher than in every run where sharks give no protection.
causes    Mean tetra weights by default, with no predators and with scattered food, with no target.
"""

import sys
from collections.abc import Iterable, Mapping

import numpy as np
from checks import run_checks

import evolarium
from evolarium import kit
from evolarium.evidence.claims import SeedLab
from evolarium.worlds.fishtank import FishTank, claims
from evolarium.worlds.fishtank.assays import SCHOOLING

HARMLESS_SHARKS = {
    "shark": {"founders": 25, "hungry_below": 0, "metabolism": 0, "lifespan": 1_000_000},
    # Angelfish that fear nothing would eat every tetra, so they are held back in other ways.
    "angelfish": {"predator_sight": 0, "crowding": 30, "handling": 100},
}


def report(title: str, runs: Iterable[Mapping[str, float]]) -> dict[str, kit.Array]:
    """Print and return each figure, with a value for each run."""
    runs = list(runs)
    figures = {name: np.array([run[name] for run in runs]) for name in runs[0]}
    print(f"\n{title}")
    for name, values in figures.items():
        spread = f"{values.mean():7.2f} ± {values.std(ddof=1):5.2f}"
        print(f"  {name:40}{spread}   from {values.min():.2f} to {values.max():.2f}", flush=True)
    return figures


def long_run(seed: int) -> dict[str, float]:
    lab = SeedLab(FishTank, seed)
    tank = lab.start()
    founders = SCHOOLING["tetra"].score(lab.sample(tank, SCHOOLING["tetra"]), lab.arena(tank))
    counts = np.array([[len(fish) for fish in tank.run(1).species.values()] for _ in range(100_000)])
    run = {"rescues": sum(fish.rescues for fish in tank.species.values()), "founder polarisation": founders}
    for (name, assay), count in zip(SCHOOLING.items(), counts.T, strict=True):
        polarisation = assay.score(lab.sample(tank, assay), lab.arena(tank))
        run |= {
            f"{name} mean": count.mean(),
            f"{name} fewest": count.min(),
            f"{name} polarisation": polarisation,
        }
    return run


def survival() -> bool:
    figures = report("100,000 ticks, seeds 1001 to 1005", map(long_run, range(1001, 1006)))
    founders, tetras, sharks = (
        figures[f"{name} polarisation"].mean() for name in ("founder", "tetra", "shark")
    )
    return bool(not figures["rescues"].any() and founders < 0.25 and tetras > 0.55 and sharks < 0.25)


def verdict() -> bool:
    document = evolarium.verify("fishtank", seeds=range(1101, 1111), ticks=20_000, workers=1)
    print(f"\n{document}", flush=True)
    return any(test["assay"] == "schooling" and test["verdict"] == "selected" for test in document["tests"])


def tetra_weights(tank: FishTank) -> dict[str, float]:
    genome = tank.tetras.genome
    return dict(zip(genome.names, tank.tetras.inherited().mean(axis=0) * genome.unit, strict=True))


def shelter() -> bool:
    seeds, runs, weights = range(1201, 1211), [], []
    for lab in (SeedLab(FishTank, seed, "shelter") for seed in seeds):
        tank = lab.start().run(claims.TICKS)
        runs.append(claims.shelter_of(lab, tank))
        weights.append(tetra_weights(tank) | {"rescues": sum(fish.rescues for fish in tank.species.values())})
    protected = report("Shelter: tetra weights at tick 20,000, seeds 1201 to 1210", weights)
    finding = claims.judge_shelter(runs)
    print(f"  {finding.seen}")
    controls = (SeedLab(FishTank, seed, "shelter").start(HARMLESS_SHARKS).run(claims.TICKS) for seed in seeds)
    unprotected = report("The same with sharks that neither bite nor frighten", map(tetra_weights, controls))
    return bool(
        finding.reproduced and protected["shark_cohesion"].mean() > unprotected["shark_cohesion"].max()
    )


def causes() -> bool:
    for preset in (None, "no-predators", "scattered"):
        tanks = (SeedLab(FishTank, seed, preset).start().run(claims.TICKS) for seed in range(1301, 1306))
        report(
            f"{preset or 'defaults'}: tetra weights at tick 20,000, seeds 1301 to 1305",
            map(tetra_weights, tanks),
        )
    return True


CHECKS = {"survival": survival, "verdict": verdict, "shelter": shelter, "causes": causes}


if __name__ == "__main__":
    sys.exit(run_checks(CHECKS, __doc__, "survival", "verdict", "shelter"))
