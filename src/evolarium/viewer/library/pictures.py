"""The small pictures in the list of runs. They are drawn one at a time, and nothing waits for them."""

import contextlib
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from evolarium.errors import EvolariumError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import WorldType, usable_worlds
from evolarium.runs.folder.reader import RunFolder, load
from evolarium.storage.files import delete, writing
from evolarium.viewer.playback.bookmark import VIEWER_FOLDER

_WIDTH = 320


def kept_picture(run: Path) -> bytes | None:
    """It may be of an earlier checkpoint than the newest."""
    for file in _pictures_in(run):
        with contextlib.suppress(OSError):  # It is being replaced.
            return file.read_bytes()
    return None


class Painter:
    def __init__(self, workers: Workers, on_drawn: Callable[[str], object]) -> None:
        self._workers, self._on_drawn = workers, on_drawn
        self._queue = ThreadPoolExecutor(1, thread_name_prefix="pictures")
        self._waiting: set[str] = set()

    def order(self, key: str, saved_folder: Callable[[], RunFolder]) -> None:
        """Have a run's newest checkpoint drawn, unless it has been."""
        if key not in self._waiting:
            self._waiting.add(key)
            with contextlib.suppress(RuntimeError):  # The viewer is stopping.
                self._queue.submit(self._paint, key, saved_folder)

    def close(self) -> None:
        self._queue.shutdown(wait=False, cancel_futures=True)

    def _paint(self, key: str, saved_folder: Callable[[], RunFolder]) -> None:
        self._waiting.discard(key)
        with contextlib.suppress(EvolariumError):  # The run says what is wrong with it when it is opened.
            if self._update(saved_folder()):
                self._on_drawn(key)

    def _update(self, folder: RunFolder) -> bool:
        """Returns whether there is a new picture."""
        file = folder.path / VIEWER_FOLDER / f"picture-{max(folder.checkpoints(), default=0)}.webp"
        if file.is_file():
            return False
        run_id = folder.identity().id
        _, picture = next(self._workers.results(partial(_draw, folder.path.absolute()), [usable_worlds()]))
        if not folder.is_run or folder.identity().id != run_id:  # It has been deleted meanwhile.
            return False
        older = _pictures_in(folder.path)
        with writing(file) as opened:
            opened.write(picture)
        for one in older:
            delete(one)
        return True


def _pictures_in(run: Path) -> list[Path]:
    return list((run / VIEWER_FOLDER).glob("picture-*.webp"))


def _draw(run: Path, _: list[WorldType]) -> bytes:
    """A worker knows a person's own worlds only if they travel with its task."""
    picture = io.BytesIO()
    load(run, threads=1).render(_WIDTH).save(picture, "webp")
    return picture.getvalue()
