"""A published page's start, frames, ticks, verdicts and memory, in headless Chromium with no GPU.

python benchmarks/published.py              prints them, and exits with 1 if one misses its target
python benchmarks/published.py --soak 20    runs flat out for 20 minutes, and follows the memory
"""

import argparse
import contextlib
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from commands import timed, working_tree
from llvmlite.binding import get_host_cpu_features
from viewer import GROWTH_ALLOWED, SEED, Screen, opened, rate_of, report, watching

import evolarium
from evolarium.plugins.registry import world_names

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.processes import wait_for
from support.published import static_server
from support.viewer import EXPOSE

TESTED_TICK = 5000
TIMED_SECONDS = 2
"""After the verdict, a run skips over as many ticks as take the installed program about so long."""
LEAST_SHARE = 25 if get_host_cpu_features().get("avx512f") else 100 / 3
"""Of the installed rate, in %. A page has vectors of 128 bits, whatever the CPU has."""
LONGEST_SECONDS = 900

_NOTE_LIVE = """(async () => {
    while (!document.getElementById("worker-script")) await new Promise((later) => setTimeout(later, 50));
    await (EXPOSE)();
    const isLive = () => document.getElementById("loading").hidden && drawn.frames > 1 && drawn.tick > 0;
    while (!isLive()) await new Promise((later) => setTimeout(later, 10));
    window.liveAt = performance.now();
})()""".replace("EXPOSE", EXPOSE)
_FILM_BOX = """(() => {
    const film = document.getElementById("loading-film");
    if (!film?.naturalWidth) return null;
    const { x, y, width, height } = film.getBoundingClientRect();
    return { x: x + width / 2 - 50, y: y + height / 2 - 50, width: 100, height: 100, scale: 1 };
})()"""


@contextlib.contextmanager
def new_browser() -> Iterator[Screen]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        opened(None, Path(profile)) as screen,
    ):
        screen.call("Page.enable")
        time.sleep(1)  # The browser's own start is not the page's.
        yield screen


def follow_link(screen: Screen, url: str, world: str) -> None:
    screen.call("Page.addScriptToEvaluateOnNewDocument", source=_NOTE_LIVE)
    screen.call("Page.navigate", url=f"{url}#start={world}&seed={SEED}")


def until_film_moves(screen: Screen) -> float:
    """Milliseconds from the link until a screenshot of the film's middle differs from the first."""
    box = wait_for(lambda: screen.get(_FILM_BOX))
    first = screen.call("Page.captureScreenshot", clip=box)
    wait_for(lambda: screen.call("Page.captureScreenshot", clip=box) != first)
    return float(screen.get("performance.now()"))


def until_live(screen: Screen) -> float:
    """Milliseconds from the link until the world on the canvas has moved."""
    return float(wait_for(lambda: screen.get("window.liveAt")))


def seconds_until(screen: Screen, command: str, condition: str) -> float:
    began = time.perf_counter()
    screen.get(command)
    while not screen.get(condition):
        assert time.perf_counter() - began < LONGEST_SECONDS
        time.sleep(0.05)
    return time.perf_counter() - began


def seek(screen: Screen, tick: int) -> float:
    return seconds_until(screen, f"send('seek', {{ tick: {tick} }})", f"state.status.tick === {tick}")


def installed_ticks(world: str) -> tuple[int, float]:
    """A number of ticks after `TESTED_TICK`, and the seconds that `evolarium run` takes over them."""
    simulation = evolarium.make(world, seed=SEED, threads=1).step(TESTED_TICK)
    began = time.process_time()
    while time.process_time() - began < TIMED_SECONDS / 5:
        simulation.step(200)
    ticks = 5 * (simulation.tick - TESTED_TICK)
    short, long = (
        min(timed(working_tree(), "run", world, f"--seed={SEED}", f"--ticks={end}").seconds for _ in range(2))
        for end in (TESTED_TICK, TESTED_TICK + ticks)
    )
    return ticks, long - short


def verdict(screen: Screen) -> tuple[Any, float]:
    """Its tests, and the seconds from opening its drawer. Either host has first to start its workers."""
    seek(screen, TESTED_TICK)
    asking = "document.querySelector('[aria-controls=verdict]').click(); send('verify')"
    seconds = seconds_until(screen, asking, "state.verdict?.progress === null")
    return screen.get("state.verdict.tests"), seconds


