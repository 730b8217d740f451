"""Writes tables as CSV, Parquet or JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic_core import to_json

from evolarium.storage.csv_files import write_csv
from evolarium.storage.files import writing

SUFFIXES = (".csv", ".parquet", ".json")
_ROWS_AT_ONCE = 50_000


def write_table(table: "pa.Table | pa.RecordBatchReader", path: Path) -> None:
    """The format goes by the path's extension, one of `SUFFIXES`. A reader is never whole in memory."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        write_csv(path, table.schema.names, _rows(table))
    elif suffix == ".parquet":
        import pyarrow.parquet as pq

        with writing(path) as file, pq.ParquetWriter(file, table.schema) as writer:
            for part in [table] if isinstance(table, pa.Table) else table:
                writer.write(part)
    else:
        with writing(path) as file:
            file.writelines(_json_parts(table))


def _batches(table: "pa.Table | pa.RecordBatchReader") -> Any:
    return table.to_batches(_ROWS_AT_ONCE) if isinstance(table, pa.Table) else table


def _rows(table: "pa.Table | pa.RecordBatchReader") -> Iterator[tuple[Any, ...]]:
    for batch in _batches(table):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _json_parts(table: "pa.Table | pa.RecordBatchReader") -> Iterator[bytes]:
    """A list with an object for each row."""
    separator = b"\n"
    yield b"["
    for batch in _batches(table):
        for row in batch.to_pylist():
            yield separator + to_json(row, inf_nan_mode="null")
            separator = b",\n"
    yield b"\n]\n"
