"""A pupil's room: a whole viewer, within a quota of the laptop's time, memory and disk."""

import contextlib
import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from evolarium.classroom.privacy import PathHider, without_commands
from evolarium.compiler.activity import compile_clock
from evolarium.errors import InputError
from evolarium.jobs.workers import Workers
from evolarium.runs.folder.writer import Run
from evolarium.settings.settings import Settings
from evolarium.viewer.hosting.background import ProcessBackground
from evolarium.viewer.hosting.disk import DiskStore
from evolarium.viewer.hosting.precompile import first_ticks
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.open_runs import as_warning
from evolarium.viewer.room.quota import Quota
from evolarium.viewer.room.room import Room

QUOTA = Quota(
    tabs=3,
    population=(20_000, 50 * 2**20),
    upload_bytes=20 * 2**20,
    workers=1,
    frames_a_second=30,
    status_seconds=0.25,
)
DISK_BYTES = 300 * 10**6
MOST_RUNS = 100
HISTORY_MB = 50
LARGEST_SCALE = 10
SLOWEST_TICK_SECONDS = 0.05
"""Of the processor. Nobody else's world moves during a tick."""
_ENDLESS_SKIP = 10**12
"""As the page asks for, to get to an experiment's last generation. Only a goal ends it."""
_SLOW_TURNS_ALLOWED = 3
_DISK_SECONDS = 15
_TOO_HEAVY = "That world is too heavy for a computer that the whole class shares. Try a smaller scale."
_FULL = "Your share of the disk is used up. In Runs, delete some runs, and then delete them for good."


class Trials:
    """Tries settings out in a worker first, so that nothing heavy or uncompiled can hold up the class."""

    def __init__(self) -> None:
        self._passed: set[tuple[object, ...]] = set()

    def admit(self, settings: Settings, workers: Workers) -> Settings:
        if settings.params.scale > LARGEST_SCALE:
            raise InputError(f"In a classroom, scale can be {LARGEST_SCALE} at most.")
        if (key := (settings.world_type, settings.params)) not in self._passed:
            if next(workers.results(_seconds_a_tick, [settings]))[1] > SLOWEST_TICK_SECONDS:
                raise InputError(_TOO_HEAVY)
            self._passed.add(key)
        return replace(settings, history_mb=HISTORY_MB)


def _seconds_a_tick(settings: Settings) -> float:
    simulation = first_ticks(settings, 1)
    began = time.process_time()
    simulation.step(2)
    return (time.process_time() - began) / 2


class PupilRoom(Room):
    def __init__(self, folder: Path, workers: Workers, trials: Trials) -> None:
        background = ProcessBackground(workers, QUOTA)
        super().__init__(DiskStore(folder), background, 1, lambda _: None, QUOTA)
        self.runs.goes_on_alone = False
        self._workers, self._trials = background.workers, trials
        self.on_open: Callable[[Session], object] = lambda _: None
        self.on_delete: Callable[[str], object] = lambda _: None
        self.on_tidy: Callable[[], object] = lambda: None
        self._hider = PathHider([folder, *folder.parents[:3]])
        self._slow_turns, self._measured_at, self._is_full = 0, time.monotonic(), False
        self.runs.current = next((entry["id"] for entry in self.library.entries()), None)

    def without_paths(self, text: str, *, is_document: bool = False) -> str:
        if is_document:
            return self._hider.in_document(text)
        return without_commands(self._hider.in_message(text))

    def admit(self, settings: Settings) -> Settings:
        return self._trials.admit(settings, self._workers)

    def require_space(self, *, for_run: bool) -> None:
        self._measure_disk()
        if self._is_full:
            raise InputError(_FULL)
        if for_run and self.library.count() >= MOST_RUNS:
            raise InputError(
                f"You have {MOST_RUNS} runs. In Runs, delete some, and then delete them for good."
            )

    def _measure_disk(self) -> None:
        sizes = {}
        for parent, _, names in os.walk(self.library.root):
            for name in names:
                with contextlib.suppress(OSError):  # It has just been replaced.
                    status = Path(parent, name).stat()
                    sizes[status.st_ino] = status.st_size  # A reader's copy is made of links.
        self._measured_at, self._is_full = time.monotonic(), sum(sizes.values()) > DISK_BYTES

    def _make_session(self, run: Run) -> Session:
        session = super()._make_session(run)
        session.topics["run"]["folder"] = ""
        self.on_open(session)
        return session

    def delete(self, identity: str) -> str:
        self.on_delete(identity)
        return super().delete(identity)

    def _tidy(self) -> None:
        super()._tidy()
        with as_warning():
            self.on_tidy()

    def _work(self, playback: Playback, seconds: float, *, hurry: bool) -> float:
        if playback.is_moving and isinstance(playback, Session) and not playback.past:
            if playback.goal is None and (playback.target or 0) >= _ENDLESS_SKIP:
                playback.set_paused(True)
            if self._is_full or time.monotonic() - self._measured_at > _DISK_SECONDS:
                self._measure_disk()
            if self._is_full:
                playback.halt(f"Paused. {_FULL}")
        # The processor's clock is slow to read, so it only confirms what the wall's has suggested.
        clock = time.thread_time if self._slow_turns else time.perf_counter
        tick, began, compiled = playback.tick, clock(), compile_clock.seconds
        wait = super()._work(playback, seconds, hurry=hurry)
        if ticks := playback.tick - tick:
            is_slow = clock() - began > 2 * SLOWEST_TICK_SECONDS * ticks
            self._slow_turns = self._slow_turns + 1 if is_slow and compile_clock.seconds == compiled else 0
            if self._slow_turns >= _SLOW_TURNS_ALLOWED:
                playback.halt(f"Paused. {_TOO_HEAVY}")
        return wait
