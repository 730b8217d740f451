"""A tab's WebSocket: messages in; topics and frames out."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from evolarium.plugins.user_errors import describe
from evolarium.viewer.hosting.scheduler import Scheduler
from evolarium.viewer.payloads.frames import to_json
from evolarium.viewer.protocol.messages import Command, Looking, Ready, SlowCommand, parse_message
from evolarium.viewer.room.room import Room
from evolarium.viewer.room.tab import Tab

_MESSAGES_A_SECOND = 300
"""Far more than a page sends. A flood is read no faster."""
_MOST_WAITING = 256
"""Messages that wait for a slow command. Past that, the line is not read."""
_BUSY_SECONDS = 0.2
"""A scheduler that is busy cannot say so itself, so the sender looks in this often."""
_CROWD, _CROWD_SECONDS = 8, 0.01
_TRY_AGAIN_LATER = 1013
_NAMES = ("name", "nickname", "treatment")
_NOTHING_SHOWN: dict[str, Any] = {"run": None, "labels": [], "status": None, "verdict": None}


class Notifier:
    """Wakes tabs' senders from any thread. That is dear, so in a crowd they are woken together."""

    def __init__(self) -> None:
        self.tabs = 0
        self._waiting: set[asyncio.Event] = set()
        self._is_heard = False

    def ring(self, loop: asyncio.AbstractEventLoop, news: asyncio.Event) -> None:
        self._waiting.add(news)
        if not self._is_heard:
            self._is_heard = True
            with contextlib.suppress(RuntimeError):  # The server has shut down.
                loop.call_soon_threadsafe(self._answer, loop)

    def _answer(self, loop: asyncio.AbstractEventLoop) -> None:
        if self._waiting and self.tabs >= _CROWD:
            loop.call_later(_CROWD_SECONDS, self._answer, loop)
        else:
            self._is_heard = False
        while self._waiting:
            self._waiting.pop().set()


async def serve_tab(socket: WebSocket) -> None:
    """The tab shows the room's current run, or the one in `?run=`. With an empty one, it will say."""
    room: Room = socket.scope["room"]
    await socket.accept()
    if len(room.tabs) >= room.quota.tabs:
        await socket.close(_TRY_AGAIN_LATER, f"{room.quota.tabs} tabs are open already. Close one of them.")
        return
    line = _Line(socket, socket.app.state.scheduler, room)
    wanted = socket.query_params.get("run", room.current)
    # An open run shows at once, even while the scheduler is busy compiling.
    line.tab.playback = room.sessions.get(wanted or "")
    room.join(line.tab)
    socket.app.state.notifier.tabs += 1
    tasks = [asyncio.create_task(line.send_news()), asyncio.create_task(line.receive())]
    try:
        await line.carry_out(partial(_rejoin, room, line.tab, wanted))
        await line.take_messages()
    finally:
        room.leave(line.tab)
        socket.app.state.notifier.tabs -= 1
        for task in tasks:
            task.cancel()


def _rejoin(room: Room, tab: Tab, identity: str | None) -> None:
    """Unlike a visit, this leaves the current run alone, which the command line may just have chosen."""
    if identity:
        tab.show(room.session(identity))
        room.current = room.current if room.current in room.sessions else identity


