"""A run's past: statistics, births, deaths and earlier checkpoints, kept within a budget."""

import contextlib
import logging
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from evolarium.engine.model.birth_log import BIRTH_COLUMNS, DEATH_COLUMNS
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.runs.checkpoints import Checkpoints, HistoryFiles
from evolarium.runs.pruning import Ancestors, ancestor_files
from evolarium.runs.statistics import as_columns
from evolarium.storage.archive import Archive
from evolarium.storage.chunked_table import ChunkedTable, Columns, TableFiles, joined, row_count
from evolarium.storage.files import delete

log = logging.getLogger("evolarium")

_SHARES = {"births": 0.5, "deaths": 0.15, "stats": 0.1, "checkpoints": 0.25}
_COUNTERS = {"stats": "tick", "births": "id", "deaths": None}
_MAX_PENDING_ROWS = 250_000
VITAL_TABLES = ("births", "deaths")
COLUMNS = {"stats": ("tick",), "births": BIRTH_COLUMNS, "deaths": DEATH_COLUMNS}
"""Those that each table is sure to have."""
_CHECKPOINTS_IN_BUDGET = 16
"""Near the budget, a checkpoint is taken so many times while the births fill it once."""


def counters(world: World[Any]) -> dict[str, int]:
    """Where each table ends for a world in this state."""
    deaths = sum(members.deaths for members in world.species.values())
    return {"stats": world.tick + 1, "births": world.next_id, "deaths": deaths}


def table_files(files: HistoryFiles, name: str) -> TableFiles:
    return files.table(name, COLUMNS[name])


def no_rows(name: str) -> Columns:
    return {label: np.empty(0, np.int64) for label in COLUMNS[name]}


def logged_rows(world: World[Any], name: str) -> Columns:
    logged = world.birth_log if name == "births" else world.death_log
    return dict(zip(COLUMNS[name], logged.rows.T.copy(), strict=True))


