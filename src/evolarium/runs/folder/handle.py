"""The folder of one particular run, for those who read or write it later than they opened it."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

from evolarium.runs.identity import Identity
from evolarium.runs.layout import RunLayout
from evolarium.storage.archive import Archive, DamagedError, read_archive, read_header
from evolarium.storage.folder_lock import FolderLock
from evolarium.storage.table_folder import TableFolder

_layout = lru_cache(maxsize=8)(RunLayout)
"""Each save asks for the file of every checkpoint, and joining a layout's paths takes longer than `stat`."""


class RunHandle:
    """With the writer's `lock` it follows a move. Without, it notices when another run has taken the name."""

    def __init__(self, path: Path, identity: Identity | None = None, lock: FolderLock | None = None) -> None:
        self._path, self._lock = path, lock
        self.identity = identity or RunLayout(path).identity()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_path": self._last_path, "_lock": None}

    @property
    def _last_path(self) -> Path:
        return self._lock.last_path if self._lock else self._path

    @property
    def id(self) -> str:
        return self.identity.id

    @property
    def path(self) -> Path:
        if self._lock and self._lock.is_locked:
            return self._lock.path
        now = RunLayout(self._last_path).identity()
        if self.id and self.id != now.id and self.id not in now.copy_of:
            raise DamagedError(f"{self._last_path} no longer holds the run that was loaded from it.")
        return self._last_path

    def owns(self, mark: str | None, tick: int) -> bool:
        return self.identity.owns(mark, tick)

    def table(self, name: str, columns: Collection[str]) -> TableFolder:
        return TableFolder(self, name, columns)

    def checkpoint_ticks(self) -> list[int]:
        return list(RunLayout(self.path).checkpoints())

    def checkpoint_file(self, tick: int) -> Path:
        return _layout(self.path).checkpoint_file(tick)

    def read_checkpoint(self, tick: int) -> Archive:
        archive = read_archive(self.checkpoint_file(tick))
        self._require_own(tick, archive.header)
        return archive

    def checkpoint_header(self, tick: int) -> dict[str, Any]:
        header = read_header(self.checkpoint_file(tick))
        self._require_own(tick, header)
        return header

    def _require_own(self, tick: int, header: dict[str, Any]) -> None:
        marked = Identity.read(header.get("run"))
        if not self.owns(marked.id if marked else None, tick) or not (marked or self._starts_alike(header)):
            raise DamagedError(
                f"{self.checkpoint_file(tick)} is of another run than the one that provenance.json describes."
            )

    def _starts_alike(self, header: dict[str, Any]) -> bool:
        """All that can be checked of a checkpoint with no mark."""
        provenance, settings = RunLayout(self.path).provenance(), header.get("settings")
        keys = {"world", "seed"} & provenance.keys()
        return isinstance(settings, dict) and all(settings.get(key) == provenance[key] for key in keys)
