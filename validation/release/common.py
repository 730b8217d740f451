"""What the cases share. They use the commands and the public API alone, so that any version runs them."""

import contextlib
import hashlib
import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import evolarium
from evolarium.cli import execute

SHORT_TRIALS = {"gravitoids": {"trial.count": 2, "trial.cap": 60}}
Answer = dict[str, Any]


class Case(NamedTuple):
    name: str
    answer: Callable[[], Answer]
    write: Callable[[], object] | None = None
    """The release calls it first, for the files that `answer` opens."""


def command(line: str, *more: object) -> Any:
    """Its JSON. A warning is a failure: nothing that the release wrote should need one."""
    said, warned = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(warned):
        status = execute([*line.split(), *map(str, more), "--json"])
    if status or "Warning" in warned.getvalue():
        raise RuntimeError(f"`{line}` gave status {status}: {warned.getvalue()}")
    return json.loads(said.getvalue())


def columns(table: Any) -> Answer:
    return {
        name: hashlib.sha256(repr(table[name].to_pylist()).encode()).hexdigest()
        for name in table.column_names
    }


def state(simulation: evolarium.Simulation) -> Answer:
    """Without the last row of statistics, which later versions add for the tick that a run has reached."""
    stats = simulation.stats()
    earlier = stats.slice(0, sum(tick < simulation.tick for tick in stats["tick"].to_pylist()))
    return {"tick": simulation.tick, "digest": simulation.digest(), "stats": columns(earlier)}


def fresh(target: str | Path, ticks: int, threads: int = 1, **options: Any) -> Answer:
    return state(evolarium.make(target, seed=11, threads=threads, **options).step(ticks))
