"""Where a run's time goes: the share of each compiled phase, and of Python, recording included.

python benchmarks/phases.py WORLD TICKS [KEY=VALUE ...]
"""

import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

import evolarium
from evolarium.engine.tick import driver
from evolarium.engine.tick.plan import Plan
from evolarium.runs.folder.writer import Run
from evolarium.settings.settings import Length


def shares(world: str, ticks: int, settings: dict[str, Any], threads: int = 1) -> dict[str, float]:
    """The second half of a run. A thread looks up, every so often, which instruction the driver is at."""
    simulation = evolarium.make(world, seed=1, params=settings, threads=threads)
    samples, drive, copy_in = Counter[str](), driver.drive, Plan.copy_in
    now: dict[str, Any] = {"plan": None, "is_compiled": False, "seconds": 0.0}
    done = threading.Event()

    def noting_the_plan(plan: Plan) -> None:
        now["plan"] = plan
        copy_in(plan)

    def timed(*arguments: Any) -> Any:
        now["is_compiled"], began = True, time.perf_counter()
        result = drive(*arguments)
        now["is_compiled"], now["seconds"] = False, now["seconds"] + time.perf_counter() - began
        return result

    def sample() -> None:
        while not done.wait(0.0005):
            if now["is_compiled"]:
                plan = now["plan"]
                samples[plan.phases[plan.table[-1, driver.PLACE]]] += 1

    with tempfile.TemporaryDirectory() as folder, Run.create(simulation, Path(folder)) as run:
        run.run_to(Length(ticks // 2))
        with patch.object(driver, "drive", timed), patch.object(Plan, "copy_in", noting_the_plan):
            threading.Thread(target=sample).start()
            began = time.perf_counter()
            run.run_to(Length(ticks))
            compiled = now["seconds"] / (time.perf_counter() - began)
            done.set()
    found = {name: compiled * count / samples.total() for name, count in samples.most_common()}
    return found | {"Python and recording": 1 - compiled}


if __name__ == "__main__":
    world, ticks, *changes = sys.argv[1:]
    settings = {key: float(value) for key, value in (change.split("=") for change in changes)}
    print(
        ", ".join(
            f"{name} {share:.0%}"
            for name, share in shares(world, int(ticks), settings).items()
            if share >= 0.005
        )
    )
