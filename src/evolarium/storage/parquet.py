"""Columns of numbers in Parquet files that show any damage."""

import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from evolarium.arrays import Array
from evolarium.storage.archive import DamagedError
from evolarium.storage.files import writing

SUFFIX = ".parquet"
_PREFIX = "evolarium."
_BYTES_PER_VALUE = 8


def _checksum(columns: Mapping[str, Array]) -> str:
    """Parquet's own checksums leave out names, types and counts."""
    checksum = 0
    for name, values in columns.items():
        checksum = zlib.crc32(f"{name}:{values.dtype.name};".encode(), checksum)
        checksum = zlib.crc32(np.ascontiguousarray(values, values.dtype.newbyteorder("<")).data, checksum)
    return f"{checksum:08x}"


def encode(columns: Mapping[str, Array], labels: Mapping[str, str]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    labels = {**labels, "crc32": _checksum(columns)}
    table = pa.table(columns, metadata={_PREFIX + key: value for key, value in labels.items()})
    # Ids, ticks and running totals rise slowly, so their differences pack into a few bits.
    deltas = {name: "DELTA_BINARY_PACKED" for name, values in columns.items() if values.dtype.kind == "i"}
    packed = pa.BufferOutputStream()
    pq.write_table(table, packed, use_dictionary=False, column_encoding=deltas, write_page_checksum=True)
    return bytes(packed.getvalue())


def write(path: Path, columns: Mapping[str, Array], labels: Mapping[str, str]) -> None:
    data = encode(columns, labels)
    with writing(path) as file:
        file.write(data)


def read(path: Path) -> tuple[dict[str, Array], dict[str, str]]:
    """The columns, and the labels that they were written with."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)
        table = file.read(use_threads=False)
        columns = {name: table[name].to_numpy() for name in table.column_names}
        metadata = {key.decode(): value.decode() for key, value in file.metadata.metadata.items()}
        labels = {key.removeprefix(_PREFIX): metadata[key] for key in metadata if key.startswith(_PREFIX)}
        if _checksum(columns) != labels.pop("crc32"):
            raise ValueError("its checksum does not match")
    except (OSError, pa.ArrowException, ValueError, KeyError, TypeError, AttributeError) as error:
        reason = getattr(error, "strerror", None) or "it is damaged"
        raise DamagedError(f"Cannot read {path}: {reason}.") from error
    return columns, labels


def size(path: Path) -> int:
    """The bytes that it takes in memory or on disk, whichever is more. `read` tells of any damage."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            contents = pq.read_metadata(file)
        return int(max(contents.num_rows * contents.num_columns * _BYTES_PER_VALUE, path.stat().st_size))
    except (OSError, pa.ArrowException, ValueError):
        return 0
