"""Scratch folders for files on their way to or from the page. Several viewers may share their parent."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock, Timeout


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / ".lock", timeout=0, thread_local=False)


class Transfer:
    """A new folder, locked for as long as it is in use."""

    def __init__(self, parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(dir=parent)).absolute()
        self._lock = _lock(self._folder)
        self._lock.acquire()
        self.file = self._folder / "run.evo"

    def remove(self) -> None:
        self._lock.release()
        shutil.rmtree(self._folder, ignore_errors=True)


def clear_abandoned(parent: Path) -> None:
    """Remove what a viewer that was killed has left. Its locks went with it."""
    for folder in parent.glob("*"):
        with contextlib.suppress(Timeout, OSError):
            with _lock(folder):
                pass
            shutil.rmtree(folder)
