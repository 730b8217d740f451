"""Where a run's folder keeps what, and which run it holds."""

import contextlib
import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from evolarium.errors import InputError, shorten
from evolarium.limits import MAX_TICK
from evolarium.runs.identity import Identity
from evolarium.storage.archive import DamagedError, read_header
from evolarium.storage.files import LOCK_NAME
from evolarium.storage.reading import parse_json, read_text

FORMAT, VERSION = "evolarium-run", 2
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
        self.lock_file = path / LOCK_NAME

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

    def latest_tick(self) -> int | None:
        """The tick of the last checkpoint that was written, whether or not that is still there."""
        latest = _json_object(self.latest_file)
        tick, mark = latest.get("tick"), latest.get("run")
        is_valid = isinstance(tick, int) and 0 <= tick <= MAX_TICK and isinstance(mark, str | None)
        return tick if is_valid and self.identity().owns(mark, latest["tick"]) else None

    def identity(self) -> Identity:
        """From the provenance or, where that is lost, from the newest checkpoint."""
        provenance = self.provenance()
        if provenance.get("version") == 1:
            # The oldest runs have no id. Their provenance holds the second in which they were made.
            derived = hashlib.sha256(json.dumps(provenance, sort_keys=True).encode()).hexdigest()[:32]
            provenance = {"id": derived, **provenance, "unmarked_until": MAX_TICK}
        if (identity := Identity.read(provenance)) and identity.id:
            return identity
        for file in reversed(self.checkpoints().values()):
            with contextlib.suppress(DamagedError):
                if identity := Identity.read(read_header(file).get("run")):
                    return identity
        return Identity(unmarked_until=MAX_TICK)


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
        if file.parent.parent.name == "ancestors":
            above = RunLayout(file.parents[2])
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
