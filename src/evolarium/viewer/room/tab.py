"""One browser tab: what it looks at, and what waits to be sent to it.

A tab gets new frames only as it acknowledges old ones, and only the newest value of each topic, so a slow or
hidden tab costs nothing and nothing piles up for it.
"""

import math
import time
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from evolarium.engine.world import World, default_switches
from evolarium.errors import InputError
from evolarium.viewer.modes.challenge import Challenge
from evolarium.viewer.modes.then_and_now import Elsewhere, ThenAndNow
from evolarium.viewer.payloads.describe import describe_individual, describe_line
from evolarium.viewer.payloads.frames import Box, FrameWriter, locate
from evolarium.viewer.playback.compared_runs import ComparedRuns
from evolarium.viewer.playback.playback import FIRST_SPEED, Playback
from evolarium.viewer.playback.session import Session

Identity = Annotated[int, Field(ge=0, lt=2**63)]
_Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
_Push = Annotated[float, Field(ge=-1, le=1)]
_SMALL_FRAME_BYTES = 100_000
_DETAILS_SECONDS = 0.08
_SKIPPING_SECONDS = 0.2
"""Between frames while skipping ahead."""
_SCORING_SECONDS = 0.5
"""Between looks at whether the scores of arenas that stand still have come."""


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
    joystick: tuple[_Push, _Push] = (0, 0)
    """In a challenge, how far a person pushes to the right and down."""
    pace: Annotated[int, Field(ge=0, le=60)] = 30
    """A challenge's ticks a second."""
    only_senses: bool = False


class _Compared(NamedTuple):
    """The species that Then and now is of, and the moment."""

    species: str
    jumps: int
    tick: int
    events: int

    @classmethod
    def of(cls, species: str, session: Session) -> "_Compared":
        return cls(species, session.jumps, session.tick, len(session.shown.events))

    def is_outdated(self, session: Session) -> bool:
        """A run that plays on leaves it behind, under its own tick, until that run stands still."""
        return self.jumps != session.jumps if session.is_moving else self != self.of(self.species, session)


