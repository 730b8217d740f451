"""Goes back to an earlier tick of a run, by replaying from a checkpoint and checking against the record.

From there a simulation can `diverge` as a branch.
"""

import contextlib
import copy
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evolarium.engine.model.params import read_changes
from evolarium.engine.threads import thread_count
from evolarium.errors import InputError
from evolarium.plugins.code_changes import was_edited
from evolarium.runs.checkpoints import gene_pool_ids
from evolarium.runs.events import Change, Event, Reseed
from evolarium.runs.record import Record, ReplayError
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import unpack
from evolarium.settings.settings import Length, checked_schedule
from evolarium.storage.archive import DamagedError

log = logging.getLogger("evolarium")


def at(
    present: Simulation, tick: int, threads: int | None = None, events: Sequence[Event] | None = None
) -> Simulation:
    """A new simulation: `present` as it was after a tick and its events, or else a `ReplayError`.

    `events` is the whole log, where that goes on past `present`.
    """
    if tick > present.tick:
        raise InputError(f"This run has reached tick {present.tick}, not {tick}. Choose a tick up to that.")
    past = _Past(present, events, threads)
    start = past.before(tick)
    if start.tick and start.history.lacks_what_would_fit:  # Its births were dropped later, or have been lost.
        log.warning(
            f"The earliest births are no longer on record, so tick {tick:,} is replayed from the start."
        )
        with contextlib.suppress(ReplayError):
            return past.replayed(past.beginning(), tick)
    if start.tick and tick < present.tick and _pedigree_starts_here(start):
        with contextlib.suppress(ReplayError):  # From one checkpoint earlier, there is a span to test.
            return past.replayed(past.before(start.tick - 1), tick)
    return past.replayed(start, tick)


def _pedigree_starts_here(simulation: Simulation) -> bool:
    history = simulation.history
    if not history.tables["births"].whole_from or min(history.checkpoints, default=0) == simulation.tick:
        return False
    living = gene_pool_ids(simulation.snapshot().arrays)
    return simulation.pedigree(ancestors_of=living).start_tick == simulation.tick


def state_at(present: Simulation, tick: int) -> Simulation:
    """As `at`, for those who do not need its pedigree to be whole."""
    past = _Past(present, None, present.world.threads)
    return past.replayed(past.before(tick), tick)


def before(
    present: Simulation, tick: int, threads: int | None = None, events: Sequence[Event] | None = None
) -> Simulation:
    """The last saved moment up to `tick`. Stepping it replays the run, or raises a `ReplayError`."""
    return _Past(present, events, threads).before(tick)


def confirm(replay: Simulation) -> None:
    """Make sure that a replay is the run, by taking a copy of it on to the next checkpoint."""
    if (record := replay.record) is None:
        return
    record.require_same()
    if record.confirmed >= replay.tick:
        return
    ahead = Simulation.from_snapshot(unpack(replay.snapshot(), replay.world.threads, type(replay.world)))
    ahead.record = checked = copy.copy(record)
    ahead.replay(record.events)
    while checked.confirmed < replay.tick and (stop := checked.next_checkpoint(ahead.tick)) is not None:
        ahead.stride(stop)
        ahead.history.forget_latest()
    checked.require_same()
    record.confirmed = replay.tick


def diverge(simulation: Simulation, params: Mapping[str, Any] | None = None, seed: int | None = None) -> None:
    """Make a simulation a branch of the run that it was read from, whose later events it drops."""
    confirm(simulation)
    simulation.leave_record()
    simulation.go_on()
    if changes := read_changes(simulation.world.params, params or {}, live=True):
        _change_for_good(simulation, changes)
    if seed is not None and seed != simulation.seed:
        simulation.intervene(Reseed(seed=seed, first_id=simulation.world.next_id))


