"""The milestones that a run has reached, found in its statistics."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from evolarium.engine.model.milestones import Milestone, Stretches
from evolarium.plugins.user_errors import describe
from evolarium.runs.simulation import Simulation
from evolarium.storage.chunked_table import Columns, joined, row_count

log = logging.getLogger("evolarium")


class Reached(NamedTuple):
    text: str
    tick: int
    """The end of the first stretch for which it held."""
    generation: int | None


class Story:
    """Reads a run's statistics in order, in parts of any size, and keeps only the rows still needed."""

    def __init__(self, milestones: Sequence[Milestone]) -> None:
        self.reached: list[Reached] = []
        """In the order of their ticks."""
        self.next_tick = 0
        """The statistics from this tick on have not been read."""
        self._awaited = dict(enumerate(milestones))
        self._starts: dict[int, Stretches] = {}
        self._latest: Columns = {}

    @property
    def is_open(self) -> bool:
        """Whether some milestone has yet to be reached."""
        return bool(self._awaited)

    def read(self, parts: Iterable[Columns]) -> list[Reached]:
        """Take in the rows that follow those read so far. Gives all that has been reached."""
        for part in filter(row_count, parts):
            if self._awaited:
                self._read(joined([self._latest, part]) if self._latest else part)
            self.next_tick = int(part["tick"][-1]) + 1
        return self.reached

    def _read(self, columns: Columns) -> None:
        ticks, generations = columns["tick"], columns.get("generation")
        for number, milestone in list(self._awaited.items()):
            if (row := self._first_row(number, milestone, columns)) is not None:
                generation = None if generations is None else int(generations[row])
                self.reached.append(Reached(milestone.text, int(ticks[row]), generation))
                del self._awaited[number]
        self.reached.sort(key=lambda reached: reached.tick)
        longest = max((milestone.span for milestone in self._awaited.values()), default=0)
        needed = max(0, int(np.searchsorted(ticks, ticks[-1] - longest, side="right")) - 1)
        self._latest = {name: values[needed:].copy() for name, values in columns.items()}

    def _first_row(self, number: int, milestone: Milestone, columns: Columns) -> int | None:
        ticks = columns["tick"]
        firsts = np.searchsorted(ticks, ticks - milestone.span, side="right") - 1
        lasts = np.flatnonzero((firsts >= 0) & (ticks >= self.next_tick))
        if not len(lasts):
            return None
        now = Stretches(columns, firsts[lasts], lasts)
        start = self._starts.setdefault(number, Stretches(columns, firsts[lasts[:1]], lasts[:1]))
        try:
            held = lasts[milestone.holds(now, start)]
        except Exception as error:  # A fault in an author's condition must not end the run or its report.
            log.warning(f"The milestone {milestone.text!r} is left out. {describe(error)}")
            del self._awaited[number]
            return None
        return int(held[0]) if len(held) else None


def milestones_of(simulation: Simulation) -> list[Reached]:
    return Story(simulation.world.milestones).read(simulation.history.parts("stats"))
