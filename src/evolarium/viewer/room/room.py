"""One person's viewer: a library of runs, those of them that are open, and the tabs that show them."""

import math
import time
from collections.abc import Callable

from evolarium.errors import InputError
from evolarium.plugins.user_errors import describe
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Settings
from evolarium.viewer.interfaces import Background, Store
from evolarium.viewer.library.library import Library
from evolarium.viewer.library.pictures import Painter
from evolarium.viewer.library.watched import remember
from evolarium.viewer.payloads.describe import describe_run
from evolarium.viewer.playback.compared_runs import ComparedRuns
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.readers import Analysis
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.open_runs import OpenRuns, as_warning
from evolarium.viewer.room.quota import UNLIMITED, Quota
from evolarium.viewer.room.tab import Tab
from evolarium.viewer.room.tabs import Tabs

Opener = Callable[[], tuple[Run, str]]
"""Gives a run, and a sentence that says where it came from."""

_FOLLOW_SECONDS = 1.0


class NotOpenError(InputError):
    """A request is about a run that no tab has open."""


class Room:
    """Its host calls `turn` again and again. The other methods are for between two turns, unless they say."""

    def __init__(
        self,
        store: Store,
        background: Background,
        threads: int | None,
        say: Callable[[str], object],
        quota: Quota = UNLIMITED,
    ) -> None:
        self.store, self.background, self.threads, self.quota = store, background, threads, quota
        self.say = say
        """Tells whoever started the viewer, in their terminal."""
        self.library, self.tabs = Library(store.root), Tabs()
        self.runs = OpenRuns(self.library, self.tabs, self._make_session, threads, say)
        self.painter = Painter(background, self.tabs.tell_of_picture)
        self.is_held = False
        """Whether time stands still here, whatever its tabs ask for."""
        self.is_closed = False
        self._told_at = self._follow_at = -math.inf

    # What a subclass may override. The first three may be called at any time.

    def without_paths(self, text: str, *, is_document: bool = False) -> str:
        return text

    def admit(self, settings: Settings) -> Settings:
        """Those that a new run may have here. It may take long."""
        return settings

    def require_space(self, *, for_run: bool) -> None:
        """Before more is written to the library."""

    def _make_session(self, run: Run) -> Session:
        identity = self.library.identify(run.folder.path)
        session = Session(run, self.store, identity)
        session.topics["run"] = describe_run(run.simulation) | {
            "id": identity,
            "folder": str(run.folder.path),
        }
        session.topics["labels"] = [self.library.label(identity)]
        return session

    def _work(self, playback: Playback, seconds: float, *, hurry: bool) -> float:
        return playback.work(seconds, hurry=hurry)

    def _tidy(self) -> None:
        self.runs.tidy()

    # Finding, opening and changing runs.

    def note_library_change(self) -> None:
        """It may be called at any time."""
        self._follow_at = -math.inf
        self.tabs.tell_of_library_change()

    def require_not_held(self) -> None:
        if self.is_held:
            raise InputError("Time stands still until the teacher lets the class go on.")

    def playback(self, key: str | None) -> Playback:
        """An open run or comparison; by default, the current run."""
        session = self.runs.sessions.get(key) if key else self.runs.current_session
        found = session or next((shown for shown in self.runs.active() if shown.key == key), None)
        if found is None:
            raise NotOpenError(
                "That run is not open." if key else "No world is open. Choose one in the gallery."
            )
        return found

    def open(self, opener: Opener) -> Session:
        """Open a run, say where it came from, and make it the current one."""
        self.require_space(for_run=True)
        self.runs.drop_missing()
        with self.tabs.waiting_for("Opening the world…"):
            run, sentence = opener()
            session = self.runs.adopt(run, paused=False)
        self.say(sentence)
        self.tabs.notify(sentence)
        self.runs.current = session.key
        self.note_library_change()
        return session

    def session(self, identity: str) -> Session:
        """A run of the library, opened if it is not open yet."""
        self.runs.drop_missing()
        if identity not in self.runs.sessions:
            with self.tabs.waiting_for("Opening the run…"):
                self.runs.open(identity)
        return self.runs.sessions[identity]

    def show(self, tab: Tab, playback: Playback | None) -> None:
        """Take a tab to a run or a comparison. The run that it leaves is closed, unless still wanted."""
        left = tab.playback
        tab.show(playback)
        self._follow_at = -math.inf
        if isinstance(playback, Session):
            self.runs.current = playback.key
            with as_warning():
                remember(playback.run, self.library.root)
        if isinstance(left, Session) and not self.tabs.showing(left):
            self.runs.leave(left)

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
        for tick, cause in original.paused_on.items():
            if tick <= session.tick:
                session.note_picked(tick, cause)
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
        with self.tabs.waiting_for("Reading the two runs…"):
            compared = ComparedRuns(self.saved_folder(first), self.saved_folder(second), self.threads)
        compared.topics["run"] = describe_run(compared.shown[0]) | {"id": compared.key, "folder": ""}
        compared.topics["labels"] = [self.library.label(first), self.library.label(second)]
        compared.topics |= compared.news()
        return compared

    def saved_folder(self, identity: str) -> RunFolder:
        """A run's folder, brought up to date if the run is open."""
        self.save(identity)
        return RunFolder(self.library.path(identity))

    def save(self, identity: str) -> None:
        session = self.runs.sessions.get(identity)
        if session and session.run.simulation.is_whole:
            session.run.save()

    def analyse(self, session: Session, topic: str, analysis: Analysis) -> None:
        """Start one of `readers.ANALYSES` on the moment on show, unless it is under way."""
        if session.readers.is_analysing(topic):
            return
        others = self.runs.sessions.values()
        if self.quota.is_shared and any(other.readers.is_analysing(topic) for other in others):
            raise InputError(f"Another of your runs is being tested. Wait for its {topic} first.")
        session.readers.analyse(topic, analysis, session.copy(), self.background)

    def rename(self, identity: str, name: str) -> None:
        self.library.rename(identity, name)
        self._follow_runs()
        self.note_library_change()

    def delete(self, identity: str) -> str:
        """Returns the key that restores it."""
        self.library.require_deletable(identity)
        self.runs.drop_missing()
        session = self.runs.sessions.get(identity)
        was_watched = session is not None and bool(self.tabs.showing(session))
        if session:
            self.runs.dismiss(session)
        key = self.library.delete(identity)
        if session and was_watched:
            self.tabs.notify(f"{session.topics['labels'][0]['name']} has been deleted.")
        self._follow_runs()
        if self.runs.current == identity:
            self.runs.current = None
        self.note_library_change()
        return key

    # Time.

    def turn(self, seconds: float) -> float:
        """Ticks, then frames. Returns how long the next turn can wait."""
        active = self.runs.active()
        waits = [self._tick(playback, seconds / len(active)) for playback in active]
        if time.monotonic() >= self._follow_at:
            self._follow_runs()
        is_due = time.monotonic() - self._told_at > self.quota.status_seconds
        has_stopped = any(not one.is_moving and one.tick != one.topics["status"]["tick"] for one in active)
        if is_due or has_stopped:
            self._tell_state()
        waits += self._draw()
        if is_due:
            self._tidy()
        self.painter.go_on(self.save)
        return min(waits, default=math.inf)

    def refresh(self) -> None:
        """Tell and show the tabs what has been done between two turns."""
        self._tell_state()
        self._draw()

    def close(self) -> None:
        self.is_closed = True
        self.background.close()
        self.runs.close()

    def _tick(self, playback: Playback, seconds: float) -> float:
        if self.is_held and not playback.is_looking_back:
            return math.inf
        tabs = self.tabs.showing(playback)
        try:
            return self._work(playback, seconds, hurry=bool(tabs) and not any(t.look.drawing for t in tabs))
        except Exception as error:
            playback.halt(f"Paused: {describe(error)}")
            self.say(str(playback.halted))
            return math.inf

    def _draw(self) -> list[float]:
        waits = []
        for tab in self.tabs:
            if playback := tab.playback:
                try:
                    waits.append(tab.draw(is_held=self.is_held))
                except Exception as error:  # A world's scene would fail again at every tick.
                    playback.halt(f"Paused, for it cannot be drawn. {describe(error)}")
                    tab.give_up_frame()
        return waits

    def _follow_runs(self) -> None:
        began = time.monotonic()
        self.runs.follow()
        # Reading a crowded world again takes long, and must leave most of the time to the rest.
        rest = max(_FOLLOW_SECONDS, 10 * (time.monotonic() - began))
        # Pupils cannot reach their folders, and what they do in a tab is followed at once.
        is_comparing = any(isinstance(tab.playback, ComparedRuns) for tab in self.tabs)
        self._follow_at = began + (10 * rest if self.quota.is_shared and not is_comparing else rest)

    def _tell_state(self) -> None:
        self._told_at = time.monotonic()
        self.tabs.tell_notices()
        for playback in self.runs.active():
            news = playback.news()
            self.tabs.tell_about(playback, news)
            if "parameters" in news:  # Its label tells of them.
                self._follow_at = -math.inf
