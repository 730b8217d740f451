"""The lock of a folder's one writer in a published page, where each tab has its own copy of the files."""

from pathlib import Path

from evolarium.errors import EvolariumError

held_here: set["PageLock"] = set()
held_elsewhere: set[str] = set()
"""The names of the folders that other tabs are writing to. The page's host keeps it up to date."""


class PageLock:
    """It does for `FolderLock` what the system does elsewhere."""

    def __init__(self, folder: Path, rival: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._inode = folder, folder.stat().st_ino
        if folder.name in held_elsewhere or any(lock._inode == self._inode for lock in held_here):
            raise EvolariumError(
                f"{folder} is open in another tab. Close that tab first, or open another run in it."
            )
        held_here.add(self)

    @property
    def is_locked(self) -> bool:
        return self in held_here

    def release(self) -> None:
        held_here.discard(self)

    def find(self) -> Path | None:
        """Where the folder is now. It is renamed if another tab turns out to have written to it too."""
        if not (self._folder.exists() and self._is_it(self._folder)):
            found = next(filter(self._is_it, self._folder.parent.iterdir()), None)
            if found is None:
                return None
            self._folder = found
        return self._folder

    def _is_it(self, folder: Path) -> bool:
        return folder.stat().st_ino == self._inode
