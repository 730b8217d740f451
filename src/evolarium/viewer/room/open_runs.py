"""The runs that a room has open. Each is closed once nobody wants it, or its folder has gone."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Iterator

from evolarium.errors import EvolariumError
from evolarium.runs.folder.writer import Run
from evolarium.viewer.library.library import Library
from evolarium.viewer.playback.compared_runs import ComparedRuns
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.tabs import Tabs

log = logging.getLogger("evolarium")

_RELOAD_SECONDS = 3.0
"""With no tab for this long, a run's last one has closed and is not just reloading."""


@contextlib.contextmanager
def as_warning() -> Iterator[None]:
    """For a failure that should not stop the rest, such as a full disk."""
    try:
        yield
    except EvolariumError as error:
        log.warning(str(error))


class OpenRuns:
    def __init__(
        self,
        library: Library,
        tabs: Tabs,
        make_session: Callable[[Run], Session],
        threads: int | None,
        say: Callable[[str], object],
    ) -> None:
        self._library, self._tabs, self._make_session = library, tabs, make_session
        self._threads, self._say = threads, say
        self.sessions: dict[str, Session] = {}
        """By their ids in the library."""
        self.current: str | None = None
        """The run that was opened last. A new tab shows it."""
        self.goes_on_alone = True
        """Whether the current run goes on once its last tab has closed."""
        self._watched_at: dict[str, float] = {}

    @property
    def current_session(self) -> Session | None:
        return self.sessions.get(self.current or "")

    def active(self) -> list[Playback]:
        """All in which time may pass."""
        shown = [self.current_session, *(tab.playback for tab in self._tabs)]
        return [playback for playback in dict.fromkeys(shown) if playback]

    def open(self, identity: str) -> Session:
        return self.adopt(Run.open(self._library.path(identity), self._threads), paused=True)

    def adopt(self, run: Run, *, paused: bool) -> Session:
        """`paused` is for a run that the viewer has not had open before."""
        try:
            session = self._make_session(run)
            session.release_selection()
            with as_warning():
                session.open_at_bookmark(else_paused=paused)
            session.topics |= session.news()
        except BaseException:
            run.close()
            raise
        self.sessions[session.key] = session
        return session

    def follow(self) -> None:
        """Keep what is open true to its runs, whichever tab or program has changed them."""
        self.drop_missing()
        for playback in self._playbacks():
            keys = [label["id"] for label in playback.topics["labels"]]
            with as_warning():
                if isinstance(playback, ComparedRuns):
                    for key in self.sessions.keys() & keys:
                        self.sessions[key].save_for_readers()
                    playback.follow()
                    self._tabs.tell_about(playback, playback.news())
                self._tabs.tell_about(playback, {"labels": [self._library.label(key) for key in keys]})

    def drop_missing(self) -> None:
        """Another run may take the id of one whose folder has been renamed, moved or deleted."""
        for playback in self._playbacks():
            if not all(playback.are_in_place()):
                with as_warning():
                    self._follow_or_drop(playback)

    def _follow_or_drop(self, playback: Playback) -> None:
        name = playback.topics["labels"][playback.are_in_place().index(False)]["name"]
        tabs, was_current = self._tabs.showing(playback), playback.key == self.current
        path = None
        if isinstance(playback, Session) and not playback.run.is_gone:
            path = playback.run.folder.path
        self.dismiss(playback)
        if path is None or not self._library.holds(path) or path.name in self.sessions:
            self._tabs.notify(f"{name} has been deleted or moved.")
            return
        renamed = self.open(path.name)
        if was_current:
            self.current = renamed.key
        for tab in tabs:
            tab.show(renamed)

    def dismiss(self, playback: Playback) -> None:
        """A run has left its place in the library, or is about to. Its tabs go to the list of runs."""
        for tab in self._tabs.showing(playback):
            tab.show(None)
        if isinstance(playback, Session):
            if self.current == playback.key:
                self.current = None
            self._close(playback)

    def tidy(self) -> None:
        """Keep the bookmarks, and close what nobody has come back to."""
        now = time.monotonic()
        for identity, session in list(self.sessions.items()):
            with as_warning():
                session.keep_bookmark()
            if self._tabs.showing(session):
                self._watched_at[identity] = now
            elif now - self._watched_at.get(identity, math.inf) > _RELOAD_SECONDS:
                self.leave(session)
            elif identity not in self._watched_at:
                self._close_unless_wanted(session)

    def leave(self, session: Session) -> None:
        """Its last tab has gone elsewhere."""
        self._watched_at.pop(session.key, None)
        with as_warning():
            session.release_selection()
            self._tabs.tell_about(session, session.news())
            if session.run.simulation.is_whole:
                session.run.save()
                session.run.write_gene_files()
        self._close_unless_wanted(session)

    def close(self) -> None:
        """Save them all. A failure to save one is raised once the others are saved."""
        with contextlib.ExitStack() as closing:
            for session in list(self.sessions.values()):
                closing.callback(self._close, session)

    def _playbacks(self) -> list[Playback]:
        return list(dict.fromkeys([*self.sessions.values(), *self.active()]))

    def _close_unless_wanted(self, session: Session) -> None:
        """A verdict or a download that is under way finishes first."""
        goes_on = session.key == self.current and (self.goes_on_alone or session.target is not None)
        if not goes_on and not session.readers.is_busy:
            with as_warning():
                self._close(session)

    def _close(self, session: Session) -> None:
        del self.sessions[session.key]
        self._watched_at.pop(session.key, None)
        folder = None if session.run.is_gone else session.run.folder
        session.close()
        if folder and (saved := folder.checkpoints()):
            self._say(f"Saved {folder.path} at tick {max(saved):,}.")
