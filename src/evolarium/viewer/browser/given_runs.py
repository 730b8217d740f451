"""The runs that a page was published with. Each reader gets a copy, and a new one if they delete theirs."""

import contextlib
from pathlib import Path

from evolarium.errors import InputError
from evolarium.runs.folder.listing import MAX_NAME_LENGTH
from evolarium.storage.files import write_text
from evolarium.storage.reading import read_text
from evolarium.viewer.library.watched import open_file
from evolarium.viewer.playback.bookmark import VIEWER_FOLDER, Bookmark, write_bookmark
from evolarium.viewer.room.open_runs import as_warning
from evolarium.viewer.room.room import Room


class GivenRuns:
    """A `key` tells one of them from those of any other page on the same site."""

    def __init__(self, room: Room) -> None:
        self._room = room

    def find(self, key: str) -> str | None:
        """The id of the reader's copy."""
        for mark in sorted(self._room.store.root.glob(f"*/{_mark(Path())}")):
            with contextlib.suppress(InputError):
                if read_text(mark) == key:
                    return mark.parents[1].name
        return None

    def add(self, key: str, name: str, contents: memoryview) -> str | None:
        """Returns its id, unless it cannot be read."""
        room, transfer = self._room, self._room.store.transfer()
        with as_warning(), contextlib.ExitStack() as afterwards:
            afterwards.callback(transfer.remove)
            transfer.file.write_bytes(contents)
            run, _ = open_file(transfer.file, 1, room.store.root)
            with run:
                path = run.folder.path
                # A config is there to be watched, and a run to be looked into.
                write_bookmark(path, Bookmark(paused=run.simulation.tick > 0))
                write_text(_mark(path), key)
            room.library.rename(path.name, name[:MAX_NAME_LENGTH])
            room.note_library_change()
            return path.name
        return None


def _mark(run: Path) -> Path:
    return run / VIEWER_FOLDER / "published-as"
