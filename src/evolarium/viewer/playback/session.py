"""One open run: its present, an earlier moment on show, and what a person does to it."""

import contextlib
import math
import time
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from evolarium.engine.model.organisms import NOBODY
from evolarium.engine.state import digest
from evolarium.engine.world import species_of
from evolarium.errors import InputError
from evolarium.plugins.code_changes import was_edited
from evolarium.runs.events import Event, Press, Select
from evolarium.runs.folder.creating import new_folder
from evolarium.runs.folder.writer import Run, branch
from evolarium.runs.layout import RUNS
from evolarium.runs.record import ReplayError
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import unpack
from evolarium.settings.settings import Length
from evolarium.viewer.interfaces import Store
from evolarium.viewer.payloads.charts import Series
from evolarium.viewer.payloads.describe import describe_parameters
from evolarium.viewer.playback.bookmark import Bookmark, FollowedLink, read_bookmark, write_bookmark
from evolarium.viewer.playback.digests import digest_without_selection
from evolarium.viewer.playback.milestones import Milestones
from evolarium.viewer.playback.pause_when import ConditionWatcher, PauseCondition
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.readers import Copy, Readers, clear_copies
from evolarium.viewer.playback.replay import replay_stride, replay_towards
from evolarium.viewer.playback.tracings import Tracings

_BOOKMARK_SECONDS = 2.0
"""Between bookmarks while the past plays, when every tick would make a new one."""
_NOT_AS_LINKED = (
    "This is not the world that the link was copied from: its digest differs. "
    "The link may have been edited or cut short, or the world may have other rules here."
)


class Goal(NamedTuple):
    """A run pauses when it gets so far, once."""

    length: Length
    reached: Callable[[], object]