class _Line:
    def __init__(self, socket: WebSocket, scheduler: Scheduler, room: Room) -> None:
        self._socket, self._scheduler, self._room = socket, scheduler, room
        self._is_admitted: Callable[[], bool] = socket.scope.get("is_admitted", lambda: True)
        """A classroom sends away a device whose place has gone to another."""
        self._news, self._arrival = asyncio.Event(), asyncio.Event()
        self._waiting: deque[Looking | Command | Exception | None] = deque()
        """What has been received, in order. None is the end of the line."""
        self._answered = 0
        """Commands that have been carried out or refused. The arrival counts as the first."""
        wake = partial(socket.app.state.notifier.ring, asyncio.get_running_loop(), self._news)
        self.tab = Tab(wake, room.quota.frames_a_second, room.in_worker if room.quota.workers else None)

    async def carry_out(self, job: Callable[[], object]) -> None:
        try:
            await asyncio.wrap_future(self._scheduler.submit(self._room, job))
        except Exception as error:
            self._refuse(error)
        else:
            self._answered += 1
            self._news.set()

    def _refuse(self, error: Exception) -> None:
        self._answered += 1
        self.tab.tell("refusal", {"text": str(describe(error))})

    async def _obey(self, command: Command) -> None:
        job: Callable[[], object] = partial(command.apply, self._room, self.tab)
        if isinstance(command, SlowCommand):
            try:
                job = await asyncio.wrap_future(
                    self._room.in_background(partial(command.prepare, self._room, self.tab))
                )
            except Exception as error:
                self._refuse(error)
                return
        await self.carry_out(job)

    async def receive(self) -> None:
        """It goes on during a slow command, or pongs would go unread, and the line be closed as dead."""
        free_at = 0.0
        try:
            while (received := await self._socket.receive())["type"] == "websocket.receive":
                free_at = max(free_at, time.monotonic() - 1) + 1 / _MESSAGES_A_SECOND
                if (early := free_at - time.monotonic()) > 0:
                    await asyncio.sleep(early)
                while len(self._waiting) >= _MOST_WAITING:
                    await asyncio.sleep(_BUSY_SECONDS)
                self._note(received.get("text"))
                self._arrival.set()
        finally:
            self._waiting.append(None)
            self._arrival.set()

    def _note(self, text: str | None) -> None:
        try:
            message = parse_message(text)
        except Exception as error:
            self._waiting.append(error)
            return
        if isinstance(message, Ready):
            self.tab.frames_drawn = message.frame
            self._scheduler.wake(self._room)
        elif isinstance(message, Looking) and self._waiting and isinstance(self._waiting[-1], Looking):
            self._waiting[-1] = message
        else:
            self._waiting.append(message)

    async def take_messages(self) -> None:
        """One at a time, so that no flood of commands can queue up in the scheduler."""
        while True:
            while not self._waiting:
                self._arrival.clear()
                await self._arrival.wait()
            if (message := self._waiting.popleft()) is None or not self._is_admitted():
                return
            if isinstance(message, Exception):
                self._refuse(message)
            elif isinstance(message, Looking):
                self.tab.look = message
            else:
                await self._obey(message)
            self._scheduler.wake(self._room)

    def _topics(self) -> dict[str, Any]:
        playback = self.tab.playback
        # Until the arrival has been dealt with, it is not known that there is nothing to show.
        shown = playback.topics if playback else _NOTHING_SHOWN if self._answered else {}
        return {**self._room.topics, **shown, "busy": self._room.busy}

    async def send_news(self) -> None:
        sent: dict[str, Any] = {}
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # Either way, the tab has gone.
            while not self._room.is_closed and self._is_admitted():
                self._news.clear()
                # Taken first, so that the topics that go before it are at least as new.
                frame = self.tab.frame
                topics = self._topics() | {"answered": self._answered}
                changed = {
                    name: value for name, value in topics.items() if name not in sent or sent[name] != value
                }
                sent = topics
                if changed := changed | self.tab.take_told():
                    await self._socket.send_text(to_json(self._without_paths(changed)))
                if frame is not None:
                    self.tab.frame = None
                    await self._socket.send_bytes(frame)
                    self._scheduler.wake(self._room)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_BUSY_SECONDS):
                        await self._news.wait()
            await self._socket.close()

    def _without_paths(self, value: Any) -> Any:
        if isinstance(value, dict):
            # A name is a person's own, whatever it looks like.
            return {key: one if key in _NAMES else self._without_paths(one) for key, one in value.items()}
        if isinstance(value, list):
            return [self._without_paths(one) for one in value]
        return self._room.without_paths(value) if isinstance(value, str) else value
