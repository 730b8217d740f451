"""The store of the installed viewer: a folder on the disk, which several viewers may share."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from evolarium.errors import EvolariumError
from evolarium.storage.folder_lock import FolderLock


class DiskStore:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._transfers = root / ".transfers"
        self._clear_abandoned_transfers()

    def link(self, source: str, target: str) -> None:
        try:
            os.link(source, target)
        except OSError:  # Not every disk has hard links.
            shutil.copyfile(source, target)

    def transfer(self) -> "LockedTransfer":
        return LockedTransfer(self._transfers)

    def _clear_abandoned_transfers(self) -> None:
        """Remove what a viewer that was killed has left. Its locks went with it."""
        for folder in self._transfers.glob("*"):
            with contextlib.suppress(EvolariumError, OSError):
                FolderLock(folder).release()
                shutil.rmtree(folder)


class LockedTransfer:
    """A new folder, locked for as long as it is in use."""

    def __init__(self, parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(dir=parent)).absolute()
        self._lock = FolderLock(self._folder)
        self.file = self._folder / "run.evo"

    def remove(self) -> None:
        self._lock.release()
        shutil.rmtree(self._folder, ignore_errors=True)
