"""A table that grows for as long as a run does, kept as stretches in memory or in Parquet files.

A stretch covers a range of a counter that the world's state holds (ticks, ids or deaths so far). So a checkpoint
says by itself which rows belong to it, and rows written after it are neither lost nor doubled on resuming.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evolarium.engine.arrays import Array
from evolarium.runs.archive import DamagedError
from evolarium.runs.files import writing

Columns = dict[str, Array]
_SMALL_BYTES = 2**18
_SMALL_STRETCHES = 32


@dataclass
class _Stretch:
    start: int
    end: int
    source: Columns | Path
    size: int

    @property
    def filename(self) -> str:
        return f"{self.start:012}-{self.end:012}.parquet"


def _size(columns: Columns) -> int:
    return sum(values.nbytes for values in columns.values())


def joined(parts: Sequence[Columns]) -> Columns:
    """One table from several. A column that a part lacks is NaN there."""
    lengths = [len(next(iter(part.values()), ())) for part in parts]
    return {
        name: np.concatenate(
            [
                part[name] if name in part else np.full(n, np.nan)
                for part, n in zip(parts, lengths, strict=True)
            ]
        )
        for name in dict.fromkeys(name for part in parts for name in part)
    }


class Ledger:
    """`counter` names the column that stretches are ranges of. Without one, they are ranges of rows."""

    def __init__(self, counter: str | None, start: int = 0) -> None:
        self._counter = counter
        self._stretches: list[_Stretch] = []
        self.end = start

    @property
    def size(self) -> int:
        return sum(stretch.size for stretch in self._stretches)

    @property
    def whole_from(self) -> int:
        """The value of the counter from which no row is missing."""
        start = self.end
        for stretch in reversed(self._stretches):
            if stretch.end != start:
                break
            start = stretch.start
        return start

    def append(self, columns: Columns, end: int) -> None:
        if end > self.end:
            self._stretches.append(_Stretch(self.end, end, columns, _size(columns)))
            self.end = end

    def parts(self, since: int = 0) -> Iterator[Columns]:
        """The rows from `since` on, a stretch at a time."""
        for stretch in list(self._stretches):
            if stretch.end > since:
                yield self._between(stretch, since, stretch.end)

    def _between(self, stretch: _Stretch, start: int, end: int) -> Columns:
        columns = _read(stretch.source) if isinstance(stretch.source, Path) else stretch.source
        if self._counter is None:
            first, last = max(0, start - stretch.start), end - stretch.start
        else:
            first, last = np.searchsorted(columns.get(self._counter, ()), [start, end])
        return {name: values[first:last] for name, values in columns.items()}

    def attach(self, folder: Path) -> None:
        """Take up the files in `folder` that lead to this ledger's end. Others are from a future or merged."""
        found = []
        for path in folder.glob("*.parquet"):
            if span := re.fullmatch(r"(\d+)-(\d+)", path.stem):
                found.append(_Stretch(int(span[1]), int(span[2]), path, path.stat().st_size))
        reached = self.end
        for stretch in sorted(found, key=lambda stretch: (-min(stretch.end, self.end), stretch.start)):
            if stretch.start >= reached:
                continue
            if stretch.end > reached:
                columns = self._between(stretch, stretch.start, reached)
                stretch = _Stretch(stretch.start, reached, columns, _size(columns))
            self._stretches.insert(0, stretch)
            reached = stretch.start

    def store(self, folder: Path) -> None:
        """Make the files in `folder` hold exactly this ledger."""
        self._merge_small()
        for stretch in self._stretches:
            path = folder / stretch.filename
            if stretch.source != path:
                _write(path, stretch.source)
                stretch.source, stretch.size = path, path.stat().st_size
        wanted = {stretch.filename for stretch in self._stretches}
        for path in folder.glob("[0-9]*-[0-9]*.parquet"):
            if path.name not in wanted:
                path.unlink(missing_ok=True)

    def _merge_small(self) -> None:
        start, count = self.end, 0
        for stretch in reversed(self._stretches):
            if stretch.size > _SMALL_BYTES or stretch.end != start:
                break
            start, count = stretch.start, count + 1
        if count >= _SMALL_STRETCHES:
            columns = joined(list(self.parts(start)))
            self._stretches[-count:] = [_Stretch(start, self.end, columns, _size(columns))]

    def drop_oldest(self, budget: int) -> bool:
        """Drop stretches until the rest fit. Returns whether any went."""
        count, size = len(self._stretches), self.size
        while size > budget and len(self._stretches) > 1:
            size -= self._stretches.pop(0).size
        return len(self._stretches) < count

    def thin(self, budget: int) -> bool:
        """Drop every other row of the older half if the whole does not fit. Returns whether any went."""
        if self.size <= budget:
            return False
        older = self._stretches[: max(1, len(self._stretches) // 2)]
        parts = [self._between(stretch, stretch.start, stretch.end) for stretch in older]
        columns = {name: values[::2].copy() for name, values in joined(parts).items()}
        self._stretches[: len(older)] = [_Stretch(older[0].start, older[-1].end, columns, _size(columns))]
        return True


def _read(path: Path) -> Columns:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            table = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
        return {name: table[name].to_numpy() for name in table.column_names}
    except (OSError, pa.ArrowException, ValueError) as error:
        raise DamagedError(
            f"{path} cannot be read ({error}). Move it away to go on without its rows."
        ) from None


def _write(path: Path, source: Columns | Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with writing(path) as file:
        if isinstance(source, Path):
            file.write(source.read_bytes())
            return
        table = pa.table(source)
        # Ids, ticks and running totals rise slowly, so their differences pack into a few bits.
        deltas = {name: "DELTA_BINARY_PACKED" for name, values in source.items() if values.dtype.kind == "i"}
        pq.write_table(table, file, use_dictionary=False, column_encoding=deltas, write_page_checksum=True)
