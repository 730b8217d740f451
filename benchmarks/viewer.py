"""The viewer's frame rates, key latency and cost, in headless Chromium with no GPU at 1280 × 720.

python benchmarks/viewer.py              prints them, and exits with 1 if one misses its target
python benchmarks/viewer.py --soak 20    runs flat out for 20 minutes, and follows the memory of both sides

Origins' page is a known miss in the soak: it rises by 4% in the last quarter, outside the JavaScript heap.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import psutil
from websockets.sync.client import ClientConnection, connect

from evolarium.plugins.registry import world_names
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import resolve

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.processes import started, wait_for
from support.viewer import CHROMIUM_FLAGS, EXPOSE, PATIENCE, UNTIL, Viewer, find_chromium, viewer

SEED = 1000
SECONDS = 4.0
ROUNDS = 3
CROWD = 100_000
SETTLED_TICK = 3000
GROWTH_ALLOWED = 0.02
"""Of memory, from the third quarter of a soak to the last."""

_IN_VIEW = "state.frame.scenes[0].layers.reduce((sum, l) => sum + (l.individuals ? l.count : 0), 0)"
_LATENCY = """(key) => new Promise((resolve) => {
    const [began, before] = [performance.now(), state.status.paused];
    const isAnswered = () => (key === "p" ? state.status.paused !== before : drawn.isCurrent);
    const look = () => (isAnswered() ? resolve(performance.now() - began) : requestAnimationFrame(look));
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    requestAnimationFrame(look);
})"""


def own_megabytes(process: psutil.Process) -> float:
    """Resident memory without mapped files, which Linux evicts at will, so that they could hide growth."""
    resident = float(process.memory_info().rss)
    if sys.platform == "linux":
        status = Path(f"/proc/{process.pid}/status").read_text()
        resident -= 1024 * int(status.partition("RssFile:")[2].split()[0])
    return resident / 1e6


class Screen:
    """A tab, driven over the bare DevTools protocol.

    Playwright has the tab copy out every frame and keep every response, which would be measured as ours.
    """

    def __init__(self, socket: ClientConnection, browser: psutil.Process) -> None:
        self._socket, self._browser = socket, browser

    def call(self, method: str, **params: object) -> Any:
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while "id" not in (answer := json.loads(self._socket.recv())):
            pass
        return answer["result"]

    def get(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def until(self, condition: str) -> None:
        self.get(f"({UNTIL.replace('CONDITION', condition)})()")

    def press(self, key: str) -> None:
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    def megabytes(self) -> float:
        """Of the largest renderer, which is this tab's and has its Workers."""
        renderers = [p for p in self._browser.children(True) if "--type=renderer" in " ".join(p.cmdline())]
        return max(map(own_megabytes, renderers))

    def browser_megabytes(self) -> float:
        """Of all its processes."""
        return sum(map(own_megabytes, [self._browser, *self._browser.children(True)]))


@contextlib.contextmanager
def opened(url: str | None, profile: Path) -> Iterator[Screen]:
    flags = [*CHROMIUM_FLAGS, "--headless", "--no-first-run", "--remote-debugging-port=0"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = (find_chromium() or sys.exit("Chromium is not on PATH."), *flags, f"--user-data-dir={profile}")
    with started(*command, "about:blank", stderr=subprocess.DEVNULL) as browser:
        contact = profile / "DevToolsActivePort"
        port = wait_for(lambda: contact.exists() and contact.read_text().split())[0]
        tab = httpx.put(f"http://127.0.0.1:{port}/json/new", timeout=PATIENCE, trust_env=False).json()
        with connect(tab["webSocketDebuggerUrl"], proxy=None, ping_interval=None) as socket:
            screen = Screen(socket, psutil.Process(browser.pid))
            size = {"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": False}
            screen.call("Emulation.setDeviceMetricsOverride", **size)
            if url:
                screen.call("Page.navigate", url=url)
                wait_for(lambda: screen.get("location.port && document.readyState === 'complete'"))
                screen.get(f"({EXPOSE})()")
            yield screen
        browser.terminate()
        browser.wait()


@contextlib.contextmanager
def watching(*arguments: object) -> Iterator[tuple[Screen, Viewer]]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        viewer(Path(folder), *arguments, "--seed", SEED) as server,
        opened(server.url, Path(folder) / "profile") as screen,
    ):
        screen.until("drawn.frames > 5")
        yield screen, server


