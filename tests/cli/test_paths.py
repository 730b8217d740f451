# ruff: noqa: F811
from pathlib import Path

import pytest
from support.ponds import write_pond
from support.runs import cli, make_run, workplace  # noqa: F401

import evolarium
from evolarium.runs.simulation import Simulation


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    yield folder
    assert not Path("~").exists()


def test_a_tilde_is_home_in_every_command(cli, home):
    (home / "a.toml").write_text('world = "meadow"\nticks = 5\ngenes = ["~/first/genes/vole.json"]')
    for command in (
        "run meadow --ticks 5 --out=~/first",
        "resume ~/first --ticks 10",
        "fork ~/first --out=~/fork",
        "rerun ~/first --out=~/again",
        "resume ~/first/checkpoints/10.evo --ticks 11 --out=~/copy",
        "run ~/a.toml --genes=~/first/genes/vole.json --out=~/second",
        "sweep ~/a.toml --workers 1 --out=~/sweep",
        "export ~/sweep stats -o ~/stats.csv",
        "record ~/first -o ~/first.png",
        "new ~/mine.py",
        "config ~/mine.py",
        "worlds --plugin=~/mine.py",
        "info ~/first",
    ):
        result = cli(command)
        assert result.status == 0, (command, result.err)
    assert {"first", "fork", "again", "copy", "second"} <= {
        run["name"] for run in cli("runs ~ --json").json["runs"]
    }
    assert {"sweep", "stats.csv", "first.png", "mine.py"} <= {path.name for path in home.iterdir()}


def test_a_tilde_is_home_in_python(home):
    write_pond(file=home / "variant.py")
    (home / "a.toml").write_text('world = "meadow"\nticks = 5')
    evolarium.make("~/variant.py").save("~/a.evo")
    assert evolarium.load("~/a.evo", plugin="~/variant.py").tick == evolarium.make("~/a.toml").tick == 0
    assert evolarium.rerun("~/a.evo", out="~/again")["reproduced"]
    assert len(evolarium.list_runs("~")) == 1
    assert evolarium.sweep("~/a.toml", "~/sweep", workers=1).num_rows == 1


@pytest.mark.parametrize(
    "command",
    ["run meadow", "fork run --at 3", "rerun run", "resume run/checkpoints/100.evo", "sweep a.toml"],
)
def test_a_destination_that_cannot_be_written_is_refused_before_any_work(cli, monkeypatch, command):
    make_run()
    Path("a.toml").write_text('world = "meadow"\nuntil = "vole > 5"')
    started = []
    monkeypatch.setattr(Simulation, "__init__", lambda *arguments: started.append(arguments))
    result = cli(f"{command} --out a.toml/below")
    assert result.status == 2 and result.err.startswith(f"Error: Cannot write {Path('a.toml/below')}")
    assert not started
