"""Times whole commands, as a user runs them, in the working tree and in the last release."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "validation" / "release"))


@cache
def release() -> Path:
    """The folder that holds the release's package."""
    from check import RELEASE, installed

    return installed(RELEASE)[1]


def sources() -> Path:
    """The release's checkout."""
    return release().with_name("source")


@cache
def working_tree() -> Path:
    """With its bytecode, which pip gives to every installed package, the release too."""
    compileall.compile_dir(ROOT / "src", quiet=1)
    return ROOT / "src"


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    printed: Any


def megabytes(usage: Any) -> float:
    return float(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def timed(package: Path, *arguments: object, **variables: str) -> Timed:
    """From the interpreter's start to its exit, by the wall clock."""
    command = [sys.executable, "-m", "evolarium", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(package)} | variables
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, status
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        output.seek(0)
        return Timed(seconds, megabytes(usage), json.load(output) if "--json" in arguments else None)


class Stretch(NamedTuple):
    """The ticks between the end of a short run and the end of a long one."""

    world: str | Path
    short: int
    long: int
    settings: Sequence[str] = ()


class Rate(NamedTuple):
    agent_steps: float
    """In a second."""
    individuals: float
    megabytes: float
    digest: str


def run(package: Path, stretch: Stretch, ticks: int, threads: int = 1) -> Timed:
    settings = [word for setting in stretch.settings for word in ("--set", setting)]
    return timed(
        package,
        "run",
        stretch.world,
        "--seed=1",
        f"--ticks={ticks}",
        f"--threads={threads}",
        *settings,
        "--json",
    )


def rate(package: Path, stretch: Stretch, threads: int = 1) -> Rate:
    short, long = (run(package, stretch, ticks, threads) for ticks in (stretch.short, stretch.long))
    steps = long.printed["agent_steps"] - short.printed["agent_steps"]
    individuals = steps / (stretch.long - stretch.short)
    return Rate(steps / (long.seconds - short.seconds), individuals, long.megabytes, long.printed["digest"])
