"""Y: the rate of `flock.c` on its large case. Rates are quoted as ratios to it, measured back to back."""

import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

LARGE = {"birds": 400, "side": 150, "vision": 15}
SMALL = {"birds": 200, "side": 100, "vision": 5}
TICKS = 100
_build = tempfile.TemporaryDirectory()


@cache
def _program() -> Path:
    program, source = Path(_build.name) / "flock", Path(__file__).with_name("flock.c")
    try:
        subprocess.run(
            [os.environ.get("CC", "cc"), "-O3", "-march=native", "-o", program, source, "-lm"], check=True
        )
    except FileNotFoundError:
        raise SystemExit("The yardstick needs a C compiler. Install one, or name it in CC.") from None
    return program


def run_yardstick(case: dict[str, int] = LARGE, repeats: int = 20) -> tuple[float, float]:
    """Agent-steps a second, and the mean polarisation at the end."""
    arguments = [str(number) for number in (*case.values(), TICKS, repeats)]
    rate, polarisation = subprocess.check_output([_program(), *arguments], text=True).split()
    return float(rate), float(polarisation)
