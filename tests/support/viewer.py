"""The real viewer in a child process, with a plain client and a browser's page to drive it."""

import base64
import contextlib
import io
import json
import os
import shutil
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import numpy as np
from PIL import Image
from support.processes import EVOLARIUM, started
from websockets.sync.client import connect

import evolarium

PATIENCE = 120
"""Seconds. A cold compile on a busy machine has to fit."""
PLAIN_HTTP = {"timeout": PATIENCE, "trust_env": False, "verify": False}
"""For httpx, where each new client would otherwise read the certificates of every authority."""
SIZES = {
    "phone": {"width": 360, "height": 700, "has_touch": True},
    "tablet": {"width": 820, "height": 1180, "has_touch": True},
    "laptop": {"width": 1280, "height": 720},
}
_NEEDLESS_FEATURES = (
    # Chromium would prepare these for every new window, which takes longer than loading the viewer.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,"
    # Playwright switches these off with the same flag, of which only the last counts.
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,DialMediaRouteProvider,"
    "GlobalMediaControls,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,"
    "PaintHolding,ThirdPartyStoragePartitioning,Translate"
)
CHROMIUM_FLAGS = (
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    f"--disable-features={_NEEDLESS_FEATURES}",
)


class Viewer:
    def __init__(self, process, folder: Path, log: Path):
        self.process, self.folder, self._log = process, folder, log
        self.url = process.stdout.readline().strip().removeprefix("Teacher: ")
        assert self.url.startswith("http://"), self.said()
        self.port = urlsplit(self.url).port
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", **PLAIN_HTTP)

    def said(self):
        return self._log.read_text(encoding="utf-8")

    @contextlib.contextmanager
    def client(self, query="", path="/", **options):
        with connect(
            f"ws://127.0.0.1:{self.port}{path}live{query}", max_size=None, proxy=None, **options
        ) as socket:
            yield Client(socket)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(PATIENCE)


@contextlib.contextmanager
def viewer(folder: Path, *arguments, port=0, command=("watch",), **options):
    log = folder / "viewer.log"
    flags = ("--port", port, "--no-browser") if command else ()
    with (
        log.open("w") as errors,
        started(
            *EVOLARIUM,
            *command,
            *arguments,
            *flags,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=errors,
            **options,
        ) as process,
    ):
        running = Viewer(process, folder, log)
        with running.http:
            yield running


def frame_header(frame: bytes):
    (length,) = struct.unpack_from("<I", frame)
    return json.loads(frame[4 : 4 + length])


class Client:
    """Speaks the page's protocol, and keeps the newest value of each topic."""

    def __init__(self, socket):
        self.socket, self.topics, self.frames, self.texts = socket, {}, [], []
        self._commands = 1

    def send(self, kind, **fields):
        self._commands += kind not in ("look", "ready")
        self.socket.send(json.dumps({"type": kind, **fields}))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            message = self.socket.recv(max(0, deadline - time.monotonic()))
            if isinstance(message, bytes):
                self.frames.append(frame_header(message))
            else:
                self.topics |= json.loads(message)
                self.texts.append(message)

    @property
    def status(self):
        return self.topics.get("status") or {}

    def do(self, kind, **fields):
        """Send a command and wait for it. Gives the refusal, if there is one."""
        self.until(lambda: self.topics.get("answered", 0) >= self._commands)
        self.topics.pop("refusal", None)
        self.send(kind, **fields)
        self.until(lambda: self.topics["answered"] >= self._commands)
        return self.topics.pop("refusal", {}).get("text")

    def refusal(self):
        self.until(lambda: "refusal" in self.topics)
        return self.topics.pop("refusal")["text"]

    def go_to(self, tick):
        """Pause at a tick."""
        self.send("seek", tick=tick)
        self.until(lambda: self.status.get("tick") == tick and self.status["paused"])

    def sees_time_pass(self):
        self.until(lambda: self.status)
        tick = self.status["tick"]
        self.until(lambda: self.status["tick"] > tick)


def require_browser(name, path):
    import pytest

    if not path:
        refuse = pytest.fail if os.environ.get("EVOLARIUM_REQUIRE_BROWSER") == "1" else pytest.skip
        refuse(f"{name} is not on PATH, so the viewer cannot be tested in it.")


