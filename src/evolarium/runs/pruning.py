"""What a run keeps of its oldest births and deaths once they no longer all fit: those of ancestors."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from evolarium.ancestry.ancestors import AncestorSearch, is_among, named_in
from evolarium.arrays import Array
from evolarium.engine.model.birth_log import BIRTH_COLUMNS, DEATH_COLUMNS
from evolarium.runs.checkpoints import HistoryFiles
from evolarium.storage.chunked_table import ChunkedTable, Columns, TableFiles, joined, row_count, selected

COLUMNS = {"births": BIRTH_COLUMNS, "deaths": (*DEATH_COLUMNS, "number")}
"""A death's `number` is its place among all the run's deaths."""
COUNTERS = {"births": "id", "deaths": "number"}
_ANCESTORS_SHARE = 0.75
"""The most that ancestors take of a table's budget. The rest shows recent times in full."""
_FILL = 0.75
"""How much of their room the full tables have after pruning, so that the next is a while off."""


def ancestor_files(files: HistoryFiles, name: str) -> TableFiles:
    return files.table(f"ancestors/{name}", COLUMNS[name])


def numbered(deaths: Iterable[Columns], first: int) -> Iterator[Columns]:
    for part in deaths:
        yield part | {"number": first + np.arange(row_count(part), dtype=np.int64)}
        first += row_count(part)


def _no_rows(name: str) -> Columns:
    return {label: np.empty(0, np.int64) for label in COLUMNS[name]}


class Ancestors:
    """Tables that end where the `full` tables of births and deaths begin."""

    def __init__(self, full: Mapping[str, ChunkedTable]) -> None:
        self._full = {name: full[name] for name in COLUMNS}
        self.tables = {
            name: ChunkedTable(COUNTERS[name], table.budget, table.whole_from)
            for name, table in self._full.items()
        }

    def earlier(self, full: Mapping[str, ChunkedTable]) -> "Ancestors":
        """For the full tables as they once were."""
        earlier = Ancestors(full)
        earlier.tables = {
            name: table.up_to(min(table.end, full[name].end)) for name, table in self.tables.items()
        }
        return earlier

    def reach(self) -> dict[str, int]:
        """For each table, the value of its counter from which this and the full one have no gap."""
        return {
            name: self.tables[name].whole_from
            if self.tables[name].end == full.whole_from
            else full.whole_from
            for name, full in self._full.items()
        }

    def fill(self) -> float:
        """How much of its budget the fuller of births and deaths takes, ancestors included."""
        return max((full.size + self.tables[name].size) / full.budget for name, full in self._full.items())

    @property
    def room(self) -> int:
        """In bytes, for the births of ancestors."""
        return int(_ANCESTORS_SHARE * self.tables["births"].budget)

    def cuts(self) -> dict[str, int]:
        """Where each full table should start in order to fit."""
        cuts = {}
        for name, full in self._full.items():
            left = max(full.budget - self.tables[name].size, (1 - _ANCESTORS_SHARE) * full.budget)
            cuts[name] = full.start_of_last(int(_FILL * left))
        return cuts

    def prune(self, ids: Array, cuts: Mapping[str, int]) -> None:
        """Before the cuts, keep only `ids`, their ancestors, and everybody with no parents."""
        if self._prune_births(ids, cuts["births"]):
            self._prune_deaths(cuts["deaths"])

    def _prune_births(self, ids: Array, cut: int) -> bool:
        """False if a file turns out to be damaged. Then nothing is dropped."""
        full, table, search = self._full["births"], self.tables["births"], AncestorSearch(ids)
        start = full.whole_from
        moved = [
            selected(part, search.among(part) & (part["id"] < cut))
            for part in full.parts(start, newest_first=True)
        ]
        if full.whole_from != start:
            return False
        if table.end == start:
            table.keep(search.among)
        table.end = start
        table.append(joined([_no_rows("births"), *reversed(moved)]), max(start, cut))
        full.drop_before(cut)
        return True

    def _prune_deaths(self, cut: int) -> None:
        full, table, births = self._full["deaths"], self.tables["deaths"], self.tables["births"]
        kept, start = named_in(births.parts()), full.whole_from

        def is_wanted(deaths: Columns) -> Array:
            return is_among(deaths["id"], kept) | (deaths["id"] >= births.end)

        moved = []
        for part in numbered(full.parts(start), start):
            moved.append(selected(part, is_wanted(part) & (part["number"] < cut)))
            if (part["number"] >= cut).any():
                break
        if full.whole_from == start:
            table.keep(is_wanted)
            table.end = start
            table.append(joined([_no_rows("deaths"), *moved]), max(start, cut))
            full.drop_before(cut)

    def drop_before(self, counters: Mapping[str, int]) -> None:
        for name, table in self.tables.items():
            table.drop_before(counters[name])
