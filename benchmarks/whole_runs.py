"""Times examples as ABMFrameworksComparison does: whole runs of 100 ticks, from `make` on, in one process.

The working tree and the release take turns. Ark.jl is not run here, so the release stands in for it.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import NamedTuple

from commands import ROOT, release, sources, working_tree
from yardstick import TICKS

RUNS = 60


class Case(NamedTuple):
    label: str
    example: str
    released_example: str
    params: Mapping[str, int]
    release_over_ark: float
    """The release's speed over that of Ark.jl, as measured on the machine of docs/performance.md."""
    target: float
    """Times the speed of Ark.jl."""


class Run(NamedTuple):
    seconds: float
    """Of the CPU."""
    agent_steps: int
    counts: list[list[int]]
    """The living, the born and the dead of each species."""
    digest: str


def serve(file: str, params: Mapping[str, int]) -> None:
    """Answer each seed on the standard input with a `Run`."""
    import evolarium

    for seed in map(int, sys.stdin):
        evolarium.make(file, seed=RUNS + seed, params=params, threads=1).step(TICKS)  # It warms the caches.
        began = time.process_time()
        simulation = evolarium.make(file, seed=seed, params=params, threads=1).step(TICKS)
        seconds, world = time.process_time() - began, simulation.world
        counts = [[len(members), members.births, members.deaths] for members in world.species.values()]
        print(json.dumps(Run(seconds, world.agent_steps, counts, simulation.digest())), flush=True)


def _server(package: Path, file: Path, params: Mapping[str, int]) -> subprocess.Popen[str]:
    command = [sys.executable, __file__, str(file), json.dumps(params)]
    environment = os.environ | {"PYTHONPATH": str(package)}
    return subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def _ask(server: subprocess.Popen[str], seed: int) -> Run:
    assert server.stdin and server.stdout
    print(seed, file=server.stdin, flush=True)
    return Run(*json.loads(server.stdout.readline()))


def _rate(run: Run) -> float:
    return run.agent_steps / run.seconds


def meets_target(case: Case) -> bool:
    """Also prints how it went."""
    with (
        _server(release(), sources() / "examples" / case.released_example, case.params) as released,
        _server(working_tree(), ROOT / "examples" / case.example, case.params) as today,
    ):
        turns = [(_ask(released, seed), _ask(today, seed)) for seed in range(RUNS)]
    old_rate, new_rate = (median(map(_rate, runs)) for runs in zip(*turns, strict=True))
    over_ark = case.release_over_ark * new_rate / old_rate
    verdict = "met" if over_ark >= case.target else "MISSED"
    # Another example has other columns, and so another digest for the same history.
    outcome = attrgetter("digest" if case.example == case.released_example else "counts")
    if any(outcome(old) != outcome(new) for old, new in turns):
        verdict = "ANOTHER RESULT"
    print(
        f"{case.label}: {new_rate:,.0f} agent-steps a second, {new_rate / old_rate:.2f} times the release, "
        f"so about {over_ark:.2f} times Ark.jl. Target {case.target:g}: {verdict}",
        flush=True,
    )
    return verdict == "met"


def check(*cases: Case) -> None:
    """Measure them all, and exit with 1 on a miss."""
    missed = [case for case in cases if not meets_target(case)]
    sys.exit(bool(missed))


if __name__ == "__main__":
    serve(sys.argv[1], json.loads(sys.argv[2]))
