"""Where `report`, `export` and `record` write."""

import errno
from pathlib import Path

import pytest
from support.moths import MothWood
from support.runs import cli, make_run, workplace  # noqa: F401

each_command = pytest.mark.parametrize(
    ("command", "name"),
    [("report {} --workers 1", "a.html"), ("export {} stats", "a.csv"), ("record {}", "a.png")],
)


@each_command
@pytest.mark.parametrize("place", ["file/", "file/deeper/", "x" * 300], ids=["file", "below", "long"])
def test_an_impossible_place_is_refused_before_the_run_is_opened(cli, command, name, place):  # noqa: F811
    Path("file").touch()
    answer = cli(f"{command.format('no-such-run')} -o {place}{name}")
    assert answer.status == 2 and "Cannot write" in answer.err


@each_command
def test_a_read_only_place_is_refused_before_the_run_is_opened(cli, command, name, monkeypatch):  # noqa: F811
    def refuse(path):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "touch", refuse)  # Permissions do not bind the superuser.
    answer = cli(f"{command.format('no-such-run')} -o new/{name}")
    assert answer.status == 1 and "Read-only file system" in answer.err
    assert not Path("new").exists()


@each_command
def test_a_tilde_is_home(cli, command, name, monkeypatch):  # noqa: F811
    home = Path("home").absolute()
    home.mkdir()
    make_run(world=MothWood, ticks=5).rename(home / "run")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    answer = cli(f"{command.format('~/run')} --output=~/results/{name}")
    assert answer.status == 0, answer.err
    assert (home / "results" / name).stat().st_size and not Path("~").exists()
