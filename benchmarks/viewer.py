"""The viewer's frame rates, key latency and cost, in headless Chromium with no GPU at 1280 × 720.

python benchmarks/viewer.py              prints them, and exits with 1 if one misses its target
python benchmarks/viewer.py --soak 20    runs flat out for 20 minutes, and follows the memory of both sides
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

import psutil

from evolarium.engine.registry import world_names
from evolarium.runs.config import resolve
from evolarium.runs.run import Run
from evolarium.runs.simulation import Simulation

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.viewer import Screen, chromium, viewer

SEED = 1000
SECONDS = 4.0
ROUNDS = 3
CROWD = 100_000
SETTLED_TICK = 3000
GROWTH_ALLOWED = 0.05
"""Of memory, from the third quarter of a soak to the last."""

_IN_VIEW = "state.frame.scenes[0].layers.reduce((sum, l) => sum + (l.individuals ? l.count : 0), 0)"
_LATENCY = """(key) => new Promise((resolve) => {
    const [began, before] = [performance.now(), state.status.paused];
    const isAnswered = () => (key === "p" ? state.status.paused !== before : drawn.isCurrent);
    const look = () => (isAnswered() ? resolve(performance.now() - began) : requestAnimationFrame(look));
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    requestAnimationFrame(look);
})"""


@contextlib.contextmanager
def watching(browser: Any, *arguments: object) -> Iterator[tuple[Screen, Any]]:
    with tempfile.TemporaryDirectory() as folder, viewer(Path(folder), *arguments, "--seed", SEED) as server:
        with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
            screen = Screen(context.new_page(), server.url)
            screen.until("drawn.frames > 5")
            yield screen, server
        server.stop()


def rate_of(screen: Screen, counter: str) -> float:
    sample = f"[{counter}, performance.now() / 1000]"
    before, began = screen.get(sample)
    screen.page.wait_for_timeout(1000 * SECONDS)
    after, ended = screen.get(sample)
    return float((after - before) / (ended - began))


def slowest_key(screen: Screen) -> float:
    """Milliseconds from a key (a switch, or pause) to its effect on screen: the 95th percentile."""
    switches = screen.get("Object.keys(state.switches)")[:1]
    waits = [screen.page.evaluate(_LATENCY, key) for key in [*switches, "p", "p"] * 14]
    return float(statistics.quantiles(waits, n=20)[-1])


def drawing_off_share(screen: Screen, world: str) -> float:
    """The watched run and a headless one take turns over the same ticks of the same seed."""
    screen.page.keyboard.press("r")
    shares = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Run.create(Simulation.start(resolve(world, seed=SEED)), Path(folder)) as headless,
    ):

        def seconds_to(tick: int) -> float:
            began = time.perf_counter()
            while headless.simulation.tick < tick:
                headless.stride(tick)
            return time.perf_counter() - began

        def toggle_pause(paused: str) -> tuple[int, float]:
            screen.page.keyboard.press("p")
            screen.until(f"state.status.paused === {paused}")
            return screen.get("state.status.tick"), time.perf_counter()

        tick, _ = toggle_pause("true")
        seconds_to(tick)
        for _ in range(ROUNDS):
            began = time.perf_counter()
            toggle_pause("false")
            screen.page.wait_for_timeout(1000 * SECONDS)
            tick, ended = toggle_pause("true")
            shares.append(seconds_to(tick) / (ended - began))
    return statistics.median(shares)


def report(label: str, value: float, target: str, is_met: bool) -> bool:
    print(f"{label:<62}{value:>8.0f}   {target:<14}{'' if is_met else 'MISSED'}", flush=True)
    return is_met


def measure(browser: Any) -> bool:
    met = []
    for world in world_names():
        with watching(browser, world) as (screen, _):
            screen.get(f"send('skip', {{ ticks: {SETTLED_TICK} }})")
            screen.until(f"state.status.tick > {SETTLED_TICK} && state.status.skipping_to === null")
            frames, wait = rate_of(screen, "drawn.frames"), slowest_key(screen)
            met.append(report(f"{world}: frames a second", frames, "30 or more", frames >= 30))
            met.append(report(f"{world}: ms to answer a key", wait, "100 or less", wait <= 100))
            share = 100 * drawing_off_share(screen, world)
            met.append(
                report(f"{world}: % of the headless rate, drawing off", share, "80 or more", share >= 80)
            )
    # These scales keep about 100,000 alive once the founders' first boom and crash are over.
    for world, scale in (("strangeworld", 300), ("fishtank", 220)):
        with watching(browser, world, "--set", f"scale={scale}") as (screen, _):
            counts, frames = [screen.get(_IN_VIEW)], rate_of(screen, "drawn.frames")
            count = min(*counts, screen.get(_IN_VIEW))
            label = f"{world}: frames a second, {count:,} individuals in view"
            met.append(report(label, frames, "10 or more", frames >= 10 and count >= CROWD))
    return all(met)


def soak(browser: Any, world: str, minutes: float) -> bool:
    """Flat out, with drawing on and the charts open. The history budget is small, so that it is reached."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "soak.toml"
        config.write_text(f'world = "{world}"\nhistory_mb = 50\n')
        with watching(browser, config) as (screen, server):
            screen.get("send('speed', { ticks_per_second: null })")
            screen.open("charts")
            tools = screen.page.context.new_cdp_session(screen.page)
            processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
            renderers = [psutil.Process(entry["id"]) for entry in processes if entry["type"] == "renderer"]
            samples = []
            print(f"{'minute':>6}{'tick':>14}{'server MB':>12}{'page MB':>10}{'JS heap MB':>12}")
            for sample in range(1, 41):
                screen.page.wait_for_timeout(60_000 * minutes / 40)
                tools.send("HeapProfiler.collectGarbage")
                sizes = (
                    psutil.Process(server.process.pid).memory_info().rss / 1e6,
                    max(renderer.memory_info().rss for renderer in renderers) / 1e6,
                    tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6,
                )
                samples.append(sizes)
                row = f"{minutes * sample / 40:>6.1f}{screen.get('state.status.tick'):>14,}"
                print(row + "{:>12.0f}{:>10.0f}{:>12.1f}".format(*sizes), flush=True)
            assert not screen.problems, screen.problems
    met = []
    for name, series in zip(("server", "page", "JS heap"), zip(*samples, strict=True), strict=True):
        growth = statistics.median(series[30:]) / statistics.median(series[20:30]) - 1
        label, target = f"{name}: % growth over the last quarter", f"{100 * GROWTH_ALLOWED:.0f} or less"
        met.append(report(label, 100 * growth, target, growth <= GROWTH_ALLOWED))
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    parser.add_argument("--world", default="strangeworld", help="the world to soak")
    arguments = parser.parse_args()
    with chromium() as browser:
        is_met = soak(browser, arguments.world, arguments.soak) if arguments.soak else measure(browser)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
