"""The large Wolf-Sheep-Grass of ABMFrameworksComparison, against its targets. It exits with 1 on a miss."""

from whole_runs import Case, check

if __name__ == "__main__":
    check(
        Case("Wolf-Sheep in NumPy", "wolf_sheep.py", "wolf_sheep.py", {}, release_over_ark=0.32, target=0.6),
        Case("In kernels", "wolf_sheep_kernels.py", "wolf_sheep.py", {}, release_over_ark=0.32, target=2),
    )
