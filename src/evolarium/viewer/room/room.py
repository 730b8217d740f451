"""One person's viewer: a library of runs, those of them that are open, and the tabs that show them."""

import contextlib
import itertools
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from evolarium.compiler.activity import compiler_activity
from evolarium.errors import EvolariumError, InputError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import usable_worlds
from evolarium.plugins.user_errors import describe
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Settings
from evolarium.viewer.library.library import Library
from evolarium.viewer.library.pictures import Painter
from evolarium.viewer.library.reloading import SavedFile, settings_after_edit
from evolarium.viewer.library.transfers import clear_abandoned
from evolarium.viewer.library.watched import remember, start_watched
from evolarium.viewer.payloads.describe import describe_run
from evolarium.viewer.playback.compared_runs import ComparedRuns
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.quota import UNLIMITED, Quota, QuotaWorkers
from evolarium.viewer.room.tab import Tab

log = logging.getLogger("evolarium")

Result = TypeVar("Result")
Opener = Callable[[], tuple[Run, str]]
"""Gives a run, and a sentence that says where it came from."""

_BACKGROUND_THREADS = 4
_NOTICE_SECONDS = 10
_FOLLOW_SECONDS = 1.0
_RELOAD_SECONDS = 3.0
"""With no tab for this long, a run's last one has closed and is not just reloading."""
_ACTIVITIES = {
    "compiling": "Compiling the world's rules. This takes some seconds, and only the first time.",
    "loading": "Loading the world's rules…",
}