class Session(Playback):
    def __init__(self, run: Run, store: Store, key: str | None = None) -> None:
        super().__init__(key or run.folder.path.name)
        self.run = run
        self._place = run.folder.path
        self.is_outdated = _has_other_rules(run.simulation)
        """Whether its world has changed since it was saved. Then it stays as it is, and a branch goes on."""
        self.past: Simulation | None = None
        """An earlier moment on show. The run itself stands still meanwhile."""
        self.series = Series(run.simulation)
        self.milestones = Milestones(run.simulation)
        clear_copies(run.folder.path)
        self.readers = Readers(run.folder.path, store)
        self.tracings = Tracings()
        preset = run.simulation.world.presets.get(run.simulation.settings.preset or "")
        if preset and preset.speed:
            self.speed = preset.speed
        self.pause_on_extinction = False
        self.goal: Goal | None = None
        self.jumps = 0
        """Counts the times that a person has gone to another moment."""
        self._watcher: ConditionWatcher | None = None
        self._described_params: object = None
        self._bookmark = read_bookmark(run.folder.path)
        self._bookmarked_at = -math.inf
        self.bookmarks_every_tick = False
        """Whether a run that plays on is to open again at its very tick, even if it is never closed."""
        self.paused_on = dict(self._bookmark.paused_on) if self._bookmark else {}
        """As `Bookmark.paused_on`."""
        self.link = self._bookmark.link if self._bookmark else None

    @property
    def shown(self) -> Simulation:
        return self.past or self.run.simulation

    @property
    def tick(self) -> int:
        return self.shown.tick

    @property
    def is_looking_back(self) -> bool:
        return self.past is not None and self.target is not None and self.target <= self.run.simulation.tick

    def are_in_place(self) -> list[bool]:
        return [not self.run.is_gone and self.run.folder.path == self._place]

    def save_for_readers(self) -> None:
        """Put on disk what was done to it, and where it has come to rest. Its ticks are saved as it goes."""
        simulation = self.run.simulation
        saved = max(simulation.history.checkpoints, default=0)
        is_advancing = self.is_moving and not self.past
        was_changed_since = bool(simulation.events) and simulation.events[-1].tick >= saved
        if simulation.is_whole and (was_changed_since or not is_advancing):
            self.run.save()

    def note_picked(self, tick: int, cause: str) -> None:
        """A tick that a measure has picked may be a lucky one, which a verdict has to allow for."""
        self.paused_on[tick] = cause
        if tick == self.run.simulation.tick and not self.is_outdated:
            self.run.simulation.paused_on = cause

    def copy(self, *, of_present: bool = False) -> Copy:
        """The run up to the moment on show, or all of it, for the readers."""
        tick = self.run.simulation.tick if of_present else self.tick
        return self.readers.copy(self.run, tick, self.paused_on.get(tick))

    def close(self) -> None:
        """Release the selection, save and unlock."""
        self.readers.close()
        self.tracings.close()
        with self.run:
            if not self.run.is_gone:
                clear_copies(self.run.folder.path)
                self._bookmarked_at = -math.inf
                self.keep_bookmark()
                self.release_selection()

    def open_at_bookmark(self, *, else_paused: bool) -> None:
        """Be as the viewer left it. After a crash, that may mean running again to where it stood."""
        if (mark := self._bookmark) is None:
            self.paused = else_paused or self.is_outdated
            return
        present = self.run.simulation.tick
        # A run that has gone on elsewhere since opens at its end.
        if mark.tick is not None and (mark.tick > present or mark.present == present):
            self.seek(min(mark.tick, present) if self.is_outdated else mark.tick)
        self.paused = mark.paused or self.is_outdated
        self.speed, self.pause_on_extinction = mark.speed, mark.pause_on_extinction
        with contextlib.suppress(InputError):  # The world no longer has that chart.
            self.pause_when(mark.pause_when)

    def keep_bookmark(self) -> None:
        is_fresh = time.monotonic() - self._bookmarked_at < _BOOKMARK_SECONDS
        if self.past and not self.paused and is_fresh and not self.bookmarks_every_tick:
            return
        marks_tick = self.paused or self.past is not None or self.bookmarks_every_tick
        mark = Bookmark(
            paused=self.paused,
            speed=self.speed,
            tick=self.tick if marks_tick and self.target is None else self.target,
            present=self.run.simulation.tick if self.past else None,
            pause_on_extinction=self.pause_on_extinction,
            pause_when=self._watcher.condition if self._watcher else None,
            paused_on=self.paused_on,
            link=self.link,
        )
        if mark != self._bookmark:
            self._bookmark, self._bookmarked_at = mark, time.monotonic()
            write_bookmark(self.run.folder.path, mark)

    def follow_link(self, link: FollowedLink) -> None:
        """Head for the tick of the link that has just started this run."""
        self.link = link
        if link.tick is not None:
            self.seek(link.tick)
        self._check_link()
        self.keep_bookmark()

    def _check_link(self) -> None:
        if self.link and self.link.digest and self.link.tick == self.tick:
            if not digest_without_selection(self.shown.world).startswith(self.link.digest):
                self.halt(_NOT_AS_LINKED)
            self._forget_linked_digest()

    def _forget_linked_digest(self) -> None:
        self.link = self.link and FollowedLink(visit=self.link.visit)

    def pause_when(self, condition: PauseCondition | None) -> None:
        self._watcher = ConditionWatcher(condition, self.run.simulation, self.series) if condition else None

    def _run(self, until: int, deadline: float) -> None:
        simulation = self.shown
        until = min(until, self.run.simulation.tick) if self.past else until
        while simulation.tick < until and self.is_moving:
            if self.past:
                self._replay(self.past, until, deadline - time.perf_counter())
            else:
                self._stride(until, deadline - time.perf_counter())
            if time.perf_counter() >= deadline:
                break
        if self.past and self.past.tick >= self.run.simulation.tick:
            self.past = None
            self.changes += 1
        self._check_link()

    def _replay(self, past: Simulation, until: int, seconds: float) -> None:
        try:
            replay_stride(past, until, seconds)
        except ReplayError:
            self.return_to_present()
            raise

    def _stride(self, until: int, seconds: float) -> None:
        if self.is_outdated:  # Its past has played to the end.
            self.set_paused(True)
            return
        if self._has_reached_goal():
            return
        if self.pause_on_extinction:
            self._tick_and_check_extinction()
        else:
            goal_tick = self.goal.length.ticks if self.goal else None
            self.run.stride(min(until, goal_tick) if goal_tick else until, seconds)
        if self._has_reached_goal():
            return
        if self._watcher and (fact := self._watcher.check()):
            self.note_picked(self.tick, self._watcher.column)
            self._watcher = None
            self.halt(f"Paused: {fact}")
        elif reason := self.run.simulation.stopped_by:
            fact = (
                f"{self.run.simulation.settings.until} holds"
                if reason == "until"
                else "the world has finished"
            )
            self.halt(f"Paused: {fact} at tick {self.tick:,}.")

    def _has_reached_goal(self) -> bool:
        if (goal := self.goal) is None or not self.run.simulation.is_over(goal.length):
            return False
        self.set_paused(True)
        goal.reached()
        self.goal = None
        return True

    def _tick_and_check_extinction(self) -> None:
        """A rescue may come in the very tick of an extinction, so rescues count too."""
        world = self.run.simulation.world
        before = [(members, len(members), members.rescues) for members in world.species.values()]
        self.run.stride(world.tick + 1)
        for members, count, rescues in before:
            if (count and not members) or members.rescues > rescues:
                plural = species_of(type(world))[members.name].plural
                fate = "had to be rescued" if members else "died out"
                self.halt(f"Paused: the {plural} {fate} at tick {world.tick:,}.")

    def seek(self, tick: int) -> None:
        """By replay from the nearest checkpoint, or by running ahead."""
        present = self.run.simulation
        if tick >= present.tick:
            self.past = None
        else:
            self.past = replay_towards(tick, self.past, self.run.folder, present.world.threads)
        self.set_paused(True)
        self.target = tick if tick > self.shown.tick else None
        self.jumps += 1

    def skip(self, ticks: int) -> None:
        super().skip(ticks)
        self.jumps += 1

    def return_to_present(self) -> None:
        self.past = self.target = None
        self.changes += 1
        self.jumps += 1

    def branch(self, start: Simulation | None = None, root: Path = RUNS) -> Run:
        """A new run that goes on from `start`, or else from the moment on show. This one stays as it is."""
        if self.past and self.target is not None:
            raise InputError("The replay has not arrived yet. Branch once it has, or stop it first.")
        if self.run.simulation.is_whole:
            self.run.save()
        start = start or self.past or self._reread()
        self.return_to_present()
        return branch(start, self.run.folder.path, new_folder(start, root))

    def _reread(self) -> Simulation:
        return self.run.folder.at(self.tick, self.shown.world.threads)

    def before_events(self) -> Simulation:
        """The tick on show, without what a person did at it. It may take long, and be asked at any time."""
        tick, threads = self.tick, self.shown.world.threads
        if tick == 0:
            return Simulation.start(self.shown.settings, threads)
        earlier = self.run.folder.before(tick - 1, threads).run_to(Length(ticks=tick - 1))
        earlier.future_events.clear()
        earlier.record = None
        return earlier.run_to(Length(ticks=tick))

    def intervene(self, event: Event) -> None:
        if isinstance(event, Select) and self._only_looks(event):
            return
        self._require_changeable()
        self.changes += 1
        self.run.intervene(event)
        if self.shown.world.selection_matters or not isinstance(event, Select):
            self._forget_linked_digest()

    def _only_looks(self, click: Select) -> bool:
        """A click must not cut short the events that a link or a log still has in store."""
        if self.is_outdated:
            return True
        return not self.past and (click.id == self.selected or bool(self.run.simulation.future_events))

    def _require_changeable(self) -> None:
        if self.past:
            raise InputError("The past cannot be changed. Branch from here, or go back to now.")
        if self.is_outdated:
            raise InputError("This run followed its world's earlier code, so only a branch can be changed.")

    def press(self, key: str, inspected: int | None) -> None:
        """One of the world's actions, unless it would do nothing, or hit someone who is not on show."""
        self._require_changeable()
        if not self._has_effect(key, self.shown.world.selected):
            advice = " It may need someone to be selected." if self.selected is None else ""
            raise InputError(f"{key} would change nothing just now.{advice}")
        if inspected not in (None, self.selected) and not self._has_effect(key, NOBODY):
            raise InputError(f"{key} acts on whoever is selected. That is {self.selected}, not {inspected}.")
        self.intervene(Press(key=key))

    def _has_effect(self, key: str, selected: int) -> bool:
        """Tried on a copy of the world."""
        world = unpack(self.shown.snapshot()).world
        world.selected = selected
        before = digest(world)
        Press(key=key).apply(world)
        return digest(world) != before

    @property
    def selected(self) -> int | None:
        selected = self.shown.world.selected
        return None if selected == NOBODY else selected

    def release_selection(self) -> None:
        """Unless a log is still being replayed after a crash, which a new event would cut short."""
        present = self.run.simulation
        may_change = present.is_whole and not present.future_events and not self.is_outdated
        if may_change and present.world.selected != NOBODY:
            self.changes += 1
            self.run.intervene(Select(id=None))

    def charts(self, *, recent: bool) -> dict[str, Any]:
        return {"runs": [self.series.marked_charts(self.shown, recent=recent)]}

    def outline(self) -> dict[str, Any]:
        return {"runs": [self.series.outline()]}

    def news(self) -> dict[str, Any]:
        news: dict[str, Any] = {"status": self.status(), **self.readers.topics}
        news["milestones"] = self.milestones.news(is_moving=self.is_moving)
        if (world := self.shown.world).params is not self._described_params:
            self._described_params = world.params
            news["parameters"] = describe_parameters(world.params, self.run.simulation.settings.params)
        return news

    def status(self) -> dict[str, Any]:
        simulation = self.shown
        species = simulation.world.species
        return super().status() | {
            "present": self.run.simulation.tick,
            "in_past": self.past is not None,
            "is_outdated": self.is_outdated,
            "has_events": _was_changed_at_this_tick(simulation),
            "generation": simulation.generation,
            "pause_on_extinction": self.pause_on_extinction,
            "pause_when": self._watcher.condition.model_dump() if self._watcher else None,
            "selected": self.selected,
            "population": {name: len(members) for name, members in species.items()},
            "rescues": {name: members.rescues for name, members in species.items()},
        }


def _was_changed_at_this_tick(simulation: Simulation) -> bool:
    latest = takewhile(lambda event: event.tick == simulation.tick, reversed(simulation.events))
    return any(simulation.world.selection_matters or not isinstance(event, Select) for event in latest)


def _has_other_rules(simulation: Simulation) -> bool:
    """Whether its newest checkpoint was saved under other rules. A branch has the present ones."""
    if simulation.opened_as is None:
        return False
    header, world_type = simulation.history.checkpoints.header(simulation.tick), type(simulation.world)
    return was_edited(header, world_type) or header["rules_version"] != world_type.rules_version
