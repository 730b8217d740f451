"""A run's past: statistics, births, deaths and earlier checkpoints, kept within a budget."""

import contextlib
import logging
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.ancestors import ancestral_births
from evolarium.arrays import Array
from evolarium.engine.birth_log import BIRTH_COLUMNS, DEATH_COLUMNS
from evolarium.engine.genome import Operator
from evolarium.engine.state import digest
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.runs.checkpoints import Checkpoints
from evolarium.runs.home import Home
from evolarium.runs.layout import RunLayout
from evolarium.runs.snapshot import Snapshot, unpack
from evolarium.runs.statistics import as_columns
from evolarium.storage.archive import Archive, DamagedError, section
from evolarium.storage.chunked_table import ChunkedTable, Columns, joined, row_count
from evolarium.storage.table_folder import TableFolder

log = logging.getLogger("evolarium")

_SHARES = {"births": 0.5, "deaths": 0.15, "stats": 0.1, "checkpoints": 0.25}
_COUNTERS = {"stats": "tick", "births": "id", "deaths": None}
_MAX_PENDING_ROWS = 250_000
_LINEAGE = {"births": BIRTH_COLUMNS, "deaths": DEATH_COLUMNS}


class VitalRecords(NamedTuple):
    """Every birth and death since `anchor` or, with none, since the start."""

    anchor: Snapshot | None
    births: Columns
    deaths: Columns


def counters(world: World[Any]) -> dict[str, int]:
    """Where each table ends for a world in this state."""
    deaths = sum(members.deaths for members in world.species.values())
    return {"stats": world.tick + 1, "births": world.next_id, "deaths": deaths}


def table_folder(home: Home, name: str) -> TableFolder:
    return TableFolder(home, name, _LINEAGE.get(name, ("tick",)))


def _no_rows(name: str) -> Columns:
    return {label: np.empty(0, np.int64) for label in _LINEAGE.get(name, ("tick",))}


