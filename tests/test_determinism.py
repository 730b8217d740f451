"""The same seed gives the same world. A new built-in world is tested here by being registered."""

import json
import os
import subprocess
import sys
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

import pytest

import evolarium
from evolarium.engine import threads
from evolarium.plugins.registry import ENTRY_POINT_GROUP, find_world

WORLDS = [entry.name for entry in entry_points(group=ENTRY_POINT_GROUP)]
PINNED = json.loads((Path(__file__).parent / "digests.json").read_text())
SEED = 5
CASES = {world: (world, None) for world in WORLDS} | {"origins sexual": ("origins", "sexual")}
"""Each world, and each preset that has rules of its own."""
pytestmark = pytest.mark.parametrize(("world", "preset"), CASES.values(), ids=CASES)


def length_of(world):
    """Long enough for births and deaths; in a generational world, into the second generation."""
    return 2003 if find_world(world).default_generations is None else 20_003


def command(*arguments, **environment):
    line = [sys.executable, "-m", "evolarium", *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(line, env=os.environ | environment))


def test_the_digest_is_pinned_to_the_rules_version(world, preset):
    simulation = evolarium.make(world, preset=preset, seed=SEED).step(length_of(world))
    assert all(members.births for members in simulation.world.species.values())
    version = str(find_world(world).rules_version)
    pinned = PINNED[f"{world} {preset}" if preset else world]
    assert simulation.digest() == pinned.get(version), "A change of results raises rules_version."


def test_threads_cpu_targets_and_resuming_change_nothing(world, preset, tmp_path, monkeypatch):
    ticks, make = length_of(world), partial(evolarium.make, world, preset=preset, seed=SEED)
    expected = make(threads=1).step(ticks)

    command(
        "run",
        world,
        *(["--preset", preset] if preset else []),
        "--seed",
        SEED,
        "--ticks",
        37,
        "--out",
        tmp_path,
    )
    command("resume", tmp_path, "--ticks", ticks - 777, NUMBA_CPU_NAME="generic")
    assert command("resume", tmp_path, "--ticks", ticks)["digest"] == expected.digest()
    assert str(evolarium.load(tmp_path).stats().to_pydict()) == str(expected.stats().to_pydict())

    pools, real_pool = [], threads._pool
    monkeypatch.setattr(threads, "_pool", lambda process: pools.append(process) or real_pool(process))
    one, two = (make(params={"scale": 60}, threads=count) for count in (1, 2))
    assert one.step(120).digest() == two.step(120).digest()
    assert pools, "The world was too small to use a second thread."

    monkeypatch.setattr(threads, "MIN_ROWS_PER_THREAD", 4)
    assert make(threads=3).step(ticks).digest() == expected.digest()


WARM_START = """
import sys, evolarium
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    evolarium.make(sys.argv[1], preset=sys.argv[2] or None, seed=1).step(50)
print(*{found.data["dispatcher"].py_func.__name__ for _, found in compiled.buffer})
"""


def test_a_second_process_compiles_nothing(world, preset):
    evolarium.make(world, preset=preset, seed=1).step(50)
    assert (
        subprocess.check_output([sys.executable, "-c", WARM_START, world, preset or ""], text=True).split()
        == []
    )


def test_single_ticks_and_looking_change_nothing(world, preset):
    make = partial(evolarium.make, world, preset=preset)
    watched = make(seed=SEED)
    for _ in range(150):
        inside = watched.step().world
        inside.scene({key.key: True for key in inside.keys})
        inside.measure()
        for members in inside.species.values():
            inside.inspect(members, 0)
    assert watched.digest() == make(seed=SEED).step(150).digest()
    assert watched.digest() != make(seed=SEED + 1).step(150).digest()
