"""Kills runs at random moments, in mid-write too, and checks that each resumes as if nothing had happened.

    python validation/faults.py [--kills 200] [--seed 1000]

The seed fixes the worlds and the plan of the kills; just where each lands is up to the machine.
"""

import argparse
import collections
import contextlib
import dataclasses
import io
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

import evolarium
from evolarium.arrays import Array
from evolarium.cli import execute
from evolarium.runs.folder.reader import RunFolder
from evolarium.settings.config import resolve
from evolarium.storage.files import PARTIAL_SUFFIX

CHECKPOINTS = 50
"""In each run: enough for its tables' small files to be merged on the way."""
AMPLE_MB = 1000
WORLDS = {
    "strangeworld, pruned": (12_000, 1, ""),
    "gravitoids": (2000, AMPLE_MB, "trial = { count = 2, cap = 150 }"),
    "fishtank": (500, AMPLE_MB, ""),
    "origins": (500, AMPLE_MB, ""),
    "strangeworld": (500, AMPLE_MB, ""),
}
"""Ticks, history budget and parameters. The ships' trials are short, so that generations pass."""
CONFIG = """
world = "{world}"
seed = {seed}
ticks = {ticks}
checkpoint_every = {every}
history_mb = {history_mb}
[params]
{params}
[[schedule]]
tick = {change_at}
set = {{ "mutation.rate" = 0.05 }}
"""


def carry_out(*words: object) -> None:
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        status = execute(list(map(str, words)))
    if status or "damaged" in said.getvalue():
        raise AssertionError(f"{words[0]} exited with {status}: {said.getvalue()}")


def differences(found: evolarium.Simulation, expected: evolarium.Simulation) -> list[str]:
    """`expected` has dropped nothing. A pruned run has its newest rows, and all ancestors of the living."""
    living = np.concatenate([members.gene_pool().id for members in expected.world.species.values()])
    lines, all_lines = (one.pedigree(ancestors_of=living, with_deaths=True) for one in (found, expected))
    tables = {
        "ancestors": (lines.births, all_lines.births),
        "their deaths": (lines.deaths, all_lines.deaths),
    }
    is_pruned = found.settings.history_mb < AMPLE_MB
    for name in ("births", "deaths") if is_pruned else ("births", "deaths", "stats"):
        since = found.history.tables[name].first if is_pruned else 0
        tables[name] = found.history.table(name), expected.history.table(name, since)
    differing = [name for name, (got, wanted) in tables.items() if as_bytes(got) != as_bytes(wanted)]
    return differing + ([] if found.digest() == expected.digest() else ["digest"])


def as_bytes(table: Mapping[str, Array]) -> dict[str, bytes]:
    return {label: values.tobytes() for label, values in table.items()}


def is_writing(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        return any(folder.rglob(f"*{PARTIAL_SUFFIX}"))
    return False


def kill(words: list[object], folder: Path, tick: int, delay: float | None) -> bool:
    """Kill a command `delay` after it saves `tick` or, with none, in its next write. False if it ended."""
    command = [sys.executable, "-m", "evolarium", *map(str, words), "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as victim:

        def wait_until(condition: Callable[[], bool], pause: float) -> None:
            while victim.poll() is None and not condition():
                time.sleep(pause)

        try:
            wait_until(
                lambda: folder.exists() and max(RunFolder(folder).checkpoints(), default=-1) >= tick, 0.003
            )
            if delay is None:
                wait_until(lambda: is_writing(folder), 0.0001)
            else:
                time.sleep(delay)
            status = victim.poll()
        finally:
            victim.kill()
        if status:
            raise AssertionError(f"{words[0]} exited with {status}: {victim.communicate()[1]}")
    return status is None


class Trials:
    """The kills of one world's runs."""

    def __init__(self, world: str, place: Path, chance: random.Random) -> None:
        self.place, self.chance = place, chance
        self.ticks, history_mb, params = WORLDS[world]
        self.config, self.whole = place / "config.toml", place / "whole"
        self.survivor = place / "survivor"
        """What the last kill left, for a `resume` to be killed in."""
        place.mkdir()
        self.config.write_text(
            CONFIG.format(
                world=world.partition(",")[0],
                history_mb=history_mb,
                seed=chance.randrange(1000, 10**6),
                ticks=self.ticks,
                every=self.ticks // CHECKPOINTS,
                params=params,
                change_at=chance.randrange(self.ticks),
            )
        )
        ample = dataclasses.replace(resolve(self.config), history_mb=AMPLE_MB)
        self.expected = evolarium.Simulation.start(ample).step(self.ticks)
        carry_out("run", self.config, "--out", self.whole)

    def kill_once(self, command: str) -> tuple[str, bool] | None:
        """The command that was killed, and whether in mid-write. None if it ended first."""
        folder, chance = self.place / "victim", self.chance
        shutil.rmtree(folder, ignore_errors=True)
        first, last = -1, self.ticks
        if command == "resume" and RunFolder(self.survivor).is_run:
            first = max(RunFolder(self.survivor.rename(folder)).checkpoints(), default=-1) + 1
            words: list[object] = ["resume", folder]
        elif command == "fork":
            last = chance.randrange(self.ticks)
            words = ["fork", self.whole, "--out", folder, "--at", last]
        else:
            words = ["run", self.config, "--out", folder]
        # One in five comes as early as can be, while the folder is being made or taken up.
        tick = first if chance.random() < 0.2 else chance.randint(first, max(first, last))
        if not kill(words, folder, tick, chance.choice([None, chance.uniform(0, 0.03)])):
            return None
        was_writing = is_writing(folder)
        shutil.rmtree(self.survivor, ignore_errors=True)
        shutil.copytree(folder, self.survivor)
        if not RunFolder(folder).is_run:  # Too early for there to be a run, so the same command must work.
            carry_out(*words)
        carry_out("resume", folder)
        if differing := differences(evolarium.load(folder), self.expected):
            raise AssertionError(f"After a kill of {words[0]} near tick {tick}, these differ: {differing}")
        if is_writing(folder):
            raise AssertionError("A half-written file was left behind.")
        return str(words[0]), was_writing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    failures = 0
    with tempfile.TemporaryDirectory() as place:
        for number, world in enumerate(WORLDS):
            trials, killed, in_mid_write = Trials(world, Path(place, world), chance), collections.Counter(), 0
            while killed.total() < len(range(number, options.kills, len(WORLDS))):
                try:
                    if result := trials.kill_once(chance.choice(["run", "run", "resume", "resume", "fork"])):
                        killed[result[0]] += 1
                        in_mid_write += result[1]
                except AssertionError as error:
                    print(f"FAILED, {world}: {error}", flush=True)
                    killed["failed"] += 1
            failures += killed["failed"]
            commands = ", ".join(f"{count} {command}" for command, count in sorted(killed.items()))
            print(f"{world}: {killed.total()} kills ({commands}), {in_mid_write} in mid-write", flush=True)
    print(f"{options.kills - failures} of {options.kills} resumed to the same digest and history.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
