"""The cases that `speed.py` times. Each runs in a process of its own, so that peak memory is its own."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from yardstick import LARGE, TICKS, run_yardstick

import evolarium
from evolarium.compiler.kernels import compile_clock
from evolarium.runs.run import Run
from evolarium.settings.config import resolve
from evolarium.settings.settings import Length

FLOCK = Path(__file__).parents[1] / "examples" / "flock.py"
EVOLVED_AFTER = {"strangeworld": 4000, "fishtank": 10_000}
"""Ticks. Schools and fast animals change what a tick costs, so worlds are timed evolved."""
SETTLING_TICKS = {"strangeworld": 100, "fishtank": 350}


def peak_megabytes(whose: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(whose).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def individuals(world: Any) -> int:
    return sum(map(len, world.species.values()))


def rate_of(world: Any, work: Callable[[], object]) -> float:
    """Agent-steps in a second of the wall clock, less any compiling."""
    steps, began, compiling = world.agent_steps, time.perf_counter(), compile_clock.seconds
    work()
    return float(world.agent_steps - steps) / (
        time.perf_counter() - began - compile_clock.seconds + compiling
    )


def beside_yardstick(repeats: int, **measures: Callable[[], float]) -> dict[str, float]:
    """Medians of interleaved runs: of each rate, of Y, and as `NAME/Y` of each rate over the Y before it."""
    seen: dict[str, list[float]] = {}
    for _ in range(repeats):
        y = run_yardstick()[0]
        seen.setdefault("Y", []).append(y)
        for name, measure in measures.items():
            rate = measure()
            seen.setdefault(name, []).append(rate)
            seen.setdefault(f"{name}/Y", []).append(rate / y)
    return {name: statistics.median(values) for name, values in seen.items()}


def phase_seconds(world: Any, work: Callable[[], object]) -> dict[str, float]:
    """The time that `work` spends in each method that the world's `step` or `advance` names."""
    spent: Counter[str] = Counter()
    running = []

    def timed(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            running.append(time.perf_counter())
            result = method(*arguments, **options)
            seconds = time.perf_counter() - running.pop()
            if not running:
                spent[arguments[0].__name__ if name == "parallel" else name] += seconds  # type: ignore[assignment]
            return result

        return call

    named = {*type(world).step.__code__.co_names, *type(world).advance.__code__.co_names} - {"step"}
    phases = [name for name in named if callable(getattr(type(world), name, None))]
    for name in phases:
        setattr(world, name, timed(name, getattr(world, name)))
    began = time.perf_counter()
    work()
    total = time.perf_counter() - began
    for name in phases:
        delattr(world, name)
    return dict(spent.most_common()) | {"the rest": total - spent.total()}


def _shares(seconds: Mapping[str, float]) -> dict[str, float]:
    return {name: part / sum(seconds.values()) for name, part in seconds.items()}


@contextmanager
def recorded(simulation: evolarium.Simulation) -> Iterator[Callable[..., None]]:
    """Yields a function that goes on by some ticks or generations, into a run's folder."""
    with tempfile.TemporaryDirectory() as folder, Run.create(simulation, Path(folder)) as run:

        def go_on(ticks: int = 0, generations: int = 0) -> None:
            now = simulation.world
            run.run_to(
                Length(generations=now.generation + generations) if generations else Length(now.tick + ticks)
            )

        yield go_on


@contextmanager
def under_way(simulation: evolarium.Simulation) -> Iterator[Callable[[int], float]]:
    """Yields a function that gives the rate over some more ticks of a run that is not about to end.

    So checkpoints come when they are due, and not after every few ticks that are timed.
    """
    with tempfile.TemporaryDirectory() as folder, Run.create(simulation, Path(folder)) as run:

        def go_to(tick: int) -> None:
            while simulation.tick < tick:
                run.stride(tick)

        yield lambda ticks: rate_of(simulation.world, lambda: go_to(simulation.tick + ticks))


def default_size(name: str, repeats: int) -> dict[str, Any]:
    """Each timed stretch holds one checkpoint, as every 5,000 ticks of a run do."""
    simulation = evolarium.make(name, seed=1, threads=1)
    with recorded(simulation) as go_on:
        go_on(EVOLVED_AFTER[name])
        figures = beside_yardstick(repeats, rate=lambda: rate_of(simulation.world, lambda: go_on(5000)))
        return figures | _about(simulation.world, lambda: go_on(5000))


def generations(name: str, repeats: int) -> dict[str, Any]:
    def thirty(measure: Callable[[Any, Callable[[], object]], Any]) -> Any:
        simulation = evolarium.make(name, seed=next(seeds), threads=1)
        with recorded(simulation) as go_on:
            return measure(simulation.world, lambda: go_on(generations=30))

    seeds = iter(range(1, repeats + 2))
    return beside_yardstick(repeats, rate=lambda: thirty(rate_of)) | thirty(_about)  # type: ignore[no-any-return]


def flock(case: dict[str, int], repeats: int) -> dict[str, Any]:
    """As the public benchmark does it: 100 ticks from a random start, many times."""
    polarisations: list[float] = []

    def fifty_runs() -> float:
        rates = []
        for _ in range(50):
            simulation = evolarium.make(FLOCK, seed=len(polarisations), params=case, threads=1)
            rates.append(rate_of(simulation.world, lambda: simulation.step(TICKS)))  # noqa: B023
            polarisations.append(simulation.world.measure()["polarisation"])
        return statistics.harmonic_mean(rates)

    figures: dict[str, Any] = beside_yardstick(repeats, rate=fifty_runs)
    simulation = evolarium.make(FLOCK, seed=1, params=case, threads=1)
    figures["polarisation"] = statistics.mean(polarisations), run_yardstick(case, len(polarisations))[1]
    return figures | _about(simulation.step().world, lambda: simulation.step(200 * TICKS))


def enlarged(name: str, size: int) -> evolarium.Simulation:
    """An evolved world's genes and numbers, scaled to be about `size` individuals once it has settled."""
    if name == "flock":
        return evolarium.make(FLOCK, seed=1, params={"scale": size / LARGE["birds"]}, threads=1).step(TICKS)
    small = evolarium.make(name, seed=1).step(EVOLVED_AFTER[name]).world
    genes = {species: members.inherited() for species, members in small.species.items()}
    # The usual founders and first food set off a boom to twice the lasting number.
    numbers = {f"{species}.founders": len(members) for species, members in small.species.items()}
    if name == "strangeworld":
        numbers["food.initial"] = len(small.populations["food"])

    def at_scale(scale: float) -> evolarium.Simulation:
        return evolarium.Simulation.start(
            resolve(name, seed=2, params=numbers | {"scale": scale}, genes=genes)
        )

    settled = individuals(at_scale(10).step(SETTLING_TICKS[name]).world) / 10
    return at_scale(size / settled)


def large(name: str, size: int, repeats: int) -> dict[str, Any]:
    simulation = enlarged(name, size)
    world, ticks = simulation.world, max(8, 10_000_000 // size)

    def on_threads(count: int) -> float:
        world.threads = count
        return rate_over(ticks)

    with under_way(simulation) as rate_over:
        world.threads = 2
        rate_over(SETTLING_TICKS.get(name, 1))
        figures = beside_yardstick(repeats, rate=lambda: on_threads(1), two=lambda: on_threads(2))
        world.threads = 1
    figures |= _about(world, lambda: world.run(ticks))
    return figures | {"crowded": _crowded(world)}


def two_threads(name: str, size: int, repeats: int) -> dict[str, Any]:
    """Twin runs take turns over the same ticks, on one thread and on two.

    Then both go on at once, with a thread each. They share nothing, so that is all the machine can give.
    """
    single, double = enlarged(name, size), enlarged(name, size)
    gains, ceilings, ticks = [], [], 5_000_000 // size
    with under_way(single) as on_one, under_way(double) as on_two, ThreadPoolExecutor(2) as pool:
        single.world.threads, double.world.threads = 1, 2
        on_one(SETTLING_TICKS[name]), on_two(SETTLING_TICKS[name])
        for _ in range(repeats):
            double.world.threads = 2
            two, one = on_two(ticks), on_one(ticks)
            double.world.threads = 1
            gains.append(two / one)
            ceilings.append(sum(pool.map(lambda rate_over: rate_over(ticks), (on_one, on_two))) / one)
    double.world.threads = 2
    spent: tuple[Counter[str], ...] = (Counter(), Counter())
    for _ in range(repeats):
        for twin, seconds in zip((single, double), spent, strict=True):
            seconds.update(phase_seconds(twin.world, partial(twin.world.run, 10)))
    return {
        "phases": {
            name: (share, spent[0][name] / spent[1][name]) for name, share in _shares(spent[0]).items()
        },
        "gain": statistics.median(gains),
        "ceiling": statistics.median(ceilings),
        "is_same": single.digest() == double.digest(),
    }


def _crowded(world: Any) -> float:
    """The rate of one tick after everything is squeezed into a corner with 1/100 of the area."""
    for population in world.populations.values():
        population.x *= 0.1
        population.y *= 0.1
    return rate_of(world, lambda: world.run(1))


def memory(name: str, ticks: int) -> float:
    """The peak of a whole `evolarium run`."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "evolarium", "run", name, "--seed=1", f"--ticks={ticks}"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return peak_megabytes(resource.RUSAGE_CHILDREN)


def mesa(repeats: int) -> dict[str, Any] | None:
    """Mesa's own boids example with the large case's numbers, if Mesa is installed."""
    try:
        import mesa
        from mesa.examples.basic.boid_flockers import model as boids
    except ImportError:
        return None

    def ten_ticks() -> float:
        sides = {"width": LARGE["side"], "height": LARGE["side"]}
        numbers = {"population_size": LARGE["birds"], "vision": LARGE["vision"], "separation": 1, **sides}
        scenario = getattr(boids, "BoidsScenario", None)
        model = boids.BoidFlockers(scenario(**numbers)) if scenario else boids.BoidFlockers(**numbers)
        began = time.perf_counter()
        for _ in range(10):
            model.step()
        return 10 * LARGE["birds"] / (time.perf_counter() - began)

    return beside_yardstick(repeats, rate=ten_ticks) | {"version": mesa.__version__}


def _about(world: Any, work: Callable[[], object]) -> dict[str, Any]:
    return {
        "phases": _shares(phase_seconds(world, work)),
        "individuals": individuals(world),
        "megabytes": peak_megabytes(),
    }
