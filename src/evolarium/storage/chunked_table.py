"""A table that grows for as long as a run does, kept as stretches in memory or in Parquet files.

A stretch covers a range of a counter in the world's state: ticks, ids or deaths so far. So a checkpoint
says by itself which rows belong to it, and rows written after it are neither lost nor doubled on resuming.
"""

import copy
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from evolarium.arrays import Array
from evolarium.storage import parquet
from evolarium.storage.archive import DamagedError
from evolarium.storage.files import delete, set_aside

log = logging.getLogger("evolarium")

Columns = dict[str, Array]
_MERGED_AT_ONCE = 32
_SMALL_BYTES = 2**18


def row_count(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))


def joined(parts: Sequence[Columns]) -> Columns:
    """One table from several. A column that a part lacks is NaN there."""
    parts = [part for part in parts if row_count(part)] or parts
    return {
        name: np.concatenate(
            [part[name] if name in part else np.full(row_count(part), np.nan) for part in parts]
        )
        for name in dict.fromkeys(name for part in parts for name in part)
    }


@dataclass(eq=False)
class _Stretch:
    start: int
    end: int
    source: Columns | Path
    """A file may cover more than the stretch does."""

    @property
    def filename(self) -> str:
        return f"{self.start:012}-{self.end:012}.parquet"

    @cached_property
    def size(self) -> int:
        if isinstance(self.source, Path):
            return parquet.size(self.source)
        return sum(values.nbytes for values in self.source.values())


def _span(path: Path) -> tuple[int, int] | None:
    named = re.fullmatch(r"([0-9]{12,16})-([0-9]{12,16})\.parquet", path.name)
    return (int(named[1]), int(named[2])) if named else None


def _files(folder: Path) -> dict[Path, tuple[int, int]]:
    return {path: span for path in folder.glob("*.parquet") if (span := _span(path))}


def files_past(folder: Path, end: int) -> dict[Path, int]:
    """The files of a table that go on past `end`, each with its own end."""
    return {path: span[1] for path, span in sorted(_files(folder).items()) if span[1] > end}


