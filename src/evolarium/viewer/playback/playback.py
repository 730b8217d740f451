"""How time passes in whatever a tab shows: paced, flat out, paused, or heading for a tick."""

import math
import time
from abc import ABC, abstractmethod
from typing import Any

from evolarium.limits import MAX_TICK

FIRST_SPEED = 60.0
_RATE_SECONDS = 0.5
_LEAST_SKIP_SECONDS = 0.002
"""Of a turn that heads for a tick. A full class's turns are shorter, and would go largely on starting."""
_MOST_ARREARS = 0.1
"""Seconds. A world that has fallen further behind its pace does not race to catch up."""


class Playback(ABC):
    """Its methods are for the room's turns, and for between them."""

    def __init__(self, key: str) -> None:
        self.key = key
        """How requests name it. For a run, its id in the library."""
        self.paused = False
        self.speed: float | None = FIRST_SPEED
        """Ticks a second, or None for flat out."""
        self.target: int | None = None
        """The tick that a skip, a step or a replay is heading for."""
        self.halted: str | None = None
        """Why it paused by itself."""
        self.changes = 0
        """Counts all that a tab must draw afresh for, besides ticks."""
        self.seconds_worked = 0.0
        """The time that its ticks have taken so far."""
        self.topics: dict[str, Any] = {}
        """What its tabs are told. A value is replaced, never changed, so it may be read at any time."""
        self._next_tick_at = self._rate_since = time.perf_counter()
        self._rate, self._rate_ticks = 0.0, 0
        self._top_speed = 0.0

    @property
    @abstractmethod
    def tick(self) -> int:
        """The tick on show."""

    @abstractmethod
    def _run(self, until: int, deadline: float) -> None:
        """Go on toward a tick, and stop soon after the deadline."""

    @abstractmethod
    def seek(self, tick: int) -> None:
        """Head for a tick and pause there."""

    @abstractmethod
    def are_in_place(self) -> list[bool]:
        """For each of its runs, whether that is still in the folder in which it was opened."""

    @abstractmethod
    def news(self) -> dict[str, Any]:
        """The topics that may have changed."""

    @abstractmethod
    def charts(self, *, recent: bool) -> dict[str, Any]: ...

    @abstractmethod
    def outline(self) -> dict[str, Any]:
        """What is drawn behind the timeline."""

    @property
    def is_moving(self) -> bool:
        return not self.paused or self.target is not None

    @property
    def is_looking_back(self) -> bool:
        """Whether it is heading for a tick that has already happened."""
        return self.target is not None

    def work(self, seconds: float, *, hurry: bool) -> float:
        """Make the ticks that are due, for about `seconds` at most. Returns how long the next can wait."""
        now = time.perf_counter()
        if now - self._rate_since >= _RATE_SECONDS and (self._rate_ticks > 2 or now - self._rate_since > 3):
            self._rate = self._rate_ticks / (now - self._rate_since)
            self._rate_since, self._rate_ticks = now, 0
        if not self.is_moving:
            self._next_tick_at, self._rate_since, self._rate_ticks = now, now, 0
            return math.inf
        if self.target is not None:
            self._advance(self.target, now + max(seconds, _LEAST_SKIP_SECONDS))
            return 0
        if self.speed is None or hurry:
            self._advance(MAX_TICK, now + seconds)
            return 0
        self._next_tick_at = min(max(self._next_tick_at, now - _MOST_ARREARS), now + 1 / self.speed)
        if now >= self._next_tick_at:
            due = 1 + int((now - self._next_tick_at) * self.speed)
            self._next_tick_at += self._advance(self.tick + due, now + seconds) / self.speed
        return max(0, self._next_tick_at - time.perf_counter())

    def _advance(self, until: int, deadline: float) -> int:
        first = self.tick
        while self.tick < until and self.is_moving:
            # Compiled ticks do not look at the clock, so they are asked for no more than will fit.
            tick, began = self.tick, time.perf_counter()
            fitting = min(deadline - began, 1) * self._top_speed
            self._run(min(until, tick + max(1, math.ceil(fitting))), deadline)
            ended = time.perf_counter()
            self.seconds_worked += ended - began
            self._top_speed = max(1, self.tick - tick) / max(1e-6, ended - began)
            if ended >= deadline:
                break
        if self.target is not None and self.tick >= self.target:
            self.target = None
        self._rate_ticks += self.tick - first
        return self.tick - first

    def halt(self, reason: str) -> None:
        self.set_paused(True)
        self.halted = reason

    def set_paused(self, paused: bool) -> None:
        self.paused, self.target, self.halted = paused, None, None
        self.changes += 1

    def step(self) -> None:
        self.set_paused(True)
        self.target = self.tick + 1
        self._advance(self.target, math.inf)

    def skip(self, ticks: int) -> None:
        """No ticks ends a skip that is under way."""
        self.target = min(MAX_TICK, self.tick + ticks) if ticks else None
        self.halted = None

    def status(self) -> dict[str, Any]:
        return {
            "tick": self.tick,
            "paused": self.paused,
            "speed": self.speed,
            "rate": round(self._rate, 1) if self.is_moving else 0,
            "skipping_to": self.target,
            "halted": self.halted,
            "changes": self.changes,
        }
