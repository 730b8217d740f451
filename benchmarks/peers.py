"""The flocking of ABMFrameworksComparison, against its targets. It exits with 1 on a miss.

`speed.py peers` sets its ticks alone beside the yardstick's and Mesa's.
"""

import time
from statistics import harmonic_mean, mean, median

from commands import ROOT
from whole_runs import Case, check
from yardstick import LARGE, SMALL, TICKS, run_yardstick

import evolarium

FLOCK = ROOT / "examples" / "flock.py"


def flock(case: dict[str, int], repeats: int) -> str:
    """100 ticks from a random start, many times."""
    polarisations: list[float] = []

    def one_run() -> float:
        simulation = evolarium.make(FLOCK, seed=len(polarisations), params=case, threads=1)
        began = time.perf_counter()
        simulation.step(TICKS)
        seconds = time.perf_counter() - began
        polarisations.append(simulation.world.measure()["polarisation"])
        return float(simulation.world.agent_steps / seconds)

    one_run()  # It compiles.
    turns = [(harmonic_mean(one_run() for _ in range(50)), run_yardstick()[0]) for _ in range(repeats)]
    in_c = run_yardstick(case, len(polarisations))
    return (
        f"{median(rate for rate, _ in turns):,.0f} a second, {median(rate / y for rate, y in turns):.2f} Y; "
        f"in C {in_c[0]:,.0f}. Final polarisation {mean(polarisations):.3f}; in C {in_c[1]:.3f}"
    )


def mesa(repeats: int) -> str:
    """Mesa's own boids example with the large case's numbers."""
    try:
        import mesa
        from mesa.examples.basic.boid_flockers import model as boids
    except ImportError:
        return "not installed"

    def ten_ticks() -> float:
        sides = {"width": LARGE["side"], "height": LARGE["side"]}
        numbers = {"population_size": LARGE["birds"], "vision": LARGE["vision"], "separation": 1, **sides}
        scenario = getattr(boids, "BoidsScenario", None)
        model = boids.BoidFlockers(scenario(**numbers)) if scenario else boids.BoidFlockers(**numbers)
        began = time.perf_counter()
        for _ in range(10):
            model.step()
        return 10 * LARGE["birds"] / (time.perf_counter() - began)

    return f"{median(ten_ticks() for _ in range(repeats)):,.0f} a second, in Mesa {mesa.__version__}"


if __name__ == "__main__":
    check(  # The large case is to be no worse than the release, within the noise of timing.
        Case("Flocking, large", "flock.py", "flock.py", LARGE, release_over_ark=4.0, target=3.8),
        Case("Flocking, small", "flock.py", "flock.py", SMALL, release_over_ark=1.55, target=2),
    )
