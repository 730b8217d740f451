# ruff: noqa: F811
import os
import subprocess
from pathlib import Path

import pytest
from support.ponds import line_of, write_pond
from support.processes import EVOLARIUM, POND
from support.runs import cli, workplace  # noqa: F401

import evolarium


def test_the_new_world_needs_no_more_code(cli):
    assert cli("new --json", "my wörld.py").json["world"] == "my-wörld"
    file = Path("my wörld.py")
    assert len(file.read_text().splitlines()) < 100
    checked = cli("check --json --ticks 40", file).json
    assert (checked["passed"], checked["notes"]) == (True, [])
    cli("run --seed 5 --ticks 500 --out run", file)
    resumed = cli("resume run --ticks 3000 --json --plugin", file).json
    assert resumed["digest"] == evolarium.make(file, seed=5).step(3000).digest()
    [test] = cli("verify run --json --workers 1 --plugin", file).json["tests"]
    assert test["verdict"] == "selected"


def test_new_writes_over_nothing_and_takes_no_built_in_name(cli):
    assert cli("new fishtank.py --json").json["world"] == "my-fishtank"
    Path("fishtank.py").write_text("mine")
    assert cli("new fishtank.py").status == cli("new pond.txt").status == cli("new numpy.py").status == 2
    assert [file.read_text() for file in Path().iterdir()] == ["mine"]


KERNEL_STEP = "def step(self):\n    push(self.swimmers)"
MISTAKES = {
    "syntax": ("def step(self)  # here\n    pass", "", 2, "SyntaxError"),
    "on loading": ("", "import no_such_module  # here", 2, "no_such_module"),
    "in step": ("def step(self):\n    self.swimmers.enrgy  # here", "", 1, "AttributeError"),
    "inside the kit": (
        "def step(self):\n    self.remove(self.swimmers, [10**6])  # here",
        "",
        1,
        "has rows 0 to",
    ),
    "inside NumPy": ("def step(self):\n    np.stack([])  # here", "", 1, "ValueError"),
    "a kernel's types": (
        KERNEL_STEP,
        "@kit.kernel\ndef push(swimmers):\n    swimmers.z[0] = 1  # here",
        1,
        "'z'",
    ),
    "a kernel that allocates": (
        KERNEL_STEP,
        "@kit.kernel\ndef push(swimmers):\n    return np.zeros(3)[0]  # here",
        1,
        "It creates an array",
    ),
    "a plain function in a kernel": (
        KERNEL_STEP,
        "@kit.kernel\ndef push(swimmers):\n    genome(1)  # here",
        1,
        "genome",
    ),
    "a helper's types": (
        KERNEL_STEP,
        "@kit.helper\ndef bad(a):\n    return a.z  # here\n@kit.kernel\ndef push(swimmers):\n    bad(1.0)",
        1,
        "'z'",
    ),
}


@pytest.mark.parametrize(("body", "top", "status", "cause"), MISTAKES.values(), ids=MISTAKES)
def test_an_error_points_at_the_authors_line(cli, body, top, status, cause):
    world = write_pond(body, top)
    result = cli("run --ticks 3", world)
    assert result.status == status
    assert f"  at variant.py, line {line_of(world, '# here')}\n" in result.err
    assert cause in result.err
    assert "Traceback" not in result.err and "site-packages" not in result.err
    assert len(result.err.splitlines()) < 12


def test_an_error_in_a_worker_points_there_too(cli):
    world = write_pond(KERNEL_STEP, "@kit.kernel\ndef push(swimmers):\n    swimmers.w[0] = 1  # here")
    result = cli("verify --ticks 3 --workers 2", world)
    assert result.status == 1
    assert f"  at variant.py, line {line_of(world, '# here')}\n" in result.err


def test_an_error_with_no_line_of_the_authors_suggests_check(cli):
    result = cli("run --ticks 3", write_pond("sample_every = None"))
    assert (result.status, "evolarium check" in result.err) == (1, True)


def test_a_package_adds_a_world_by_entry_point(tmp_path):
    (tmp_path / "wetlands.py").write_text(POND.read_text())
    metadata = tmp_path / "wetlands-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: wetlands\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(
        "[evolarium.worlds]\npond = wetlands:Pond\nmarsh = wetlands:Pond\n"
    )
    Path("sweep.toml").write_text('world = "pond"\nticks = 30\nseeds = [4]')
    command = [*EVOLARIUM, "sweep", "sweep.toml", "--out", "out", "--workers", "2"]
    installed = os.environ | {"PYTHONPATH": str(tmp_path)}
    listing = subprocess.run(
        [*EVOLARIUM, "worlds"], env=installed, capture_output=True, text=True, check=True
    )
    assert "pond (swimmer)" in listing.stdout and "name = 'marsh'" in listing.stderr
    subprocess.run(command, env=installed, check=True)
    assert evolarium.make(POND, seed=4).step(30).digest() in Path("out/results.csv").read_text()