class Room:
    goes_on_alone = True
    """Whether the current run goes on once its last tab has closed."""

    def __init__(
        self,
        library: Library,
        workers: Workers,
        threads: int | None,
        say: Callable[[str], object],
        quota: Quota = UNLIMITED,
    ) -> None:
        self.library, self.threads, self.quota = library, threads, quota
        self.workers = QuotaWorkers(workers, quota)
        self.painter = Painter(self.workers, self._note_picture)
        self.is_held = False
        """Whether time stands still here, whatever its tabs ask for."""
        self.is_closed = False
        self._background = ThreadPoolExecutor(_BACKGROUND_THREADS, thread_name_prefix="background")
        self.sessions: dict[str, Session] = {}
        """The open runs, by id."""
        self.current: str | None = None
        """The run that was opened last. A new tab shows it, and it goes on with no tab at all."""
        self.tabs: tuple[Tab, ...] = ()
        self.topics: dict[str, Any] = {"notices": [], "faults": [], "library": 0, "pictures": {}}
        """What every tab is told. A value is replaced, never changed, so other threads may read it."""
        self._say = say
        self._task: str | None = None
        self._watched_at: dict[str, float] = {}
        self._faults: dict[str, str] = {}
        self._published_at = self._follow_at = -math.inf
        self._notices: deque[tuple[float, dict[str, Any]]] = deque(maxlen=3)
        self._numbers = itertools.count(1)
        clear_abandoned(library.transfers)

    # From any thread.

    @property
    def busy(self) -> str | None:
        return _ACTIVITIES.get(compiler_activity() or "", self._task)

    def notify(self, text: str, *, is_error: bool = False) -> None:
        notice = {"number": next(self._numbers), "text": text, "is_error": is_error}
        self._notices.append((time.monotonic(), notice))

    def tell(self, **topics: Any) -> None:
        self._publish(self.topics, topics)

    def note_library_change(self) -> None:
        self._follow_at = -math.inf
        self.tell(library=next(self._numbers))

    def _note_picture(self, key: str) -> None:
        self.tell(pictures=self.topics["pictures"] | {key: next(self._numbers)})

    def in_background(self, work: Callable[[], Result]) -> Future[Result]:
        """Do something slow on one of the room's own few threads, where it holds up no other room."""

        def within_quota() -> Result:
            with self.quota.in_force():
                return work()

        return self._background.submit(within_quota)

    def in_worker(self, work: Callable[[], Result]) -> Future[Result]:
        """A worker knows a person's own worlds only if they travel with its task."""
        return self.in_background(lambda: next(self.workers.results(lambda _: work(), [usable_worlds()]))[1])

    # What a room that shares the computer with others overrides.

    def without_paths(self, text: str, *, is_document: bool = False) -> str:
        return text

    def admit(self, settings: Settings) -> Settings:
        """Those that a new run may have here. It may take long."""
        return settings

    def require_space(self, *, for_run: bool) -> None:
        """Before more is written to the library."""

    def _prepare(self, session: Session) -> None:
        """A run has been opened."""

    def _work(self, playback: Playback, seconds: float, *, hurry: bool) -> float:
        return playback.work(seconds, hurry=hurry)

    # From the server's thread.

    def join(self, tab: Tab) -> None:
        self.tabs = (*self.tabs, tab)

    def leave(self, tab: Tab) -> None:
        self.tabs = tuple(other for other in self.tabs if other is not tab)

    # On the scheduler's thread.

    @contextlib.contextmanager
    def doing(self, task: str) -> Iterator[None]:
        self._task = task
        try:
            yield
        finally:
            self._task = None

    def require_not_held(self) -> None:
        if self.is_held:
            raise InputError("Time stands still until the teacher lets the class go on.")

    def playback(self, key: str | None) -> Playback:
        """An open run or comparison; by default, the current run."""
        shown = (tab.playback for tab in self.tabs if tab.playback)
        found = self.sessions.get(key or self.current or "") or next((p for p in shown if p.key == key), None)
        if found is None:
            raise InputError(
                "That run is not open." if key else "No world is open. Choose one in the gallery."
            )
        return found

    def open(self, opener: Opener) -> Session:
        """Open a run, say where it came from, and make it the current one."""
        self.require_space(for_run=True)
        self._let_go_of_the_missing()
        with self.doing("Opening the world…"):
            run, sentence = opener()
            session = self._adopt(run, paused=False)
        self._say(sentence)
        self.notify(sentence)
        self.current = session.key
        self.note_library_change()
        return session

    def session(self, identity: str) -> Session:
        """A run of the library, opened if it is not open yet."""
        self._let_go_of_the_missing()
        if identity not in self.sessions:
            with self.doing("Opening the run…"):
                self._adopt(Run.open(self.library.path(identity), self.threads), paused=True)
        return self.sessions[identity]

    def _adopt(self, run: Run, *, paused: bool) -> Session:
        """`paused` is for a run that the viewer has not had open before."""
        try:
            identity = self.library.identify(run.folder.path)
            session = Session(run, identity)
            session.topics["run"] = describe_run(run.simulation) | {
                "id": identity,
                "folder": str(run.folder.path),
            }
            session.topics["labels"] = [self.library.label(identity)]
            self._prepare(session)
            session.release_selection()
            with self._reporting():
                session.open_at_bookmark(else_paused=paused)
            session.topics |= session.news()
        except BaseException:
            run.close()
            raise
        self.sessions[identity] = session
        return session

    def show(self, tab: Tab, playback: Playback | None) -> None:
        """Take a tab to a run or a comparison. The run that it leaves is put away, unless still wanted."""
        left = tab.playback
        tab.show(playback)
        self._follow_at = -math.inf
        if isinstance(playback, Session):
            self.current = playback.key
            with self._reporting():
                remember(playback.run, self.library.root)
        if isinstance(left, Session) and not self._tabs_of(left):
            self._leave_alone(left)

    def branch(self, tab: Tab, start: Simulation | None = None) -> Session:
        """Take a tab to a new run that goes on from `start`, or else from the moment on show."""
        original = tab.require_session()

        def make() -> tuple[Run, str]:
            run = original.branch(start, self.library.root)
            name = self.library.label(original.key)["name"]
            where = f"at tick {run.simulation.tick:,} into {run.folder.path}"
            return run, f"Branched {where}. {name} stays as it was."

        session = self.open(make)
        # It waits, so that the one thing to be different can be changed at this very tick.
        session.set_paused(True)
        session.speed = original.speed
        session.paused_on = {
            tick: cause for tick, cause in original.paused_on.items() if tick <= session.tick
        }
        self.show(tab, session)
        return session

    def able_to_reach(self, tab: Tab, tick: int) -> Playback:
        """What the tab shows or, if that run must stay as it is and ends before `tick`, a branch of it."""
        playback = tab.require_playback()
        if isinstance(playback, Session) and playback.is_outdated and tick > playback.run.simulation.tick:
            playback.return_to_present()
            return self.branch(tab)
        return playback

    def compare(self, first: str, second: str) -> ComparedRuns:
        with self.doing("Reading the two runs…"):
            compared = ComparedRuns(self.saved_folder(first), self.saved_folder(second), self.threads)
        compared.topics["run"] = describe_run(compared.shown[0]) | {"id": compared.key, "folder": ""}
        compared.topics["labels"] = [self.library.label(first), self.library.label(second)]
        compared.topics |= compared.news()
        return compared

    def saved_folder(self, identity: str) -> RunFolder:
        """A run's folder, brought up to date if the run is open."""
        if (session := self.sessions.get(identity)) and session.run.simulation.is_whole:
            session.run.save()
        return RunFolder(self.library.path(identity))

    def rename(self, identity: str, name: str) -> None:
        self.library.rename(identity, name)
        self._follow_runs()
        self.note_library_change()

    def delete(self, identity: str) -> str:
        """Returns the key that restores it."""
        self.library.require_deletable(identity)
        self._let_go_of_the_missing()
        session = self.sessions.get(identity)
        was_watched = session is not None and bool(self._tabs_of(session))
        if session:
            self._dismiss(session)
        key = self.library.delete(identity)
        if session and was_watched:
            self.notify(f"{session.topics['labels'][0]['name']} has been deleted.")
        self._follow_runs()
        self.current = None if self.current == identity else self.current
        self.note_library_change()
        return key

    def take_up(self, saved: SavedFile) -> None:
        """Start an edited world afresh, wherever its earlier version is on show."""
        name, error = Path(saved.filename).name, saved.error
        for old in list(self.sessions.values()):
            settings = old.run.simulation.settings
            if not (world_type := saved.successor(settings.world_type)):
                continue
            try:
                edited = settings_after_edit(settings, world_type)
                new = self.open(partial(start_watched, edited, self.threads, self.library.root))
            except Exception as failure:
                error = str(describe(failure))
                continue
            self.notify(f"{name} was saved, so this is a new run of it, with the same seed.")
            new.speed, new.paused = old.speed, old.paused and not old.halted
            for tab in self._tabs_of(old):
                tab.show(new)
            self._leave_alone(old)
        self._faults.pop(saved.filename, None)
        if error:
            self._faults[saved.filename] = f"{error}\nMend {name} and save it, and it will load again."
            self._say(self._faults[saved.filename])
        self.tell(faults=list(self._faults.values()))
        self.note_library_change()

    def turn(self, seconds: float) -> float:
        """Ticks, then frames. Returns how long the next turn can wait."""
        waits, playbacks = [math.inf], self._active()
        for playback in playbacks:
            if self.is_held and not playback.is_looking_back:
                continue
            tabs = self._tabs_of(playback)
            try:
                hurry = bool(tabs) and not any(tab.look.drawing for tab in tabs)
                waits.append(self._work(playback, seconds / len(playbacks), hurry=hurry))
            except Exception as error:
                playback.halt(f"Paused: {describe(error)}")
                self._say(str(playback.halted))
        if time.monotonic() >= self._follow_at:
            self._follow_runs()
        is_due = time.monotonic() - self._published_at > self.quota.status_seconds
        if is_due or any(not p.is_moving and p.tick != p.topics["status"]["tick"] for p in playbacks):
            self._publish_state()
        waits += self._draw()
        if is_due:
            self._tidy()
        return min(waits)

    def refresh(self) -> None:
        """Tell and show the tabs what a job has done."""
        self._publish_state()
        self._draw()

    def close(self) -> None:
        self.is_closed = True
        self.painter.close()
        self.workers.close()
        with contextlib.ExitStack() as closing:
            for session in list(self.sessions.values()):
                closing.callback(self._close, session)

    def _tabs_of(self, playback: Playback) -> list[Tab]:
        return [tab for tab in self.tabs if tab.playback is playback]

    def _active(self) -> list[Playback]:
        shown = [self.sessions.get(self.current or ""), *(tab.playback for tab in self.tabs)]
        return [playback for playback in dict.fromkeys(shown) if playback]

    def _follow_runs(self) -> None:
        """Keep what is open true to its runs, whichever tab or program has changed them."""
        began = time.monotonic()
        self._let_go_of_the_missing()
        for playback in self._all_open():
            keys = [label["id"] for label in playback.topics["labels"]]
            with self._reporting():
                if isinstance(playback, ComparedRuns):
                    for key in self.sessions.keys() & keys:
                        self.sessions[key].save_for_readers()
                    playback.follow()
                    self._publish(playback.topics, playback.news())
                self._publish(playback.topics, {"labels": [self.library.label(key) for key in keys]})
        # Reading a crowded world again takes long, and must leave most of the time to the rest.
        rest = max(_FOLLOW_SECONDS, 10 * (time.monotonic() - began))
        # Pupils cannot reach their folders, and what they do in a tab is followed at once.
        is_quiet = self.quota.workers and not any(isinstance(tab.playback, ComparedRuns) for tab in self.tabs)
        self._follow_at = began + (10 * rest if is_quiet else rest)

    def _all_open(self) -> list[Playback]:
        return list(dict.fromkeys([*self.sessions.values(), *self._active()]))

    def _let_go_of_the_missing(self) -> None:
        """Another run may take the id of one whose folder has been renamed, moved or deleted."""
        missing = [playback for playback in self._all_open() if not all(playback.are_in_place())]
        for playback in missing:
            name = playback.topics["labels"][playback.are_in_place().index(False)]["name"]
            tabs, was_current = self._tabs_of(playback), playback.key == self.current
            with self._reporting():
                path = None
                if isinstance(playback, Session) and not playback.run.is_gone:
                    path = playback.run.folder.path
                self._dismiss(playback)
                if path is None or not self.library.holds(path) or path.name in self.sessions:
                    self.notify(f"{name} has been deleted or moved.")
                    continue
                renamed = self._adopt(Run.open(self.library.path(path.name), self.threads), paused=True)
                self.current = renamed.key if was_current else self.current
                for tab in tabs:
                    tab.show(renamed)

    def _dismiss(self, playback: Playback) -> None:
        """A run has left its place in the library, or is about to. Its tabs go to the list of runs."""
        for tab in self._tabs_of(playback):
            tab.show(None)
        if isinstance(playback, Session):
            self.current = None if self.current == playback.key else self.current
            self._close(playback)

    def _draw(self) -> list[float]:
        waits = []
        for tab in self.tabs:
            if playback := tab.playback:
                try:
                    waits.append(tab.draw(is_held=self.is_held))
                except Exception as error:  # A world's scene would fail again at every tick.
                    playback.halt(f"Paused, for it cannot be drawn. {describe(error)}")
                    tab.skip()
        return waits

    def _tidy(self) -> None:
        now = time.monotonic()
        for identity, session in list(self.sessions.items()):
            with self._reporting():
                session.keep_bookmark()
            if self._tabs_of(session):
                self._watched_at[identity] = now
            elif now - self._watched_at.get(identity, math.inf) > _RELOAD_SECONDS:
                self._leave_alone(session)
            elif identity not in self._watched_at and not self._is_wanted(session):
                self._put_away(session)

    def _leave_alone(self, session: Session) -> None:
        self._watched_at.pop(session.key, None)
        with self._reporting():
            session.release_selection()
            self._publish(session.topics, session.news())
            if session.run.simulation.is_whole:
                session.run.save()
                session.run.write_gene_files()
        if not self._is_wanted(session):
            self._put_away(session)

    def _is_wanted(self, session: Session) -> bool:
        return session.key == self.current and (self.goes_on_alone or session.target is not None)

    def _put_away(self, session: Session) -> None:
        """A verdict or a download that is under way finishes first."""
        if not session.readers.is_busy:
            with self._reporting():
                self._close(session)

    def _close(self, session: Session) -> None:
        del self.sessions[session.key]
        self._watched_at.pop(session.key, None)
        folder = None if session.run.is_gone else session.run.folder
        session.close()
        if folder and (saved := folder.checkpoints()):
            self._say(f"Saved {folder.path} at tick {max(saved):,}.")

    def _publish_state(self) -> None:
        self._published_at = now = time.monotonic()
        notices = [notice for at, notice in list(self._notices) if now - at < _NOTICE_SECONDS]
        self.tell(notices=notices)
        for playback in self._active():
            news = playback.news()
            self._publish(playback.topics, news)
            if "parameters" in news:  # Its label tells of them.
                self._follow_at = -math.inf

    def _publish(self, topics: dict[str, Any], news: dict[str, Any]) -> None:
        if any(name not in topics or topics[name] != value for name, value in news.items()):
            topics.update(news)
            for tab in self.tabs:
                tab.wake()

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        """For a failure that should not stop the rest, such as a full disk."""
        try:
            yield
        except EvolariumError as error:
            log.warning(str(error))
