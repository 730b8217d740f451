"""A folder of runs, as the page sees it: each run has an id, and no id or name is ever taken for a path."""

import contextlib
import itertools
import shutil
import time
import zlib
from pathlib import Path
from typing import Any

from evolarium.errors import InputError, shorten
from evolarium.runs.folder import RunFolder
from evolarium.runs.listing import describe_folder, set_name
from evolarium.storage.files import write_failure
from evolarium.viewer.bookmark import VIEWER_FOLDER
from evolarium.viewer.changes import describe_changes
from evolarium.viewer.watched import last_watched

KEEP_DELETED_DAYS = 30
_NANOSECONDS_A_DAY = 86_400 * 10**9
_UNREADABLE: dict[str, Any] = {"preset": None, "forked_from": None, "changes": [], "has_gene_files": False}


def _folders(parent: Path) -> list[Path]:
    try:
        return [path for path in parent.iterdir() if not path.name.startswith(".")]
    except OSError:
        return []


class Library:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.transfers = root / ".transfers"
        """Files on their way to or from the page."""
        self._bin = root / ".deleted"
        self._outside: dict[str, Path] = {}
        """Runs that the command line has named, by id."""

    def identify(self, path: Path) -> str:
        """A run's id: the name of its folder, with a mark if that lies outside the library."""
        if (
            self.root.resolve() in (path.absolute().parent, path.resolve().parent)
            and path.name[:1] not in "."
        ):
            return path.name
        whole = path.resolve()
        identity = f"{whole.name.lstrip('.')}~{zlib.crc32(bytes(whole)):08x}"
        self._outside[identity] = path
        return identity

    def path(self, identity: str) -> Path:
        if (path := self._paths().get(identity)) is None or not RunFolder(path).is_run:
            raise InputError(f"There is no run {shorten(identity)} here. It may have been deleted.")
        return path

    def _paths(self) -> dict[str, Path]:
        return {path.name: path for path in _folders(self.root)} | self._outside

    def entries(self) -> list[dict[str, Any]]:
        """Every run, the latest first."""
        found = {identity: entry for identity, path in self._paths().items() if (entry := _entry(path))}
        labelled = [
            _labelled(identity, entry, found.get(_parent(entry))) for identity, entry in found.items()
        ]
        return sorted(labelled, key=lambda entry: -entry["changed"])

    def count(self) -> int:
        """Deleted runs too."""
        return len(self._paths()) + len(self._binned())

    def label(self, identity: str) -> dict[str, Any]:
        """One entry, without what changes as the run goes on."""
        entry = _entry(self.path(identity)) or {"name": identity, **_UNREADABLE}
        parent = self._paths().get(_parent(entry))
        label = _labelled(identity, entry, _entry(parent) if parent else None)
        return {name: value for name, value in label.items() if name not in ("tick", "changed")}

    def latest(
        self, world: str, entries: list[dict[str, Any]] | None = None
    ) -> dict[str | None, dict[str, Any]]:
        """For each preset of a world, the run to continue. The one watched last comes first."""
        watched = last_watched(world, self.root)
        own = [entry for entry in (self.entries() if entries is None else entries) if entry["world"] == world]
        latest: dict[str | None, dict[str, Any]] = {}
        for entry in sorted(own, key=lambda entry: not watched or entry["id"] != watched.name):
            latest.setdefault(entry["preset"], entry)
        return latest

    def rename(self, identity: str, name: str) -> None:
        set_name(self.path(identity), name)

    def require_deletable(self, identity: str) -> None:
        if self.path(identity) and identity in self._outside:
            raise InputError(
                "That run lies outside the viewer's own folder of runs, so the viewer leaves it be."
            )

    def delete(self, identity: str) -> str:
        """Move a run to the bin. Returns the key that restores it."""
        path, key = self.path(identity), str(time.time_ns())
        RunFolder(path).lock().release()  # Another process may be writing to it.
        _move(path, self._bin / key / path.name)
        return key

    def deleted(self) -> list[dict[str, Any]]:
        """What the bin holds, the latest first. Whatever has been there too long goes for good."""
        entries = []
        for key, place in sorted(self._binned().items(), reverse=True):
            if time.time_ns() - int(key) > KEEP_DELETED_DAYS * _NANOSECONDS_A_DAY:
                self.purge(key)
            else:
                entries += [entry | {"key": key} for path in _folders(place) if (entry := _entry(path))]
        return entries

    def _binned(self) -> dict[str, Path]:
        return {place.name: place for place in _folders(self._bin) if place.name.isdecimal()}

    def _place_in_bin(self, key: str) -> Path:
        if (place := self._binned().get(key)) is None:
            raise InputError("That run is no longer among the deleted.")
        return place

    def restore(self, key: str) -> None:
        """A new run may have taken its id meanwhile, and then it gets another."""
        for path in _folders(self._place_in_bin(key)):
            names = (path.name if number == 1 else f"{path.name}-{number}" for number in itertools.count(1))
            _move(path, next(self.root / name for name in names if not (self.root / name).exists()))
        self.purge(key)

    def purge(self, key: str) -> None:
        shutil.rmtree(self._place_in_bin(key), ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
    except OSError as error:
        raise write_failure(target, error) from None


def _entry(path: Path) -> dict[str, Any] | None:
    """None for what is not a run."""
    try:
        entry = describe_folder(path)
        entry |= describe_changes(path, entry["world"])
    except (InputError, OSError):
        return None
    times = [0.0]
    for part in (path / "checkpoints", path / VIEWER_FOLDER / "bookmark.json"):
        with contextlib.suppress(OSError):
            times.append(part.stat().st_mtime)
    return {name: value for name, value in entry.items() if name != "run_dir"} | {"changed": max(times)}


def _parent(entry: dict[str, Any]) -> str:
    return str((entry["forked_from"] or {}).get("run", ""))


def _labelled(identity: str, entry: dict[str, Any], parent: dict[str, Any] | None) -> dict[str, Any]:
    """With the run that it branched from by its present name, and by id if it is still here."""
    branched = entry["forked_from"] and {
        "id": _parent(entry) if parent else None,
        "name": parent["name"] if parent else _parent(entry),
        "tick": entry["forked_from"].get("tick"),
    }
    # JavaScript would round a long seed.
    return entry | {"id": identity, "forked_from": branched, "seed": str(entry.get("seed"))}
