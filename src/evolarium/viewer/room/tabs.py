"""A room's tabs, and the topics that all of them are told."""

import contextlib
import itertools
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from evolarium.compiler.activity import compiler_activity
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.room.tab import Tab

_NOTICE_SECONDS = 10
_ACTIVITIES = {
    "compiling": "Compiling the world's rules. This takes some seconds, and only the first time.",
    "loading": "Loading the world's rules…",
}


class Tabs:
    """Its values are replaced and never changed, so it may be used during a turn as well as between two."""

    def __init__(self) -> None:
        self.topics: dict[str, Any] = {"notices": [], "faults": [], "library": 0, "pictures": {}}
        self._tabs: tuple[Tab, ...] = ()
        self._task: str | None = None
        self._notices: deque[tuple[float, dict[str, Any]]] = deque(maxlen=3)
        self._numbers = itertools.count(1)

    def __iter__(self) -> Iterator[Tab]:
        return iter(self._tabs)

    def __len__(self) -> int:
        return len(self._tabs)

    def join(self, tab: Tab) -> None:
        self._tabs = (*self._tabs, tab)

    def leave(self, tab: Tab) -> None:
        self._tabs = tuple(other for other in self._tabs if other is not tab)

    def showing(self, playback: Playback) -> list[Tab]:
        return [tab for tab in self._tabs if tab.playback is playback]

    @property
    def busy(self) -> str | None:
        """What the tabs are waiting for, in words."""
        return _ACTIVITIES.get(compiler_activity() or "", self._task)

    @contextlib.contextmanager
    def waiting_for(self, task: str) -> Iterator[None]:
        self._task = task
        self._wake()
        try:
            yield
        finally:
            self._task = None
            self._wake()

    def notify(self, text: str, *, is_error: bool = False) -> None:
        notice = {"number": next(self._numbers), "text": text, "is_error": is_error}
        self._notices.append((time.monotonic(), notice))

    def tell_notices(self) -> None:
        now = time.monotonic()
        self.tell(notices=[notice for at, notice in list(self._notices) if now - at < _NOTICE_SECONDS])

    def tell_of_library_change(self) -> None:
        self.tell(library=next(self._numbers))

    def tell_of_picture(self, run: str) -> None:
        self.tell(pictures=self.topics["pictures"] | {run: next(self._numbers)})

    def tell(self, **topics: Any) -> None:
        self._update(self.topics, topics)

    def tell_about(self, playback: Playback, news: dict[str, Any]) -> None:
        """Topics for those that show it, now or later."""
        self._update(playback.topics, news)

    def _update(self, topics: dict[str, Any], news: dict[str, Any]) -> None:
        if any(name not in topics or topics[name] != value for name, value in news.items()):
            topics.update(news)
            self._wake()

    def _wake(self) -> None:
        for tab in self._tabs:
            tab.wake()
