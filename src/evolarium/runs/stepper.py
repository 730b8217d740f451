"""Takes a world forward, and sees to all that falls due on the way."""

import contextlib
import dataclasses
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from evolarium.compiler.activity import compile_clock
from evolarium.engine.model.params import flat_values
from evolarium.engine.world import World
from evolarium.errors import EvolariumError, InputError
from evolarium.interrupts import deferred_interrupts
from evolarium.limits import MAX_TICK
from evolarium.runs.events import Event
from evolarium.runs.history import History
from evolarium.runs.identity import Identity
from evolarium.runs.record import Record
from evolarium.runs.snapshot import pack
from evolarium.runs.statistics import statistics_row
from evolarium.runs.stopping import Stop
from evolarium.settings.conditions import Condition
from evolarium.settings.settings import Length, Settings
from evolarium.storage.archive import Archive

log = logging.getLogger("evolarium")
_STRIDE_SECONDS = 0.1
_STALL_TICKS = 100_000


class PopulationLimitError(EvolariumError):
    """Raised between ticks, so the world is whole and can be saved."""


class Stepper:
    """The part of a `Simulation` that runs: statistics, scheduled changes, events, stops and replays."""

    def __init__(
        self, settings: Settings, world: World[Any], history: History, events: Sequence[Event]
    ) -> None:
        world._controllers.begin_record()
        self.settings, self.world, self.history = settings, world, history
        self.events = list(events)
        """The events that have happened."""
        self.future_events: list[Event] = []
        """Logged events that a replay has yet to reach."""
        self.origin = Identity()
        """The run that it was read from, if any."""
        self._stop = Stop()
        self._goal: Length | None = None
        self.step_seconds = 0.0
        self.is_whole = True
        """False once an error has broken off a tick half way."""
        self.opened_as: dict[str, Any] | None = None
        """The header and digest of the checkpoint that it came from, if that was saved under other rules."""
        self.rule_changes: list[int] = []
        """The ticks at which it has gone on under other rules."""
        self.record: Record | None = None
        """What a replay is checked against."""
        self._stall_notice_at = world.tick + _STALL_TICKS
        self._lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    @property
    def tick(self) -> int:
        return self.world.tick

    @property
    def generation(self) -> int | None:
        """Finished generations, or None in a world that has none."""
        return None if self.world.default_generations is None else self.world.generation

    @property
    def stopped_by(self) -> str | None:
        """`"until"` or `"finished"` if the condition or the world itself has stopped it at this tick."""
        return self._stop.reason

    @property
    def stopped_short_of(self) -> Length | None:
        """The length that it was heading for when it stopped by itself, if that is known."""
        return self._stop.short_of

    @property
    def paused_on(self) -> str | None:
        """As `Stop.paused_on`. It is saved, so that a verdict allows for it wherever that is made."""
        return self._stop.paused_on

    @paused_on.setter
    def paused_on(self, cause: str | None) -> None:
        self._stop = self._stop._replace(paused_on=cause)

    def is_over(self, length: Length) -> bool:
        """Whether it has reached `length`, or has stopped by itself."""
        return length.done(self.world) >= length.total or self.stopped_by is not None

    def go_on(self) -> None:
        """Lift a stop."""
        self._stop = self._stop.lifted()

    def stop_when(self, until: Condition | None) -> None:
        """Replace the condition, from the next row of statistics on."""
        if until != self.settings.until:
            checked = until and until.among(statistics_row(self.world))
            self.settings, self._stop = dataclasses.replace(self.settings, until=checked), Stop()

    def finish(self, length: Length | None = None) -> Self:
        """Run to `length`, by default its own, or to where it stops by itself."""
        goal = length or self.settings.length
        with self.heading_for(goal):
            return self._run(goal, lambda: self.is_over(goal))

    @contextlib.contextmanager
    def heading_for(self, length: Length) -> Iterator[None]:
        """A stop that comes meanwhile remembers this length."""
        self._goal = length
        try:
            yield
        finally:
            self._goal = None

    def run_to(self, length: Length) -> Self:
        """Run to `length`, past any stop."""
        return self._run(length, lambda: length.done(self.world) >= length.total)

    def _run(self, length: Length, is_there: Callable[[], bool]) -> Self:
        with self._lock, deferred_interrupts() as interruption:
            while not is_there() and not interruption.requested:
                self.stride(length.ticks)
                if self.history.is_due:
                    self._tidy_history()
        return self

    def stride(self, until: int | None = None, seconds: float = _STRIDE_SECONDS) -> None:
        """Go on by at least one tick, to tick `until` at most, and stop soon after `seconds`.

        It also stops wherever there is something to do: statistics, a scheduled change, a logged event.
        """
        self._require_whole()
        world, record, room = self.world, self.record, self._room()
        if record:
            record.require_same()
        generation = self.generation
        began, compiling = time.perf_counter(), compile_clock.seconds
        self.is_whole = False
        self.go_on()
        self._advance(self._next_stop(until), began + seconds, room)
        ends_generation = self.generation != generation
        if ends_generation or (generation is None and world.tick % world.sample_every == 0):
            self._take_row()
        self._apply_what_is_due()
        self.is_whole = True
        self.step_seconds += max(0.0, time.perf_counter() - began - (compile_clock.seconds - compiling))
        if ends_generation:
            self._stall_notice_at = world.tick + _STALL_TICKS
        elif generation is not None and until is None and world.tick >= self._stall_notice_at:
            self._tell_of_stall()
        if record:
            record.require_same()

    def _next_stop(self, until: int | None) -> int:
        now = self.world.tick
        stops = [MAX_TICK if until is None else until]
        if self.settings.schedule:
            stops += [tick for tick, _ in self.settings.schedule if tick > now]
        if self.future_events:
            stops.append(self.future_events[0].tick)
        if self.record:
            stops.append(self.record.next_checkpoint(now) or MAX_TICK)
        if self.generation is None:
            stops.append((now // self.world.sample_every + 1) * self.world.sample_every)
        return max(min(stops), now + 1)

    def _advance(self, stop: int, deadline: float, room: int) -> None:
        """To `stop`, unless a generation ends, the time is up or a population may be past its limit."""
        world = self.world
        generation, first_id = world.generation, world.next_id
        while True:
            world.advance(stop - world.tick)
            if world.tick >= stop or world.generation != generation or world.next_id - first_id > room:
                return
            if time.perf_counter() > deadline:
                return

    def _tell_of_stall(self) -> None:
        usual = flat_values(self.settings.world_type.params_type())
        params = flat_values(self.world.params)
        own = ", ".join(f"{key} = {value}" for key, value in params.items() if value != usual[key])
        log.warning(
            f"At tick {self.tick:,}, generation {self.world.generation + 1:,} has gone on for over "
            f"{_STALL_TICKS:,} ticks{f' with {own}' if own else ''}, and may never end. "
            "Ctrl-C stops the run, and a length in ticks bounds it."
        )
        self._stall_notice_at = 10 * self.tick

    def _take_row(self) -> None:
        row = statistics_row(self.world)
        self.history.new_statistics.append(row)
        if self.record:
            self.record.check_row(row)
        self._stop = self._stop.at_row(row, self.settings.until, self.world, self._goal)

    def _room(self) -> int:
        """How many rows any population can gain within its limit. An error if one is past that."""
        room = MAX_TICK
        for population in self.world.populations.values():
            if (own := population.limit - population._count.value) < room:
                room = own
            if room < 0:
                raise PopulationLimitError(
                    f"Stopped at tick {self.tick:,}: there are {len(population):,} of {population.name}, "
                    f"past the limit of {population.limit:,}. Use a smaller scale or less food."
                )
        return room

    def _apply_what_is_due(self) -> None:
        for tick, changes in self.settings.schedule:
            if tick == self.tick:
                try:
                    self.world.change(changes)
                except InputError as error:  # It clashes with a change that a person has made since.
                    log.warning(f"The change scheduled for tick {tick:,} was left out. {error}")
        self._replay_due()

    def replay(self, logged: Sequence[Event]) -> None:
        """Take up the later events of a run's whole log."""
        if list(logged[: len(self.events)]) == self.events:
            self.future_events = [event for event in logged[len(self.events) :] if event.tick >= self.tick]
            self._replay_due()

    def _check_state(self) -> None:
        if self.record and self.record.check_state(self.world, len(self.events)):
            self.history.checkpoints[self.tick] = self.record.checkpoints[self.tick]

    def _replay_due(self) -> None:
        self._check_state()
        while self.future_events and self.future_events[0].tick <= self.tick:
            try:
                self._apply(self.future_events.pop(0))
            except InputError as error:
                log.warning(
                    f"The event log no longer fits the run at tick {self.tick:,}, and ends there. {error}"
                )
                self.future_events.clear()
                if self.record:
                    self.record.note(f"at tick {self.tick:,}, an event that happened cannot happen")
            self._check_state()

    def leave_record(self) -> None:
        """From here on it is no replay, and what one had yet to reach will not happen."""
        self.record = None
        self.future_events.clear()

    def intervene(self, event: Event) -> None:
        """Apply an event now and log it."""
        with self._lock:
            self._require_whole()
            self._apply(event.model_copy(update={"tick": self.tick}))
            self.leave_record()

    def _apply(self, event: Event) -> None:
        try:
            event.apply(self.world)
        except BaseException as error:
            self.is_whole &= isinstance(error, InputError)
            raise
        self.events.append(event)

    def _require_whole(self) -> None:
        if not self.is_whole:
            raise EvolariumError("This simulation broke off in the middle of a tick. Load its last save.")

    def _tidy_history(self) -> None:
        self.history.collect()
        if not self.history.is_stored:
            if self.history.needs_checkpoint:
                self.history.add_checkpoint(self.snapshot().copy())
            self.history.trim()

    def snapshot(self) -> Archive:
        with self._lock:
            self._require_whole()
            return pack(self.settings, self.events, self.world, self._stop, self.rule_changes)
