"""The operating system's lock on a folder."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from evolarium.errors import EvolariumError
from evolarium.storage.files import LOCK_NAME

if sys.platform == "darwin":
    import fcntl


class SystemLock:
    def __init__(self, folder: Path, rival: str) -> None:
        self._folder = folder.absolute()
        self._lock = FileLock(self._folder / LOCK_NAME, timeout=0, thread_local=False)
        self._file: BinaryIO | None = None
        folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise EvolariumError(f"{folder} is in use by another {rival}. Stop that one first.") from None
        if sys.platform != "win32":  # Windows lets nobody move or delete a folder with a lock in it.
            self._file = (folder / LOCK_NAME).open("rb")

    @property
    def is_locked(self) -> bool:
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release()
        if file := self._file:
            self._file = None
            file.close()

    def find(self) -> Path | None:
        """Where the folder is now, if it is still on its disk."""
        if self._file and not _is_at(self._file, self._folder / LOCK_NAME):
            found = _path_of(self._file)
            if found is None or found.name != LOCK_NAME or not _is_at(self._file, found):
                return None
            self._folder = found.parent
        return self._folder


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
