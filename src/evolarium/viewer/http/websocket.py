"""Carries a tab's connection over a WebSocket."""

import asyncio
import contextlib
import time
from functools import partial

from starlette.websockets import WebSocket, WebSocketDisconnect

from evolarium.viewer.http.requests import room_of, turns_of
from evolarium.viewer.protocol.connection import Connection

_MESSAGES_A_SECOND = 300
"""Far more than a page sends. A flood is read no faster."""
_MOST_WAITING = 256
"""Messages that wait for a slow command. Past that, the socket is not read."""
_BUSY_SECONDS = 0.2
"""A scheduler that is busy cannot say so itself, so the sender looks in this often."""
_CROWD, _CROWD_SECONDS = 8, 0.01
_TRY_AGAIN_LATER = 1013


class Notifier:
    """Wakes tabs' senders from any thread. That is dear, so in a crowd they are woken together."""

    def __init__(self) -> None:
        self.tabs = 0
        self._waiting: set[asyncio.Event] = set()
        self._is_scheduled = False

    def notify(self, loop: asyncio.AbstractEventLoop, news: asyncio.Event) -> None:
        self._waiting.add(news)
        if not self._is_scheduled:
            self._is_scheduled = True
            with contextlib.suppress(RuntimeError):  # The server has shut down.
                loop.call_soon_threadsafe(self._wake_senders, loop)

    def _wake_senders(self, loop: asyncio.AbstractEventLoop) -> None:
        if self._waiting and self.tabs >= _CROWD:
            loop.call_later(_CROWD_SECONDS, self._wake_senders, loop)
        else:
            self._is_scheduled = False
        while self._waiting:
            self._waiting.pop().set()


async def serve_tab(socket: WebSocket) -> None:
    room, notifier = room_of(socket), socket.app.state.notifier
    await socket.accept()
    if len(room.tabs) >= room.quota.tabs:
        await socket.close(_TRY_AGAIN_LATER, f"{room.quota.tabs} tabs are open already. Close one of them.")
        return
    news = asyncio.Event()
    wake = partial(notifier.notify, asyncio.get_running_loop(), news)
    connection = Connection(room, turns_of(socket), wake, socket.scope.get("is_admitted", lambda: True))
    notifier.tabs += 1
    tasks = [
        asyncio.create_task(_send(socket, connection, news)),
        asyncio.create_task(_receive(socket, connection)),
    ]
    try:
        await connection.serve(socket.query_params.get("run"))
    finally:
        notifier.tabs -= 1
        for task in tasks:
            task.cancel()


async def _receive(socket: WebSocket, connection: Connection) -> None:
    """It goes on during a slow command, or pongs would go unread, and the socket be closed as dead."""
    free_at = 0.0
    try:
        while (received := await socket.receive())["type"] == "websocket.receive":
            free_at = max(free_at, time.monotonic() - 1) + 1 / _MESSAGES_A_SECOND
            if (early := free_at - time.monotonic()) > 0:
                await asyncio.sleep(early)
            while connection.backlog >= _MOST_WAITING:
                await asyncio.sleep(_BUSY_SECONDS)
            connection.receive(received.get("text"))
    finally:
        connection.end()


async def _send(socket: WebSocket, connection: Connection, news: asyncio.Event) -> None:
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # Either way, the tab has gone.
        while connection.is_open:
            news.clear()
            for message in connection.news():
                await (socket.send_text(message) if isinstance(message, str) else socket.send_bytes(message))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_BUSY_SECONDS):
                    await news.wait()
        await socket.close()
