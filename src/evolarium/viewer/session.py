"""One open run, and how its time passes: paced, flat out, paused, or replayed from the past."""

import math
import time
from typing import Any

from evolarium.engine.organisms import NOBODY
from evolarium.engine.world import species_of
from evolarium.errors import InputError
from evolarium.limits import MAX_TICK
from evolarium.runs.events import Event, Select
from evolarium.runs.run import Run, branch
from evolarium.runs.simulation import Simulation
from evolarium.viewer.charts import Series
from evolarium.viewer.readers import Copy, Readers, remove_copies

FIRST_SPEED = 60.0
_RATE_SECONDS = 0.5
_MOST_ARREARS = 0.1
"""Seconds. A world that has fallen further behind its pace does not race to catch up."""


class Session:
    """All of its methods belong to the laboratory's thread."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.past: Simulation | None = None
        """An earlier moment on show. The run itself stands still meanwhile."""
        self.series = Series(run.simulation)
        self.readers = Readers()
        self.paused = False
        self.speed: float | None = FIRST_SPEED
        """Ticks a second, or None for flat out."""
        self.target: int | None = None
        """The tick that a skip, a step or a replay is heading for."""
        self.pause_on_extinction = False
        self.halted: str | None = None
        """Why the run paused by itself."""
        self.changes = 0
        """Counts all that a tab must draw afresh for, besides ticks."""
        self._next_tick_at = self._rate_since = time.perf_counter()
        self._rate, self._rate_ticks = 0.0, 0

    @property
    def shown(self) -> Simulation:
        return self.past or self.run.simulation

    def copy(self) -> Copy:
        """The run up to the moment on show, for the readers."""
        return Copy.of(self.run, self.shown.tick)

    def close(self) -> None:
        """Release the selection, save and unlock."""
        self.readers.close()
        remove_copies(self.run)
        with self.run:
            self.release_selection()

    @property
    def is_moving(self) -> bool:
        return not self.paused or self.target is not None

    def work(self, seconds: float, *, hurry: bool) -> float:
        """Make the ticks that are due, for about `seconds` at most. Returns how long the next can wait."""
        now = time.perf_counter()
        if now - self._rate_since >= _RATE_SECONDS and (self._rate_ticks > 2 or now - self._rate_since > 3):
            self._rate = self._rate_ticks / (now - self._rate_since)
            self._rate_since, self._rate_ticks = now, 0
        if not self.is_moving:
            self._next_tick_at, self._rate_since, self._rate_ticks = now, now, 0
            return math.inf
        if self.target is not None or self.speed is None or hurry:
            self._advance(MAX_TICK if self.target is None else self.target, now + seconds)
            return 0
        self._next_tick_at = min(max(self._next_tick_at, now - _MOST_ARREARS), now + 1 / self.speed)
        if now >= self._next_tick_at:
            due = 1 + int((now - self._next_tick_at) * self.speed)
            self._next_tick_at += self._advance(self.shown.tick + due, now + seconds) / self.speed
        return max(0, self._next_tick_at - time.perf_counter())

    def _advance(self, until: int, deadline: float) -> int:
        simulation = self.shown
        first, is_watchful = simulation.tick, self.pause_on_extinction and not self.past
        until = min(until, self.run.simulation.tick) if self.past else until
        while simulation.tick < until and self.is_moving:
            left = deadline - time.perf_counter()
            if is_watchful:
                self._tick_watchfully()
            else:
                (self.past or self.run).stride(until, left)
            if time.perf_counter() >= deadline:
                break
        if self.target is not None and simulation.tick >= self.target:
            self.target = None
        if self.past and self.past.tick >= self.run.simulation.tick:
            self.return_to_present()
        elif self.past and self.past.history.is_due:
            self.past.history.collect()
            self.past.history.trim()
        self._rate_ticks += simulation.tick - first
        return simulation.tick - first

    def _tick_watchfully(self) -> None:
        """A rescue may come in the very tick of an extinction, so rescues count too."""
        world = self.run.simulation.world
        before = [(members, len(members), members.rescues) for members in world.species.values()]
        self.run.stride(world.tick + 1)
        for members, count, rescues in before:
            if (count and not members) or members.rescues > rescues:
                plural = species_of(type(world))[members.name].plural
                fate = "had to be rescued" if members else "died out"
                self.halt(f"Paused: the {plural} {fate} at tick {world.tick:,}.")

    def halt(self, reason: str) -> None:
        self.set_paused(True)
        self.halted = reason

    def set_paused(self, paused: bool) -> None:
        self.paused, self.target, self.halted = paused, None, None
        self.changes += 1

    def step(self) -> None:
        self.set_paused(True)
        self.target = self.shown.tick + 1
        self._advance(self.target, math.inf)

    def skip(self, ticks: int) -> None:
        """No ticks ends a skip that is under way."""
        self.target = min(MAX_TICK, self.shown.tick + ticks) if ticks else None
        self.halted = None

    def seek(self, tick: int) -> None:
        """Head for a tick and pause there: by replay from the nearest checkpoint, or by running ahead."""
        present = self.run.simulation
        if tick >= present.tick:
            self.past = None
        else:
            nearest = max((saved for saved in present.history.checkpoints if saved <= tick), default=0)
            if not (self.past and nearest <= self.past.tick <= tick):
                self.past = self.run.folder.before(tick, present.world.threads)
        self.set_paused(True)
        self.target = tick if tick > self.shown.tick else None

    def return_to_present(self) -> None:
        self.past = None
        if self.target is not None and self.target <= self.run.simulation.tick:
            self.target = None
        self.changes += 1

    def branch(self) -> Run:
        """A new run that goes on from the moment on show. This one stays as it is."""
        if self.past is None:
            raise InputError("Go back on the timeline first, to the tick that you want to branch from.")
        past = self.past
        self.return_to_present()
        return branch(past, self.run.folder.path)

    def intervene(self, event: Event) -> None:
        if self.past:
            raise InputError("The past cannot be changed. Branch from here, or go back to now.")
        if isinstance(event, Select) and event.id == self.selected:
            return  # A click on empty space must not count as interfering.
        self.changes += 1
        self.run.intervene(event)

    @property
    def selected(self) -> int | None:
        selected = self.shown.world.selected
        return None if selected == NOBODY else selected

    def release_selection(self) -> None:
        """Unless a log is still being replayed after a crash, which a new event would cut short."""
        self.return_to_present()
        if self.run.simulation.is_whole and not self.run.simulation.future_events:
            self.intervene(Select(id=None))

    def status(self) -> dict[str, Any]:
        simulation = self.shown
        species = simulation.world.species
        return {
            "tick": simulation.tick,
            "present": self.run.simulation.tick,
            "in_past": self.past is not None,
            "generation": simulation.generation,
            "paused": self.paused,
            "speed": self.speed,
            "rate": round(self._rate, 1) if self.is_moving else 0,
            "skipping_to": self.target,
            "pause_on_extinction": self.pause_on_extinction,
            "halted": self.halted,
            "changes": self.changes,
            "selected": self.selected,
            "population": {name: len(members) for name, members in species.items()},
            "rescues": {name: members.rescues for name, members in species.items()},
        }