class ChunkedTable:
    """`counter` names the column that stretches are ranges of. Without one, they are ranges of rows.

    The `budget` counts rows at their size in memory, so that reading them all takes no more than that.
    """

    def __init__(self, counter: str | None, budget: int, start: int = 0) -> None:
        self.counter, self.budget, self.end = counter, budget, start
        self._stretches: list[_Stretch] = []
        self._damaged: set[Path] = set()
        self._is_same_folder: Callable[[], bool] | None = None
        self._stored: tuple[Path, list[_Stretch]] | None = None

    @property
    def size(self) -> int:
        return sum(stretch.size for stretch in self._stretches)

    @property
    def whole_from(self) -> int:
        """The value of the counter from which no row is known to be missing."""
        start = self.end
        for stretch in reversed(self._stretches):
            if stretch.end != start:
                break
            start = stretch.start
        return start

    def gaps(self, start: int) -> list[tuple[int, int]]:
        """The ranges from `start` to the end that no stretch covers."""
        ends = [start, *(stretch.end for stretch in self._stretches)]
        starts = [*(stretch.start for stretch in self._stretches), self.end]
        return [(first, last) for first, last in zip(ends, starts, strict=True) if first < last]

    def up_to(self, end: int) -> "ChunkedTable":
        """The table as it once was. It shares this one's rows and files."""
        earlier = copy.copy(self)
        earlier.end, earlier._damaged, earlier._stretches = end, set(), []
        for stretch in self._stretches:
            if stretch.start < end:
                earlier._stretches.append(_Stretch(stretch.start, min(end, stretch.end), stretch.source))
        return earlier

    def append(self, columns: Columns, end: int) -> None:
        if end > self.end:
            self._stretches.append(_Stretch(self.end, end, columns))
            self.end = end

    def parts(self, since: int = 0, *, newest_first: bool = False) -> Iterator[Columns]:
        """The rows from `since` on, a stretch at a time. A damaged file is left out, with a warning."""
        for stretch in self._stretches[:: -1 if newest_first else 1]:
            if stretch.end > since and (columns := self._read(stretch, since)) is not None:
                yield columns

    def cut(self, columns: Columns, origin: int, start: int, end: int) -> Columns:
        """The rows from `start` up to `end`, of columns that begin at `origin`."""
        if self.counter is None:
            first, last = max(0, start - origin), end - origin
        else:
            first, last = np.searchsorted(columns[self.counter], [start, end])
        return {name: values[first:last] for name, values in columns.items()}

    def _read(self, stretch: _Stretch, since: int = 0) -> Columns | None:
        source, since = stretch.source, max(since, stretch.start)
        if not isinstance(source, Path):
            return self.cut(source, stretch.start, since, stretch.end)
        if not source.exists():  # The run's writer has merged it into another since.
            files = _files(source.parent).items()
            wider = (path for path, (start, end) in files if start <= stretch.start and end >= stretch.end)
            source = next(wider, source)
        origin, _ = _span(source) or (0, 0)
        try:
            if self._is_same_folder and not self._is_same_folder():
                raise DamagedError(f"{source.parents[1]} no longer holds the run that was loaded from it.")
            return self.cut(parquet.read(source), origin, since, stretch.end)
        except DamagedError as error:
            log.warning(f"{error} The history goes without its rows.")
            self._damaged.add(source)
            self._stretches = [other for other in self._stretches if other is not stretch]
            return None

    def attach(self, folder: Path, is_same_folder: Callable[[], bool] | None = None) -> None:
        """Take up the files in `folder` that lead to this table's end. The rest are later, or merged.

        They are read when needed, by when another run may have taken the folder's name.
        """
        self._is_same_folder = is_same_folder
        reached = self.end
        spans = _files(folder)
        for path in sorted(spans, key=lambda path: (-min(spans[path][1], self.end), spans[path])):
            start, end = spans[path]
            if start < min(end, reached):
                self._stretches.insert(0, _Stretch(start, min(end, reached), path))
                reached = start

    def store(self, folder: Path) -> None:
        """Make the files in `folder` hold this table. All are written before any is deleted.

        Files that go on past its end stay, until it has caught up with them.
        """
        if self._stored == (folder, self._stretches):
            return
        self._merge_small()
        done = set(self._stored[1]) if self._stored and self._stored[0] == folder else set()
        for stretch in [stretch for stretch in self._stretches if stretch not in done]:
            path = folder / stretch.filename
            if stretch.source != path and (columns := self._read(stretch)) is not None:
                parquet.write(path, columns)
                self._stretches[self._stretches.index(stretch)] = _Stretch(stretch.start, stretch.end, path)
        self._is_same_folder = None
        wanted = {stretch.source for stretch in self._stretches}
        passed = {path for path, (_, end) in _files(folder).items() if end <= self.end}
        for path in sorted(passed - wanted):
            if path in self._damaged:
                log.warning(f"The damaged file is kept as {set_aside(path)}.")
            else:
                delete(path)
        self._stored = folder, list(self._stretches)

    def _merge_small(self) -> None:
        small = min(_SMALL_BYTES, self.budget // (2 * _MERGED_AT_ONCE))
        start, count = self.end, 0
        for stretch in reversed(self._stretches):
            if stretch.end != start or stretch.size > small or count == 2 * _MERGED_AT_ONCE:
                break
            start, count = stretch.start, count + 1
        if count >= _MERGED_AT_ONCE and len(parts := list(self.parts(start))) == count:
            self._stretches[-count:] = [_Stretch(start, self.end, joined(parts))]

    def drop_oldest(self) -> bool:
        """Drop stretches until the rest fit the budget. Returns whether any went."""
        count, size = len(self._stretches), self.size
        while size > self.budget and len(self._stretches) > 1:
            size -= self._stretches.pop(0).size
        return len(self._stretches) < count

    def thin(self) -> bool:
        """Once over budget, keep evenly spaced rows that fill half of it. Returns whether any went."""
        assert self.counter is not None
        if self.size <= self.budget or not (columns := joined(list(self.parts()))):
            return False
        counts = columns[self.counter]
        most = max(2, self.budget // 2 // sum(values.itemsize for values in columns.values()))
        kept, spacing = np.arange(len(counts)), 1
        while len(kept) > most:
            spacing *= 2
            kept = np.unique(counts // spacing, return_index=True)[1]
        thinned = {name: values[kept] for name, values in columns.items()}
        self._stretches = [_Stretch(self._stretches[0].start, self.end, thinned)]
        return len(kept) < len(counts)
