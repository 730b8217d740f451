"""A published page must give the installed program's worlds, bit for bit, on seeds that nobody has tried.

python validation/published.py [presets] [settings] [verdicts] [examples]

presets    every preset of every world, in Chromium and in Firefox, from a disk and from a server's sub-path
settings   random settings, with every switch and choice drawn afresh
verdicts   each world's verdict and trace as JSON, and a run that goes to the page and back
examples   the starter pond and every example world

SEED in the environment repeats a run. A page that asks anything of another host fails. To cut the network
too, publish once, and then on Linux:

unshare -rn sh -c 'ip link set lo up && python validation/published.py'
"""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from checks import run_checks

from evolarium.plugins.registry import find_world, load_plugin_file, world_names

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import histories
from support.processes import EVOLARIUM, EXAMPLES, POND
from support.published import PagePython, opened, static_server
from support.viewer import chromium, firefox

SEED = int(os.environ.get("SEED") or secrets.randbelow(10**9))
BUILT_IN = world_names()
TICKS, RANDOM_CASES = 2000, 12
SCRATCH = tempfile.TemporaryDirectory()


@cache
def published(name: str, *targets: Path) -> Path:
    subprocess.run([*EVOLARIUM, "publish", *targets, "-o", path := Path(SCRATCH.name, name)], check=True)
    return path


@contextlib.contextmanager
def page(browser_name: str, path: Path) -> Iterator[PagePython]:
    with contextlib.ExitStack() as stack:
        url = stack.enter_context(static_server(path)).url if path.is_dir() else path.as_uri()
        browser = stack.enter_context(chromium() if browser_name == "Chromium" else firefox(path.parent))
        print(f"\n{browser_name} {browser.version}, {url}")
        yield stack.enter_context(opened(browser, url))


@cache
def _installed(function: Callable[[dict], Any], case: str) -> Any:
    return function(json.loads(case))


def is_same(python: PagePython, case: dict) -> bool:
    here = _installed(histories.history, json.dumps(case))
    differing = histories.differences(here, python.call(histories.history, case))
    counts = here.get("error") or f"{here['births']} births, {here['deaths']} deaths, {here['events']} events"
    outcome = f"DIFFERS in {', '.join(differing)}: {case}" if differing else "the same"
    print(f"{case['world']} {case.get('preset') or ''}, seed {case['seed']}: {counts}; {outcome}", flush=True)
    return not differing


def presets() -> bool:
    cases = [
        {"world": world, "preset": preset, "seed": SEED, "ticks": TICKS}
        for world in BUILT_IN
        for preset in (None, *find_world(world).presets)
    ]
    results = []
    for browser in ("Chromium", "Firefox"):
        for form in ("all.html", "all"):
            with page(browser, published(form)) as python:
                results += [is_same(python, case) for case in cases]
    return all(results)


def settings() -> bool:
    results = []
    for first, (browser, form) in enumerate([("Chromium", "all"), ("Firefox", "all.html")]):
        with page(browser, published(form)) as python:
            for world in BUILT_IN:
                for seed in range(SEED + first, SEED + 2 * RANDOM_CASES, 2):
                    results.append(is_same(python, histories.random_case(world, seed, TICKS // 5)))
    return all(results)


def verdicts() -> bool:
    results = []
    for browser, form in [("Chromium", "all.html"), ("Firefox", "all")]:
        with page(browser, published(form)) as python:
            for world in BUILT_IN:
                case = {"world": world, "seed": SEED, "ticks": 3 * TICKS}
                outcomes = {
                    function.__name__: python.call(function, case) == _installed(function, json.dumps(case))
                    for function in (histories.verdict, histories.trace)
                }
                outcomes["there and back"] = histories.travels_unchanged(python.call, case | {"ticks": 500})
                print(f"{world}, the same: {outcomes}", flush=True)
                results += outcomes.values()
    return all(results)


def examples() -> bool:
    """Each has to run. Its history may differ only where the page says so."""
    files = [POND, *(file for file in sorted(EXAMPLES.glob("*.py")) if file.stem != "train")]
    for file in files:
        load_plugin_file(file)
    results = []
    for browser in ("Chromium", "Firefox"):
        with page(browser, published("examples.html", *files)) as python:
            for world in (name for name in world_names() if name not in BUILT_IN):
                case = {"world": world, "seed": SEED, "ticks": TICKS // 2}
                if notice := python.call(histories.notice, world):
                    print(f"{world}: {notice}")
                    results.append("error" not in python.call(histories.history, case))
                else:
                    results.append(is_same(python, case))
    return all(results)


if __name__ == "__main__":
    print(f"SEED={SEED}")
    checks = {"presets": presets, "settings": settings, "verdicts": verdicts, "examples": examples}
    with SCRATCH:
        sys.exit(run_checks(checks, __doc__))
