"""What differs between systems, as far as it can be tested on any one. `make platforms` does the rest."""

import errno
import os
import shlex
import shutil
import subprocess
import sys
from functools import partial
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet
from support import finches
from support.runs import cli, workplace  # noqa: F401

import evolarium
from evolarium import errors
from evolarium.cli import output
from evolarium.shell import command_line

ROOT = Path(__file__).parents[1]
WORDS = ["plain.py", "my world.py", "a&b", "it's", "x>5", "1,2", "", "gène"]
QUOTED = 'plain.py "my world.py" "a&b" "it\'s" "x>5" "1,2" "" gène'


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_suggested_command_is_the_same_for_every_shell(platform, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert (command_line(*WORDS), shlex.split(QUOTED)) == (QUOTED, WORDS)


def test_what_shells_read_differently_is_quoted_for_the_one_at_hand(monkeypatch):
    words = ["C:\\runs\\a", "C:\\R&D\\", "$HOME"]
    monkeypatch.setattr(sys, "platform", "linux")
    assert command_line(*words) == "'C:\\runs\\a' 'C:\\R&D\\' '$HOME'"
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(*words[:2]) == 'C:\\runs\\a "C:\\R&D\\\\"'


def test_a_closed_pipe_on_windows_is_no_error(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "win32")
    error, (reader, writer) = OSError(errno.EINVAL, "Invalid argument"), os.pipe()
    os.close(reader)
    for target, expected in ((writer, True), (tmp_path / "file", False)):
        with open(target, "w") as stream:  # noqa: PTH123
            monkeypatch.setattr(sys, "stdout", stream)
            assert output.reader_has_left(error) == expected


@pytest.mark.skipif(os.name != "posix", reason="Windows has no flock to lack")
@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_file_system_with_no_flock_serves_runs_and_sweeps(cli, monkeypatch):  # noqa: F811
    def refuse(code, *_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", partial(refuse, errno.ENOSYS))
    for line in ("run --ticks 2 --out run", "resume run --ticks 4 --plugin"):
        assert cli(line, finches.__file__).status == 0
    for seeds in (1, 2):
        assert len(evolarium.sweep({"world": "finches", "replicates": seeds}, "out", workers=1)) == seeds
    monkeypatch.setattr("fcntl.flock", partial(refuse, errno.ENOLCK))
    assert "Use a folder on a local disk" in cli("resume run --ticks 6 --plugin", finches.__file__).err


def test_an_extra_is_installed_with_uv_where_there_is_no_pip(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    command = str(errors.missing_extra("An .mp4", "video")).partition("Install it: ")[2]
    assert command == command_line("uv", "pip", "install", "-p", sys.executable, "av>=17")


def test_an_install_with_no_wheel_builds_nothing_and_says_why(tmp_path):
    for name in ("start.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "hatchling-9.0.tar.gz").write_text("Only a source archive, which is not to be opened.")
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path.as_uri(), "EVOLARIUM_VENV": "env"}
    start = [sys.executable, tmp_path / "start.py"]
    done = subprocess.run(start, env=os.environ | offline, capture_output=True, text=True)
    assert (done.returncode, "has no wheel" in done.stderr) == (1, True), done.stderr
    assert not (tmp_path / "env" / "installed").exists()


def test_the_pinned_libraries_install_on_the_first_release_of_this_python():
    """Debian 12 stays at 3.11.2."""
    pinned = {line.partition("==")[0].lower() for line in (ROOT / "constraints.txt").read_text().splitlines()}
    needs = {one.name.lower(): one.metadata.get("Requires-Python", "") for one in distributions()}
    first = "{}.{}.0".format(*sys.version_info)
    assert "numba" in pinned & needs.keys()
    assert [name for name in pinned & needs.keys() if first not in SpecifierSet(needs[name])] == []
