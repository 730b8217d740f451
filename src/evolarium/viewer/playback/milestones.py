"""The milestones of a run that is being watched."""

import math
import time
from typing import Any

from evolarium.runs.simulation import Simulation
from evolarium.runs.story import Story

_READING_SECONDS = 1.0


class Milestones:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._story = simulation, Story(simulation.world.milestones)
        self._read_tick, self._read_at = -1, -math.inf

    def news(self, *, is_moving: bool) -> list[dict[str, Any]]:
        """All that the run has reached. While it moves, its statistics are read once a second."""
        simulation, story, now = self._simulation, self._story, time.monotonic()
        is_due = not is_moving or now - self._read_at >= _READING_SECONDS
        if is_due and story.is_open and simulation.tick != self._read_tick:
            self._read_tick, self._read_at = simulation.tick, now
            story.read(simulation.history.parts("stats", story.next_tick))
        return [reached._asdict() for reached in story.reached]
