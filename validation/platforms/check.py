"""Checks the working tree on emulated 64-bit ARM, and on Windows under Wine.

    python validation/platforms/check.py [arm] [windows] [WORD ...]

Other words choose the checks whose titles have them, as in `arm origins`.
Every answer must equal the pinned one, or the one that this machine gives. It exits with 1 otherwise.
"""

import contextlib
import os
import re
import runpy
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import systems
import windows_rules
from commands import PATIENCE, answer, press_ctrl_c, same, started, wait_for
from systems import ROOT, System
from websockets.sync.client import connect

from evolarium.plugins.registry import find_world

DETERMINISM = runpy.run_path(str(ROOT / "tests/test_determinism.py"))
HERE = System([sys.executable, "-m", "evolarium"], dict(os.environ), [sys.executable])
SWEEP = """
world = "strangeworld"
ticks = 300
replicates = 2
keep_runs = true
params = { scale = 0.3 }
vary = { "food.rate" = [1, 3] }
"""


def world_of(case: str) -> str:
    """As `run` takes it, with any preset."""
    world, preset = DETERMINISM["CASES"][case]
    return f"{world} --preset {preset}" if preset else str(world)


def pinned_digest(case: str, system: System) -> None:
    world, _ = DETERMINISM["CASES"][case]
    length = DETERMINISM["length_of"](world)
    run = f"run {world_of(case)} --seed {DETERMINISM['SEED']} --ticks {length} --threads 1"
    same(answer(system, run)["digest"], DETERMINISM["PINNED"][case][str(find_world(world).rules_version)])


def two_threads(case: str, system: System) -> None:
    run = f"run {world_of(case)} --seed 5 --ticks 60 --set scale=60 --threads"
    same(answer(system, f"{run} 2")["digest"], answer(HERE, f"{run} 1")["digest"])


def resuming_across_systems(system: System) -> None:
    answer(system, "run strangeworld --seed 3 --ticks 200 --out 'a run'")
    answer(HERE, "resume 'a run' --ticks 400")
    whole = answer(HERE, "run strangeworld --seed 3 --ticks 600")
    same(answer(system, "resume 'a run' --ticks 600")["digest"], whole["digest"])


def sweeping_comparing_and_verifying(system: System) -> None:
    Path("sweep.toml").write_text(SWEEP)
    found = []
    for where, folder in ((system, "there"), (HERE, "here")):
        same(answer(where, f"sweep sweep.toml --out {folder} --workers 2")["ok"], 4)
        tests = answer(where, f"verify {folder} --workers 2")["tests"]
        comparisons = answer(where, f"compare {folder} --workers 1")["comparisons"]
        digests = re.findall("[0-9a-f]{64}", Path(folder, "results.csv").read_text())
        found.append([digests, *(one["sentence"] for one in (*tests, *comparisons))])
    same(*found)
    answer(system, "report there -o there.html --workers 1")


def ctrl_c_in_a_run(system: System) -> None:
    with started(system, "run strangeworld --seed 3 --ticks 100000000 --out 'long run'") as process:
        wait_for(lambda: len(list(Path("long run").glob("checkpoints/*.evo"))) > 1, process)
        said = press_ctrl_c(process)
    assert 'evolarium resume "long run"' in said, said
    tick = int(re.search(r"saved at tick ([\d,]+)", said)[1].replace(",", "")) + 10
    whole = answer(HERE, f"run strangeworld --seed 3 --ticks {tick}")
    same(answer(system, f"resume 'long run' --ticks {tick}")["digest"], whole["digest"])


def ctrl_c_in_a_sweep(system: System) -> None:
    Path("sweep.toml").write_text(SWEEP.replace("replicates = 2", "replicates = 1000"))
    with started(system, "sweep sweep.toml --out sweep --workers 2") as process:
        wait_for(lambda: len(list(Path("sweep").glob("runs/*"))) > 2, process)
        press_ctrl_c(process)
    assert Path("sweep/results.csv").read_text().count(",ok,") >= 2


def serving_the_viewer(system: System) -> None:
    with started(system, "watch strangeworld --seed 3 --port 0 --no-browser") as process:
        url = process.stdout.readline().strip()
        assert url.startswith("http"), process.communicate()[1]
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page = browser.open(url, timeout=PATIENCE).read().decode()
        scripts = re.findall(r'src="/?([^":]+\.js)"', page)
        assert scripts, page
        for script in scripts:  # Windows' registry can call a script plain text, which browsers refuse.
            same(browser.open(url + script).headers.get_content_type(), "text/javascript")
        with connect(
            url.replace("http", "ws", 1) + "live", max_size=None, origin=url.rstrip("/"), proxy=None
        ) as tab:
            while not isinstance(tab.recv(PATIENCE), bytes):  # A frame.
                pass
        press_ctrl_c(process)
    assert list(Path().rglob("*.evo")), "The viewer saved nothing."


def a_closed_pipe(system: System) -> None:
    for line in ("worlds", "config fishtank"):  # Less than a buffer holds, and more.
        with started(system, line) as process:
            process.stdout.close()
            same(process.stderr.read(), "")


def checks(name: str) -> Iterator[tuple[str, Callable[[System], None]]]:
    for case in sorted({*DETERMINISM["CASES"], *DETERMINISM["PINNED"]}):
        yield f"{case}, the pinned digest", partial(pinned_digest, case)
        yield f"{case}, two threads", partial(two_threads, case)
    more = [resuming_across_systems]
    if name == "windows":
        more += [sweeping_comparing_and_verifying, serving_the_viewer]
        more += [ctrl_c_in_a_run, ctrl_c_in_a_sweep, a_closed_pipe, *windows_rules.CHECKS]
    yield from ((check.__name__.replace("_", " "), check) for check in more)


def main(arguments: list[str]) -> int:
    known, failures = {"windows": systems.windows, "arm": systems.arm}, 0
    words = set(arguments) - known.keys()
    for name in [name for name in known if name in arguments] or known:
        chosen = [one for one in checks(name) if not words or any(word in one[0] for word in words)]
        if not chosen:
            sys.exit(__doc__)
        print(f"{name}: setting up", flush=True)
        (home := ROOT / "build" / "platforms" / name).mkdir(parents=True, exist_ok=True)
        system = known[name](home)
        for title, check in chosen:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                try:
                    check(system)
                    print(f"{name}: {title}: ok", flush=True)
                except (AssertionError, OSError, subprocess.TimeoutExpired) as error:
                    print(f"{name}: {title}: FAILED. {error}", flush=True)
                    failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
