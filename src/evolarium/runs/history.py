"""A run's past: statistics, births, deaths and earlier checkpoints, kept within a budget."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evolarium.engine.arrays import Array
from evolarium.engine.errors import InputError
from evolarium.engine.lifelog import BIRTH_COLUMNS, DEATH_COLUMNS
from evolarium.engine.world import World
from evolarium.runs.archive import Archive, read_archive
from evolarium.runs.ledger import Columns, Ledger, joined
from evolarium.runs.snapshot import Snapshot, unpack
from evolarium.runs.statistics import as_columns

log = logging.getLogger("evolarium")

MAX_CHECKPOINTS = 100
_SHARES = {"births": 0.5, "deaths": 0.15, "stats": 0.1, "checkpoints": 0.25}
_COUNTERS = {"stats": "tick", "births": "id", "deaths": None}
_MAX_PENDING_ROWS = 250_000


def counters(world: World[Any]) -> dict[str, int]:
    """Where each ledger ends for a world in this state."""
    deaths = sum(members.deaths for members in world.species.values())
    return {"stats": world.tick + 1, "births": world.next_id, "deaths": deaths}


class History:
    """The past of `world`. What the world has logged since the last `collect` counts as part of it."""

    def __init__(self, world: World[Any], budget_mb: int, *, from_start: bool) -> None:
        self._world, self._budget = world, budget_mb * 10**6
        ends = counters(world)
        self.ledgers = {
            name: Ledger(column, 0 if from_start else ends[name]) for name, column in _COUNTERS.items()
        }
        self.checkpoints: dict[int, Archive | Path] = {}
        """By tick."""
        self.new_statistics: list[dict[str, float]] = []
        self._pending_limit = min(_MAX_PENDING_ROWS, self._budget // 1000)
        self._announced: set[str] = set()

    @property
    def is_due(self) -> bool:
        """Whether enough has been logged to be worth collecting."""
        return len(self._world.birth_log) + 16 * len(self.new_statistics) > self._pending_limit

    @property
    def may_soon_drop(self) -> bool:
        return any(
            self.ledgers[name].size > self._budget * _SHARES[name] / 2 for name in ("births", "deaths")
        )

    def _pending(self, name: str) -> Columns:
        if name == "stats":
            return as_columns(self.new_statistics)
        world = self._world
        rows, names = (
            (world.birth_log.rows, BIRTH_COLUMNS)
            if name == "births"
            else (world.death_log.rows, DEATH_COLUMNS)
        )
        return dict(zip(names, rows.T.copy(), strict=True))

    def collect(self) -> None:
        for name, end in counters(self._world).items():
            self.ledgers[name].append(self._pending(name), end)
        self._world.birth_log.clear()
        self._world.death_log.clear()
        self.new_statistics.clear()

    def parts(self, name: str, since: int = 0) -> Iterator[Columns]:
        """ "stats", "births" or "deaths", a stretch at a time, from `since` on that ledger's counter."""
        yield from self.ledgers[name].parts(since)
        pending, column = self._pending(name), _COUNTERS[name]
        if pending:
            first = (
                np.searchsorted(pending[column], since) if column else max(0, since - self.ledgers[name].end)
            )
            yield {label: values[first:] for label, values in pending.items()}

    def table(self, name: str, since: int = 0) -> Columns:
        return joined(list(self.parts(name, since)))

    def read_checkpoint(self, tick: int) -> Archive:
        stored = self.checkpoints[tick]
        return read_archive(stored) if isinstance(stored, Path) else stored

    def anchor(self) -> Snapshot | None:
        """The oldest state with every later birth and death on record. None if the record is whole."""
        starts = {name: self.ledgers[name].whole_from for name in ("births", "deaths")}
        if not any(starts.values()):
            return None
        for tick in sorted(self.checkpoints):
            try:
                snapshot = unpack(self.read_checkpoint(tick))
            except InputError:
                continue
            if all(counters(snapshot.world)[name] >= start for name, start in starts.items()):
                return snapshot
        raise LookupError("No checkpoint has a whole pedigree after it.")

    def trim(self) -> list[Path]:
        """Keep to the budget. Returns the checkpoint files that are no longer wanted."""
        shares = {name: int(self._budget * share) for name, share in _SHARES.items()}
        if self.ledgers["stats"].thin(shares["stats"]):
            self._announce("older statistics are being thinned out")
        if any([self.ledgers[name].drop_oldest(shares[name]) for name in ("births", "deaths")]):  # noqa: C419
            self._announce("the oldest births are being dropped, and verdicts will cover the later span")
        sizes = {tick: _checkpoint_size(stored) for tick, stored in self.checkpoints.items()}
        unwanted = []
        while len(sizes) > 3 and (
            len(sizes) > MAX_CHECKPOINTS or sum(sizes.values()) > shares["checkpoints"]
        ):
            tick = _least_missed(sorted(sizes))
            del sizes[tick]
            unwanted.append(self.checkpoints.pop(tick))
        return [stored for stored in unwanted if isinstance(stored, Path)]

    def _announce(self, what: str) -> None:
        if what not in self._announced:
            self._announced.add(what)
            log.warning(f"History has reached its budget (history_mb = {self._budget // 10**6}): {what}.")

    def to_arrays(self) -> tuple[dict[str, int], dict[str, Array]]:
        """Where each ledger starts and its columns, for a file that holds a whole simulation."""
        starts = {name: 0 if name == "stats" else ledger.whole_from for name, ledger in self.ledgers.items()}
        tables = {name: self.table(name, start) for name, start in starts.items()}
        return starts, {
            f"{name}/{label}": column for name in tables for label, column in tables[name].items()
        }

    def take_arrays(self, starts: Mapping[str, int], arrays: Mapping[str, Array]) -> None:
        for name, end in counters(self._world).items():
            prefix = name + "/"
            columns = {
                key.removeprefix(prefix): values for key, values in arrays.items() if key.startswith(prefix)
            }
            self.ledgers[name] = Ledger(_COUNTERS[name], int(starts[name]))
            self.ledgers[name].append(columns, end)


def _checkpoint_size(stored: Archive | Path) -> int:
    return (stored.stat().st_size if stored.exists() else 0) if isinstance(stored, Path) else stored.size


def _least_missed(ticks: list[int]) -> int:
    """The checkpoint that leaves the smallest gap for its age. The first and the newest two stay."""

    def gap_for_age(position: int) -> float:
        return (ticks[position + 1] - ticks[position - 1]) / (ticks[-1] - ticks[position])

    return ticks[min(range(1, len(ticks) - 2), key=gap_for_age)]
