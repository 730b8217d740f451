"""What a class will find in docs/lesson-alleles.md, on examples/mice.py. Exits 1 if a point of it fails.

python validation/lesson_alleles.py [FIRST_SEED [RUNS]]
"""

import sys
from pathlib import Path

import numpy as np

import evolarium
from evolarium.runs.events import Press

MICE, TICKS, FLOOD_TICKS = Path(__file__).parents[1] / "examples" / "mice.py", 3000, 500
CASES = {
    "No owls, 400 mice": {"owls": 0},
    "No owls, 12 mice": {"owls": 0, "room": 12},
    "Owls on sand": {"ground": "sand"},
    "Owls on lava": {},
    "Owls on lava, 12 mice": {"room": 12},
}


def last_row(run: evolarium.Simulation) -> dict[str, float]:
    return {name: values[-1] for name, values in run.statistics().items()}


def until_fixed(seed: int, params: dict, ticks: int, flood: bool = False) -> evolarium.Simulation:
    """Nothing mutates, so an allele that is lost stays lost."""
    run = evolarium.make(MICE, seed=seed, params=params, threads=1)
    if flood:
        run.intervene(Press(key="b"))
    while run.tick < ticks and 0 < last_row(run.step(100))["mouse_allele_coat_pale"] < 1:
        pass
    return run


def summary(name: str, runs: list[evolarium.Simulation]) -> np.ndarray:
    rows = [last_row(run) for run in runs]
    pale = np.array([row["mouse_allele_coat_pale"] for row in rows])
    print(
        f"| {name} | {np.nanmedian(pale):.2f} ({np.nanmin(pale):.2f} to {np.nanmax(pale):.2f}) "
        f"| {np.sum(pale == 0)} | {np.sum(pale == 1)} | {np.median([row['pale'] for row in rows]):.0f} "
        f"| {np.median([row['carriers'] for row in rows]):.0f} | {np.isnan(pale).sum()} |"
    )
    return pale


def main(first_seed: int = 28_101, count: int = 20) -> None:
    seeds = range(first_seed, first_seed + count)
    print("| Case | Pale allele | Pale lost | Dark lost | Pale mice | Carriers | Died out |")
    runs = {name: [until_fixed(seed, params, TICKS) for seed in seeds] for name, params in CASES.items()}
    large, small, sand, lava, _ = (summary(name, own) for name, own in runs.items())
    calm = [
        run.statistics()["mouse_allele_coat_pale"][FLOOD_TICKS // 20] for run in runs["No owls, 400 mice"]
    ]
    print(f"With no owls at tick {FLOOD_TICKS}: {min(calm):.2f} to {max(calm):.2f}")
    flooded = summary(
        "The same after a flood", [until_fixed(seed, {"owls": 0}, FLOOD_TICKS, True) for seed in seeds]
    )
    for name in ("No owls, 400 mice", "Owls on lava"):
        verdicts = [evolarium.verify(run, workers=1)["tests"][0]["verdict"] for run in runs[name]]
        print(f"{name}: selected in {verdicts.count('selected')} of {count}")
    holds = (
        np.nanstd(small) > 2 * np.std(large)
        and np.nanstd(flooded) > 2 * np.std(calm)
        and np.sum(sand == 1) > count / 2 > np.sum(lava == 0)
    )
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
