import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.meadow import Meadow
from support.processes import EVOLARIUM, started, wait_for
from support.runs import MEADOW, assert_same_past, make_run, start

import evolarium
from evolarium import interrupts
from evolarium.runs.folder.reader import RunFolder

needs_posix = pytest.mark.skipif(os.name == "nt", reason="Windows cannot send one process a signal.")
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture
def ctrl_c_at(monkeypatch):
    """Press Ctrl-C in the middle of a tick of the meadow."""
    before, step = signal.signal(signal.SIGINT, signal.default_int_handler), Meadow.step

    def arrange(tick, times=1):
        def interrupted(world):
            for _ in range(times if world.tick == tick else 0):
                signal.raise_signal(signal.SIGINT)
            step(world)

        monkeypatch.setattr(Meadow, "step", interrupted)

    yield arrange
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_leaves_a_simulation_whole(ctrl_c_at):
    simulation, expected = start(), start().step(30)
    ctrl_c_at(12)
    with pytest.raises(KeyboardInterrupt):
        simulation.step(30)
    assert 12 <= simulation.tick < 30
    assert_same_past(simulation.step(30 - simulation.tick), expected)


@pytest.mark.parametrize("times", [1, 2], ids=["once", "echoed"])
def test_ctrl_c_saves_and_says_how_to_go_on(cli, ctrl_c_at, times):
    make_run("my run", ticks=10)
    ctrl_c_at(25, times)
    result = cli("resume --json --ticks 50", "my run")
    assert (result.status, result.out, evolarium.load("my run").tick) == (130, "", 25)
    assert "saved at tick 25" in result.err
    assert "evolarium resume 'my run' --ticks 50" in result.err.replace('"', "'")
    assert cli("resume --json", "my run").json["tick"] == 25  # It is past its original target.


@pytest.mark.parametrize(("tick", "times"), [(11, 1), (25, 2)], ids=["in the first tick", "twice"])
def test_ctrl_c_that_does_not_wait_saves_no_half_tick(cli, ctrl_c_at, monkeypatch, tick, times):
    monkeypatch.setattr(interrupts, "_ECHO_SECONDS", -1)
    make_run(ticks=10)
    ctrl_c_at(tick, times)
    assert cli("resume run --ticks 50").status == 130
    assert_same_past(evolarium.load("run"), start().step(10))


@needs_posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_saves_a_real_process(name):
    command = ["run", "meadow", "--plugin", MEADOW, "--seed", 1, "--ticks", "1e9", "--checkpoint-every", 20]
    with started(*EVOLARIUM, *command, "--out", "run", **PIPES) as process:
        wait_for(lambda: len(RunFolder(Path("run")).checkpoints()) > 1)
        process.send_signal(getattr(signal, name))
        _, said = process.communicate(timeout=60)
    saved = evolarium.load("run")
    assert process.returncode == 130
    assert f"saved at tick {saved.tick:,}" in said and "--plugin" in said
    assert_same_past(saved, start().step(saved.tick))


@needs_posix
def test_ctrl_c_while_compiling_ends_at_once():
    environment = os.environ | {"EVOLARIUM_CACHE": "cache"}
    with started(*EVOLARIUM, "run", "fishtank", env=environment, **PIPES) as process:
        wait_for(lambda: any(Path("cache").rglob("*-*")))
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "Interrupted.\n")
    assert (process.returncode, Path("evolarium-runs").exists()) == (130, False)


SIGNAL = "import signal, time\ndef press(*_): signal.raise_signal(signal.SIGINT)\n"


@pytest.mark.parametrize(
    "library",
    [
        "try: press()\nexcept KeyboardInterrupt: raise ImportError('half imported') from None",
        "class Dying: __del__ = press\nDying()\nfor _ in range(3000): time.sleep(0.01)",
    ],
    ids=["turned into another error", "dropped in a finaliser"],
)
def test_ctrl_c_that_a_library_mishandles_still_counts(library):
    Path("library.py").write_text(SIGNAL + library)
    done = subprocess.run([*EVOLARIUM, "run", "library.py"], text=True, **PIPES)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")


def test_a_signal_inside_an_exec_keeps_the_exit_status(tmp_path):
    (tmp_path / "stopped.py").write_text(
        "import signal, sys\n"
        "from evolarium import interrupts\n"
        "interrupts.take_signals()\n"
        "try:\n"
        "    exec('signal.raise_signal(signal.SIGTERM)')\n"
        "except KeyboardInterrupt:\n"
        "    sys.exit(130)\n"
    )
    assert subprocess.run([sys.executable, "-m", "stopped"], cwd=tmp_path).returncode == 130
