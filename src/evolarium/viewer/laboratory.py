"""The one thread that touches worlds. Other threads hand it jobs and read what its rooms publish."""

import contextlib
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

from evolarium.engine.threads import available_cores
from evolarium.errors import EvolariumError
from evolarium.jobs.workers import Workers
from evolarium.viewer.library import Library
from evolarium.viewer.precompile import Precompiler
from evolarium.viewer.reloading import PluginWatcher
from evolarium.viewer.room import Room

Result = TypeVar("Result")

_WORK_SECONDS = 0.012
"""The longest that a key waits for a world, unless one tick takes longer."""
_LONGEST_REST_SECONDS = 0.1
_MOST_WORKERS = 8


class Laboratory:
    def __init__(self, threads: int | None) -> None:
        self.threads = threads
        # One core is the worlds'. With three workers, two long jobs hold up no short one.
        self.workers = Workers(min(max(3, available_cores() - 1), _MOST_WORKERS), inline=False)
        self.precompiler = Precompiler(self.workers)
        self.rooms: tuple[Room, ...] = ()
        self.room_at_work: Room | None = None
        self._plugins = PluginWatcher()
        self._jobs: deque[tuple[Room, Callable[[], Any], Future[Any]]] = deque()
        self._woken = threading.Event()

    # From any thread.

    def add_room(self, library: Library, say: Callable[[str], object]) -> Room:
        room = Room(library, self.workers, self.threads, say)
        self.rooms = (*self.rooms, room)
        return room

    def submit(self, room: Room, job: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        self._jobs.append((room, job, future))
        self.wake()
        return future

    def wake(self) -> None:
        self._woken.set()

    # On the laboratory's own thread.

    def run(self, should_stop: Callable[[], bool]) -> None:
        while not should_stop():
            self._woken.clear()
            if wait := self._turn():
                self._woken.wait(min(wait, _LONGEST_REST_SECONDS))

    def close(self) -> None:
        """Save every run. A failure to save one is raised once the others are saved."""
        with contextlib.ExitStack() as closing:
            for room in self.rooms:
                closing.callback(room.close)
            self.workers.close()

    def refuse_jobs_until(self, is_done: Callable[[], bool]) -> None:
        """After `close`, so that no request is left waiting while the server winds down."""
        while not is_done():
            while self._jobs:
                if (future := self._jobs.popleft()[2]).set_running_or_notify_cancel():
                    future.set_exception(EvolariumError("The viewer is stopping."))
            time.sleep(0.02)

    def _turn(self) -> float:
        """Returns how long the next turn can wait."""
        waits = [math.inf]
        self._do_jobs()
        for saved in self._plugins.reload_saved():
            for room in self.rooms:
                with self._working_in(room):
                    room.take_up(saved)
        for room in self.rooms:
            with self._working_in(room):
                waits.append(room.turn(_WORK_SECONDS))
        return min(waits)

    def _do_jobs(self) -> None:
        for _ in range(len(self._jobs)):
            room, job, future = self._jobs.popleft()
            if not future.set_running_or_notify_cancel():
                continue
            with self._working_in(room):
                try:
                    result = job()
                except Exception as error:
                    room.refresh()
                    future.set_exception(error)
                else:
                    room.refresh()  # A key is answered before the next ticks, however long they take.
                    future.set_result(result)

    @contextlib.contextmanager
    def _working_in(self, room: Room) -> Iterator[None]:
        self.room_at_work = room
        try:
            yield
        finally:
            self.room_at_work = None
