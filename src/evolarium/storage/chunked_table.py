"""A table that grows for as long as a run does, kept as stretches in memory or in files.

A stretch covers a range of a counter in the world's state: ticks, ids or deaths so far. So a checkpoint
says by itself which rows belong to it, and rows written after it are neither lost nor doubled on resuming.
"""

import contextlib
import copy
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from evolarium.arrays import Array
from evolarium.storage.archive import DamagedError
from evolarium.storage.files import delete, set_aside

log = logging.getLogger("evolarium")

_MERGED_AT_ONCE = 32
_SMALL_BYTES = 2**18
_PIECES = 16
"""A table that fills its budget is cut up, or joined, into about so many stretches."""
Columns = dict[str, Array]


def row_count(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))


def selected(columns: Columns, mask: Array) -> Columns:
    return {name: values[mask] for name, values in columns.items()}


def joined(parts: Sequence[Columns]) -> Columns:
    """One table from several. A column that a part lacks is NaN there."""
    parts = [part for part in parts if row_count(part)] or parts
    return {
        name: np.concatenate(
            [part[name] if name in part else np.full(row_count(part), np.nan) for part in parts]
        )
        for name in dict.fromkeys(name for part in parts for name in part)
    }


class Span(NamedTuple):
    """The range of a table's counter that a file covers, end excluded."""

    start: int
    end: int


class TableFiles(Protocol):
    """Where a table is stored, with a file for each span. `TableFolder` keeps them as Parquet."""

    def spans(self) -> list[Span]: ...

    def file(self, span: Span) -> Path: ...

    def size(self, span: Span) -> int: ...

    def write(self, span: Span, columns: Columns) -> None: ...

    def read(self, span: Span) -> tuple[Columns, str | None]:
        """The rows, and the id of the run that wrote them. Older files do not say."""

    def owns(self, mark: str | None, tick: int) -> bool:
        """Whether rows that are marked with this id, or with none, and go up to this tick, belong here."""


@dataclass(eq=False)
class _Stretch:
    start: int
    end: int
    source: Columns | Span
    """The rows, or the file that has them. That may cover more than the stretch does."""
    size: int | None = None
    written: Columns | None = None
    """What has gone into a small file, kept so that merging need not read it again."""


def _leading_to(end: int, files: Iterable[Span]) -> list[_Stretch]:
    """Each row before `end` once, from files that may overlap."""
    stretches, reached = [], end
    for span in sorted(files, key=lambda span: (-min(span.end, end), span)):
        if span.start < min(span.end, reached):
            stretches.append(_Stretch(span.start, min(span.end, reached), span))
            reached = span.start
    return stretches[::-1]


