"""A run's past: statistics, births, deaths and earlier checkpoints, kept within a budget."""

import contextlib
import logging
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.ancestors import AncestorSearch, is_among, named_in, youngest_lacking
from evolarium.arrays import Array
from evolarium.engine.model.birth_log import BIRTH_COLUMNS, DEATH_COLUMNS
from evolarium.engine.state import digest
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.runs.checkpoints import Checkpoints
from evolarium.runs.folder.handle import Home
from evolarium.runs.layout import RunLayout
from evolarium.runs.pruning import Ancestors, ancestors_folder, numbered
from evolarium.runs.snapshot import Snapshot, unpack
from evolarium.runs.statistics import as_columns
from evolarium.storage.archive import Archive
from evolarium.storage.chunked_table import ChunkedTable, Columns, joined, row_count, selected
from evolarium.storage.files import delete
from evolarium.storage.table_folder import TableFolder

log = logging.getLogger("evolarium")

_SHARES = {"births": 0.5, "deaths": 0.15, "stats": 0.1, "checkpoints": 0.25}
_COUNTERS = {"stats": "tick", "births": "id", "deaths": None}
_MAX_PENDING_ROWS = 250_000
_LINEAGE = ("births", "deaths")
COLUMNS = {"stats": ("tick",), "births": BIRTH_COLUMNS, "deaths": DEATH_COLUMNS}
"""Those that each table is sure to have."""
_CHECKPOINTS_IN_BUDGET = 16
"""Near the budget, a checkpoint is taken so many times while the births fill it once."""


class VitalRecords(NamedTuple):
    """Births and deaths since `anchor` or, with none, since the start."""

    anchor: Snapshot | None
    births: Columns
    deaths: Columns


def counters(world: World[Any]) -> dict[str, int]:
    """Where each table ends for a world in this state."""
    deaths = sum(members.deaths for members in world.species.values())
    return {"stats": world.tick + 1, "births": world.next_id, "deaths": deaths}


def table_folder(home: Home, name: str) -> TableFolder:
    return TableFolder(home, name, COLUMNS[name])


def _no_rows(name: str) -> Columns:
    return {label: np.empty(0, np.int64) for label in COLUMNS[name]}


def _logged(world: World[Any], name: str) -> Columns:
    logged = world.birth_log if name == "births" else world.death_log
    return dict(zip(COLUMNS[name], logged.rows.T.copy(), strict=True))


def _founding(start: Snapshot) -> World[Any] | None:
    """The world of a checkpoint at tick 0, made again for its logs. None if it comes out otherwise."""
    settings = start.settings
    world = settings.world_type(settings.params, settings.seed).start(settings.genes)
    with contextlib.suppress(InputError):
        for _, changes in (change for change in settings.schedule if change.tick == 0):
            world.change(changes)
        for event in start.events:
            event.apply(world)
    return world if digest(world) == digest(start.world) else None


def _with_founders(start: Snapshot, births: Columns, deaths: Columns) -> VitalRecords:
    """A pedigree that lacks only tick 0 is as good as whole."""
    if (world := _founding(start)) is None:
        return VitalRecords(start, births, deaths)
    first_deaths = next(numbered([_logged(world, "deaths")], 0))
    return VitalRecords(
        None,
        joined([_logged(world, "births"), births]),
        joined([{label: first_deaths[label] for label in deaths}, deaths]),
    )


