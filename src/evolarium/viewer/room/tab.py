"""One browser tab: what it looks at, and what waits to be sent to it.

A tab gets new frames only as it acknowledges old ones, and only the newest value of each topic, so a slow or
hidden tab costs nothing and nothing piles up for it.
"""

import math
import time
from collections.abc import Callable
from typing import Any

from evolarium.errors import InputError
from evolarium.viewer.modes.mode import Look, Mode, Viewing
from evolarium.viewer.modes.runs import mode_of
from evolarium.viewer.payloads.frames import FrameWriter
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.session import Session

_SMALL_FRAME_BYTES = 100_000


class Tab:
    def __init__(self, wake: Callable[[], object], frames_a_second: float = math.inf) -> None:
        self._frame_seconds = 1 / frames_a_second
        self.wake = wake
        """Tells the tab's connection, at any time, that there may be news."""
        self.playback: Playback | None = None
        self.look = Look()
        self.frames_drawn = 0
        """The number of the newest frame that the page has acknowledged."""
        self.frame: bytes | None = None
        self._frames_made = self._last_size = 0
        self._once: dict[str, Any] = {}
        self._modes: list[Mode] = []
        """The playback's own, and perhaps an arena's over it."""
        self._drawing_mode: Mode | None = None
        self._writer = FrameWriter()

    def tell(self, topic: str, value: Any) -> None:
        """Send a value even if it equals the last."""
        self._once[topic] = value
        self.wake()

    def take_told(self) -> dict[str, Any]:
        return {topic: self._once.pop(topic) for topic in list(self._once)}

    def show(self, playback: Playback | None) -> None:
        if playback is not self.playback:
            self.close_arena()
            self._modes = [mode_of(playback, self._frame_seconds)] if playback else []
            # Drawing that was turned off for one run must not set the next one racing.
            self.playback, self.look = playback, self.look.model_copy(update={"drawing": True})
            self.wake()

    @property
    def arena(self) -> Mode | None:
        """What is on show in the run's place, such as Then and now."""
        return self._modes[1] if len(self._modes) > 1 else None

    def open_arena(self, mode: Mode) -> None:
        self.close_arena()
        self._modes.append(mode)

    def close_arena(self, kind: type[Mode] = Mode) -> None:
        """If one of that kind is open."""
        if isinstance(self.arena, kind):
            self._modes.pop().close()

    def require_playback(self) -> Playback:
        if self.playback is None:
            raise InputError("No world is open. Choose one in the gallery.")
        return self.playback

    def require_session(self) -> Session:
        return as_session(self.require_playback())

    def require_real_world(self) -> Session:
        """For what changes the run, which must be on show."""
        if self.arena:
            raise InputError(self.arena.refusal)
        return self.require_session()

    def draw(self, *, is_held: bool = False) -> float:
        """Make a frame if one is wanted and there is something new. Returns how long the next can wait."""
        # A second small frame may be under way, to hide the round trip. A large one would be wasted work.
        most_under_way = 2 if self._last_size < _SMALL_FRAME_BYTES else 1
        if self._frames_made - self.frames_drawn >= most_under_way or self.frame is not None:
            return math.inf
        viewing = Viewing(self.look, time.perf_counter(), is_held)
        mode = self._choose_mode(viewing)
        if (wait := mode.wait(viewing)) > 0:
            return wait
        self._writer.discard()
        header = mode.draw(viewing, self._writer)
        header |= {"of": self.require_playback().key, "look": viewing.look.number}
        frame = self._writer.finish(header | {"number": self._frames_made + 1})
        self._frames_made, self._last_size, self.frame = self._frames_made + 1, len(frame), frame
        self.wake()
        return math.inf

    def give_up_frame(self) -> None:
        """Drawing has failed, so do without until something changes."""
        if self._drawing_mode:
            self._drawing_mode.give_up(self.look)

    def _choose_mode(self, viewing: Viewing) -> Mode:
        last = self._drawing_mode
        for mode in reversed(self._modes):
            self._drawing_mode = mode  # Getting ready may fail too.
            if mode.is_ready(viewing):
                break
        if mode is not last:
            mode.invalidate()
        return mode


def as_session(playback: Playback) -> Session:
    if not isinstance(playback, Session):
        raise InputError("Two runs are being compared. Open one of them to do that.")
    return playback