def at_most(label: str, value: float, limit: float) -> bool:
    return report(label, value, f"{limit:,.0f} or less", value <= limit)


def at_least(label: str, value: float, limit: float) -> bool:
    return report(label, value, f"{limit:,.0f} or more", value >= limit)


def measure_first_visit(screen: Screen, url: str, world: str, label: str) -> list[bool]:
    follow_link(screen, url, world)
    moving, live = until_film_moves(screen), until_live(screen)
    return [
        at_most(f"{label}: ms until the film moves", moving, 2000),
        at_most(f"{label}: ms until the world is live", live, 6000),
        at_least(f"{label}: frames a second", rate_of(screen, "drawn.frames"), 30),
        at_most(f"{label}: MB for the tab and its Worker", screen.megabytes(), 400),
    ]


def measure_world(file: Path, server: Any, world: str) -> list[bool]:
    ticks, installed_seconds = installed_ticks(world)
    with new_browser() as screen:
        met = measure_first_visit(screen, file.as_uri(), world, f"{world}, one file")
    with new_browser() as screen:
        sent_before = server.bytes_sent
        met += measure_first_visit(screen, server.url, world, label := f"{world}, folder")
        screen.until("await navigator.serviceWorker.ready")  # It has then fetched all, for use offline.
        met.append(at_most(f"{label}: kB over the wire", (server.bytes_sent - sent_before) / 1000, 12_000))
        screen.call("Page.navigate", url="about:blank")
        time.sleep(1)
        screen.call("Page.navigate", url=f"{server.url}#start={world}&seed={SEED}")
        met.append(at_most(f"{label}: ms until live, on a second visit", until_live(screen), 3000))
        tests, wait = verdict(screen)
        seconds = seek(screen, TESTED_TICK + ticks)
    with watching(world) as (screen, _):
        installed_tests, installed_wait = verdict(screen)
    assert tests and tests == installed_tests
    rate = f"{world}: % of the installed rate ({ticks / installed_seconds:,.0f} ticks a second)"
    waiting = f"{world}: % of the installed wait for a verdict ({installed_wait:.1f} s)"
    return [
        *met,
        at_least(rate, 100 * installed_seconds / seconds, LEAST_SHARE),
        at_most(waiting, 100 * wait / installed_wait, 500),
    ]


def soak(url: str, world: str, minutes: float) -> list[bool]:
    """Flat out, with drawing on and the charts open. The browser's other processes hold Blobs."""
    with new_browser() as screen:
        follow_link(screen, url, world)
        until_live(screen)
        screen.get("send('speed', { ticks_per_second: null })")
        screen.get("document.querySelector('[aria-controls=charts]').click()")
        print(f"{'minute':>6}{'tick':>14}{'tab MB':>10}{'browser MB':>12}{'stored MB':>12}")
        samples, ticks = [], []
        for sample in range(1, 41):
            time.sleep(60 * minutes / 40)
            screen.call("HeapProfiler.collectGarbage")
            samples.append((screen.megabytes(), screen.browser_megabytes()))
            ticks.append(screen.get("state.status.tick"))
            stored = screen.get("navigator.storage.estimate().then(({ usage }) => usage / 1e6)")
            row = f"{minutes * sample / 40:>6.1f}{ticks[-1]:>14,}"
            print(row + "{:>10.0f}{:>12.0f}{:>12.0f}".format(*samples[-1], stored), flush=True)
        assert ticks[-1] > ticks[-2] and screen.get("state.storage") == "kept"
    met = []
    for name, sizes in zip(("tab", "browser"), zip(*samples, strict=True), strict=True):
        growth = statistics.median(sizes[30:]) / statistics.median(sizes[20:30]) - 1
        met.append(at_most(f"{name}: % growth over the last quarter", 100 * growth, 100 * GROWTH_ALLOWED))
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    parser.add_argument("--world", help="by default every world, or StrangeWorld for a soak")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        evolarium.publish(out=(site := Path(folder, "site")))
        with static_server(site) as server:
            if arguments.soak:
                met = soak(server.url, arguments.world or "strangeworld", arguments.soak)
            else:
                evolarium.publish(out=(file := Path(folder, "laboratory.html")))
                worlds = [arguments.world] if arguments.world else world_names()
                met = [one for world in worlds for one in measure_world(file, server, world)]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
