"""How soon the viewer answers: a list of 500 runs, and the first frame of a world that has never compiled.

python benchmarks/library.py                 both, and exits with 1 if one misses its target
python benchmarks/library.py --list-only     leaves out the minute in the gallery
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from viewer import Screen, opened, report, viewer

from evolarium.plugins.registry import world_names
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import resolve

RUNS = 500
GALLERY_SECONDS = 60


def seconds_until(screen: Screen, deed: str, condition: str) -> float:
    began = time.perf_counter()
    screen.get(deed)
    screen.until(condition)
    return time.perf_counter() - began


def long_list(folder: Path) -> bool:
    first = folder / "evolarium-runs" / "fishtank-0"
    with Run.create(
        Simulation.start(resolve("fishtank", seed=0, ticks=500, checkpoint_every=50)), first
    ) as run:
        run.run_to(run.simulation.settings.length)
    for number in range(1, RUNS):
        shutil.copytree(first, first.with_name(f"fishtank-{number}"), copy_function=os.link)
    with viewer(folder, first) as server, opened(server.url, folder / "profile") as screen:
        screen.until("state.frame")
        waits = []
        for _ in range(5):
            is_listed = "document.querySelector('.run')?.checkVisibility()"
            waits.append(seconds_until(screen, "location.hash = '#runs'", is_listed))
            assert f"{RUNS} runs" in screen.get("document.querySelector('#runs-search').placeholder")
            seconds_until(screen, "history.back()", "state.screen === 'run'")
    wait = 1000 * statistics.median(waits)
    return report(
        f"ms to list {RUNS} runs (the first time, {1000 * waits[0]:.0f})", wait, "1000 or less", wait <= 1000
    )


def first_frames(folder: Path) -> bool:
    empty_cache = os.environ | {"EVOLARIUM_CACHE": str(folder / "cache")}
    met = []
    with viewer(folder, env=empty_cache) as server, opened(server.url, folder / "profile") as screen:
        screen.until("document.querySelector('.card')")
        time.sleep(GALLERY_SECONDS)
        for world in world_names():
            start = f"document.querySelector('[data-world={world}] .starts .primary')"
            screen.until(start)
            wait = 1000 * seconds_until(
                screen, f"{start}.click()", f"state.run?.world === '{world}' && state.frame?.tick > 0"
            )
            met.append(
                report(f"{world}: ms from Start to a frame that moves", wait, "3000 or less", wait <= 3000)
            )
            seconds_until(screen, "send('pause'), location.hash = '#worlds'", "state.screen === 'worlds'")
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--list-only", action="store_true")
    met = []
    for measure in (long_list,) if parser.parse_args().list_only else (long_list, first_frames):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            met.append(measure(Path(folder)))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
