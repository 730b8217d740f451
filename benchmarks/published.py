"""A published page's start, frames, ticks, verdicts and memory, in headless Chromium with no GPU.

python benchmarks/published.py              prints them, and exits with 1 if one misses its target
python benchmarks/published.py --soak 20    runs flat out for 20 minutes, and follows the tab's memory
"""

import argparse
import contextlib
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from viewer import GROWTH_ALLOWED, SEED, Screen, opened, rate_of, report

import evolarium
from evolarium.plugins.registry import find_world, world_names

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.processes import wait_for
from support.published import static_server
from support.viewer import EXPOSE

TIMED_TICKS = (1000, 5000)
"""A skip goes from the first to the second, and the verdict is of the second."""
LONGEST_SECONDS = 900

_NOTE_FILM = """document.addEventListener("load", ({ target }) => {
    if (target.id === "loading-film") window.filmAt = performance.now();
}, true)"""


def start_world(screen: Screen, url: str, world: str) -> tuple[float, float]:
    """The milliseconds from asking for the page to its film, and to the world's second frame."""
    screen.call("Page.navigate", url="about:blank")
    screen.call("Page.navigate", url=f"{url}#new={world}")
    wait_for(lambda: screen.get("Boolean(document.getElementById('stage'))"))
    screen.get(f"({EXPOSE})()")
    screen.until("state.connected")
    wanted = {"world": world, "start": "anew", "seed": SEED}
    screen.get(f"load('core/address').then(({{ openRun }}) => openRun({wanted}))")
    screen.until("drawn.frames > 1")
    film, live = screen.get("[window.filmAt, performance.now()]")
    return film, live


@contextlib.contextmanager
def new_browser() -> Iterator[Screen]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        opened(None, Path(profile)) as screen,
    ):
        screen.call("Page.enable")
        screen.call("Page.addScriptToEvaluateOnNewDocument", source=_NOTE_FILM)
        yield screen


def seconds_until(screen: Screen, command: str, condition: str) -> float:
    began = time.perf_counter()
    screen.get(command)
    while not screen.get(condition):
        assert time.perf_counter() - began < LONGEST_SECONDS
        time.sleep(0.05)
    return time.perf_counter() - began


def seek(screen: Screen, tick: int) -> float:
    return seconds_until(screen, f"send('seek', {{ tick: {tick} }})", f"state.status.tick === {tick}")


def measure_world(url: str, world: str) -> list[bool]:
    first, last = TIMED_TICKS
    with new_browser() as screen:
        film, live = start_world(screen, url, world)
        _, again = start_world(screen, url, world)
        frames, megabytes = rate_of(screen, "drawn.frames"), screen.megabytes()
        seek(screen, first)
        ticking = seek(screen, last)
        testing = seconds_until(screen, "send('verify')", "state.verdict?.progress === null")

    evolarium.make(world, seed=SEED).step(find_world(world).sample_every)  # It loads the kernels.
    native, began = evolarium.make(world, seed=SEED, threads=1).step(first), time.perf_counter()
    native.step(last - first)
    share, began = 100 * (time.perf_counter() - began) / ticking, time.perf_counter()
    evolarium.verify(native)
    wait = 100 * testing / (time.perf_counter() - began)
    return [
        report(f"{world}: ms until the film moves", film, "2,000 or less", film <= 2000),
        report(f"{world}: ms until the world is live", live, "6,000 or less", live <= 6000),
        report(f"{world}: the same on a second visit", again, "3,000 or less", again <= 3000),
        report(f"{world}: frames a second", frames, "30 or more", frames >= 30),
        report(f"{world}: MB for a tab that only watches", megabytes, "400 or less", megabytes <= 400),
        # With AVX2 and no AVX-512, the target is a third.
        report(f"{world}: % of the installed rate, flat out", share, "25 or more", share >= 25),
        report(f"{world}: % of the installed wait for a verdict", wait, "500 or less", wait <= 500),
    ]


def measure_size(site: Path, fetched: set[str]) -> bool:
    """The parts are compressed already. The page is counted as it is, though most servers compress it."""
    files = {site.parent / path.lstrip("/") for path in fetched} | {site / "index.html"}
    kilobytes = sum(file.stat().st_size for file in files if file.is_file()) / 1000
    return report("kB fetched to watch the worlds", kilobytes, "12,000 or less", kilobytes <= 12_000)


def soak(url: str, world: str, minutes: float) -> bool:
    with new_browser() as screen:
        start_world(screen, url, world)
        screen.get("send('speed', { ticks_per_second: null })")
        screen.get("document.querySelector('[aria-controls=charts]').click()")
        print(f"{'minute':>6}{'tick':>14}{'page MB':>10}{'stored MB':>12}")
        sizes = []
        for sample in range(1, 41):
            time.sleep(60 * minutes / 40)
            screen.call("HeapProfiler.collectGarbage")
            sizes.append(screen.megabytes())
            tick, stored = screen.get(
                "navigator.storage.estimate().then(({ usage }) => [state.status.tick, usage])"
            )
            print(
                f"{minutes * sample / 40:>6.1f}{tick:>14,}{sizes[-1]:>10.0f}{stored / 1e6:>12.0f}", flush=True
            )
    growth = statistics.median(sizes[30:]) / statistics.median(sizes[20:30]) - 1
    target = f"{100 * GROWTH_ALLOWED:.0f} or less"
    return report("% growth over the last quarter", 100 * growth, target, growth <= GROWTH_ALLOWED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    parser.add_argument("--world", help="by default every world, or StrangeWorld for a soak")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        evolarium.publish(out=(site := Path(folder, "site")))
        with static_server(site) as server:
            if arguments.soak:
                met = [soak(server.url, arguments.world or "strangeworld", arguments.soak)]
            else:
                worlds = [arguments.world] if arguments.world else world_names()
                met = [one for world in worlds for one in measure_world(server.url, world)]
                met.append(measure_size(site, {path for path, _ in server.requests}))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
