"""A tab's connection, whatever carries it: messages in; topics and frames out."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from evolarium.plugins.user_errors import describe
from evolarium.viewer.interfaces import Turns
from evolarium.viewer.payloads.frames import to_json
from evolarium.viewer.playback.readers import ANALYSES
from evolarium.viewer.protocol.messages import Command, Looking, Ready, SlowCommand, parse_message
from evolarium.viewer.room.room import Room
from evolarium.viewer.room.tab import Tab

_NAMES = ("name", "nickname", "treatment")
_NOTHING_SHOWN: dict[str, Any] = {"run": None, "labels": [], "status": None, **dict.fromkeys(ANALYSES)}


class Connection:
    """Its carrier awaits `serve`, hands it each message, and sends what `news` gives when it is woken."""

    def __init__(
        self,
        room: Room,
        turns: Turns,
        wake: Callable[[], object],
        is_admitted: Callable[[], bool] = lambda: True,
    ) -> None:
        self._room, self._turns = room, turns
        self._is_admitted = is_admitted
        """A classroom sends away a device whose place has gone to another."""
        self._tab = Tab(wake, room.quota.frames_a_second)
        self._arrival = asyncio.Event()
        self._waiting: deque[Looking | Command | Exception | None] = deque()
        """What has been received, in order. None is the end."""
        self._answered = 0
        """Commands that have been carried out or refused. The arrival counts as the first."""
        self._sent: dict[str, Any] = {}

    @property
    def is_open(self) -> bool:
        return not self._room.is_closed and self._is_admitted()

    @property
    def backlog(self) -> int:
        """The messages that wait for a slow command."""
        return len(self._waiting)

    async def serve(self, run: str | None) -> None:
        """Until `end`. The tab shows that run, or with None the current one. With "", it will say."""
        room, tab = self._room, self._tab
        wanted = room.runs.current if run is None else run
        # An open run shows at once, even while the room is busy compiling.
        tab.show(room.runs.sessions.get(wanted or ""))
        room.tabs.join(tab)
        try:
            await self._carry_out(partial(self._rejoin, wanted))
            await self._take_messages()
        finally:
            room.tabs.leave(tab)

    def receive(self, text: str | None) -> None:
        """`text` is None for a binary message."""
        try:
            message = parse_message(text)
        except Exception as error:
            self._queue(error)
            return
        if isinstance(message, Ready):
            self._tab.frames_drawn = message.frame
            self._turns.wake()
        elif isinstance(message, Looking) and self._waiting and isinstance(self._waiting[-1], Looking):
            self._waiting[-1] = message
        else:
            self._queue(message)

    def end(self) -> None:
        self._queue(None)

    def news(self) -> Iterator[str | bytes]:
        """The topics that have changed, as JSON, and then a frame, if there are any."""
        # Taken first, so that the topics that go before it are at least as new.
        frame = self._tab.frame
        topics, sent = self._topics(), self._sent
        changed = {name: value for name, value in topics.items() if name not in sent or sent[name] != value}
        changed |= self._tab.take_told()
        self._sent = topics
        if changed:
            yield to_json(self._without_paths(changed))
        if frame is not None:
            self._tab.frame = None
            yield frame
            self._turns.wake()

    def _rejoin(self, identity: str | None) -> None:
        """Unlike a visit, this leaves the current run alone, which the command line may just have chosen."""
        if identity:
            self._tab.show(self._room.session(identity))
            if self._room.runs.current_session is None:
                self._room.runs.current = identity

    def _queue(self, message: Looking | Command | Exception | None) -> None:
        self._waiting.append(message)
        self._arrival.set()

    async def _take_messages(self) -> None:
        """One at a time, so that no flood of commands can queue up between the room's turns."""
        while True:
            while not self._waiting:
                self._arrival.clear()
                await self._arrival.wait()
            message = self._waiting.popleft()
            if message is None or not self._is_admitted():
                return
            if isinstance(message, Exception):
                self._refuse(message)
            elif isinstance(message, Looking):
                self._tab.look = message
            else:
                await self._obey(message)
            self._turns.wake()

    async def _obey(self, command: Command) -> None:
        room = self._room
        work: Callable[[], object] = partial(command.apply, room, self._tab)
        if isinstance(command, SlowCommand):
            try:
                work = await asyncio.wrap_future(
                    room.background.run(partial(command.prepare, room, self._tab))
                )
            except Exception as error:
                self._refuse(error)
                return
        await self._carry_out(work)

    async def _carry_out(self, work: Callable[[], object]) -> None:
        try:
            await asyncio.wrap_future(self._turns.between(work))
        except Exception as error:
            self._refuse(error)
        else:
            self._answered += 1
            self._tab.wake()

    def _refuse(self, error: Exception) -> None:
        self._answered += 1
        self._tab.tell("refusal", {"text": str(describe(error))})

    def _topics(self) -> dict[str, Any]:
        tabs, playback = self._room.tabs, self._tab.playback
        # Until the arrival has been dealt with, it is not known that there is nothing to show.
        shown = playback.topics if playback else _NOTHING_SHOWN if self._answered else {}
        return {**tabs.topics, **shown, "busy": tabs.busy, "answered": self._answered}

    def _without_paths(self, value: Any) -> Any:
        if isinstance(value, dict):
            # A name is a person's own, whatever it looks like.
            return {key: one if key in _NAMES else self._without_paths(one) for key, one in value.items()}
        if isinstance(value, list):
            return [self._without_paths(one) for one in value]
        return self._room.without_paths(value) if isinstance(value, str) else value
