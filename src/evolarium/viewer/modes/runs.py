"""The modes that show a playback: one run, or two side by side."""

import math
import time
from abc import abstractmethod
from typing import Any, Generic, TypeVar

from evolarium.viewer.modes.mode import Look, Mode, Viewing, scene_of, whole_scenes
from evolarium.viewer.payloads.describe import describe_individual, describe_line
from evolarium.viewer.payloads.frames import Box, FrameWriter, locate
from evolarium.viewer.playback.compared_runs import ComparedRuns
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.session import Session

Shown = TypeVar("Shown", bound=Playback)

_DETAILS_SECONDS = 0.08
_LEAST_SKIPPING_SECONDS, _MOST_SKIPPING_SECONDS = 0.2, 2.0
"""Between frames while skipping ahead."""
_SKIPPING_SHARE = 0.05
"""Of the time that a skip's ticks get, so much goes to drawing it."""


def mode_of(playback: Playback, frame_seconds: float) -> Mode:
    if isinstance(playback, ComparedRuns):
        return ComparedRunsMode(playback, frame_seconds)
    assert isinstance(playback, Session)
    return RunMode(playback, frame_seconds)


class _PlaybackMode(Mode, Generic[Shown]):
    def __init__(self, playback: Shown, frame_seconds: float) -> None:
        self._playback, self._frame_seconds = playback, frame_seconds
        self._drawn_at = -math.inf
        self._paid_for_at = 0.0
        """What the playback will have worked once the last frame has come down to its share."""

    def wait(self, viewing: Viewing) -> float:
        playback, look = self._playback, viewing.look
        if self._subject(look) == self._drawn:
            return math.inf
        elapsed = viewing.now - self._drawn_at
        is_hurried = playback.is_moving and (playback.target is not None or not look.drawing)
        is_paid_for = playback.seconds_worked >= self._paid_for_at
        rest = _LEAST_SKIPPING_SECONDS if is_paid_for else _MOST_SKIPPING_SECONDS
        if is_hurried and elapsed < rest and look in self._drawn[:1]:
            return _LEAST_SKIPPING_SECONDS
        return max(0, self._frame_seconds - elapsed)

    def draw(self, viewing: Viewing, writer: FrameWriter) -> dict[str, Any]:
        self._drawn, self._drawn_at = self._subject(viewing.look), viewing.now
        header: dict[str, Any] = {"tick": self._playback.tick, "changes": self._playback.changes}
        header |= self._contents(viewing, writer)
        cost = time.perf_counter() - viewing.now
        self._paid_for_at = self._playback.seconds_worked + cost / _SKIPPING_SHARE
        return header

    def give_up(self, look: Look) -> None:
        self._drawn = self._subject(look)

    @abstractmethod
    def _contents(self, viewing: Viewing, writer: FrameWriter) -> dict[str, Any]: ...

    def _subject(self, look: Look) -> tuple[object, ...]:
        playback = self._playback
        is_blank = not look.drawing and not look.details and playback.is_moving
        return (look,) if is_blank else (look, playback.changes, playback.tick)


class RunMode(_PlaybackMode[Session]):
    _details_at = -math.inf

    def _contents(self, viewing: Viewing, writer: FrameWriter) -> dict[str, Any]:
        session, look = self._playback, viewing.look
        world = session.shown.world
        header: dict[str, Any] = {"scenes": []}
        if look.inspected is not None:
            header["inspected"] = look.inspected
            is_slow = not session.is_moving or (session.speed or math.inf) * _DETAILS_SECONDS < 1
            if look.details and (is_slow or viewing.now - self._details_at > _DETAILS_SECONDS):
                header["individual"] = describe_individual(world, look.inspected)
                header["line"] = describe_line(world, look.inspected)
                self._details_at = viewing.now
        if look.drawing:
            scene = scene_of(world, look)
            focus = header["focus"] = None if look.inspected is None else locate(scene, look.inspected)
            view = look.view and Box(*look.view)
            if view and look.following:
                view = view.following(focus["x"], focus["y"], scene) if focus else None
            header["scenes"].append(writer.add(scene, view, safe=look.safe))
        return header


class ComparedRunsMode(_PlaybackMode[ComparedRuns]):
    def wait(self, viewing: Viewing) -> float:
        return super().wait(viewing) if self._playback.is_level else math.inf

    def _contents(self, viewing: Viewing, writer: FrameWriter) -> dict[str, Any]:
        worlds = [simulation.world for simulation in self._playback.shown]
        counts = [{name: len(members) for name, members in world.species.items()} for world in worlds]
        scenes = whole_scenes(worlds, viewing.look, writer) if viewing.look.drawing else []
        return {"scenes": scenes, "populations": counts}
