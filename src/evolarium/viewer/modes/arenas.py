"""The modes that show arenas in the run's place. They make one tick a frame, so they wait for a slow tab."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from evolarium.viewer.interfaces import Background
from evolarium.viewer.modes.challenge import Challenge
from evolarium.viewer.modes.mode import Look, Mode, Viewing, whole_scenes
from evolarium.viewer.modes.then_and_now import Sides, ThenAndNow
from evolarium.viewer.payloads.frames import FrameWriter
from evolarium.viewer.playback.playback import FIRST_SPEED
from evolarium.viewer.playback.session import Session

_SCORING_SECONDS = 0.5
"""Between looks at whether the scores of arenas that stand still have come."""


class _Moment(NamedTuple):
    jumps: int
    tick: int
    events: int

    @classmethod
    def of(cls, session: Session) -> "_Moment":
        return cls(session.jumps, session.tick, len(session.shown.events))


class ThenAndNowMode(Mode):
    refusal = "These arenas only show. Close Then and now to change the run."

    def __init__(self, session: Session, sides: Callable[[], Sides], background: Background) -> None:
        self._session, self._sides, self._background = session, sides, background
        self._arenas: ThenAndNow | None = None
        self._due_at = -math.inf
        self._sample()

    def _sample(self) -> None:
        self._moment = _Moment.of(self._session)
        self._arenas = ThenAndNow(self._sides(), self._background)

    def _is_outdated(self) -> bool:
        """While the run plays on, the arenas stay at their own tick. They follow a jump or a pause."""
        now = _Moment.of(self._session)
        return now.jumps != self._moment.jumps if self._session.is_moving else now != self._moment

    def is_ready(self, viewing: Viewing) -> bool:
        if self._is_outdated():
            self.close()
            if self._session.target is None:  # On the way to another moment, there is nothing to show.
                self._sample()
        return self._arenas is not None and viewing.look.drawing

    def wait(self, viewing: Viewing) -> float:
        assert self._arenas
        if viewing.is_held and self._drawn == (viewing.look, self._arenas.describe()):
            return _SCORING_SECONDS
        return max(0, self._due_at - viewing.now)

    def draw(self, viewing: Viewing, writer: FrameWriter) -> dict[str, Any]:
        assert self._arenas
        self._due_at = max(self._due_at + 1 / FIRST_SPEED, viewing.now)
        if not viewing.is_held:
            self._arenas.step()
        worlds, description = self._arenas.worlds, self._arenas.describe()
        self._drawn = (viewing.look, description)
        scenes = whole_scenes(worlds, viewing.look, writer)
        return {"tick": worlds[0].tick, "scenes": scenes, "then_and_now": description}

    def give_up(self, look: Look) -> None:
        self._moment = _Moment.of(self._session)
        self.close()

    def close(self) -> None:
        if self._arenas:
            self._arenas.cancel()
        self._arenas = None


class ChallengeMode(Mode):
    """One round of Can you beat evolution? The tally goes on from the round that was on show `before`."""

    refusal = "This arena is not the run. Close Can you beat evolution? to change the run."

    def __init__(self, session: Session, species: str, assay: str | None, before: Mode | None) -> None:
        last = before._round if isinstance(before, ChallengeMode) and not before._has_failed else None
        self._round: Challenge = Challenge(session.shown, species, assay, last)
        self._has_failed: bool = False
        self._session, self._due_at = session, -math.inf

    def _is_moving(self, viewing: Viewing) -> bool:
        return not viewing.is_held and viewing.look.pace > 0 and self._round.is_moving(viewing.look.joystick)

    def is_ready(self, viewing: Viewing) -> bool:
        return not self._has_failed

    def wait(self, viewing: Viewing) -> float:
        if self._is_moving(viewing):
            return max(0, self._due_at - viewing.now)
        return math.inf if self._drawn == (viewing.look,) else 0

    def draw(self, viewing: Viewing, writer: FrameWriter) -> dict[str, Any]:
        look = viewing.look
        if self._is_moving(viewing):
            self._due_at = max(self._due_at + 1 / look.pace, viewing.now + 0.5 / look.pace)
            self._round.step(look.joystick)
        scene, news = self._round.show(look.only_senses)
        self._drawn = (look,)
        scenes = [writer.add(scene, None, safe=look.safe)] if scene else []
        return {"tick": self._session.tick, "scenes": scenes, "challenge": news}

    def give_up(self, look: Look) -> None:
        self._has_failed = True
