"""The small pictures in the list of runs. They are drawn one at a time, and nothing waits for them."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evolarium.errors import EvolariumError
from evolarium.runs.folder.reader import RunFolder, load
from evolarium.runs.simulation import Simulation
from evolarium.storage.files import delete, writing
from evolarium.viewer.interfaces import Background, Future
from evolarium.viewer.playback.bookmark import VIEWER_FOLDER

_WIDTH = 320


def as_webp(simulation: Simulation) -> bytes:
    picture = io.BytesIO()
    simulation.render(_WIDTH).save(picture, "webp")
    return picture.getvalue()


class Painter:
    suffix, media_type = ".webp", "image/webp"
    draw = staticmethod(as_webp)

    def __init__(self, background: Background, on_drawn: Callable[[str], object]) -> None:
        self._background, self._on_drawn = background, on_drawn
        self._waiting: dict[str, Path] = {}
        self._under_way: tuple[str, Future[None]] | None = None

    def kept(self, run: Path) -> bytes | None:
        """It may be of an earlier checkpoint than the newest."""
        for file in _pictures_in(run):
            with contextlib.suppress(OSError):  # It is being replaced.
                return file.read_bytes()
        return None

    def order(self, key: str, run: Path) -> None:
        """Have a run's newest checkpoint drawn, unless it has been. It may be called at any time."""
        self._waiting[key] = run

    def go_on(self, save: Callable[[str], object]) -> None:
        """In each of the room's turns. `save` brings the folder of an open run up to date."""
        if self._under_way:
            key, drawing = self._under_way
            if not drawing.done():
                return
            self._under_way = None
            if not drawing.exception():  # The run says what is wrong with it when it is opened.
                self._on_drawn(key)
        for key in list(self._waiting):
            folder = RunFolder(self._waiting.pop(key).absolute())
            with contextlib.suppress(EvolariumError):
                save(key)
                name = f"picture-{max(folder.checkpoints(), default=0)}{self.suffix}"
                if not (file := folder.path / VIEWER_FOLDER / name).is_file():
                    self._under_way = key, self._background.on_files(partial(_paint, self.draw, folder, file))
                    return


def _pictures_in(run: Path) -> list[Path]:
    return list((run / VIEWER_FOLDER).glob("picture-*"))


def _paint(draw: Callable[[Simulation], bytes], folder: RunFolder, file: Path) -> None:
    run_id = folder.identity().id
    picture = draw(load(folder.path, threads=1))
    if folder.is_run and folder.identity().id == run_id:  # Or it has been deleted meanwhile.
        older = set(_pictures_in(folder.path)) - {file}
        with writing(file) as opened:
            opened.write(picture)
        for one in older:
            delete(one)