class History:
    """The past of `world`. What the world has logged since the last `collect` counts as part of it."""

    def __init__(self, world: World[Any], budget_mb: int, *, from_start: bool) -> None:
        self._world, self._budget = world, budget_mb * 10**6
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
        self._read_from: Home | None = None

    @property
    def is_due(self) -> bool:
        """Whether enough has been logged to be worth collecting."""
        return len(self._world.birth_log) + 16 * len(self.new_statistics) > self._pending_limit

    @property
    def needs_checkpoint(self) -> bool:
        """Whether old births may soon go, so that what is left will need a state to start from."""
        size = self._births_since_checkpoint * len(BIRTH_COLUMNS) * 8
        return size > self.tables["births"].budget / _CHECKPOINTS_IN_BUDGET and self.ancestors.fill() > 0.5

    def add_checkpoint(self, stored: Archive | Home) -> None:
        """Of the present tick."""
        self.checkpoints[self._world.tick], self._births_since_checkpoint = stored, 0

    def _pending(self, name: str) -> Columns:
        if name == "stats":
            return as_columns(self.new_statistics) or _no_rows(name)
        return _logged(self._world, name)

    def collect(self) -> None:
        ends = counters(self._world)
        self._births_since_checkpoint += len(self._world.birth_log)
        for name, taken in zip(_LINEAGE, self._world.take_logs(), strict=True):
            self.tables[name].append(dict(zip(COLUMNS[name], taken, strict=True)), ends[name])
        # A stretch with no births shows that none is missing. One with no statistics would lack columns.
        if self.new_statistics:
            self.tables["stats"].append(self._pending("stats"), ends["stats"])
            self.new_statistics.clear()

    def forget_latest(self) -> None:
        """Drop what has not been collected."""
        self._world.take_logs()
        self.new_statistics.clear()

    def parts(self, name: str, since: int = 0, *, newest_first: bool = False) -> Iterator[Columns]:
        """The rows of "stats", "births" or "deaths" from `since` on its counter, a stretch at a time."""
        table = self.tables[name]
        stored = table.parts(since, newest_first=newest_first)
        pending = [table.cut(self._pending(name), table.end, since, counters(self._world)[name])]
        return filter(row_count, chain(pending, stored) if newest_first else chain(stored, pending))

    def table(self, name: str, since: int = 0) -> Columns:
        return joined([_no_rows(name), *self.parts(name, since)])

    def attach(self, home: Home) -> None:
        """Take up what a run's folder holds up to the world's tick."""
        stored = Checkpoints(dict.fromkeys(RunLayout(home.path).checkpoints(), home))
        self.checkpoints = stored.up_to(self._world.tick)
        for name, table in self.tables.items():
            table.attach(table_folder(home, name))
        self._read_from = home
        self._attach_ancestors(home)

    def _attach_ancestors(self, home: Home) -> None:
        self.ancestors = Ancestors(self.tables)
        for name, table in self.ancestors.tables.items():
            table.attach(ancestors_folder(home, name))

    def _follow_writer(self) -> None:
        """The run that this was read from may have been pruned since."""
        with contextlib.suppress(InputError):  # Its folder holds another run by now, as reading will tell.
            if home := self._read_from:
                has_changed = [self.tables[name].follow_writer() for name in _LINEAGE]
                if any(has_changed):
                    self._attach_ancestors(home)

    def change_home(self, home: Home) -> None:
        """Go on with the attached folder, now as its writer."""
        self.checkpoints = Checkpoints(dict.fromkeys(self.checkpoints, home))
        for name, table in self.tables.items():
            table.change_owner(table_folder(home, name))
        for name, table in self.ancestors.tables.items():
            table.change_owner(ancestors_folder(home, name))

    def store(self, home: Home) -> None:
        """Write the tables to a run's folder. From then on, its writer adds the checkpoints and trims."""
        self.is_stored, self._read_from = True, None
        self.collect()
        # Ancestors first, since the full tables delete the files that they were taken from.
        for name, table in self.ancestors.tables.items():
            table.store(ancestors_folder(home, name))
        for name, table in self.tables.items():
            table.store(table_folder(home, name))

    def delete_later_ancestors(self, home: Home) -> None:
        """Those that a kill or a lost checkpoint has left. They are picked again, for the lines of then."""
        for name, table in self.ancestors.tables.items():
            folder = ancestors_folder(home, name)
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
        rows = sum(kind.deaths + len(kind) * (name == "births") for kind in self._world.species.values())
        return rows * len(COLUMNS[name]) * 8

    @property
    def lacks_what_would_fit(self) -> bool:
        """Whether its pedigree is cut short, though the budget would hold all of it."""
        fits = all(self.whole_size(name) <= self.tables[name].budget for name in _LINEAGE)
        return fits and any(self._whole_from().values())

    def lineage(
        self,
        now: Archive,
        ancestors_of: Array | None = None,
        most_lives: int | None = None,
        *,
        with_deaths: bool = False,
    ) -> VitalRecords:
        """As far back as the record has no gap. `now` is the world's present state, the last resort."""
        while True:
            self._follow_writer()
            known = self._whole_from(), self.ancestors.reach()
            if ancestors_of is None:
                records = self._everybody(now, most_lives)
            else:
                records = self._lines(now, ancestors_of, with_deaths)
            if known == (self._whole_from(), self.ancestors.reach()):  # Or reading came upon a damaged file.
                break
        if records.anchor and records.anchor.world.tick == 0:
            return _with_founders(records.anchor, records.births, records.deaths)
        return records

    def _everybody(self, now: Archive, most_lives: int | None) -> VitalRecords:
        starts = self._whole_from()
        if most_lives is not None:
            starts["deaths"] = max(starts["deaths"], counters(self._world)["deaths"] - most_lives)
        anchor = self._anchor(starts, now) if any(starts.values()) else None
        since = counters(anchor.world) if anchor else starts
        return VitalRecords(anchor, *(self.table(name, since[name]) for name in _LINEAGE))

    def _lines(self, now: Archive, ids: Array, with_deaths: bool) -> VitalRecords:
        starts = self.ancestors.reach() | ({} if with_deaths else {"deaths": 0})
        while True:
            anchor = self._anchor(starts, now) if any(starts.values()) else None
            since, search = counters(anchor.world) if anchor else starts, AncestorSearch(ids)
            parts = chain(
                self.parts("births", since["births"], newest_first=True),
                self.ancestors.tables["births"].parts(since["births"], newest_first=True),
            )
            newest_first = [selected(part, search.among(part)) for part in parts]
            births = joined([_no_rows("births"), *reversed(newest_first)])
            lacking = youngest_lacking(births, ids[ids < self._world.next_id])
            if lacking < since["births"]:
                break
            starts["births"] = lacking + 1  # At an earlier tick, some of whose lines have since died out.
        deaths = self._deaths_of(births, ids, since["deaths"]) if with_deaths else _no_rows("deaths")
        return VitalRecords(anchor, births, deaths)

    def _deaths_of(self, births: Columns, ids: Array, since: int) -> Columns:
        named = np.union1d(named_in([births]), ids)
        first = max(since, self.tables["deaths"].whole_from)
        parts = chain(
            numbered([_no_rows("deaths")], 0),
            self.ancestors.tables["deaths"].parts(since),
            numbered(self.parts("deaths", first), first),
        )
        return joined([selected(part, is_among(part["id"], named)) for part in parts])

    def _whole_from(self) -> dict[str, int]:
        return {name: self.tables[name].whole_from for name in _LINEAGE}

    def _anchor(self, starts: Mapping[str, int], now: Archive) -> Snapshot:
        for tick in sorted(self.checkpoints):
            try:
                snapshot = unpack(self.checkpoints.read(tick), 1, type(self._world))
            except InputError:
                continue
            is_whole = all(counters(snapshot.world)[name] >= start for name, start in starts.items())
            if is_whole and (tick or _founding(snapshot)):
                return snapshot
        return unpack(now, 1, type(self._world))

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
        self._follow_writer()
        self._read_from = None  # From here on its ancestors are its own.
        ancestors, before = self.ancestors, self._whole_from()
        living = [members.gene_pool().id for members in self._world.species.values()]
        ticks, cuts = sorted(self.checkpoints), ancestors.cuts()
        # A replay starts from a checkpoint, so the lines of those alive at each are kept while they fit.
        for saved in (ticks, ticks[-2:]):
            ancestors.prune(np.concatenate([*living, *self.checkpoints.gene_pools(saved)]), cuts)
            if ancestors.tables["births"].size <= ancestors.room:
                break
        else:
            self._drop_oldest_ancestors()
        return self._whole_from() != before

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
        species = self._world.species.values()
        shares = [np.mean(members.id >= first_id) for members in species if (members.id >= first_id).any()]
        return first_id >= 0 and (bool(min(shares, default=0) > 0.5) or not any(species))

    def _needed_checkpoints(self) -> list[int]:
        """Those that the full record and the ancestors start from, and the one that ancestors will next."""
        is_crowded = self.ancestors.tables["births"].size > self.ancestors.room / 2
        for_ancestors = self.checkpoints.since(self.ancestors.reach())[: 2 if is_crowded else 1]
        return self.checkpoints.since(self._whole_from())[:1] + for_ancestors

    def _announce(self, what: str) -> None:
        if what not in self._announced:
            self._announced.add(what)
            log.warning(f"History has reached its budget (history_mb = {self._budget // 10**6}): {what}.")
