"""The lesson on species in short: two pupils, a few ticks, and a restart at another address."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "validation/lesson_species.py"


@pytest.mark.skipif(sys.platform != "linux", reason="It needs a second loopback address")
def test_everyone_keeps_their_runs_and_the_teacher_gets_the_table():
    options = ["--pupils", "2", "--ticks", "1200", "--watch", "0", "--hard"]
    done = subprocess.run([sys.executable, SCRIPT, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "handed 2 places back" in done.stdout and "a table of 4 runs" in done.stdout
