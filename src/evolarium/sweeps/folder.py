"""A sweep's folder: what was asked for, a journal of finished runs, their files, and the results.

Each line of the journal is one run, with a checksum, and is written after that run's files. A line that a
crash has torn does not count, and its run is done again.
"""

import contextlib
import json
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from evolarium.arrays import Array
from evolarium.errors import InputError, about
from evolarium.plugins.code_changes import WorldCode
from evolarium.plugins.registry import WorldType
from evolarium.runs.snapshot import software
from evolarium.storage.archive import Archive, DamagedError, read_archive, section, write_archive
from evolarium.storage.files import (
    LOCK_NAME,
    PARTIAL_SUFFIX,
    rename,
    sync,
    write_failure,
    write_text,
    writing,
)
from evolarium.storage.folder_lock import FolderGoneError, FolderLock
from evolarium.storage.reading import parse_json, read_text
from evolarium.sweeps.grid import Grid, RunId, shown
from evolarium.sweeps.plan import SweepPlan

FORMAT, VERSION = "evolarium-sweep", 2
Entry = dict[str, Any]
"""`setting` and `seed`; `status`, `reason`, `digest` and `stopped_by`; `measures` by name; whether it has a
`course` file; and whether to `retry` it."""
_WHAT_CHANGED = {
    "code": "the world's code",
    "rules_version": "the world's rules",
    "vary": "[vary]",
    "cases": "[[case]]",
    "start": "the run or the ticks that it starts from",
}


class RunData(NamedTuple):
    """What a sweep keeps of every run, in its `.course` file."""

    digest: str
    stats: Mapping[str, Array]
    """A thinned time series."""
    samples: Mapping[str, Array]
    """The genomes that each assay scores, by the name of its score. An extinct species has none."""
    residents: Mapping[str, Array]
    """A few genomes of each living species, for arenas that hold another species."""
    taxa: Sequence[dict[str, Any]] | None = None
    """An account of each kind that the run has had, where kinds are tracked."""

    def write(self, path: Path) -> None:
        parts = {"stats": self.stats, "samples": self.samples, "residents": self.residents}
        arrays = {f"{part}/{name}": values for part in parts for name, values in parts[part].items()}
        # Syncing would slow short runs by a tenth, and a file that a power cut takes can be made anew.
        write_archive(path, Archive({"digest": self.digest, "taxa": self.taxa}, arrays), durable=False)

    @classmethod
    def read(cls, path: Path, digest: str) -> Self:
        archive = read_archive(path)
        if archive.header.get("digest") != digest:
            raise DamagedError(f"{path} belongs to another run.")
        stats, samples, residents = (
            section(archive.arrays, part) for part in ("stats/", "samples/", "residents/")
        )
        return cls(digest, stats, samples, residents, archive.header.get("taxa"))


class SweepFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock: FolderLock | None = None
        self._scratch_name = f".runs-{uuid.uuid4().hex[:8]}{PARTIAL_SUFFIX}"

    @property
    def path(self) -> Path:
        """While it is claimed, this follows the folder if that is moved, and raises if it is deleted."""
        if self._lock and (now := self._lock.path) != self._path.absolute():
            self._path = now
        return self._path

    @property
    def plan_file(self) -> Path:
        return self.path / "sweep.json"

    @property
    def journal_file(self) -> Path:
        return self.path / "journal.jsonl"

    @property
    def csv_file(self) -> Path:
        return self.path / "results.csv"

    @property
    def parquet_file(self) -> Path:
        return self.path / "results.parquet"

    @property
    def scratch(self) -> Path:
        """Kept runs that are not yet whole. No other sweep uses its name, even in a folder named alike."""
        return self.path / self._scratch_name

    @property
    def is_sweep(self) -> bool:
        return self.plan_file.is_file()

    def data_file(self, run: RunId) -> Path:
        return self.path / "courses" / f"{run.setting + 1}-seed-{run.seed}.course"

    def run_dir(self, grid: Grid, run: RunId) -> Path:
        """The setting's number keeps the name unique, and its values make it easy to find."""
        values = re.findall(r"[A-Za-z0-9.]+", " ".join(map(shown, grid.values(run.setting).values())))
        return self.path / "runs" / f"{'-'.join([str(run.setting + 1), *values])[:50]}-seed-{run.seed}"

    def read_description(self) -> dict[str, Any]:
        return self._read()["plan"]  # type: ignore[no-any-return]

    def _read(self) -> dict[str, Any]:
        if not self.is_sweep:
            reason = "is not a sweep's folder" if self.path.exists() else "does not exist"
            raise InputError(f"{self.path} {reason}. Name the folder that `evolarium sweep --out` wrote.")
        with about(self.plan_file):
            stored = parse_json(read_text(self.plan_file))
            if (
                not isinstance(stored, dict)
                or stored.get("format") != FORMAT
                or not isinstance(stored.get("plan"), dict)
            ):
                raise InputError("It does not describe a sweep. Choose another folder.")
            if stored.get("version") not in (1, VERSION):
                raise InputError(f"It has the format version {stored.get('version')!r}. Upgrade Evolarium.")
            if stored["version"] == 1:
                stored["first_seeds"] = stored["plan"].get("seeds")
            first = 0 if stored["version"] == 1 else _first_checksum(stored)
            if stored.get("checksum") != _checksum(stored["plan"], first):
                raise InputError("It has been changed or damaged. Restore it, or sweep into another folder.")
            return stored

    def world_code(self) -> WorldCode:
        """Of the world that last added to the results."""
        stored = self._read()
        code = stored.get("code")
        if isinstance(code, dict) and code.keys() == set(WorldCode._fields):
            return WorldCode(**code)
        return WorldCode(None, stored["plan"]["world_source"])

    @property
    def has_one_arena(self) -> bool:
        """Whether it was begun when all seeds were scored in one arena. Later runs must be too."""
        return self.is_sweep and not self._read().get("arena_per_seed")

    def has_other_rules(self, world_type: WorldType) -> bool:
        has_other_version = self.read_description()["rules_version"] != world_type.rules_version
        return has_other_version or self.world_code().differs_from(WorldCode.of(world_type))

    def mismatch(self, changed: Sequence[str]) -> InputError:
        advice = " To add seeds, list those that it has as well." if changed == ["seeds"] else ""
        return InputError(
            f"{self.path} holds another sweep, which differs in "
            f"{', '.join(_WHAT_CHANGED.get(key, key) for key in changed)}. "
            f"Results are never mixed: choose another --out, or undo the change.{advice}"
        )

    def require_room_for(self, plan: SweepPlan) -> None:
        """The folder is new, or holds this very sweep, perhaps with fewer seeds."""
        if self.is_sweep:
            changed = plan.differences(self.read_description())
            if self.world_code().differs_from(WorldCode.of(plan.base.world_type)):
                changed.append("code")
            if changed:
                raise self.mismatch(changed)
        elif self.path.exists() and (
            not self.path.is_dir()
            or any(
                entry.name != LOCK_NAME and entry.suffix != PARTIAL_SUFFIX for entry in self.path.iterdir()
            )
        ):
            raise InputError(f"{self.path} exists and is not an empty folder. Choose another --out.")

    @contextlib.contextmanager
    def claimed(self, plan: SweepPlan) -> Iterator[Callable[[Entry], None]]:
        """Lock the folder for this sweep, and yield the way to add to its journal."""
        with contextlib.ExitStack() as held:
            try:
                self._lock = held.enter_context(FolderLock(self.path))
                held.callback(self._release)
                self.require_room_for(plan)
                first = self._write_plan(plan)
                self._clear_partial_files()
                if plan.keep_runs:
                    self.scratch.mkdir(exist_ok=True)
                journal = held.enter_context(self.journal_file.open("a+b", buffering=0))
                if end := journal.seek(0, os.SEEK_END):
                    journal.seek(end - 1)
                    if journal.read(1) != b"\n":  # A crash has torn the last line.
                        journal.write(b"\n")
            except OSError as error:
                raise write_failure(self.path, error) from None

            def add(entry: Entry) -> None:
                line = (json.dumps(entry | {"checksum": _checksum(entry, first)}) + "\n").encode()
                try:
                    while line:
                        line = line[journal.write(line) :]
                    sync(journal)
                except OSError as error:
                    raise write_failure(self.journal_file, error) from None

            yield add

    def _write_plan(self, plan: SweepPlan) -> int:
        """Once a folder has a plan, only its seeds ever change. Returns what the journal is tied to."""
        description, code = plan.description(), WorldCode.of(plan.base.world_type)
        seeds = description["seeds"]
        new: dict[str, Any] = {
            "format": FORMAT,
            "software": software(),
            "plan": description,
            "first_seeds": seeds,
            "arena_per_seed": True,
        }
        before: dict[str, Any] = self._read() if self.is_sweep else new
        stored: dict[str, Any] = before | {"version": VERSION, "plan": {**before["plan"], "seeds": seeds}}
        stored["checksum"] = _checksum(stored["plan"], _first_checksum(stored))
        if any(code):
            stored["code"] = code._asdict()
        if stored != before:
            write_text(self.plan_file, json.dumps(stored, indent=1) + "\n")
        return _first_checksum(stored)

    def _clear_partial_files(self) -> None:
        for scratch in self.path.glob(f".runs*{PARTIAL_SUFFIX}"):
            shutil.rmtree(scratch, ignore_errors=True)
        for partial in self.path.glob(f"courses/.*{PARTIAL_SUFFIX}"):
            partial.unlink()

    def _release(self) -> None:
        with contextlib.suppress(FolderGoneError):
            shutil.rmtree(self.scratch, ignore_errors=True)
        self._lock = None

    def keep_run(self, grid: Grid, run: RunId, files: Mapping[str, bytes]) -> None:
        """A run's folder appears whole or not at all. One that is there stays: it may have been continued."""
        folder_name = self.run_dir(grid, run).name
        if not self.run_dir(grid, run).exists():
            for name, contents in files.items():
                with writing(self.scratch / folder_name / name) as file:
                    file.write(contents)
            rename(self.scratch / folder_name, self.run_dir(grid, run))

    def entries(self) -> Iterator[Entry]:
        """In the order of finishing. Where a run comes twice, the later counts."""
        if not self.journal_file.exists():
            return
        stored = self._read()
        first, first_seeds = _first_checksum(stored), stored["first_seeds"]
        with self.journal_file.open("rb") as lines:
            for line in lines:
                try:
                    entry = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                if isinstance(entry, dict) and entry.pop("checksum", None) == _checksum(entry, first):
                    if "run" in entry:  # Version 1 numbered its runs, with the seed changing fastest.
                        entry["setting"], turn = divmod(entry.pop("run"), len(first_seeds))
                        entry["seed"] = first_seeds[turn]
                    yield entry


def _first_checksum(stored: Mapping[str, Any]) -> int:
    """The checksum of the plan as it was first written."""
    return _checksum({**stored["plan"], "seeds": stored.get("first_seeds")})


def _checksum(document: Mapping[str, Any], first: int = 0) -> int:
    """A line's starts from its plan's, so that a line from another sweep does not count."""
    return zlib.crc32(json.dumps(document).encode(), first)
