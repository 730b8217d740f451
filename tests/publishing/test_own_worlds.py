"""Somebody's own world is published with its kernels, or refused by name."""

import gzip
import json
import shutil
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import pytest
from support.processes import EVOLARIUM
from support.published import parts_of, run_in_folder

import evolarium
from evolarium import cli, kit
from evolarium.storage.archive import Archive, write_archive

SUPPORT = Path(__file__).parents[1] / "support"
IN_PAGE = """
import json, pathlib, sys
import evolarium
from evolarium.plugins.registry import find_world, world_names
from evolarium.published import check_world
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import make_settings

workshop = find_world("workshop")
try:
    sys.modules[workshop.__module__].share(-1.0)
except ValueError as error:
    raised = str(error)
json.dumps({
    "worlds": world_names(),
    "digest": Simulation.start(make_settings(workshop, seed=5)).step(1000).digest(),
    "raised": raised,
    "checks": [check_world(find_world(name)) for name in world_names()],
    "files_with_homes": [
        str(file) for file in pathlib.Path("/lib").rglob("*.*")
        if file.is_file() and any(home.encode() in file.read_bytes() for home in homes)
    ],
})
"""


def test_worlds_configs_and_runs_are_published(tmp_path, capsys):
    evolarium.make(SUPPORT / "workshop.py", seed=1).step()  # So its kernels come from another folder.
    workshop, pendulum = (shutil.copy(SUPPORT / name, tmp_path) for name in ("workshop.py", "pendulum.py"))
    evolarium.make(workshop, seed=1).step(5).save(tmp_path / "saved.evo")
    (tmp_path / "swinging.toml").write_text('world = "pendulum"\nseed = 4\n')
    targets = [workshop, str(tmp_path / "swinging.toml"), str(tmp_path / "saved.evo")]
    options = ["--plugin", pendulum, "--title", "Ours", "-o", str(tmp_path / "site"), "--json"]
    assert cli.execute(["publish", *targets, *options]) == 0
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert result["worlds"] == [
        {"name": "workshop", "same_history": True},
        {"name": "pendulum", "same_history": False},
    ]
    assert (result["title"], result["runs"]) == ("Ours", ["swinging", "saved"])
    assert result["bytes"] == sum(file.stat().st_size for file in (tmp_path / "site").rglob("*.*"))
    assert "pendulum has the same rules but not the same history" in printed.err

    homes = list(map(str, (tmp_path, SUPPORT, Path(evolarium.__file__).parent, Path(np.__file__).parents[1])))
    found = run_in_folder(tmp_path / "site", f"homes = {homes!r}{IN_PAGE}")
    assert found["worlds"] == ["workshop", "pendulum"]
    assert found["digest"] == evolarium.make(workshop, seed=5).step(1000).digest()
    assert found["raised"] == "No debts."
    assert found["checks"][0] is None and "not the same history" in found["checks"][1]

    manifest, parts = parts_of(tmp_path / "site")
    (tmp_path / "taken.evo").write_bytes(gzip.decompress(parts[manifest["runs"][0]["part"]]))
    assert evolarium.load(tmp_path / "taken.evo").seed == 4
    for home in homes:
        assert not any(home.encode() in gzip.decompress(part) for part in parts.values())
    assert found["files_with_homes"] == []


LATE_IN_PAGE = """
import json
from evolarium.compiler.wasm_backend import fallback
from evolarium.plugins.registry import find_world
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import make_settings
from evolarium.viewer.browser.host import start_worker

start_worker()
simulation = Simulation.start(make_settings(find_world("latecomer"), seed=5)).step(400)
json.dumps([fallback.notice(), simulation.step(200).digest(), fallback.notice()])
"""


def test_a_kernel_that_gets_unforeseen_types_goes_on_as_plain_python_with_a_notice(tmp_path):
    # In a process of its own, where nothing has compiled the late signatures.
    subprocess.run([*EVOLARIUM, "publish", SUPPORT / "latecomer.py", "-o", tmp_path], check=True)
    before, digest, after = run_in_folder(tmp_path, LATE_IN_PAGE)
    assert before is None and "count_up" in after
    assert digest == evolarium.make(SUPPORT / "latecomer.py", seed=5).step(600).digest()