def rate_of(screen: Screen, counter: str) -> float:
    sample = f"[{counter}, performance.now() / 1000]"
    before, began = screen.get(sample)
    time.sleep(SECONDS)
    after, ended = screen.get(sample)
    return float((after - before) / (ended - began))


def slowest_key(screen: Screen) -> float:
    """Milliseconds from a key (a switch, or pause) to its effect on screen: the 95th percentile."""
    switches = screen.get("Object.keys(state.switches)")[:1]
    waits = [screen.get(f"({_LATENCY})({key!r})") for key in [*switches, "p", "p"] * 14]
    return float(statistics.quantiles(waits, n=20)[-1])


def drawing_off_share(screen: Screen, world: str) -> float:
    """The watched run and a headless one take turns over the same ticks of the same seed."""
    screen.press("r")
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
            screen.press("p")
            screen.until(f"state.status.paused === {paused}")
            return screen.get("state.status.tick"), time.perf_counter()

        tick, _ = toggle_pause("true")
        seconds_to(tick)
        for _ in range(ROUNDS):
            began = time.perf_counter()
            toggle_pause("false")
            time.sleep(SECONDS)
            tick, ended = toggle_pause("true")
            shares.append(seconds_to(tick) / (ended - began))
    return statistics.median(shares)


def report(label: str, value: float, target: str, is_met: bool) -> bool:
    print(f"{label:<62}{value:>8.0f}   {target:<14}{'' if is_met else 'MISSED'}", flush=True)
    return is_met


def measure() -> bool:
    met = []
    for world in world_names():
        with watching(world) as (screen, _):
            screen.get(f"send('skip', {{ ticks: {SETTLED_TICK} }})")
            screen.until(f"state.status.tick > {SETTLED_TICK} && state.status.skipping_to === null")
            frames, wait = rate_of(screen, "drawn.frames"), slowest_key(screen)
            met.append(report(f"{world}: frames a second", frames, "30 or more", frames >= 30))
            met.append(report(f"{world}: ms to answer a key", wait, "100 or less", wait <= 100))
            share = 100 * drawing_off_share(screen, world)
            met.append(
                report(f"{world}: % of the headless rate, drawing off", share, "80 or more", share >= 80)
            )
    # These scales keep 100,000 or more alive through the first few hundred ticks.
    for world, scale in (("strangeworld", 300), ("fishtank", 200)):
        with watching(world, "--set", f"scale={scale}") as (screen, _):
            counts, frames = [screen.get(_IN_VIEW)], rate_of(screen, "drawn.frames")
            count = min(*counts, screen.get(_IN_VIEW))
            label = f"{world}: frames a second, {count:,} individuals in view"
            met.append(report(label, frames, "10 or more", frames >= 10 and count >= CROWD))
    return all(met)


def soak(world: str, minutes: float) -> bool:
    """Flat out, with drawing on and the charts open. The history budget is small, so that it is reached."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "soak.toml"
        config.write_text(f'world = "{world}"\nhistory_mb = 50\n')
        with watching(config) as (screen, server):
            screen.get("send('speed', { ticks_per_second: null })")
            screen.get("document.querySelector('[aria-controls=charts]').click()")
            samples = []
            print(
                f"{'minute':>6}{'tick':>14}{'frames':>10}{'server MB':>12}{'page MB':>10}{'JS heap MB':>12}"
            )
            for sample in range(1, 41):
                time.sleep(60 * minutes / 40)
                screen.call("HeapProfiler.collectGarbage")
                sizes = (
                    own_megabytes(psutil.Process(server.process.pid)),
                    screen.megabytes(),
                    screen.call("Runtime.getHeapUsage")["usedSize"] / 1e6,
                )
                samples.append(sizes)
                tick, frames = screen.get("[state.status.tick, drawn.frames]")
                row = f"{minutes * sample / 40:>6.1f}{tick:>14,}{frames:>10,}"
                print(row + "{:>12.0f}{:>10.0f}{:>12.1f}".format(*sizes), flush=True)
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
    is_met = soak(arguments.world, arguments.soak) if arguments.soak else measure()
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
