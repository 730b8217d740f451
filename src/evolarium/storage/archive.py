"""The checkpoint container: a line with the format, a line of JSON, plain arrays, and their SHA-256."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.errors import EvolariumError, InputError
from evolarium.storage.files import writing
from evolarium.storage.reading import MAX_BYTES, parse_json, require_file

VERSION = 1
_CHECKSUM_BYTES = 32
_OPENING = rb"EVOLARIUM CHECKPOINT (\d{1,6})\n"
_OTHER_FILES = {
    rb"PK\x03\x04|\x1f\x8b\x08|7z\xbc\xaf|Rar!": "a compressed archive. Unpack it, and give the run's folder",
    rb"<!doctype html": "a web page. To make a report's run again, give the page to `evolarium rerun`",
    rb'\{\s*"format": "evolarium-genes"': "a gene file. To start a run from it, give it to --genes",
    rb"world = ": "a config. To start a run from it, give it to `evolarium run`",
}
_DTYPES = {"|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8"}


class DamagedError(InputError):
    """A file is not what was written."""


@dataclass(frozen=True)
class Archive:
    header: dict[str, Any]
    arrays: Mapping[str, Array]

    @property
    def size(self) -> int:
        return sum(values.nbytes for values in self.arrays.values())

    def copy(self) -> "Archive":
        """With arrays of its own."""
        return Archive(self.header, {name: values.copy() for name, values in self.arrays.items()})


def section(arrays: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    """The arrays whose names start with `prefix`, by the rest of their names."""
    return {name.removeprefix(prefix): values for name, values in arrays.items() if name.startswith(prefix)}


def _first_line(version: int) -> bytes:
    return b"EVOLARIUM CHECKPOINT %d\n" % version


def write_archive(path: Path, archive: Archive, *, durable: bool = True) -> None:
    arrays = {
        name: np.asarray(values, values.dtype.newbyteorder("<"), order="C")
        for name, values in archive.arrays.items()
    }
    listing = [[name, values.dtype.str, values.shape] for name, values in arrays.items()]
    header = json.dumps(archive.header | {"arrays": listing}, allow_nan=False).encode() + b"\n"
    if len(header) + archive.size >= MAX_BYTES:
        raise EvolariumError(
            f"Cannot write {path}: it would be too large to read again. Use a smaller world."
        )
    checksum = hashlib.sha256()
    parts: list[bytes | memoryview] = [_first_line(VERSION), header]
    parts += [values.reshape(-1).view(np.uint8).data for values in arrays.values()]
    with writing(path, durable=durable) as file:
        for part in parts:
            checksum.update(part)
            file.write(part)
        file.write(checksum.digest())


def _not_a_checkpoint(path: Path, start: bytes = b"") -> DamagedError:
    for opening, what in _OTHER_FILES.items():
        if re.match(opening, start):
            return DamagedError(f"{path} is not a checkpoint but {what}.")
    return DamagedError(f"{path} is damaged, or is not a checkpoint.")


def read_header(path: Path) -> dict[str, Any]:
    """Quick, and not checked against the checksum."""
    try:
        with path.open("rb") as file:
            header = parse_json(file.readline()) if re.fullmatch(_OPENING, file.readline(64)) else None
        if isinstance(header, dict):
            return header
    except (OSError, InputError):
        pass
    raise _not_a_checkpoint(path)


def _checks_out(first_line: bytes, rest: memoryview) -> bool:
    checksum = hashlib.sha256(first_line)
    checksum.update(rest[:-_CHECKSUM_BYTES])
    return checksum.digest() == rest[-_CHECKSUM_BYTES:]


def read_archive(path: Path) -> Archive:
    """Its arrays are read-only. Nothing is compressed, so nothing unpacks to more than the file's size."""
    require_file(path, MAX_BYTES)
    try:
        with path.open("rb", buffering=0) as file:
            opening = re.match(_OPENING, start := file.read(64))
            if not opening:
                raise _not_a_checkpoint(path, start)
            file.seek(0)
            data = file.readall()
    except OSError as error:
        raise DamagedError(f"Cannot read {path}: {error.strerror}.") from None
    version, rest = int(opening[1]), memoryview(data)[opening.end() :]
    if version != VERSION and _checks_out(_first_line(VERSION), rest):
        raise DamagedError(
            f"{path} is damaged: it claims format {version} but was written in format {VERSION}."
        )
    if version > VERSION:
        raise InputError(
            f"{path} has checkpoint format {version}, and this Evolarium reads up to {VERSION}. "
            "Upgrade Evolarium to open it."
        )
    if not _checks_out(opening[0], rest):
        raise DamagedError(f"{path} is damaged: its checksum does not match.")
    try:
        return _unpack(data, opening.end())
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise DamagedError(f"{path} is damaged: {error}") from None


def _unpack(data: bytes, start: int) -> Archive:
    offset = data.index(b"\n", start) + 1
    header = parse_json(data[start:offset])
    arrays = {}
    for name, dtype, shape in header.pop("arrays"):
        if dtype not in _DTYPES or len(shape) > 8 or not all(type(n) is int and n >= 0 for n in shape):
            raise ValueError(f"the array {name!r} has a type or shape that is not allowed.")
        arrays[str(name)] = values = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape)
        offset += values.nbytes
    if offset != len(data) - _CHECKSUM_BYTES:
        raise ValueError("its arrays do not fill it.")
    return Archive(header, arrays)