class History:
    """The past of `world`. What the world has logged since the last `collect` counts as part of it."""

    def __init__(self, world: World[Any], budget_mb: int, *, from_start: bool) -> None:
        self.world, self._budget = world, budget_mb * 10**6
        ends = counters(world)
        self.tables = {
            name: ChunkedTable(column, int(self._budget * _SHARES[name]), 0 if from_start else ends[name])
            for name, column in _COUNTERS.items()
        }
        self.ancestors = Ancestors(self.tables)
        self.checkpoints = Checkpoints()
        self.is_stored = False
        self.new_statistics: list[dict[str, float]] = []
        self._pending_limit = min(_MAX_PENDING_ROWS, self._budget // 1000)
        self._announced: set[str] = set()
        self._births_since_checkpoint = 0
        self._read_from: HistoryFiles | None = None

    @property
    def is_due(self) -> bool:
        """Whether enough has been logged to be worth collecting."""
        return len(self.world.birth_log) + 16 * len(self.new_statistics) > self._pending_limit

    @property
    def needs_checkpoint(self) -> bool:
        """Whether old births may soon go, so that what is left will need a state to start from."""
        size = self._births_since_checkpoint * len(BIRTH_COLUMNS) * 8
        return size > self.tables["births"].budget / _CHECKPOINTS_IN_BUDGET and self.ancestors.fill() > 0.5

    def add_checkpoint(self, stored: Archive | HistoryFiles) -> None:
        """Of the present tick."""
        self.checkpoints[self.world.tick], self._births_since_checkpoint = stored, 0

    def _pending(self, name: str) -> Columns:
        if name == "stats":
            return as_columns(self.new_statistics) or no_rows(name)
        return logged_rows(self.world, name)

    def collect(self) -> None:
        ends = counters(self.world)
        self._births_since_checkpoint += len(self.world.birth_log)
        for name, taken in zip(VITAL_TABLES, self.world.take_logs(), strict=True):
            self.tables[name].append(dict(zip(COLUMNS[name], taken, strict=True)), ends[name])
        # A stretch with no births shows that none is missing. One with no statistics would lack columns.
        if self.new_statistics:
            self.tables["stats"].append(self._pending("stats"), ends["stats"])
            self.new_statistics.clear()

    def forget_latest(self) -> None:
        """Drop what has not been collected."""
        self.world.take_logs()
        self.new_statistics.clear()

    def parts(self, name: str, since: int = 0, *, newest_first: bool = False) -> Iterator[Columns]:
        """The rows of "stats", "births" or "deaths" from `since` on its counter, a stretch at a time."""
        table = self.tables[name]
        stored = table.parts(since, newest_first=newest_first)
        pending = [table.cut(self._pending(name), table.end, since, counters(self.world)[name])]
        return filter(row_count, chain(pending, stored) if newest_first else chain(stored, pending))

    def births_within(self, ids: range) -> Iterator[Columns]:
        """Those that are still on record, a stretch at a time and newest first."""
        self.follow_writer()
        self.collect()
        recent, ancestors = self.tables["births"], self.ancestors.tables["births"]
        recent_from = max(ids.start, ancestors.end) if ancestors.first < ancestors.end else ids.start
        for table, since in ((recent, recent_from), (ancestors, ids.start)):
            yield from table.up_to(min(ids.stop, table.end)).parts(since, newest_first=True)

    def table(self, name: str, since: int = 0) -> Columns:
        return joined([no_rows(name), *self.parts(name, since)])

    def attach(self, files: HistoryFiles) -> None:
        """Take up what a run's folder holds up to the world's tick."""
        stored = Checkpoints(dict.fromkeys(files.checkpoint_ticks(), files))
        self.checkpoints = stored.up_to(self.world.tick)
        for name, table in self.tables.items():
            table.attach(table_files(files, name))
        self._read_from = files
        self._attach_ancestors(files)

    def _attach_ancestors(self, files: HistoryFiles) -> None:
        self.ancestors = Ancestors(self.tables)
        for name, table in self.ancestors.tables.items():
            table.attach(ancestor_files(files, name))

    def follow_writer(self) -> None:
        """The run that this was read from may have been pruned since."""
        with contextlib.suppress(InputError):  # Its folder holds another run by now, as reading will tell.
            if files := self._read_from:
                has_changed = [self.tables[name].follow_writer() for name in VITAL_TABLES]
                if any(has_changed):
                    self._attach_ancestors(files)

    def change_owner(self, files: HistoryFiles) -> None:
        """Go on with the attached folder, now as its writer."""
        self.checkpoints = Checkpoints(dict.fromkeys(self.checkpoints, files))
        for name, table in self.tables.items():
            table.change_owner(table_files(files, name))
        for name, table in self.ancestors.tables.items():
            table.change_owner(ancestor_files(files, name))

    def store(self, files: HistoryFiles) -> None:
        """Write the tables to a run's folder. From then on, its writer adds the checkpoints and trims."""
        self.is_stored, self._read_from = True, None
        self.collect()
        # Ancestors first, since the full tables delete the files that they were taken from.
        for name, table in self.ancestors.tables.items():
            table.store(ancestor_files(files, name))
        for name, table in self.tables.items():
            table.store(table_files(files, name))

    def delete_later_ancestors(self, files: HistoryFiles) -> None:
        """Those that a kill or a lost checkpoint has left. They are picked again, for the lines of then."""
        for name, table in self.ancestors.tables.items():
            folder = ancestor_files(files, name)
            for span in folder.spans():
                if span.end > table.end:
                    delete(folder.file(span))

    def earlier(self, world: World[Any]) -> "History":
        """The past of `world`, which is this one's as it once was. Only what has been collected counts."""
        history = History(world, self._budget // 10**6, from_start=False)
        history.tables = {name: self.tables[name].up_to(end) for name, end in counters(world).items()}
        history.ancestors = self.ancestors.earlier(history.tables)
        history.checkpoints = self.checkpoints.up_to(world.tick)
        history._read_from = self._read_from
        return history

    def whole_size(self, name: str) -> int:
        """The bytes of all "births" or "deaths" that there have been."""
        rows = sum(members.deaths for members in self.world.species.values())
        if name == "births":
            rows += sum(map(len, self.world.species.values()))
        return rows * len(COLUMNS[name]) * 8

    @property
    def lacks_what_would_fit(self) -> bool:
        """Whether its pedigree is cut short, though the budget would hold all of it."""
        fits = all(self.whole_size(name) <= self.tables[name].budget for name in VITAL_TABLES)
        return fits and any(self.whole_from().values())

    def whole_from(self) -> dict[str, int]:
        """For births and deaths, the value of the counter from which no row is missing."""
        return {name: self.tables[name].whole_from for name in VITAL_TABLES}

    def trim(self) -> list[int]:
        """Keep to the budget. Returns the ticks of the checkpoints that are no longer wanted."""
        if self.tables["stats"].thin():
            self._announce("statistics are being thinned out")
        while self.ancestors.fill() > 1 and self._prune():
            self._announce("the oldest lines that have died out are being dropped")
        return self.checkpoints.thin(self._budget * _SHARES["checkpoints"], self._needed_checkpoints)

    def _prune(self) -> bool:
        """Give up the least that helps. Returns whether the full tables have become shorter."""
        self.collect()
        self.follow_writer()
        self._read_from = None  # From here on its ancestors are its own.
        ancestors, before = self.ancestors, self.whole_from()
        living = [members.gene_pool().id for members in self.world.species.values()]
        ticks, cuts = sorted(self.checkpoints), ancestors.cuts()
        # A replay starts from a checkpoint, so the lines of those alive at each are kept while they fit.
        for saved in (ticks, ticks[-2:]):
            ancestors.prune(np.concatenate([*living, *self.checkpoints.gene_pools(saved)]), cuts)
            if ancestors.tables["births"].size <= ancestors.room:
                break
        else:
            self._drop_oldest_ancestors()
        return self.whole_from() != before

    def _drop_oldest_ancestors(self) -> None:
        """Up to the first checkpoint after which they fit, or the last that leaves a span to test."""
        births, ticks = self.ancestors.tables["births"], sorted(self.checkpoints)
        fitting = self.checkpoints.since({"births": births.start_of_last(self.ancestors.room)})
        for tick in reversed(ticks[: len(ticks) - len(fitting) + 1]):
            start = self.checkpoints.counters(tick)
            if self._is_testable_since(start["births"]):
                if tick and start["births"] > births.first:
                    self.ancestors.drop_before(start)
                    self._announce("the oldest ancestors are being dropped too, so verdicts start later")
                return

    def _is_testable_since(self, first_id: int) -> bool:
        """Whether most of the living were born since, in every species that has bred since."""
        species = self.world.species.values()
        shares = [np.mean(members.id >= first_id) for members in species if (members.id >= first_id).any()]
        return first_id >= 0 and (bool(min(shares, default=0) > 0.5) or not any(species))

    def _needed_checkpoints(self) -> list[int]:
        """Those that the full record and the ancestors start from, and the one that ancestors will next."""
        is_crowded = self.ancestors.tables["births"].size > self.ancestors.room / 2
        for_ancestors = self.checkpoints.since(self.ancestors.reach())[: 2 if is_crowded else 1]
        return self.checkpoints.since(self.whole_from())[:1] + for_ancestors

    def _announce(self, what: str) -> None:
        if what not in self._announced:
            self._announced.add(what)
            log.warning(f"History has reached its budget (history_mb = {self._budget // 10**6}): {what}.")
