"""Real child processes for tests: commands, scripts, and a Dask cluster on loopback."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

EXAMPLES = Path(__file__).parents[2] / "examples"
POND = Path(__file__).parents[2] / "src/evolarium/authoring/pond.py"
"""The world that `evolarium new` writes."""
EVOLARIUM = (sys.executable, "-m", "evolarium")


def wait_for(condition, seconds=90):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.02)
    return value


def has_ended(process: psutil.Process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen([str(part) for part in command], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def dask_cluster(folder: Path, workers=2):
    """Yields the address, the scheduler's process and the workers', which run in an empty folder."""
    folder.mkdir()
    dask = (sys.executable, "-m", "dask")
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    quietly = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    contact = folder / "scheduler.json"

    def read_address():
        with contextlib.suppress(OSError, ValueError):
            return json.loads(contact.read_text())["address"]

    with contextlib.ExitStack() as running:
        scheduler = (*dask, "scheduler", *loopback, "--port", "0", "--scheduler-file", contact)
        process = running.enter_context(started(*scheduler, **quietly))
        address = wait_for(read_address)
        worker = (
            *dask,
            "worker",
            address,
            *loopback,
            "--no-nanny",
            "--nthreads",
            "1",
            "--local-directory",
            ".",
        )
        yield address, process, [running.enter_context(started(*worker, **quietly)) for _ in range(workers)]
