"""Columns of numbers in the checkpoints' container: what a published page has in place of Parquet."""

from collections.abc import Mapping
from pathlib import Path

from evolarium.arrays import Array
from evolarium.errors import InputError
from evolarium.storage.archive import Archive, DamagedError, read_archive, write_archive

SUFFIX = ".table"


def write(path: Path, columns: Mapping[str, Array], labels: Mapping[str, str]) -> None:
    write_archive(path, Archive({"labels": dict(labels)}, columns))


def read(path: Path) -> tuple[dict[str, Array], dict[str, str]]:
    """The columns, and the labels that they were written with."""
    try:
        archive = read_archive(path)
    except InputError as error:
        raise DamagedError(str(error)) from error
    return dict(archive.arrays), archive.header.get("labels", {})


def size(path: Path) -> int:
    """About the bytes that it takes in memory. `read` tells of any damage."""
    try:
        return path.stat().st_size
    except OSError:
        return 0
