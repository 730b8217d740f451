"""A tab's WebSocket: messages in; topics and frames out."""

import asyncio
import contextlib
from functools import partial
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from evolarium.plugins.user_errors import describe
from evolarium.viewer.frames import to_json
from evolarium.viewer.laboratory import Laboratory
from evolarium.viewer.messages import Looking, Ready, parse_message
from evolarium.viewer.tab import Tab

MAX_TABS = 64
_BUSY_SECONDS = 0.2
"""A laboratory that is busy cannot say so itself, so the sender looks in this often."""
_TRY_AGAIN_LATER = 1013


async def serve_tab(socket: WebSocket) -> None:
    laboratory: Laboratory = socket.app.state.laboratory
    await socket.accept()
    if len(laboratory.tabs) >= MAX_TABS:
        await socket.close(_TRY_AGAIN_LATER, f"The viewer already has {MAX_TABS} tabs.")
        return
    loop, news = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with contextlib.suppress(RuntimeError):  # The server has shut down.
            loop.call_soon_threadsafe(news.set)

    tab = Tab(wake)
    laboratory.join(tab)
    sender = asyncio.create_task(_send_news(socket, laboratory, tab, news))
    try:
        await _take_messages(socket, laboratory, tab)
    finally:
        laboratory.leave(tab)
        sender.cancel()


async def _take_messages(socket: WebSocket, laboratory: Laboratory, tab: Tab) -> None:
    """One at a time, so that no flood of commands can queue up."""
    while (received := await socket.receive())["type"] == "websocket.receive":
        try:
            message = parse_message(received.get("text"))
            if isinstance(message, Looking):
                tab.look = message
            elif isinstance(message, Ready):
                tab.frames_drawn = message.frame
            else:
                await asyncio.wrap_future(laboratory.submit(partial(message.apply, laboratory, tab)))
            laboratory.wake()
        except Exception as error:
            tab.tell("refusal", {"text": str(describe(error))})


async def _send_news(socket: WebSocket, laboratory: Laboratory, tab: Tab, news: asyncio.Event) -> None:
    sent: dict[str, Any] = {}
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # Either way, the tab has gone.
        while True:
            news.clear()
            frame = tab.frame  # Taken first, so that the topics that go before it are at least as new.
            topics = {**laboratory.topics, **tab.topics, "busy": laboratory.busy}
            changed = {
                name: value for name, value in topics.items() if name not in sent or sent[name] != value
            }
            sent = topics
            if changed := changed | tab.take_told():
                await socket.send_text(to_json(changed))
            if frame is not None:
                tab.frame = None
                await socket.send_bytes(frame)
                laboratory.wake()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_BUSY_SECONDS):
                    await news.wait()