class ChunkedTable:
    """`counter` names the column that stretches are ranges of. Without one, they are ranges of rows.

    The `budget` counts rows at their size in memory, so that reading them all takes no more than that.
    """

    def __init__(self, counter: str | None, budget: int, start: int = 0) -> None:
        self.counter, self.budget, self.end = counter, budget, start
        self._stretches: list[_Stretch] = []
        self._damaged: set[Span] = set()
        self._folder: TableFiles | None = None
        self._stored: list[_Stretch] | None = None

    @property
    def size(self) -> int:
        return sum(map(self._size, self._stretches))

    def _size(self, stretch: _Stretch) -> int:
        if stretch.size is None:
            if not isinstance(stretch.source, Span):
                stretch.size = sum(values.nbytes for values in stretch.source.values())
            elif self._folder:
                with contextlib.suppress(DamagedError):  # Reading it tells of that.
                    stretch.size = self._folder.size(stretch.source)
        return stretch.size or 0

    @property
    def first(self) -> int:
        """The value of the counter before which it has no rows."""
        return self._stretches[0].start if self._stretches else self.end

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
        # Listed now, so that rows which are added before the first part is read are left out.
        wanted = [stretch for stretch in self._stretches if stretch.end > since]
        parts = (self._read(stretch, since) for stretch in (wanted[::-1] if newest_first else wanted))
        return (columns for columns in parts if columns is not None)

    def cut(self, columns: Columns, origin: int, start: int, end: int) -> Columns:
        """The rows from `start` up to `end`, of columns that begin at `origin`."""
        if self.counter is None:
            first, last = max(0, start - origin), end - origin
        else:
            first, last = np.searchsorted(columns[self.counter], [start, end])
        return {name: values[first:last] for name, values in columns.items()}

    def _read(self, stretch: _Stretch, since: int = 0) -> Columns | None:
        source, since = stretch.source, max(since, stretch.start)
        if not isinstance(source, Span):
            return self.cut(source, stretch.start, since, stretch.end)
        assert self._folder
        try:
            if not self._folder.file(source).exists():  # The run's writer has merged it into another since.
                spans = self._folder.spans()
                source = next((s for s in spans if s.start <= stretch.start and s.end >= stretch.end), source)
            return self._own_rows(self._folder, source, since, stretch.end)
        except DamagedError as error:
            log.warning(f"{error} The history goes without its rows.")
            self._damaged.add(source)
            self._stretches = [other for other in self._stretches if other is not stretch]
            return None

    def _own_rows(self, folder: TableFiles, span: Span, start: int, end: int) -> Columns:
        columns, mark = folder.read(span)
        rows = self.cut(columns, span.start, start, end)
        in_span = row_count(self.cut(columns, span.start, span.start, span.end))
        fits = in_span == row_count(columns) and (self.counter or in_span == span.end - span.start)
        if not fits or not folder.owns(mark, int(rows["tick"].max(initial=0))):
            raise DamagedError(f"{folder.file(span)} is of another run.")
        return rows

    def attach(self, folder: TableFiles) -> None:
        """Take up the files in `folder` that lead to this table's end. The rest are later, or merged."""
        self._folder = folder
        self._stretches = _leading_to(self.end, folder.spans())

    def follow_writer(self) -> bool:
        """Look again at the attached folder, whose writer may have gone on. True if files have gone."""
        in_files = [stretch for stretch in self._stretches if isinstance(stretch.source, Span)]
        spans = self._folder.spans() if self._folder else []
        if all(stretch.source in spans for stretch in in_files):
            return False
        end = in_files[-1].end
        usable = [span for span in spans if span not in self._damaged]
        self._stretches = _leading_to(end, usable) + [one for one in self._stretches if one.start >= end]
        return True

    def change_owner(self, folder: TableFiles) -> None:
        """Go on with the same files, now as their writer."""
        self._folder = folder

    def store(self, folder: TableFiles) -> None:
        """Make the files in `folder` hold this table. All are written before any is deleted.

        Files that go on past its end stay, until it has caught up with them.
        """
        is_attached = folder == self._folder
        if is_attached and self._stored == self._stretches:
            return
        self._merge_small()
        stored = []
        for stretch in list(self._stretches):
            span = Span(stretch.start, stretch.end)
            if is_attached and stretch.source == span:
                stored.append(stretch)
            elif (columns := self._read(stretch)) is not None:
                folder.write(span, columns)
                is_small = not isinstance(stretch.source, Span) and self._size(stretch) <= self._small
                stored.append(_Stretch(span.start, span.end, span, written=columns if is_small else None))
        self._folder, self._stretches = folder, stored
        wanted = {Span(stretch.start, stretch.end) for stretch in stored}
        for span in folder.spans():
            if span.end > self.end or span in wanted:
                continue
            if span in self._damaged:
                log.warning(f"The damaged file is kept as {set_aside(folder.file(span))}.")
            else:
                delete(folder.file(span))
        self._stored = list(stored)

    @property
    def _small(self) -> int:
        return min(_SMALL_BYTES, self.budget // (2 * _MERGED_AT_ONCE))

    def _merge_small(self) -> None:
        start, count = self.end, 0
        for stretch in reversed(self._stretches):
            if stretch.end != start or self._size(stretch) > self._small or count == 2 * _MERGED_AT_ONCE:
                break
            start, count = stretch.start, count + 1
        for stretch in self._stretches[: len(self._stretches) - count]:
            stretch.written = None
        if count >= _MERGED_AT_ONCE:
            read = [stretch.written or self._read(stretch) for stretch in self._stretches[-count:]]
            if len(parts := [part for part in read if part is not None]) == count:
                self._stretches[-count:] = [_Stretch(start, self.end, joined(parts))]

    def start_of_last(self, size: int) -> int:
        """The value of the counter from which the rows take about `size` bytes, and no more."""
        for stretch in reversed(self._stretches):
            if (own := self._size(stretch)) > size:
                # Only a large stretch is worth writing again in part.
                share = size / own if own > self.budget // _PIECES else 0
                return stretch.end - int(share * (stretch.end - stretch.start))
            size -= own
        return self.first

    def drop_before(self, start: int) -> None:
        self._stretches = [stretch for stretch in self._stretches if stretch.end > start]
        if self.first < start < self.end and (rest := self._read(self._stretches[0], start)) is not None:
            copies = {name: values.copy() for name, values in rest.items()}
            self._stretches[0] = _Stretch(start, self._stretches[0].end, copies)

    def keep(self, choose: Callable[[Columns], Array]) -> None:
        """Keep the rows that `choose` marks, in each stretch from the newest back to the first gap."""
        assert self.counter is not None
        for stretch in self._stretches[::-1]:
            if stretch.start < self.whole_from or (columns := self._read(stretch)) is None:
                break
            if not (mask := choose(columns)).all():
                fewer = _Stretch(stretch.start, stretch.end, selected(columns, mask))
                self._stretches[self._stretches.index(stretch)] = fewer
        self._join_neighbours()

    def _join_neighbours(self) -> None:
        for place in reversed(range(1, len(self._stretches))):
            pair = older, newer = self._stretches[place - 1 : place + 1]
            if older.end == newer.start and sum(map(self._size, pair)) <= self.budget // _PIECES:
                parts = [part for stretch in pair if (part := self._read(stretch)) is not None]
                if len(parts) < len(pair):
                    return
                self._stretches[place - 1 : place + 1] = [_Stretch(older.start, newer.end, joined(parts))]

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
