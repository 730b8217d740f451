"""A sweep's folder: what was asked for, a journal of finished runs, and the results made from it.

Each line of the journal is one run, with a checksum. A line that a crash has torn does not count, and its
run is done again.
"""

import contextlib
import json
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from evolarium.errors import EvolariumError, InputError
from evolarium.storage.files import PARTIAL_SUFFIX, about, parse_json, read_text, write_failure, write_text

FORMAT, VERSION = "evolarium-sweep", 1
Entry = dict[str, Any]
"""`run`, its number; `status`, `reason` and `digest`; `measures` by name; and whether to `retry` it."""
_WHAT_CHANGED = {"world_source": "the world's code", "rules_version": "the world's rules", "vary": "[vary]"}


class SweepFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.plan_file, self.journal_file = path / "sweep.json", path / "journal.jsonl"
        self.csv_file, self.parquet_file = path / "results.csv", path / "results.parquet"
        self._lock_file = path / ".lock"

    @property
    def is_sweep(self) -> bool:
        return self.plan_file.is_file()

    def read_description(self) -> dict[str, Any]:
        with about(self.plan_file):
            stored = parse_json(read_text(self.plan_file))
            if (
                not isinstance(stored, dict)
                or stored.get("format") != FORMAT
                or not isinstance(stored.get("plan"), dict)
            ):
                raise InputError("It does not describe a sweep. Choose another folder.")
            if stored.get("version") != VERSION:
                raise InputError(f"It has the format version {stored.get('version')!r}. Upgrade Evolarium.")
            if stored.get("checksum") != _checksum(stored["plan"]):
                raise InputError("It has been changed or damaged. Restore it, or sweep into another folder.")
            return stored["plan"]  # type: ignore[no-any-return]

    def require_room_for(self, description: Mapping[str, Any]) -> None:
        """The folder is new, or holds this very sweep."""
        if self.is_sweep:
            stored = self.read_description()
            changed = [key for key in {**description, **stored} if stored.get(key) != description.get(key)]
            if changed:
                raise InputError(
                    f"{self.path} holds another sweep, which differs in "
                    f"{', '.join(_WHAT_CHANGED.get(key, key) for key in changed)}. "
                    "Results are never mixed: choose another --out, or undo the change."
                )
        elif self.path.exists() and (
            not self.path.is_dir()
            or any(
                entry != self._lock_file and entry.suffix != PARTIAL_SUFFIX for entry in self.path.iterdir()
            )
        ):
            raise InputError(f"{self.path} exists and is not an empty folder. Choose another --out.")

    @contextlib.contextmanager
    def claimed(self, description: Mapping[str, Any], software: Any) -> Iterator[Callable[[Entry], None]]:
        """Lock the folder for this sweep, and yield the way to add to its journal."""
        with contextlib.ExitStack() as held:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(self._lock_file, timeout=0))
                self.require_room_for(description)
                if not self.is_sweep:
                    stored = {"format": FORMAT, "version": VERSION, "software": software, "plan": description}
                    stored["checksum"] = _checksum(description)
                    write_text(self.plan_file, json.dumps(stored, indent=1) + "\n")
                journal = held.enter_context(self.journal_file.open("a+b", buffering=0))
                if end := journal.seek(0, os.SEEK_END):
                    journal.seek(end - 1)
                    journal.write(b"" if journal.read(1) == b"\n" else b"\n")
            except Timeout:
                raise EvolariumError(
                    f"{self.path} is in use by another sweep. Stop that one first."
                ) from None
            except OSError as error:
                raise write_failure(self.path, error) from None

            origin = _checksum(description)

            def add(entry: Entry) -> None:
                line = (json.dumps(entry | {"checksum": _checksum(entry, origin)}) + "\n").encode()
                try:
                    while line:
                        line = line[journal.write(line) :]
                    os.fsync(journal.fileno())
                except OSError as error:
                    raise write_failure(self.journal_file, error) from None

            yield add

    def entries(self) -> Iterator[Entry]:
        """In the order of finishing. Where a run comes twice, the later counts."""
        if self.journal_file.exists():
            origin = _checksum(self.read_description())
            with self.journal_file.open("rb") as lines:
                for line in lines:
                    try:
                        entry = json.loads(line)
                    except (ValueError, RecursionError):
                        continue
                    if isinstance(entry, dict) and entry.pop("checksum", None) == _checksum(entry, origin):
                        yield entry


def _checksum(document: Mapping[str, Any], origin: int = 0) -> int:
    """A line's starts from its plan's, so that a line from another sweep does not count."""
    return zlib.crc32(json.dumps(document).encode(), origin)