def _logged(world: World[Any], name: str) -> Columns:
    logged = world.birth_log if name == "births" else world.death_log
    return dict(zip(_LINEAGE[name], logged.rows.T.copy(), strict=True))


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
    return VitalRecords(
        None, joined([_logged(world, "births"), births]), joined([_logged(world, "deaths"), deaths])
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
        self.checkpoints = Checkpoints()
        self.is_stored = False
        self.new_statistics: list[dict[str, float]] = []
        self._pending_limit = min(_MAX_PENDING_ROWS, self._budget // 1000)
        self._announced: set[str] = set()

    @property
    def is_due(self) -> bool:
        """Whether enough has been logged to be worth collecting."""
        return len(self._world.birth_log) + 16 * len(self.new_statistics) > self._pending_limit

    @property
    def may_soon_drop(self) -> bool:
        return any(self.tables[name].size > self.tables[name].budget / 2 for name in _LINEAGE)

    def _pending(self, name: str) -> Columns:
        if name == "stats":
            return as_columns(self.new_statistics) or _no_rows(name)
        return _logged(self._world, name)

    def collect(self) -> None:
        ends = counters(self._world)
        for (name, labels), taken in zip(_LINEAGE.items(), self._world.take_logs(), strict=True):
            self.tables[name].append(dict(zip(labels, taken, strict=True)), ends[name])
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

    def change_home(self, home: Home) -> None:
        """Go on with the attached folder, now as its writer."""
        self.checkpoints = Checkpoints(dict.fromkeys(self.checkpoints, home))
        for name, table in self.tables.items():
            table.change_owner(table_folder(home, name))

    def store(self, home: Home) -> None:
        """Write the tables to a run's folder. From then on, its writer adds the checkpoints and trims."""
        self.is_stored = True
        self.collect()
        for name, table in self.tables.items():
            table.store(table_folder(home, name))

    def earlier(self, world: World[Any]) -> "History":
        """The past of `world`, which is this one's as it once was. Only what has been collected counts."""
        history = History(world, self._budget // 10**6, from_start=False)
        history.tables = {name: self.tables[name].up_to(end) for name, end in counters(world).items()}
        history.checkpoints = self.checkpoints.up_to(world.tick)
        return history

    def whole_size(self, name: str) -> int:
        """The bytes of all "births" or "deaths" that there have been."""
        rows = sum(kind.deaths + len(kind) * (name == "births") for kind in self._world.species.values())
        return rows * len(_LINEAGE[name]) * 8

    @property
    def lacks_what_would_fit(self) -> bool:
        """Whether its pedigree is cut short, though the budget would hold all of it."""
        fits = all(self.whole_size(name) <= self.tables[name].budget for name in _LINEAGE)
        return fits and any(self._whole_from().values())

    def lineage(
        self, now: Archive, ancestors_of: Array | None = None, most_lives: int | None = None
    ) -> VitalRecords:
        """As much as is on record with no gap. `now` is the world's present state, the last resort."""
        while True:
            starts = whole_from = self._whole_from()
            if most_lives is not None:
                recent = counters(self._world)["deaths"] - most_lives
                starts = starts | {"deaths": max(starts["deaths"], recent)}
            anchor = self._anchor(starts, now) if any(starts.values()) else None
            since = counters(anchor.world) if anchor else starts
            if ancestors_of is None:
                births, deaths = (self.table(name, since[name]) for name in _LINEAGE)
            else:
                parts = [
                    *ancestral_births(self.parts("births", since["births"], newest_first=True), ancestors_of)
                ]
                births, deaths = joined([_no_rows("births"), *reversed(parts)]), _no_rows("deaths")
            if self._whole_from() != whole_from:  # Reading has come upon a damaged file.
                continue
            if anchor and anchor.world.tick == 0:
                return _with_founders(anchor, births, deaths)
            return VitalRecords(anchor, births, deaths)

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
        for name in _LINEAGE:
            if self.tables[name].drop_oldest():
                self._announce("the oldest births are being dropped, and verdicts will cover the later span")
        return self.checkpoints.thin(self._budget * _SHARES["checkpoints"], self._whole_since)

    def _whole_since(self) -> int:
        """A tick after which every birth and death is on record."""
        oldest = (next(self.parts(name, start), None) for name, start in self._whole_from().items() if start)
        return max((int(part["tick"][0]) for part in oldest if part), default=0)

    def _announce(self, what: str) -> None:
        if what not in self._announced:
            self._announced.add(what)
            log.warning(f"History has reached its budget (history_mb = {self._budget // 10**6}): {what}.")

    def take_tables(self, arrays: Mapping[str, Array], anchor: Archive | None) -> None:
        """Take up the columns of a saved simulation, named as in `births/id`."""
        starts = dict.fromkeys(_COUNTERS, 0)
        if anchor:
            oldest = unpack(anchor).world
            self.checkpoints[oldest.tick] = anchor
            starts = counters(oldest) | {"stats": 0}
        for name, end in counters(self._world).items():
            columns = section(arrays, name + "/")
            if not (starts[name] <= end and self._could_be(name, columns, starts[name], end)):
                raise DamagedError(f"It is damaged: its {name} do not fit its world.")
            self.tables[name].end = starts[name]
            self.tables[name].append(columns, end)

    def _could_be(self, name: str, columns: Columns, start: int, end: int) -> bool:
        """Kernels walk the pedigree and check no bounds."""
        whole = [columns.get(label) for label in _LINEAGE.get(name, ("tick",))]
        if any(values is None or values.dtype != np.int64 or values.ndim != 1 for values in whole):
            return False
        if len({values.shape for values in columns.values()}) > 1:
            return False
        if (counter := _COUNTERS[name]) is None:
            return row_count(columns) == end - start
        counts = np.concatenate([[start - 1], columns[counter], [end]])
        if not (counts[1:] > counts[:-1]).all():
            return False
        limits = {"species": len(self._world.species), "operator": len(Operator)}
        return name == "stats" or all(
            ((columns[label] >= (0 if label in limits else -1)) & (columns[label] < limit)).all()
            for label, limit in (limits | dict.fromkeys(("parent", "other_parent"), columns["id"])).items()
        )
