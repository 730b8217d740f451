"""Writes tables as CSV, Parquet or JSON."""

import csv
import io
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from evolarium.storage.csv_files import write_csv
from evolarium.storage.files import writing

SUFFIXES = (".csv", ".parquet", ".json")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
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
            file.writelines(part.encode() for part in _json_parts(table))


def _batches(table: "pa.Table | pa.RecordBatchReader") -> Any:
    return table.to_batches(_ROWS_AT_ONCE) if isinstance(table, pa.Table) else table


def _rows(table: "pa.Table | pa.RecordBatchReader") -> Iterator[tuple[Any, ...]]:
    for batch in _batches(table):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def csv_parts(table: "pa.Table | pa.RecordBatchReader") -> Iterator[str]:
    """A table as CSV, a piece at a time. No value is an empty cell, and no text is a formula."""
    yield _csv_lines([map(_as_text, table.schema.names)])
    for batch in _batches(table):
        yield _csv_lines(zip(*map(_cells, batch.columns), strict=True))


def _as_text(cell: str | None) -> str | None:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + cell if cell and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def _cells(column: "pa.Array") -> list[Any]:
    values: list[Any] = column.to_pylist()
    if pa.types.is_floating(column.type):
        return [None if value is None or math.isnan(value) else value for value in values]
    if pa.types.is_boolean(column.type):
        return [None if value is None else str(value).lower() for value in values]
    return values if pa.types.is_integer(column.type) else [_as_text(v and str(v)) for v in values]


def _csv_lines(rows: Any) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _json_parts(table: "pa.Table | pa.RecordBatchReader") -> Iterator[str]:
    """A list with an object for each row."""
    separator = ""
    yield "["
    for batch in _batches(table):
        for row in batch.to_pylist():
            finite = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
            yield f"{separator}\n{json.dumps(finite)}"
            separator = ","
    yield "\n]\n"
