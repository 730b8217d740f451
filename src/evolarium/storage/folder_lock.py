"""The lock of a folder's one writer, which also knows where that folder is now."""

import sys
from pathlib import Path
from typing import Self

from evolarium.errors import EvolariumError
from evolarium.storage.files import write_failure

if sys.platform == "emscripten":
    from evolarium.storage.page_lock import PageLock as _Lock
else:
    from evolarium.storage.system_lock import SystemLock as _Lock


class FolderGoneError(EvolariumError):
    """A folder has been taken away from under its writer."""


class FolderLock:
    """Held from its making until `release`, or until the process ends, however that comes."""

    def __init__(self, folder: Path, rival: str = "process") -> None:
        """`rival` is what the error calls another holder of the lock."""
        self._given = folder
        self.last_path = folder.absolute()
        """Where the folder was when last seen."""
        try:
            self._lock = _Lock(folder, rival)
        except OSError as error:
            raise write_failure(folder, error) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    @property
    def is_locked(self) -> bool:
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release()

    @property
    def path(self) -> Path:
        """Where the folder is now. Ask before each write, since another may have taken its old name."""
        if self._lock.is_locked:
            if (found := self._lock.find()) is None:
                raise FolderGoneError(
                    f"{self._given} was deleted, or moved to another disk, while it was in use, "
                    "so nothing more is written to it."
                )
            self.last_path = found
        return self.last_path

    @property
    def is_gone(self) -> bool:
        try:
            _ = self.path
        except FolderGoneError:
            return True
        return False
