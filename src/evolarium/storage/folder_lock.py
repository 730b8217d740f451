"""The lock of a folder's one writer, which also knows where that folder is now."""

import os
import sys
from pathlib import Path
from typing import BinaryIO, Self

from filelock import FileLock, Timeout

from evolarium.errors import EvolariumError
from evolarium.storage.files import LOCK_NAME, write_failure

if sys.platform == "darwin":
    import fcntl


class FolderGoneError(EvolariumError):
    """A folder has been taken away from under its writer."""


class FolderLock:
    """Held from its making until `release`, or until the process ends, however that comes."""

    def __init__(self, folder: Path, rival: str = "process") -> None:
        """`rival` is what the error calls another holder of the lock."""
        self._given = folder
        self.last_path = folder.absolute()
        """Where the folder was when last seen."""
        self._lock = FileLock(self.last_path / LOCK_NAME, timeout=0, thread_local=False)
        self._file: BinaryIO | None = None
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            if sys.platform != "win32":  # Windows lets nobody move or delete a folder with a lock in it.
                self._file = (folder / LOCK_NAME).open("rb")
        except Timeout:
            raise EvolariumError(f"{folder} is in use by another {rival}. Stop that one first.") from None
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
        if file := self._file:
            self._file = None
            file.close()

    @property
    def path(self) -> Path:
        """Where the folder is now. Ask before each write, since another may have taken its old name."""
        if self._file and not _is_at(self._file, self.last_path / LOCK_NAME):
            found = _path_of(self._file)
            if found is None or found.name != LOCK_NAME or not _is_at(self._file, found):
                raise FolderGoneError(
                    f"{self._given} was deleted, or moved to another disk, while it was in use, "
                    "so nothing more is written to it."
                )
            self.last_path = found.parent
        return self.last_path

    @property
    def is_gone(self) -> bool:
        try:
            _ = self.path
        except FolderGoneError:
            return True
        return False


def _is_at(file: BinaryIO, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except OSError:
        return False


def _path_of(file: BinaryIO) -> Path | None:
    """The name that an open file has now."""
    try:
        if sys.platform == "darwin":
            return Path(os.fsdecode(fcntl.fcntl(file, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")))
        return Path(f"/proc/self/fd/{file.fileno()}").readlink()
    except OSError:
        return None
