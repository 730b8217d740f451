"""A page gives the installed program's worlds. `validation/published.py` is the long form."""

import gzip
import json
import subprocess

import pytest
from support import histories
from support.processes import EVOLARIUM
from support.published import opened, parts_of, static_server
from support.viewer import chromium, find_chromium, find_firefox, firefox, require_browser

from evolarium.compiler.numba_backend.cache import reached_functions
from evolarium.compiler.wasm_backend.signatures import kernel_name
from evolarium.compiler.wasm_compiler.signatures import kernels_of
from evolarium.plugins.registry import world_names
from evolarium.publishing.archives import unpack

pytestmark = pytest.mark.browser


def publish(destination):
    """In a process of its own, where no other test has compiled a signature that the rehearsal misses."""
    subprocess.run([*EVOLARIUM, "publish", "-o", destination], check=True, capture_output=True)
    return destination


def require_same_history(python, case):
    here = histories.history(case)
    assert "error" not in here and here["events"]
    assert histories.differences(here, python.call(histories.history, case)) == [], case


def test_one_file_on_a_disk_in_chromium(tmp_path):
    require_browser("Chromium", find_chromium())
    page = publish(tmp_path / "laboratory.html")
    with chromium() as browser, opened(browser, page.as_uri()) as python:
        for world in world_names():
            for seed in (1, 2):
                require_same_history(python, histories.random_case(world, seed, ticks=120))

        case = {"world": "origins", "seed": 11, "params": {"scale": 0.3}, "ticks": 1500}
        verdict = histories.verdict(case)
        assert python.call(histories.verdict, case) == verdict
        assert json.loads(verdict)["tests"][0]["interval"], "The run is too short for a test."
        assert histories.travels_unchanged(python.call, case)


def test_a_folder_under_a_path_in_firefox(tmp_path):
    require_browser("Firefox", find_firefox())
    folder = publish(tmp_path / "school")
    with static_server(folder) as server, firefox(tmp_path) as browser, opened(browser, server.url) as python:
        for world in world_names():
            require_same_history(python, histories.random_case(world, 3, ticks=120))

    # A kernel that no rehearsal calls would fail in front of a pupil.
    # One of these is for threads, and the other is compiled with any plan that has it.
    files = unpack(gzip.decompress(parts_of(folder)[1]["worlds"]))
    _, modules = json.loads(next(files[path] for path in files if path.endswith("kernels/index.json")))
    functions = {kernel_name(kernel.py_func): kernel.py_func for kernel in kernels_of(["evolarium"])}
    published = [functions[name] for name, signatures in modules.items() if signatures]
    inside_others = {kernel_name(inner) for outer in published for inner in reached_functions(outer)}
    unpublished = {name.partition(":")[0] for name in modules.keys() - inside_others}
    assert unpublished == {
        "evolarium.engine.tick.driver.serve",
        "evolarium.engine.model.population.copy_to_last",
    }