WORLD = """
import numpy as np
from evolarium import kit
{top}

class Settings(kit.Params):
    rate: float = kit.param(0.5, "Rate", low=0, high=1)

class Odd(kit.World[Settings]):
    name = "odd"
    default_ticks = 100
    value = kit.State(0.0)

    def populate(self):
        pass

    def scene(self, switches):
        return kit.Scene(10, 10, [])

{step}
"""
CALLS_IT = "def step(self):\n    odd(np.zeros(4))"
UNFIT = {
    "prints": ("@kit.kernel\ndef odd(x):\n    print(x[0])", CALLS_IT, r"odd \(odd.py, line 4\).*`print`"),
    "gives an array": ("@kit.kernel\ndef odd(x):\n    return x[0], 'a'", CALLS_IT, "odd .*gives numbers"),
    "gets an array": (
        "@kit.kernel\ndef same(x):\n    return x\n@kit.kernel\ndef odd(x):\n    return same(x)[0]",
        CALLS_IT,
        "odd .*gets an array back",
    ),
    "is never called": (
        "@kit.kernel\ndef odd(x):\n    pass",
        "def step(self):\n    pass",
        "odd .*nothing called",
    ),
    "captures a setting": (
        "def making(rate):\n    @kit.kernel\n    def odd():\n        return rate\n    return odd",
        "@kit.phase\ndef step(self):\n    yield kit.call(making(self.params.rate))",
        "odd .*made anew for each value",
    ),
    "imports a library": (
        "import scipy",
        "def step(self):\n    pass",
        r"(?s)odd.py cannot be published.*scipy",
    ),
    "imports one late": (
        "",
        "def step(self):\n    import scipy",
        r"(?s)In a page, running with the defaults.*scipy",
    ),
}


@pytest.mark.parametrize("fault", UNFIT)
def test_what_a_page_cannot_do_is_refused_by_name(fault, tmp_path):
    top, step, message = UNFIT[fault]
    (tmp_path / "odd.py").write_text(WORLD.format(top=top, step=textwrap.indent(step, "    ")))
    with pytest.raises(evolarium.InputError, match=message):
        evolarium.publish(tmp_path / "odd.py", out=tmp_path / "site")
    assert [path.name for path in tmp_path.iterdir()] == ["odd.py"]


def test_a_broken_world_fails_with_its_own_error(tmp_path, capsys):
    (tmp_path / "odd.py").write_text(WORLD.format(top="", step="    def step(self):\n        1 / 0"))
    assert cli.execute(["publish", str(tmp_path / "odd.py"), "-o", str(tmp_path / "odd.html")]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err and not (tmp_path / "odd.html").exists()


def test_an_edit_is_noticed_in_a_run_from_a_page(tmp_path, caplog):
    """A page has another Python, so its fingerprints tell nothing here."""
    (file := tmp_path / "odd.py").write_text(WORLD.format(top="", step="    def step(self):\n        pass"))
    saved = evolarium.make(file, seed=1).step(3).to_archive()
    write_archive(path := tmp_path / "run.evo", Archive(saved.header | {"code": "page 3.14 0"}, saved.arrays))
    assert not evolarium.load(path, plugin=file).rule_changes
    file.write_text(
        file.read_text().replace("step(self):\n        pass", "step(self):\n        self.value += 1")
    )
    assert evolarium.load(path, plugin=file).rule_changes == [3]
    assert "has changed since this run was saved" in caplog.text


def test_a_world_with_no_file_of_its_own_is_refused(tmp_path):
    class Loose(kit.World[kit.Params]):
        name = "loose"

    with pytest.raises(evolarium.InputError, match="Keep it in a file of its own"):
        evolarium.publish(Loose, out=tmp_path / "loose.html")
