"""The room of a published page, and its store. A reload ends it without warning, so it saves as it goes."""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from evolarium.engine.world import default_switches
from evolarium.plugins.registry import PLUGIN_ADVICE
from evolarium.published import check_world
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Settings
from evolarium.viewer.browser.bridge import Bridge
from evolarium.viewer.interfaces import Background
from evolarium.viewer.library.pictures import Painter
from evolarium.viewer.payloads.frames import FrameWriter
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.quota import Quota
from evolarium.viewer.room.room import Room

QUOTA = Quota(upload_bytes=300 * 2**20)
HISTORY_MB = 250
"""For a new run. A verdict or a download has to hold it in a Python of at most 4 GiB."""

_SAVE_SECONDS = 15
"""Between checkpoints of a run that goes on. After a reload, it makes the ticks since the last again."""
_PAUSED_SAVE_SECONDS = 2
_FEW_TICKS = 100
"""A run that pauses so soon after a checkpoint waits for the next, or each single step would make one."""


class BrowserStore:
    """Files in the Worker's memory. The page's scripts keep those under `root` in the browser's database."""

    def __init__(self, root: Path, bridge: Bridge) -> None:
        self.root, self._bridge = root, bridge

    def link(self, source: str, target: str) -> None:
        self._bridge.link(source, target)

    def transfer(self) -> "_Transfer":
        return _Transfer()


class _Transfer:
    def __init__(self) -> None:
        self.file = Path(tempfile.mkdtemp()) / "run.evo"

    def remove(self) -> None:
        shutil.rmtree(self.file.parent, ignore_errors=True)


def _as_frame(simulation: Simulation) -> bytes:
    world, writer = simulation.world, FrameWriter()
    scene = writer.add(world.scene(default_switches(type(world))), None, safe=False)
    return writer.finish({"scenes": [scene]})


class _FramePainter(Painter):
    """With no Pillow here, the page draws the small pictures itself."""

    suffix, media_type = ".frame", "application/x-evolarium-frame"
    draw = staticmethod(_as_frame)


class PageRoom(Room):
    def __init__(self, store: BrowserStore, background: Background) -> None:
        super().__init__(store, background, 1, lambda _: None, QUOTA)
        self.painter = _FramePainter(background, self.tabs.tell_of_picture)
        self._saved_at = time.monotonic()

    def without_paths(self, text: str, *, is_document: bool = False) -> str:
        text = text.replace(PLUGIN_ADVICE, "This page does not have that world. Open the page that has it.")
        return text.replace(f"{self.store.root}/", "")

    def admit(self, settings: Settings) -> Settings:
        return replace(settings, history_mb=HISTORY_MB)

    def _make_session(self, run: Run) -> Session:
        session = super()._make_session(run)
        session.bookmarks_every_tick = True
        world_type: Any = type(run.simulation.world)  # mypy does not know that a class can be hashed.
        session.topics["run"] |= {"folder": "", "other_history": check_world(world_type)}
        return session

    def keep(self, *, is_leaving: bool) -> bool:
        """Write all that it takes to open the runs again as they are now. Tells whether it could."""
        is_moving = any(playback.is_moving for playback in self.runs.active())
        interval = _SAVE_SECONDS if is_moving else _PAUSED_SAVE_SECONDS
        is_due = is_leaving or time.monotonic() - self._saved_at > interval
        is_kept = True
        for session in self.runs.sessions.values():
            try:
                self._keep(session, is_due)
            except Exception:  # Such as a lack of memory. The page says so, and the other runs are kept.
                is_kept = False
        if is_due and is_kept:
            self._saved_at = time.monotonic()
        return is_kept

    def _keep(self, session: Session, is_due: bool) -> None:
        simulation = session.run.simulation
        unsaved = simulation.tick - max(simulation.history.checkpoints, default=0)
        has_paused_far_on = not session.is_moving and unsaved > _FEW_TICKS
        session.keep_bookmark()
        # A bookmark in the past says nothing of how far the present has got.
        if is_due or has_paused_far_on or session.past:
            self.save(session.key)