def find_firefox():
    return next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextlib.contextmanager
def chromium(*, is_light=False):
    """A light one is for what a page does, and not for its speed or its bits.

    It is the headless shell where that is installed, and does not optimise WebAssembly in the background.
    """
    from playwright.sync_api import sync_playwright

    path, flags = find_chromium(), CHROMIUM_FLAGS
    if is_light:
        path, flags = shutil.which("chromium-headless-shell") or path, (*flags, "--js-flags=--liftoff-only")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@contextlib.contextmanager
def firefox(downloads: Path):
    """An ordinary Firefox, driven by WebDriver BiDi."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.firefox.launch(
            channel="moz-firefox", executable_path=find_firefox(), downloads_path=downloads
        )


EXPOSE = """async () => {
    const folder = window.evolariumRuntime ? "evolarium/" : new URL("static/", location);
    const load = (name) => import(`${folder}${name}.js`);
    const [{ state }, { send }, { camera, drawn }, { placeOf }] = await Promise.all(
        ["core/state", "core/connection", "canvas/stage", "canvas/renderer"].map(load));
    Object.assign(window, { state, send, camera, drawn, placeOf, load });
}"""
UNTIL = """() => new Promise((resolve, reject) => {
    const deadline = performance.now() + 1000 * PATIENCE;
    const look = async () => {
        if (CONDITION) resolve();
        else if (performance.now() > deadline) reject(new Error("Waited in vain."));
        else setTimeout(() => look().catch(reject), 20);
    };
    look().catch(reject);
})""".replace("PATIENCE", str(PATIENCE))


_PICTURE = """async () => (await load("drawers/save")).pictureOfWorld().toDataURL()"""
_FETCH = """async ([path, method, body]) => {
    const response = await (await load("core/transport")).fetchFromRoom(path, { method, body });
    const reader = new FileReader();
    reader.readAsDataURL(await response.blob());
    return new Promise((resolve) => (reader.onload = () => resolve(reader.result)));
}"""
_LONER = """(label) => {
    const { zoom, left, top } = camera.projection;
    const everyone = state.frame.scenes[0].layers.flatMap((layer) => [...(layer.ids ?? [])].map((id, at) => {
        const [x, y] = placeOf(layer, at);
        return { id, label: layer.label, x: x * zoom + left, y: y * zoom + top };
    }));
    const room = (one) => document.elementFromPoint(one.x, one.y) !== stage ? -1 : Math.min(
        ...everyone.map((other) => (other === one ? 1e9 : Math.hypot(one.x - other.x, one.y - other.y))));
    const wanted = everyone.filter((one) => !label || one.label === label);
    return wanted.map((one) => ({ ...one, room: room(one) })).sort((one, other) => other.room - one.room)[0];
}"""

_FLAWS = """() => {
    const flaws = [];
    const note = (flaw, part) => flaws.push(`${flaw}: ${part.outerHTML.slice(0, 100)}`);
    const parts = "a, button, input, select, summary, h1, h2, h3, td, th, p, dd, figcaption, .strip, .card";
    const scrolling = "aside, dialog, #ancestors, #home, #title-card, #differences, #board";
    const shown = (all) => [...document.querySelectorAll(all)].filter((one) => one.checkVisibility());
    for (const part of shown(parts)) {
        const { left, top, right, bottom, width } = part.getBoundingClientRect();
        if (!width) continue;
        if (left < -1 || right > innerWidth + 1) note("off the side", part);
        if (part.matches("button, .button") && part.scrollWidth > part.clientWidth + 1) note("spills", part);
        if (part.closest(`${scrolling}, #messages`)) continue;
        const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        if (!part.contains(onTop) && !onTop?.contains(part)) note("covered", part);
    }
    for (const box of shown(`${scrolling}, #rail, .scrolls`)) {
        if (box.scrollWidth > box.clientWidth + 1) note("scrolls sideways", box);
    }
    return flaws;
}"""


class Screen:
    """A page of the viewer. Scripts see its `state`, `send`, `camera`, `drawn`, `placeOf` and `load`."""

    def __init__(self, page, url, *, is_open=False):
        self.page = page
        self.problems = []
        """Console errors, exceptions, and requests to any other host."""
        self.is_server_gone = False
        own = urlsplit(url).netloc

        def check_console(message):
            if message.type == "error" and not (self.is_server_gone and _is_failure_to_connect(message.text)):
                self.problems.append(f"{message.text} {message.location.get('url', '')}")

        def check_host(request):
            if urlsplit(request.url.removeprefix("blob:")).netloc not in (
                own,
                "",
            ) and not request.url.startswith("data:"):
                self.problems.append(f"A request to {request.url}")

        page.set_default_timeout(1000 * PATIENCE)
        page.on("console", check_console)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", check_host)
        page.on("websocket", check_host)
        if not is_open:
            page.goto(url)
        self.expose()
        self.has_touch = self.get("navigator.maxTouchPoints > 0")

    def load(self, url):
        self.page.goto(url)
        self.expose()

    def expose(self):
        if self.page.locator("#stage").count():
            self.page.evaluate(EXPOSE)
            self.until("document.getElementById('loading')?.hidden ?? true")

    def get(self, expression):
        return self.page.evaluate(f"() => ({expression})")

    def until(self, condition):
        self.page.evaluate(UNTIL.replace("CONDITION", condition))

    def settled(self):
        """Wait until the canvas shows the present tick, as this tab now looks at it."""
        self.until("state.status.skipping_to === null")
        self.get("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
        self.until(
            "drawn.isCurrent && drawn.tick === state.status.tick && drawn.changes >= state.status.changes"
        )

    def go_to(self, tick):
        self.page.fill("#tick", str(tick))
        self.page.keyboard.press("Enter")
        self.until(f"state.status.tick === {tick} && state.status.paused")
        self.settled()

    def open(self, drawer):
        self.use_rail(f"[aria-controls={drawer}]")

    def use_rail(self, button):
        """On a phone, some of its buttons are behind More."""
        if not self.page.is_visible(f"#rail {button}") and self.page.is_visible("#more"):
            self.press("#more")
        self.press(f"#rail {button}")

    def press(self, target):
        """By finger where the screen has touch, and else by mouse."""
        target = self.page.locator(target).first if isinstance(target, str) else target
        target.tap() if self.has_touch else target.click()

    def reload(self):
        self.page.reload()
        self.expose()

    def picture(self):
        """The world as drawn, in red, green and blue."""
        self.settled()
        data = base64.b64decode(self.page.evaluate(_PICTURE).partition(",")[2])
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGB")).astype(np.int64)

    def layers(self):
        """Where everything in the world is, whatever the size of the window."""
        self.settled()
        return self.get("state.frame.scenes.flatMap(({ layers }) => layers.map(({ x, y }) => `${x} ${y}`))")

    def flaws(self):
        """Whatever a person could not read or reach: off the side, spilling out of its box, or covered."""
        return self.page.evaluate(_FLAWS)

    def loner(self, label=None):
        """The id and place on screen of the individual, of those with this label, furthest from any other."""
        return self.page.evaluate(_LONER, label)

    def colour_at(self, place):
        return self.get(f"[...stage.getContext('2d').getImageData({place['x']}, {place['y']}, 1, 1).data]")[
            :3
        ]

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        self.last_download = download.value.suggested_filename
        return Path(download.value.path())

    def fetch(self, path, method="GET", body=None):
        """What the page's own room answers."""
        return base64.b64decode(self.page.evaluate(_FETCH, [path, method, body]).rpartition(",")[2])

    def run_ids(self):
        return [run["id"] for run in json.loads(self.fetch("api/runs"))["runs"]]

    def saved(self, run=None, plugin=None):
        """A run, by default the one on show, as its download opens."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "run.evo")
            file.write_bytes(self.fetch(f"api/runs/{run or self.get('state.run.id')}/file"))
            return evolarium.load(file, plugin=plugin)

    def expect_refusals(self):
        """Chromium has logged each request that a server refused."""
        self.problems[:] = [problem for problem in self.problems if "status of 400" not in problem]

    def expect_no_server(self):
        """Chromium logs each try to reach a server that has stopped."""
        self.is_server_gone = True
        self.problems[:] = [problem for problem in self.problems if not _is_failure_to_connect(problem)]


def _is_failure_to_connect(text):
    return "net::ERR_" in text or "WebSocket connection to" in text or "status of 500" in text