class Tab:
    def __init__(
        self,
        wake: Callable[[], object],
        frames_a_second: float = math.inf,
        elsewhere: Elsewhere | None = None,
    ) -> None:
        self._frame_seconds, self._elsewhere = 1 / frames_a_second, elsewhere
        self.wake = wake
        """Tells the tab's sender, from any thread, that there may be news."""
        self.playback: Playback | None = None
        self.look = Look()
        self.frames_drawn = 0
        """The number of the newest frame that the page has acknowledged."""
        self.frame: bytes | None = None
        self._frames_made = self._last_size = 0
        self._once: dict[str, Any] = {}
        self._comparison: ThenAndNow | None = None
        self._compared: _Compared | None = None
        self._challenge: Challenge | None = None
        self._writer = FrameWriter()
        self._subject: tuple[object, ...] = ()
        self._drawn_at = self._details_at = self._arenas_at = -math.inf

    def tell(self, topic: str, value: Any) -> None:
        """Send a value even if it equals the last."""
        self._once[topic] = value
        self.wake()

    def take_told(self) -> dict[str, Any]:
        return {topic: self._once.pop(topic) for topic in list(self._once)}

    def show(self, playback: Playback | None) -> None:
        if playback is not self.playback:
            self.then_and_now(None)
            self.challenge(None)
            # Drawing that was turned off for one run must not set the next one racing.
            self.playback, self.look = playback, self.look.model_copy(update={"drawing": True})
            self.wake()

    def require_playback(self) -> Playback:
        if self.playback is None:
            raise InputError("No world is open. Choose one in the gallery.")
        return self.playback

    def require_session(self) -> Session:
        if not isinstance(playback := self.require_playback(), Session):
            raise InputError("Two runs are being compared. Open one of them to do that.")
        return playback

    def require_real_world(self) -> Session:
        """For what changes the run, which must be on show."""
        if self._compared:
            raise InputError("These arenas only show. Close Then and now to change the run.")
        if self._challenge:
            raise InputError("This arena is not the run. Close Can you beat evolution? to change the run.")
        return self.require_session()

    def then_and_now(self, species: str | None) -> None:
        """Show Then and now for a species or, with None, the world again."""
        if self._comparison:
            self._comparison.cancel()
        self._comparison, self._compared, self._subject = None, None, ()
        if species is not None:
            session = self.require_session()
            self._comparison, self._compared = (
                ThenAndNow(session.shown, species, self._elsewhere),
                _Compared.of(species, session),
            )

    def challenge(self, species: str | None, assay: str | None = None) -> None:
        """Begin a round of Can you beat evolution? or, with None, show the world again."""
        before, self._challenge, self._subject = self._challenge, None, ()
        if species is not None:
            self._challenge = Challenge(self.require_session().shown, species, assay, before)

    def draw(self, *, is_held: bool = False) -> float:
        """Make a frame if one is wanted and there is something new. Returns how long the next can wait.

        While a teacher holds everyone, arenas stand still too.
        """
        # A second small frame may be under way, to hide the round trip. A large one would be wasted work.
        most_under_way = 2 if self._last_size < _SMALL_FRAME_BYTES else 1
        if self._frames_made - self.frames_drawn >= most_under_way or self.frame is not None:
            return math.inf
        playback, look, now = self.require_playback(), self.look, time.perf_counter()
        if self._challenge:
            look = look.model_copy(update={"pace": 0}) if is_held else look
            return self._draw_challenge(self._challenge, look, now)
        if self._compared and self._compared.is_outdated(self.require_session()):
            self._compare_anew(self._compared)
        if self._comparison and look.drawing:
            return self._draw_arenas(self._comparison, look, now, is_held)
        subject = _subject(playback, look)
        if subject == self._subject or (isinstance(playback, ComparedRuns) and not playback.is_level):
            return math.inf
        is_hurried = playback.is_moving and (playback.target is not None or not look.drawing)
        if is_hurried and now - self._drawn_at < _SKIPPING_SECONDS and self._subject[:2] == subject[:2]:
            return _SKIPPING_SECONDS
        if (early := self._drawn_at + self._frame_seconds - now) > 0:
            return early
        self._subject, self._drawn_at = subject, now
        self._writer.discard()
        header = {"tick": playback.tick, "look": look.number, "changes": playback.changes}
        if isinstance(playback, ComparedRuns):
            self._send(header | self._both(playback, look))
        else:
            self._send(header | self._world(self.require_session(), look, now))
        return math.inf

    def _compare_anew(self, outdated: _Compared) -> None:
        """On the way to another moment, there is nothing to show."""
        if self.require_playback().target is None:
            self.then_and_now(outdated.species)
        elif self._comparison:
            self._comparison.cancel()
            self._comparison = None

    def skip(self) -> None:
        """Do without a frame until something changes."""
        self._subject = _subject(self.require_playback(), self.look)

    def _world(self, session: Session, look: Look, now: float) -> dict[str, Any]:
        world = session.shown.world
        header: dict[str, Any] = {"scenes": []}
        if look.inspected is not None:
            header["inspected"] = look.inspected
            is_slow = not session.is_moving or (session.speed or math.inf) * _DETAILS_SECONDS < 1
            if look.details and (is_slow or now - self._details_at > _DETAILS_SECONDS):
                header["individual"], self._details_at = describe_individual(world, look.inspected), now
                header["line"] = describe_line(world, look.inspected)
        if look.drawing:
            scene = world.scene(_switches(type(world), look))
            focus = header["focus"] = None if look.inspected is None else locate(scene, look.inspected)
            view = look.view and Box(*look.view)
            if view and look.following:
                view = view.following(focus["x"], focus["y"], scene) if focus else None
            header["scenes"].append(self._writer.add(scene, view, safe=look.safe))
        return header

    def _both(self, compared: ComparedRuns, look: Look) -> dict[str, Any]:
        worlds = [simulation.world for simulation in compared.shown]
        counts = [{name: len(members) for name, members in world.species.items()} for world in worlds]
        return {"scenes": self._whole(worlds, look) if look.drawing else [], "populations": counts}

    def _whole(self, worlds: Sequence[World[Any]], look: Look) -> list[dict[str, Any]]:
        scenes = [world.scene(_switches(type(world), look)) for world in worlds]
        return [self._writer.add(scene, None, safe=look.safe) for scene in scenes]

    def _draw_arenas(self, comparison: ThenAndNow, look: Look, now: float, is_held: bool) -> float:
        """The arenas make one tick a frame, whatever the run's own speed."""
        description = comparison.describe()
        if is_held and self._subject == (look, description):
            return _SCORING_SECONDS
        if now < self._arenas_at:
            return self._arenas_at - now
        self._arenas_at = max(self._arenas_at + 1 / FIRST_SPEED, now)
        self._comparison = None  # An arena that fails is not tried again.
        if not is_held:
            comparison.step()
        self._writer.discard()
        scenes = self._whole(comparison.worlds, look)
        self._comparison, self._subject = comparison, (look, description)
        tick = comparison.worlds[0].tick
        self._send({"tick": tick, "look": look.number, "scenes": scenes, "then_and_now": description})
        return math.inf

    def _draw_challenge(self, challenge: Challenge, look: Look, now: float) -> float:
        """It makes one tick a frame, so it waits for a person whose tab is slow or hidden."""
        if not (is_moving := look.pace > 0 and challenge.is_moving(look.joystick)) and self._subject == (
            look,
        ):
            return math.inf
        if is_moving and now < self._arenas_at:
            return self._arenas_at - now
        self._challenge = None  # An arena that fails is not tried again.
        if is_moving:
            self._arenas_at = max(self._arenas_at + 1 / look.pace, now + 0.5 / look.pace)
            challenge.step(look.joystick)
        self._writer.discard()
        scene, news = challenge.show(look.only_senses)
        scenes = [self._writer.add(scene, None, safe=look.safe)] if scene else []
        self._challenge, self._subject = challenge, (look,)
        self._send(
            {"tick": self.require_playback().tick, "look": look.number, "scenes": scenes, "challenge": news}
        )
        return math.inf

    def _send(self, header: dict[str, Any]) -> None:
        key = self.require_playback().key
        frame = self._writer.finish({**header, "of": key, "number": self._frames_made + 1})
        self._frames_made, self._last_size, self.frame = self._frames_made + 1, len(frame), frame
        self.wake()


def _subject(playback: Playback, look: Look) -> tuple[object, ...]:
    """All that a frame depends on."""
    is_blank = not look.drawing and not look.details and playback.is_moving
    return (playback.key, look) if is_blank else (playback.key, look, playback.changes, playback.tick)


def _switches(world_type: Any, look: Look) -> dict[str, bool]:
    return {key: look.switches.get(key, default) for key, default in default_switches(world_type).items()}
