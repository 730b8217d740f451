"""A folder of runs, as the page sees it: each run has an id, and no id or name is ever taken for a path."""

import contextlib
import itertools
import shutil
import time
import zlib
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from evolarium.errors import InputError, shorten
from evolarium.runs.folder.listing import describe_folder, parent_of, set_name
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.identity import Identity
from evolarium.storage.files import rename
from evolarium.viewer.library.changes import describe_changes
from evolarium.viewer.library.watched import last_watched
from evolarium.viewer.playback.bookmark import VIEWER_FOLDER, read_bookmark

Entry = dict[str, Any]

KEEP_DELETED_DAYS = 30
_NANOSECONDS_A_DAY = 86_400 * 10**9
_DESCRIBED_FROM = (
    "provenance.json",
    "settings.toml",
    "name.txt",
    "events.jsonl",
    "latest.json",
    "checkpoints",
)
_UNREADABLE: dict[str, Any] = {"preset": None, "forked_from": None, "changes": [], "has_gene_files": False}


def _folders(parent: Path) -> list[Path]:
    try:
        return [path for path in parent.iterdir() if not path.name.startswith(".")]
    except OSError:
        return []


class Library:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._bin = root / ".deleted"
        self._outside: dict[str, Path] = {}
        """Runs that the command line has named, by id."""

    def identify(self, path: Path) -> str:
        """A run's id: the name of its folder, with a mark if that lies outside the library."""
        if self.holds(path):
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
        identities = {key: _identity(path) for key, path in self._paths().items() if key in found}
        labelled = [_labelled(key, entry, identities, found.get) for key, entry in found.items()]
        return sorted(labelled, key=lambda entry: -entry["changed"])

    def count(self) -> int:
        """Deleted runs too."""
        return len(self._paths()) + len(self._binned())

    def label(self, identity: str) -> dict[str, Any]:
        """One entry, without what changes as the run goes on."""
        entry = _entry(self.path(identity)) or {"name": identity, **_UNREADABLE}
        paths = self._paths() if entry["forked_from"] else {}
        identities = {key: _identity(path) for key, path in paths.items()}
        label = _labelled(identity, entry, identities, lambda key: _entry(paths[key]))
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

    def started_by(self, visit: str) -> str | None:
        """The run that this following of a link has already started."""
        for identity, path in self._paths().items():
            if (mark := read_bookmark(path)) and mark.link and mark.link.visit == visit:
                return identity
        return None

    def rename(self, identity: str, name: str) -> None:
        set_name(self.path(identity), name)

    def holds(self, path: Path) -> bool:
        is_hidden = not path.name or path.name.startswith(".")
        return not is_hidden and self.root.resolve() in (path.absolute().parent, path.resolve().parent)

    def require_deletable(self, identity: str) -> None:
        self.path(identity)  # It refuses an unknown run.
        if identity in self._outside:
            raise InputError(
                "That run lies outside the viewer's own folder of runs, so the viewer leaves it be."
            )

    def delete(self, identity: str) -> str:
        """Move a run to the bin. Returns the key that restores it."""
        path, key = self.path(identity), str(time.time_ns())
        RunFolder(path).lock().release()  # Another process may be writing to it.
        rename(path, self._bin / key / path.name)
        return key

    def deleted(self) -> list[dict[str, Any]]:
        """What the bin holds, the latest first. Whatever has been there too long goes for good."""
        entries = []
        for key, place in sorted(self._binned().items(), reverse=True):
            if time.time_ns() - int(key) > KEEP_DELETED_DAYS * _NANOSECONDS_A_DAY:
                self.purge(key)
            else:
                runs = filter(None, map(_entry, _folders(place)))
                entries += [{"key": key, "name": run["name"], "tick": run["tick"]} for run in runs]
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
            rename(path, next(self.root / name for name in names if not (self.root / name).exists()))
        self.purge(key)

    def purge(self, key: str) -> None:
        shutil.rmtree(self._place_in_bin(key), ignore_errors=True)


def _version(file: Path) -> object:
    """It changes whenever the file does, so that what was read from the file can be cached by it."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _entry(path: Path) -> Entry | None:
    """None for what is not a run."""
    try:
        entry = _describe(path.absolute(), tuple(_version(path / name) for name in _DESCRIBED_FROM))
    except (InputError, OSError):
        return None
    times = [0.0]
    for part in (path / "checkpoints", path / VIEWER_FOLDER / "bookmark.json"):
        with contextlib.suppress(OSError):
            times.append(part.stat().st_mtime)
    return entry | describe_changes(path, entry["world"]) | {"changed": max(times)}


@lru_cache(maxsize=8192)
def _describe(path: Path, _versions: object) -> Entry:
    return describe_folder(path)


def _identity(path: Path) -> Identity:
    """Quick, since a branch's label asks it of every run."""
    return _read_identity(path.absolute(), _version(path / "provenance.json"))


@lru_cache(maxsize=8192)
def _read_identity(path: Path, _versions: object) -> Identity:
    try:
        return RunFolder(path).identity()
    except OSError:  # Someone else's folder.
        return Identity()


def _origin(
    entry: Entry, identities: Mapping[str, Identity], describe: Callable[[str], Entry | None]
) -> dict[str, Any]:
    """The run that it branched from by its present name, and by id if it is still here."""
    link = entry["forked_from"]
    run_id = link.get("run_id")
    likely = [
        candidate | {"id": key}
        for key, identity in identities.items()
        if key == link["run"] or run_id == identity.id or run_id in identity.copy_of
        if (candidate := describe(key))
    ]
    parent = parent_of(entry, likely) or {"id": None, "name": link.get("name") or link["run"]}
    return {"id": parent["id"], "name": parent["name"], "tick": link["tick"]}


def _labelled(
    key: str, entry: Entry, identities: Mapping[str, Identity], describe: Callable[[str], Entry | None]
) -> Entry:
    """As the page gets it: with no path, and with a seed that JavaScript cannot round."""
    origin = entry["forked_from"] and _origin(entry, identities, describe)
    public = {name: value for name, value in entry.items() if name not in ("run_dir", "copy_of")}
    return public | {"id": key, "forked_from": origin, "seed": str(entry.get("seed"))}
