"""The one thread that steps the worlds on show, and how rooms share it. Other threads hand it jobs."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from evolarium.errors import EvolariumError
from evolarium.jobs.workers import Workers
from evolarium.limits import available_cores
from evolarium.viewer.hosting.precompile import Precompiler
from evolarium.viewer.hosting.reloading import PluginWatcher
from evolarium.viewer.room.room import Room

Result = TypeVar("Result")

_WORK_SECONDS = 0.012
"""The longest that a key waits for a world, unless one tick takes longer."""
_ROUND_SECONDS = 0.01
"""For the ticks of all the rooms that are waiting. Their frames come on top."""
_CREDIT_SECONDS = 0.03
"""The most that a room can save up by resting."""
_DEBT_SECONDS = 0.1
"""The most that one turn counts for. Each second of it would cost a room half a minute in a full class."""
_LONGEST_REST_SECONDS = 0.1
_MOST_WORKERS = 8


@dataclass
class _Account:
    room: Room
    jobs: deque[tuple[Callable[[], Any], Future[Any]]] = field(default_factory=deque)
    is_woken: bool = True
    due_at: float = 0.0
    used: float = 0.0
    """Seconds. Of the rooms with something to do, the one that has used least goes next."""


class Scheduler:
    def __init__(self, *, reloads: bool) -> None:
        """With `reloads`, an own world starts afresh when its file is saved."""
        # One core is the worlds'. With three workers, two long jobs hold up no short one.
        self.workers = Workers(min(max(3, available_cores() - 1), _MOST_WORKERS), inline=False)
        self.precompiler = Precompiler(self.workers)
        self.is_closing = False
        """From then on, work that fails has only been cut off."""
        self._plugins = PluginWatcher() if reloads else None
        self._accounts: dict[Room, _Account] = {}
        self._level = 0.0
        """What the rooms that are busy have used."""
        self._at_work = threading.local()
        self._woken, self._lock = threading.Event(), threading.Lock()

    # From any thread.

    def submit(self, room: Room, job: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        with self._lock:
            if account := self._accounts.get(room):
                account.jobs.append((job, future))
            else:
                future.set_exception(EvolariumError("The viewer is stopping."))
        self.wake(room)
        return future

    def wake(self, room: Room) -> None:
        if account := self._accounts.get(room):
            account.is_woken = True
            if not self._woken.is_set():
                self._woken.set()

    def room_at_work(self) -> Room | None:
        """The room that the calling thread is working for."""
        return getattr(self._at_work, "room", None)

    # On the scheduler's own thread.

    def add_room(self, room: Room) -> None:
        self._accounts[room] = _Account(room)

    def remove_room(self, room: Room) -> None:
        """Its runs are saved, and its tabs are sent away."""
        with self._lock:
            jobs = self._accounts.pop(room).jobs
        while jobs:
            if (future := jobs.popleft()[1]).set_running_or_notify_cancel():
                future.set_exception(EvolariumError("The viewer is stopping."))
        room.close()

    def run(self, should_stop: Callable[[], bool]) -> None:
        while not should_stop():
            self._woken.clear()
            if self._plugins:
                self._plugins.take_up_saved(self._accounts)
            now, accounts = time.perf_counter(), self._accounts.values()
            if due := [account for account in accounts if account.is_woken or account.due_at <= now]:
                account = min(due, key=lambda account: account.used)
                self._turn(account, min(_WORK_SECONDS, _ROUND_SECONDS / len(due)))
            else:
                self._woken.wait(min(account.due_at for account in accounts) - now)

    def close(self) -> None:
        """Save every run. A failure to save one is raised once the others are saved."""
        self.is_closing = True
        with contextlib.ExitStack() as closing:
            for room in list(self._accounts):
                closing.callback(self.remove_room, room)
            self.workers.close()

    def _turn(self, account: _Account, seconds: float) -> None:
        room, began = account.room, time.perf_counter()
        account.is_woken, self._at_work.room = False, room
        account.used = max(account.used, self._level - _CREDIT_SECONDS)
        self._level = max(self._level, account.used)
        with room.quota.in_force():
            for _ in range(len(account.jobs)):
                self._do(room, *account.jobs.popleft())
            wait = room.turn(seconds)
        now, self._at_work.room = time.perf_counter(), None
        account.due_at = now + min(wait, _LONGEST_REST_SECONDS)
        account.used += min(now - began, _DEBT_SECONDS) / room.quota.weight

    def _do(self, room: Room, job: Callable[[], Any], future: Future[Any]) -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            result = job()
        except Exception as error:
            room.refresh()
            future.set_exception(error)
        else:
            room.refresh()  # A key is answered before the next ticks, however long they take.
            future.set_result(result)


@dataclass(frozen=True)
class RoomTurns:
    """The scheduler as one room sees it."""

    scheduler: Scheduler
    room: Room

    def between(self, work: Callable[[], Result]) -> Future[Result]:
        return self.scheduler.submit(self.room, work)

    def wake(self) -> None:
        self.scheduler.wake(self.room)
