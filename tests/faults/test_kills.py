import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.runs import assert_lines_of_the_living, assert_same_past, make_run, start

import evolarium
from evolarium.runs import history
from evolarium.runs.folder.reader import RunFolder
from evolarium.storage import chunked_table
from evolarium.storage.files import write_text

SUITE = Path(__file__).parents[2] / "validation" / "faults.py"


@pytest.fixture
def wrecks_of(cli, monkeypatch):
    """Every state that a kill of a command could leave `out` in: a copy before each rename and deletion."""
    monkeypatch.setattr(chunked_table, "_MERGED_AT_ONCE", 3)

    def collect(command):
        wrecks = []

        def copying(action):
            def copy_first(path, *arguments, **options):
                if path.exists() and Path("out").exists():
                    wrecks.append(
                        shutil.copytree("out", Path("wrecks", str(len(wrecks))), copy_function=copy)
                    )
                return action(path, *arguments, **options)

            return copy_first

        def copy(source, target):  # Windows lets nobody read a lock that is held.
            Path(target).write_bytes(b"" if source.endswith(".lock") else Path(source).read_bytes())

        with monkeypatch.context() as patched:
            for name in ("replace", "rename", "unlink"):
                patched.setattr(Path, name, copying(getattr(Path, name)))
            assert cli(command, "out").status == 0
        assert len(wrecks) > 10
        return wrecks

    return collect


@pytest.mark.parametrize(
    "command",
    [
        "run meadow --seed 1 --ticks 20 --checkpoint-every 5 --genes run/genes/vole.json --out",
        "fork run --at 13 --seed 5 --set grass.rate=4 --out",
        "resume",
    ],
    ids=["run", "fork", "resume after damage"],
)
def test_a_kill_between_any_two_writes_changes_nothing(cli, wrecks_of, command):
    make_run(ticks=20, checkpoint_every=5)
    if command == "resume":  # It has to cut a merged file.
        shutil.copytree("run", "out")
        for tick in (10, 15, 20):
            RunFolder(Path("out")).checkpoint_file(tick).write_bytes(b"")
    wrecks = wrecks_of(command)
    assert cli("resume out").status == 0
    for wreck in wrecks:
        if not RunFolder(wreck).is_run:
            assert cli("resume", wreck).status == 2
            assert cli(command, wreck).status == 0
        assert cli("resume", wreck).status == 0
        assert_same_past(evolarium.load(wreck), evolarium.load("out"))
        assert not list(wreck.rglob("*.partial"))


@pytest.mark.parametrize("births_share", [0.04, 0.01], ids=["ancestors fit", "ancestors do not fit"])
def test_a_kill_between_any_two_writes_of_a_pruning_loses_no_ancestor(
    cli, wrecks_of, monkeypatch, births_share
):
    monkeypatch.setattr(
        history, "_SHARES", history._SHARES | {"births": births_share, "deaths": births_share / 3}
    )
    monkeypatch.setattr(history, "_CHECKPOINTS_IN_BUDGET", 2)
    make_run("out", ticks=160, checkpoint_every=20, history_mb=1)
    pruned_to = evolarium.load("out").history.tables["births"].first
    wrecks, unpruned = wrecks_of("resume --ticks 200"), start().step(200)
    assert evolarium.load("out").history.tables["births"].first > pruned_to > 0
    latest_start = assert_lines_of_the_living(evolarium.load("out"), unpruned)
    assert (latest_start == 0) == (births_share == 0.04)
    for wreck in wrecks:
        left = evolarium.load(wreck)
        assert assert_lines_of_the_living(left, start().step(left.tick)) <= latest_start
        resumed = cli("resume --ticks 200", wreck)
        assert resumed.status == 0 and "missing" not in resumed.err and "damaged" not in resumed.err
        assert assert_lines_of_the_living(evolarium.load(wreck), unpruned) <= latest_start


def test_a_file_is_on_the_disk_before_it_takes_its_name(monkeypatch):
    path, seen = Path("file"), []
    path.write_text("old")
    monkeypatch.setattr(
        os, "fsync", lambda descriptor: seen.append((os.fstat(descriptor).st_size, path.read_text()))
    )
    write_text(path, "the new")
    assert (seen[0], path.read_text()) == ((7, "old"), "the new")


def test_real_kills_of_each_world():
    done = subprocess.run(
        [sys.executable, SUITE, "--kills", "4", "--seed", "1"], capture_output=True, text=True
    )
    assert (done.returncode, "4 of 4" in done.stdout) == (0, True), done.stdout + done.stderr
