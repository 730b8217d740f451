"""Starts commands on a system, and checks what they answer."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from typing import Any

from systems import System

PATIENCE = 3600


@contextlib.contextmanager
def started(system: System, line: str) -> Iterator[subprocess.Popen[str]]:
    """In a process group of its own, which is what a terminal sends Ctrl-C to."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*system.evolarium, *shlex.split(line)]
    options = {"env": system.environment, "start_new_session": True, "errors": "replace"}
    with subprocess.Popen(command, **pipes, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def answer(system: System, line: str) -> dict[str, Any]:
    with started(system, f"{line} --json") as process:
        printed, said = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, f"`{line}` exited with {process.returncode}: {said}"
    return json.loads(printed)


def same(found: object, expected: object) -> None:
    assert found == expected, f"{found} is not {expected}"


def wait_for(condition: Callable[[], object], process: subprocess.Popen[str]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, f"It ended early: {process.communicate()[1]}"
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.1)


def press_ctrl_c(process: subprocess.Popen[str]) -> str:
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate(timeout=120)[1]
    assert (process.returncode, "Traceback" in said) == (130, False), (process.returncode, said)
    return said
