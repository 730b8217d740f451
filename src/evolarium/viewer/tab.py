"""One browser tab: what it looks at, and what waits to be sent to it.

A tab gets new frames only as it acknowledges old ones, and only the newest value of each topic, so a slow or
hidden tab costs nothing and nothing piles up for it.
"""

import math
import time
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from evolarium.engine.world import default_switches
from evolarium.viewer.comparison import Comparison
from evolarium.viewer.describe import describe_individual
from evolarium.viewer.frames import Box, FrameWriter, locate
from evolarium.viewer.session import FIRST_SPEED, Session

Identity = Annotated[int, Field(ge=0, lt=2**63)]
_Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
_SMALL_FRAME_BYTES = 100_000
_DETAILS_SECONDS = 0.08
_SKIPPING_SECONDS = 0.2
"""Between frames while skipping ahead."""


class Look(BaseModel):
    """A tab's camera and switches. None of it reaches the world's state."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, strict=True)

    number: Identity = 0
    view: tuple[_Coordinate, _Coordinate, _Coordinate, _Coordinate] | None = None
    """Left, top, right and bottom, or None for the whole world. While following, from the inspected one."""
    switches: dict[str, bool] = {}
    drawing: bool = True
    safe: bool = False
    inspected: Identity | None = None
    following: bool = False
    details: bool = False
    """Whether the inspector is open."""


class Tab:
    def __init__(self, wake: Callable[[], object]) -> None:
        self.wake = wake
        """Tells the tab's sender, from any thread, that there may be news."""
        self.look = Look()
        self.frames_drawn = 0
        """The number of the newest frame that the page has acknowledged."""
        self.frame: bytes | None = None
        self.topics: dict[str, Any] = {}
        """This tab's own, beside the laboratory's."""
        self._frames_made = self._last_size = 0
        self._once: dict[str, Any] = {}
        self._comparison: Comparison | None = None
        self._writer = FrameWriter()
        self._subject: tuple[object, ...] = ()
        self._drawn_at = self._details_at = self._arenas_at = -math.inf

    def tell(self, topic: str, value: Any) -> None:
        """Send a value even if it equals the last."""
        self._once[topic] = value
        self.wake()

    def take_told(self) -> dict[str, Any]:
        return {topic: self._once.pop(topic) for topic in list(self._once)}

    def compare(self, comparison: Comparison | None) -> None:
        self._comparison, self._subject = comparison, ()
        self.topics = {}

    def draw(self, session: Session) -> float:
        """Make a frame if one is wanted and there is something new. Returns how long the next can wait."""
        # A second small frame may be under way, to hide the round trip. A large one would be wasted work.
        most_under_way = 2 if self._last_size < _SMALL_FRAME_BYTES else 1
        if self._frames_made - self.frames_drawn >= most_under_way or self.frame is not None:
            return math.inf
        look, now = self.look, time.perf_counter()
        if self._comparison and look.drawing:
            return self._draw_arenas(self._comparison, look, now)
        subject = _subject(session, look)
        if subject == self._subject:
            return math.inf
        is_hurried = session.is_moving and (session.target is not None or not look.drawing)
        if is_hurried and now - self._drawn_at < _SKIPPING_SECONDS and self._subject[:1] == (look,):
            return _SKIPPING_SECONDS
        self._subject, self._drawn_at = subject, now
        self._writer.discard()
        self._send(self._header(session, look, now))
        return math.inf

    def skip(self, session: Session) -> None:
        """Do without a frame until something changes."""
        self._subject = _subject(session, self.look)

    def _header(self, session: Session, look: Look, now: float) -> dict[str, Any]:
        world = session.shown.world
        header: dict[str, Any] = {
            "tick": world.tick,
            "look": look.number,
            "changes": session.changes,
            "scenes": [],
        }
        if look.inspected is not None:
            header["inspected"] = look.inspected
            if look.details and (not session.is_moving or now - self._details_at > _DETAILS_SECONDS):
                header["individual"], self._details_at = describe_individual(world, look.inspected), now
        if look.drawing:
            scene = world.scene(_switches(type(world), look))
            focus = header["focus"] = None if look.inspected is None else locate(scene, look.inspected)
            view = look.view and Box(*look.view)
            if view and look.following:
                view = view.following(focus["x"], focus["y"], scene) if focus else None
            header["scenes"].append(self._writer.add(scene, view, safe=look.safe))
        return header

    def _draw_arenas(self, comparison: Comparison, look: Look, now: float) -> float:
        """The arenas make one tick a frame, whatever the run's own speed."""
        if now < self._arenas_at:
            return self._arenas_at - now
        self._arenas_at = max(self._arenas_at + 1 / FIRST_SPEED, now)
        self._comparison = None  # An arena that fails is not tried again.
        comparison.step()
        self._writer.discard()
        scenes = [
            self._writer.add(world.scene(_switches(type(world), look)), None, safe=look.safe)
            for world in comparison.worlds
        ]
        self._comparison, self.topics = comparison, {"comparison": comparison.describe()}
        self._send({"tick": comparison.worlds[0].tick, "look": look.number, "scenes": scenes})
        return math.inf

    def _send(self, header: dict[str, Any]) -> None:
        frame = self._writer.finish({**header, "number": self._frames_made + 1})
        self._frames_made, self._last_size, self.frame = self._frames_made + 1, len(frame), frame
        self.wake()


def _subject(session: Session, look: Look) -> tuple[object, ...]:
    """All that a frame depends on."""
    is_blank = not look.drawing and not look.details and session.is_moving
    return (look,) if is_blank else (look, session.changes, session.shown.tick)


def _switches(world_type: Any, look: Look) -> dict[str, bool]:
    return {key: look.switches.get(key, default) for key, default in default_switches(world_type).items()}
