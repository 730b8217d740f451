"""A disk that fills or refuses, a second process, a boom, and a console that lacks letters."""

import errno
import itertools
import os
import subprocess
from contextvars import ContextVar
from pathlib import Path

import pytest
from support.processes import EVOLARIUM, started, wait_for
from support.runs import MEADOW, assert_same_past, make_run, start

import evolarium
from evolarium.engine.model import population
from evolarium.runs.folder.reader import RunFolder
from evolarium.storage import files

RUN = "run meadow --seed 1 --ticks 20 --checkpoint-every 10 --out"


def failing_from(write, number, monkeypatch):
    """Make this write fail, and all after it."""
    writes = itertools.count()

    def fsync(descriptor):
        if next(writes) >= write:
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr(files, "_sync_folder", lambda folder: None)
    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("command", [RUN, "fork run --at 15 --out"], ids=["run", "fork"])
def test_a_disk_that_fills_at_any_write_leaves_nothing_or_a_good_run(cli, monkeypatch, command):
    make_run(ticks=20, checkpoint_every=10)
    expected = start().step(20)
    for write in itertools.count():
        out = Path(f"out{write}")
        with monkeypatch.context() as patched:
            failing_from(write, errno.ENOSPC, patched)
            result = cli(command, out)
        if result.status == 0:
            break
        assert (result.status, result.out) == (1, "")
        assert "Free some space" in result.err and not list(out.rglob("*.partial"))
        if out.exists():
            assert cli("resume", out).status == 0
            assert_same_past(evolarium.load(out), expected)
    assert write > 10


def test_a_folder_that_cannot_be_written_is_reported_and_can_still_be_read(cli, monkeypatch):
    make_run()
    failing_from(0, errno.EROFS, monkeypatch)
    for command in ("resume run --ticks 200", "run meadow"):
        result = cli(command)
        assert (result.status, "Use a folder that you may write to" in result.err) == (1, True)
    assert cli("info run --json").json["tick"] == 100


def test_a_file_that_another_program_holds_for_a_moment_is_waited_for(monkeypatch):
    replace, refusals = Path.replace, [PermissionError(errno.EACCES, "In use")] * 2

    def held(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", held)
    files.write_text(Path("file"), "written")
    assert Path("file").read_text() == "written"


def test_a_second_process_may_read_a_live_run_but_not_write_to_it(cli):
    command = ["run", "meadow", "--plugin", MEADOW, "--ticks", "1e9", "--checkpoint-every", 1, "--out", "run"]
    with started(*EVOLARIUM, *command, "--seed", 1, stderr=subprocess.DEVNULL):
        wait_for(lambda: len(RunFolder(Path("run")).checkpoints()) > 2)
        refusal = cli("resume run")
        assert (refusal.status, "in use by another process" in refusal.err) == (1, True)
        assert cli(RUN, "run").status == 2
        for _ in range(5):
            live = evolarium.load("run")
            assert_same_past(live, start().step(live.tick))
    assert cli("resume run --ticks 1").status == 0


def test_a_boom_past_the_limit_stops_the_run_saved(cli, monkeypatch):
    monkeypatch.setattr(population, "population_limits", ContextVar("limits", default=(500, 2**30)))
    result = cli("run meadow --seed 1 --set most=1e6 --out run")
    assert result.status == 1
    assert "past the limit of 500" in result.err and "resume" not in result.err
    saved = cli("info run --json").json
    assert 500 < saved["population"]["vole"] < 700
    assert f"saved at tick {saved['tick']}" in result.err
    assert cli("resume run").status == 1


def test_too_many_founders_are_refused_and_nothing_is_written(cli):
    result = cli("run meadow --set founders=100000 --set scale=10000")
    assert (result.status, "past the limit" in result.err) == (2, True)
    assert not list(Path().iterdir())


def test_no_writable_cache_and_a_console_of_ascii_alone():
    Path("file").touch()
    Path("tiny.py").write_text(
        "from evolarium import kit\n"
        "class Tiny(kit.World):\n"
        "    name = 'tiny'\n"
        "    def populate(self): print('×')\n"
        "    def step(self): self.random.key('a kernel')\n",
        encoding="utf-8",
    )
    environment = os.environ | {"EVOLARIUM_CACHE": "file/cache", "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [*EVOLARIUM, "run", "tiny.py", "--ticks", "2", "--out", "é"], env=environment, capture_output=True
    )
    assert (done.returncode, b"tick 2" in done.stdout) == (0, True), done.stderr
