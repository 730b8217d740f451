"""Runs a room for one tab, as `static/published/worker/main.js` tells it to."""

import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from evolarium.compiler.wasm_backend import fallback
from evolarium.errors import InputError
from evolarium.storage import page_lock
from evolarium.viewer.browser.background import WorkerBackground, done_at_once, explain
from evolarium.viewer.browser.background import perform as perform
from evolarium.viewer.browser.bridge import Bridge
from evolarium.viewer.browser.given_runs import GivenRuns
from evolarium.viewer.browser.page_room import BrowserStore, PageRoom
from evolarium.viewer.interfaces import Future, Result
from evolarium.viewer.protocol.connection import Connection
from evolarium.viewer.protocol.requests import Body, Request, Response, Route, refusal
from evolarium.viewer.protocol.routes import ROUTES
from evolarium.viewer.room.notices import show_warnings

_TURN_SECONDS = 0.012
"""The longest that a key waits for a world, unless one tick takes longer."""
_LONGEST_REST_SECONDS = 0.1


def start_worker() -> None:
    """In the room's Worker and in those that do its jobs. The tab is told of any fallback."""
    fallback.is_allowed = True


class Host:
    def __init__(self, bridge: Bridge, root: str) -> None:
        self._bridge = bridge
        self.background = WorkerBackground(bridge)
        self._room = PageRoom(BrowserStore(Path(root), bridge), self.background)
        self.given_runs = GivenRuns(self._room)
        self._connection = Connection(self._room, self, self._note_news)
        self._is_connected = False
        self._tasks: set[asyncio.Task[None]] = set()
        show_warnings(lambda text: self._room.tabs.notify(text, is_error=True))

    # The room's turns. With one thread, whatever is not a turn is between two.

    def turn(self) -> float:
        """Returns the seconds until the next."""
        self._send_news()
        try:
            return min(self._room.turn(_TURN_SECONDS), _LONGEST_REST_SECONDS)
        except Exception as error:  # The runs can still be downloaded.
            self._room.tabs.notify(str(explain(error)), is_error=True)
            self._room.tabs.tell_notices()
            return 1
        finally:
            self._send_news()

    def between(self, work: Callable[[], Result]) -> Future[Result]:
        outcome = done_at_once(work)
        self._room.refresh()
        self.wake()
        return outcome

    def wake(self) -> None:
        self._bridge.wake()

    # The tab's connection and requests.

    def connect(self, run: str | None = None) -> None:
        self._is_connected = True
        self._start(self._connection.serve(run))

    def receive(self, text: str) -> None:
        self._connection.receive(text)

    def request(self, number: int, method: str, address: str, body: memoryview) -> None:
        self._start(self._respond(number, method, address, bytes(body)))

    def _note_news(self) -> None:
        """What is half done is not told, but for the reason why there is a wait."""
        if self._room.tabs.busy:
            self._send_news()
        self.wake()

    def _send_news(self) -> None:
        if self._is_connected:
            self._room.tabs.topics["plain_kernels"] = fallback.notice()
            for message in self._connection.news():
                self._bridge.send(message)

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _respond(self, number: int, method: str, address: str, body: bytes) -> None:
        try:
            response = await self._answer(method, address, body)
            self._send_response(number, response)
        except Exception as error:  # Reading a large file may use up the memory, too.
            self._send_response(number, refusal(explain(error), self._room))

    def _send_response(self, number: int, response: Response) -> None:
        try:
            content = response.body.read_bytes() if isinstance(response.body, Path) else response.body
            self._bridge.respond(number, response.status, response.media_type, content)
        finally:
            if response.afterwards:
                response.afterwards()

    async def _answer(self, method: str, address: str, body: bytes) -> Response:
        async def parts() -> AsyncIterator[bytes]:
            yield body

        url = urlsplit(address)
        route, in_path = _find_route(method, "/" + url.path)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        answer: Response | Awaitable[Response] = route.answer(
            Request(self._room, self, in_path, query, Body(parts(), len(body)))
        )
        return await answer if inspect.isawaitable(answer) else answer

    # The browser's database.

    def keep(self, is_leaving: bool) -> bool:
        return self._room.keep(is_leaving=is_leaving)

    def locked_folders(self) -> list[str]:
        return [folder.name for lock in page_lock.held_here if (folder := lock.find())]

    def note_other_tabs(self, locked: list[str], have_written: bool) -> None:
        page_lock.held_elsewhere.clear()
        page_lock.held_elsewhere.update(locked)
        if have_written:
            self.between(self._room.note_library_change)

    def note_split(self, name: str, new_name: str) -> None:
        """Two tabs have written to one folder, and this tab's has been renamed."""
        self._room.tabs.notify(f"Another tab has saved its own {name}, so this tab's is kept as {new_name}.")
        self.between(self._room.runs.drop_missing)


def _find_route(method: str, path: str) -> tuple[Route, dict[str, str]]:
    for route in ROUTES:
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", re.escape(route.path))
        if route.method == method and (match := re.fullmatch(pattern, path)):
            return route, {name: unquote(value) for name, value in match.groupdict().items()}
    raise InputError(f"This page has no {path}.")