def _change_for_good(simulation: Simulation, changes: Mapping[str, Any]) -> None:
    """In the schedule, so that the branch's settings alone repeat it, unless events are in the way."""
    tick, settings = simulation.tick, simulation.settings
    if any(isinstance(event, Change) or event.tick == tick for event in simulation.events):
        simulation.intervene(Change(params=dict(changes)))
        return
    entries = [{"tick": at, "set": given} for at, given in (*settings.schedule, (tick, changes))]
    schedule = checked_schedule(settings.params, entries)
    simulation.world.change(changes)
    simulation.settings = replace(settings, schedule=schedule)


class _Past:
    def __init__(self, present: Simulation, events: Sequence[Event] | None, threads: int | None) -> None:
        self._present, self._threads = present, thread_count(threads)
        self._events = list(present.events if events is None else events)
        present.history.collect()
        self._history = present.history.earlier(present.world)
        if present.tick not in self._history.checkpoints:
            self._history.checkpoints[present.tick] = present.snapshot().copy()

    def before(self, tick: int) -> Simulation:
        start = self._checkpoint_up_to(tick) or self.beginning()
        if start.tick < tick and self._ran_under_other_code(start.tick, tick):
            return self.replayed(start, tick)  # The edit may have left the rules as they were.
        return start

    def beginning(self) -> Simulation:
        return self._following_record(Simulation.start(self._present.settings, self._threads))

    def replayed(self, start: Simulation, tick: int) -> Simulation:
        first = start.tick
        is_edited = first < tick and self._ran_under_other_code(first, tick)
        try:
            confirm(start.run_to(Length(ticks=tick)))
        except ReplayError as error:
            cause = f"It ran under other code than {start.world.name} has now." if is_edited else error
            raise ReplayError(f"Tick {tick} cannot be replayed. {cause} {self._way_out(tick)}") from None
        if is_edited:
            start.rule_changes = [*(change for change in self._present.rule_changes if change < tick), tick]
        return start

    def _checkpoint_up_to(self, tick: int) -> Simulation | None:
        for saved in sorted((saved for saved in self._history.checkpoints if saved <= tick), reverse=True):
            try:
                snapshot = unpack(
                    self._history.checkpoints.read(saved), self._threads, type(self._present.world)
                )
                if snapshot.world.tick != saved:
                    raise DamagedError(f"The checkpoint of tick {saved} holds tick {snapshot.world.tick}.")
            except InputError as error:
                log.warning(f"{error} Trying the checkpoint before it.")
                continue
            simulation = Simulation.from_snapshot(replace(snapshot, settings=self._present.settings))
            simulation.history = self._history.earlier(simulation.world)
            return self._following_record(simulation, confirmed=saved)
        return None

    def _following_record(self, simulation: Simulation, confirmed: int = -1) -> Simulation:
        simulation.origin = self._present.origin
        simulation.record = Record(self._history.tables["stats"], self._events, self._history.checkpoints)
        simulation.record.confirmed = confirmed
        simulation.replay(self._events)
        return simulation

    def _ran_under_other_code(self, first: int, tick: int) -> bool:
        """A checkpoint names the rules that led to it. Under an older version of them there is no replay."""
        world_type = self._present.settings.world_type
        for saved in sorted(saved for saved in self._history.checkpoints if saved >= tick):
            with contextlib.suppress(DamagedError):
                header = self._history.checkpoints.header(saved)
                if header.get("rules_version") != world_type.rules_version:
                    raise ReplayError(
                        f"Tick {tick} ran under older rules and cannot be replayed. {self._way_out(tick)}"
                    )
                changes = header.get("rule_changes", ())
                return was_edited(header, world_type) or any(first < change <= saved for change in changes)
        return False

    def _way_out(self, tick: int) -> str:
        stored = self._history.checkpoints
        around = (
            max((s for s in stored if s < tick), default=None),
            min((s for s in stored if s > tick), default=None),
        )
        ticks = " or ".join(str(saved) for saved in around if saved is not None)
        return f"Choose a stored checkpoint, such as tick {ticks}."
