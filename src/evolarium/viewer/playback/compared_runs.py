"""Compare: two runs side by side at one tick. Both are replayed from their folders, and neither changes."""

import contextlib
import itertools
import time
from collections import Counter
from typing import Any

from evolarium.engine.model.params import parameters
from evolarium.engine.world import title_of
from evolarium.errors import InputError
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.record import ReplayError
from evolarium.runs.simulation import Simulation
from evolarium.viewer.payloads.charts import Series
from evolarium.viewer.payloads.marks import interventions_in_words, marks
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.replay import replay_stride, replay_towards

_numbers = itertools.count(1)


class _Side:
    def __init__(self, folder: RunFolder, threads: int | None) -> None:
        self._folder, self._threads = folder, threads
        self._run_id = folder.identity().id
        self._read_newest()
        self.shown = folder.before(self.newest.tick, threads)

    def is_in_place(self) -> bool:
        now = self._folder.identity()
        return self._run_id == now.id or self._run_id in now.copy_of  # A copy gets its own id when opened.

    def _read_newest(self) -> None:
        self._version = self._version_on_disk()
        self.newest = self._folder.newest(self._threads)
        self.series = Series(self.newest)

    def _version_on_disk(self) -> object:
        """An event at the newest checkpoint's tick writes that checkpoint again."""
        with contextlib.suppress(OSError, ValueError):  # It is being replaced.
            tick, file = max(self._folder.checkpoints().items())
            return tick, file.stat().st_mtime_ns, file.stat().st_size
        return None

    def follow(self, tick: int) -> bool:
        """Take up whatever has been saved since. Returns whether anything has."""
        if self._version_on_disk() in (self._version, None):
            return False
        events = self.newest.events
        self._read_newest()
        if self.newest.events != events or self.newest.tick < self.shown.tick:
            self.shown = self._folder.before(min(tick, self.newest.tick), self._threads)
        return True

    def go_back(self, tick: int) -> None:
        self.shown = replay_towards(tick, self.shown, self._folder, self._threads)

    def stride(self, until: int, seconds: float) -> None:
        try:
            replay_stride(self.shown, until, seconds)
        except ReplayError:
            self.shown = self._folder.newest(self._threads)
            raise


class ComparedRuns(Playback):
    def __init__(self, first: RunFolder, second: RunFolder, threads: int | None) -> None:
        super().__init__(f".compared-{next(_numbers)}")  # No run's id begins with a dot.
        self._sides = (_Side(first, threads), _Side(second, threads))
        worlds = [simulation.world for simulation in self.shown]
        if worlds[0].name != worlds[1].name:
            titles = " and ".join(title_of(type(world)) for world in worlds)
            raise InputError(f"Only runs of one world can be compared, and these are of {titles}.")
        self._compared: tuple[object, ...] = ()
        self.seek(self.end)

    @property
    def end(self) -> int:
        return min(side.newest.tick for side in self._sides)

    def are_in_place(self) -> list[bool]:
        return [side.is_in_place() for side in self._sides]

    def follow(self) -> None:
        """Catch up with both runs as they have been saved, and stay at the tick on show."""
        tick = self.tick
        followed = [side.follow(tick) for side in self._sides]
        if any(followed):
            self._compared = ()
            self.changes += 1
            if self.target is None and self.tick < tick:
                self.target = min(tick, self.end)
            self._head_for_one_tick()

    @property
    def shown(self) -> list[Simulation]:
        return [side.shown for side in self._sides]

    @property
    def tick(self) -> int:
        return min(side.shown.tick for side in self._sides)

    @property
    def is_level(self) -> bool:
        return self._sides[0].shown.tick == self._sides[1].shown.tick

    def seek(self, tick: int) -> None:
        tick = min(tick, self.end)
        for side in self._sides:
            side.go_back(tick)
        self.set_paused(True)
        self.target = tick if tick > self.tick else None

    def set_paused(self, paused: bool) -> None:
        if not paused and self.tick >= self.end:
            self.seek(0)
        super().set_paused(paused)
        self._head_for_one_tick()

    def halt(self, reason: str) -> None:
        super().halt(reason)
        self.target = None  # Bringing both to one tick would fail in the same way.

    def skip(self, ticks: int) -> None:
        super().skip(ticks)
        self._head_for_one_tick()

    def _head_for_one_tick(self) -> None:
        """Stopping half way through a replay must not leave the two at different ticks."""
        if self.target is None and not self.is_level:
            self.target = max(side.shown.tick for side in self._sides)

    def _run(self, until: int, deadline: float) -> None:
        until = min(until, self.end)
        while self.tick < until:
            behind, ahead = sorted(self._sides, key=lambda side: side.shown.tick)
            left = deadline - time.perf_counter()
            if self.is_level:
                ahead.stride(until, left / 2)
            behind.stride(ahead.shown.tick, max(left, 0.01))
            if time.perf_counter() >= deadline:
                break
        if self.tick >= self.end:
            self.set_paused(True)

    def charts(self, *, recent: bool) -> dict[str, Any]:
        return {"runs": [side.series.marked_charts(side.shown, recent=recent) for side in self._sides]}

    def outline(self) -> dict[str, Any]:
        return {"runs": [side.series.outline() for side in self._sides]}

    def news(self) -> dict[str, Any]:
        news: dict[str, Any] = {"status": self.status()}
        if (compared := tuple((one.world.params, one.seed) for one in self.shown)) != self._compared:
            self._compared = compared
            news["differences"] = {
                "settings": self._differing_settings(),
                "interventions": self._differing_interventions(),
                "ends": [side.newest.tick for side in self._sides],
            }
        return news

    def _differing_settings(self) -> list[dict[str, Any]]:
        """As they stand at the tick on show."""
        first, second = self.shown
        rows = [{"key": "seed", "unit": "", "values": [str(first.seed), str(second.seed)]}]
        genes = [{name: pool.tobytes() for name, pool in one.settings.genes.items()} for one in self.shown]
        if genes[0] != genes[1]:
            origins = ["from gene files" if pools else "random" for pools in genes]
            origins[1] = "from other gene files" if all(genes) else origins[1]
            rows.append({"key": "founders", "unit": "", "values": origins})
        rows += [
            {"key": one.key, "unit": one.unit, "values": [one.value, other.value]}
            for one, other in zip(*(parameters(each.world.params) for each in self.shown), strict=True)
        ]
        return [row for row in rows if row["values"][0] != row["values"][1]]

    def _differing_interventions(self) -> list[list[dict[str, Any]]]:
        first, second = (Counter(interventions_in_words(side.newest)) for side in self._sides)
        return [marks(list(own.elements())) for own in (first - second, second - first)]

    def status(self) -> dict[str, Any]:
        return super().status() | {"present": self.end, "in_past": False, "selected": None}
