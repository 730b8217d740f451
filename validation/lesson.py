"""What a class will find in docs/lesson.md: pairs of fish tanks with one seed and two layouts of food.

python validation/lesson.py [FIRST_SEED [PAIRS]]
"""

import sys

import numpy as np

import evolarium

TICKS = 10_000
LAYOUTS = ("clumps", "scattered")
TESTS_IN_THE_VIEWER = 3
"""Only the tetras are tested here. Their p times this is at least the viewer's corrected one."""


def outcome(seed: int, layout: str) -> tuple[float, float, bool]:
    """The tetras' mean cohesion gene, their schooling score, and whether it is `selected`."""
    tank = evolarium.make("fishtank", seed=seed, threads=1)
    tank.change({"food.layout": layout})
    cohesion = tank.step(TICKS).stats()["tetra_gene_cohesion"][-1].as_py()
    (test,) = evolarium.verify(tank, assays=["tetra.schooling"], workers=1)["tests"]
    print(
        f"seed {seed}, {layout}: cohesion {cohesion:.2f}, schooling {test['evolved']:.2f}, p {test['p']:.3f}"
    )
    return cohesion, test["evolved"], test["p"] * TESTS_IN_THE_VIEWER <= 0.05


def main(first_seed: int = 1000, pairs: int = 10) -> None:
    seeds = range(first_seed, first_seed + pairs)
    cohesion, schooling, selected = np.array([[outcome(s, layout) for layout in LAYOUTS] for s in seeds]).T
    for layout, genes, scores, verdicts in zip(LAYOUTS, cohesion, schooling, selected, strict=True):
        print(
            f"{layout}: cohesion gene {genes.mean():.1f} ({genes.min():.1f} to {genes.max():.1f}), "
            f"schooling {scores.mean():.2f} ({scores.min():.2f} to {scores.max():.2f}), "
            f"selected in {verdicts.sum():.0f} of {pairs}"
        )
    lower = np.count_nonzero(cohesion[1] < cohesion[0])
    print(f"Cohesion is lower with scattered food in {lower} of {pairs} pairs.")
    sys.exit(0 if lower > pairs / 2 else 1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
