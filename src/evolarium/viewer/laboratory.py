"""The one thread that touches the world. The server's thread hands it jobs and reads what it publishes."""

import itertools
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

from evolarium.compiler.kernels import compile_clock
from evolarium.errors import EvolariumError, InputError
from evolarium.interrupts import Interruption, deferred_interrupts
from evolarium.plugins.user_errors import describe
from evolarium.runs.run import Run
from evolarium.viewer.describe import describe_parameters, describe_run
from evolarium.viewer.session import Session
from evolarium.viewer.tab import Tab

log = logging.getLogger("evolarium")

Result = TypeVar("Result")
Opener = Callable[[], tuple[Run, str]]
"""Gives a run, and a sentence that says where it came from."""

_WORK_SECONDS = 0.012
"""The longest that a key waits for the world, unless one tick takes longer."""
_STATUS_SECONDS = 0.1
_NOTICE_SECONDS = 10
_RELOAD_SECONDS = 3.0
"""With no tab for this long, the last one has closed and is not just reloading."""
_COMPILING = "Compiling the world's rules. This takes some seconds, and only the first time."


class Laboratory:
    def __init__(self, threads: int | None, say: Callable[[str], object]) -> None:
        self.threads = threads
        self.session: Session | None = None
        self.tabs: tuple[Tab, ...] = ()
        self.topics: dict[str, Any] = {"notices": []}
        """What every tab is told. A value is replaced, never changed, so other threads may read it."""
        self._say = say
        self._jobs: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._woken = threading.Event()
        self._task: str | None = None
        self._alone_since: float | None = None
        self._published_at = -math.inf
        self._published_params: object = None
        self._notices: deque[tuple[float, dict[str, Any]]] = deque(maxlen=3)
        self._notice_numbers = itertools.count(1)

    # From any thread.

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        self._jobs.append((job, future))
        self.wake()
        return future

    def wake(self) -> None:
        self._woken.set()

    @property
    def busy(self) -> str | None:
        return _COMPILING if compile_clock.busy else self._task

    def notify(self, text: str, *, is_error: bool = False) -> None:
        notice = {"number": next(self._notice_numbers), "text": text, "is_error": is_error}
        self._notices.append((time.monotonic(), notice))

    def publish(self, **topics: Any) -> None:
        if any(name not in self.topics or self.topics[name] != value for name, value in topics.items()):
            self.topics.update(topics)
            for tab in self.tabs:
                tab.wake()

    # From the server's thread.

    def join(self, tab: Tab) -> None:
        self._alone_since, self.tabs = None, (*self.tabs, tab)
        self.wake()

    def leave(self, tab: Tab) -> None:
        self.tabs = tuple(other for other in self.tabs if other is not tab)
        if not self.tabs:
            self._alone_since = time.monotonic()

    # On the laboratory's own thread.

    def require_session(self) -> Session:
        if self.session is None:
            raise InputError("No world is open. Choose one in the gallery.")
        return self.session

    @contextmanager
    def doing(self, task: str) -> Iterator[None]:
        self._task = task
        try:
            yield
        finally:
            self._task = None

    def open(self, opener: Opener) -> None:
        """The run on show gives way only once the new one is open."""
        with self.doing("Opening the world…"):
            run, sentence = opener()
            try:
                description = describe_run(run)
            except BaseException:
                run.close()
                raise
            self._say(sentence)
            self.notify(sentence)
            with self._reporting():
                self._close()
        self.session = Session(run)
        self.session.release_selection()
        for tab in self.tabs:
            tab.compare(None)
        self.publish(run=description, status=self.session.status(), verdict=None)

    def run(self, first: Opener | None) -> None:
        """Work until Ctrl-C, save, and raise `KeyboardInterrupt`.

        Failing to open the `first` run is an error. Later failures are told to the page.
        """
        try:
            if first:
                self.open(first)
            else:
                self.publish(run=None)
            with deferred_interrupts() as interruption:
                threading.Thread(target=self._explain_delay, args=(interruption,), daemon=True).start()
                while not interruption.requested:
                    self._woken.clear()
                    if wait := self._turn():
                        self._woken.wait(min(wait, _STATUS_SECONDS))
        finally:
            self._close()

    def _explain_delay(self, interruption: Interruption) -> None:
        while not interruption.requested:
            time.sleep(_STATUS_SECONDS)
        if compile_clock.busy:
            self._say("Saving as soon as this tick has compiled. Ctrl-C again keeps only the last save.")

    def refuse_jobs_until(self, is_done: Callable[[], bool]) -> None:
        """After `run`, so that no request is left waiting while the server winds down."""
        while not is_done():
            while self._jobs:
                if (future := self._jobs.popleft()[1]).set_running_or_notify_cancel():
                    future.set_exception(EvolariumError("The viewer is stopping."))
            time.sleep(0.02)

    def _turn(self) -> float:
        """Jobs, then ticks, then frames. Returns how long the next turn can wait."""
        had_jobs = self._do_jobs()
        session, waits = self.session, [math.inf]
        if session:
            if self._alone_since is not None and time.monotonic() - self._alone_since > _RELOAD_SECONDS:
                self._go_on_alone(session)
            if had_jobs:  # A key is answered before the next ticks, however long they take.
                self._publish_state()
                waits += self._draw(session)
            try:
                hurry = any(not tab.look.drawing for tab in self.tabs)
                waits.append(session.work(_WORK_SECONDS, hurry=hurry))
            except Exception as error:
                session.halt(f"Paused: {describe(error)}")
                self._say(str(session.halted))
        is_still = not (session and session.is_moving)
        if is_still or time.monotonic() - self._published_at > _STATUS_SECONDS:
            self._publish_state()
        return min(waits + (self._draw(session) if session else []))

    def _do_jobs(self) -> bool:
        count = len(self._jobs)
        for _ in range(count):
            job, future = self._jobs.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
        return count > 0

    def _draw(self, session: Session) -> list[float]:
        waits = []
        for tab in self.tabs:
            try:
                waits.append(tab.draw(session))
            except Exception as error:  # A world's scene would fail again at every tick.
                session.halt(f"Paused, for it cannot be drawn. {describe(error)}")
                tab.skip(session)
        return waits

    def _go_on_alone(self, session: Session) -> None:
        self._alone_since = None
        with self._reporting():
            session.release_selection()
            if session.paused and not session.halted:
                session.set_paused(False)
            if session.run.simulation.is_whole:
                session.run.save()
                session.run.write_gene_files()

    def _publish_state(self) -> None:
        self._published_at = now = time.monotonic()
        self.publish(notices=[notice for at, notice in list(self._notices) if now - at < _NOTICE_SECONDS])
        if self.session:
            self.publish(status=self.session.status(), verdict=self.session.readers.verdict)
            world = self.session.shown.world
            if world.params is not self._published_params:
                self._published_params = world.params
                self.publish(parameters=describe_parameters(world))

    def _close(self) -> None:
        session, self.session = self.session, None
        if session:
            session.close()
            if saved := session.run.folder.checkpoints():
                self._say(f"Saved {session.run.folder.path} at tick {max(saved):,}.")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """For a failure that should not stop the rest, such as a full disk."""
        try:
            yield
        except EvolariumError as error:
            log.warning(str(error))
