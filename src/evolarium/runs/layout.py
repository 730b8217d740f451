"""Where a run's folder keeps what, and the lock that its one writer holds."""

import contextlib
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from evolarium.errors import EvolariumError, InputError, shorten
from evolarium.limits import MAX_TICK
from evolarium.storage.chunked_table import ChunkedTable, files_past
from evolarium.storage.files import parse_json, read_text, write_failure

FORMAT, VERSION = "evolarium-run", 1
RUNS = Path("evolarium-runs")
TABLES = ("stats", "births", "deaths")


class RunLayout:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings_file = path / "settings.toml"
        self.provenance_file = path / "provenance.json"
        self.events_file = path / "events.jsonl"
        self.latest_file = path / "latest.json"
        self.name_file = path / "name.txt"
        self.founders = path / "founders"
        self.lock_file = path / ".lock"

    @property
    def is_run(self) -> bool:
        try:
            return (self.settings_file.is_file() and self.provenance_file.is_file()) or bool(
                self.checkpoints()
            )
        except OSError as error:
            raise InputError(f"Cannot open {self.path}: {error.strerror}.") from None

    def require_run(self) -> None:
        if not self.is_run:
            reason = "is not a run's folder" if self.path.exists() else "does not exist"
            raise InputError(f"{self.path} {reason}. `evolarium runs` lists the runs.")
        version = self.provenance().get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(
                f"{self.path} has run folder format {shorten(version)}, and this Evolarium reads up to "
                f"{VERSION}. Upgrade Evolarium to open it."
            )

    def provenance(self) -> dict[str, Any]:
        """Empty if it cannot be read, for checkpoints do not need it."""
        return _json_object(self.provenance_file)

    def checkpoint_file(self, tick: int) -> Path:
        return self.path / "checkpoints" / f"{tick}.evo"

    def founders_file(self, species: str) -> Path:
        return self.founders / f"{species}.json"

    def gene_file(self, species: str) -> Path:
        return self.path / "genes" / f"{species}.json"

    def checkpoints(self) -> dict[int, Path]:
        """By rising tick."""
        files = (self.path / "checkpoints").glob("*.evo")
        named = (file for file in files if re.fullmatch(r"0|[1-9][0-9]*", file.stem))
        return dict(sorted((int(file.stem), file) for file in named))

    def statistics(self) -> ChunkedTable:
        """All rows in the folder, even those past its newest checkpoint."""
        folder = self.path.absolute() / "stats"
        table = ChunkedTable("tick", 0, max(files_past(folder, 0).values(), default=0))
        table.attach(folder)
        return table

    def reached(self) -> int:
        """The tick of the last checkpoint that was written, whether or not that is still there."""
        tick = _json_object(self.latest_file).get("tick")
        return tick if isinstance(tick, int) and 0 <= tick <= MAX_TICK else max(0, self.statistics().end - 1)

    def identity(self) -> "Identity":
        return Identity(self.path, self.provenance().get("id") or self.provenance().get("created"))

    def lock(self) -> FileLock:
        """Taken already. It goes with the process, however that ends."""
        lock = FileLock(self.lock_file.absolute(), timeout=0, thread_local=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise EvolariumError(f"{self.path} is in use by another process. Stop that one first.") from None
        except OSError as error:
            raise write_failure(self.path, error) from None
        return lock


class Identity(NamedTuple):
    """Tells a run from another that has since taken its folder's name."""

    path: Path
    mark: object

    def holds(self) -> bool:
        return self.mark is None or RunLayout(self.path).identity().mark == self.mark


def require_no_record(path: Path) -> None:
    """Refuse to write a result where a run keeps its own files."""
    if "\0" not in str(path):
        file = Path(os.path.realpath(path))
        beside, above = RunLayout(file.parent), RunLayout(file.parent.parent)
        own = (
            beside.settings_file,
            beside.provenance_file,
            beside.events_file,
            beside.latest_file,
            beside.name_file,
        )
        is_below = file.parent.name in (*TABLES, "checkpoints", above.founders.name) or (
            file == above.gene_file(file.stem) and file.stem in above.provenance().get("species", ())
        )
        if (file in own and beside.is_run) or (is_below and above.is_run and above.provenance_file.exists()):
            raise InputError(f"{path} is where a run keeps its own records. Choose another place.")


def _json_object(file: Path) -> dict[str, Any]:
    with contextlib.suppress(InputError):
        if isinstance(document := parse_json(read_text(file)), dict):
            return document
    return {}
