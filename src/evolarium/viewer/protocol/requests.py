"""A request of the page and its response, whatever carries them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from evolarium.errors import InputError
from evolarium.viewer.interfaces import Turns
from evolarium.viewer.payloads.frames import to_json
from evolarium.viewer.playback.readers import Copy
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.room import NotOpenError, Room
from evolarium.viewer.room.tab import as_session

Result = TypeVar("Result")


class TooLargeError(InputError):
    """An upload is past its limit."""


class Body(NamedTuple):
    parts: AsyncIterator[bytes]
    declared_bytes: int

    async def read(self, what: str, limit: int) -> AsyncIterator[bytes]:
        too_large, size = TooLargeError(f"{what} may have at most {limit // 2**20:,} MB."), 0
        if self.declared_bytes > 2 * limit:
            raise too_large
        async for part in self.parts:
            size += len(part)
            if size > limit:
                raise too_large
            yield part

    async def read_whole(self, what: str, limit: int) -> bytes:
        return b"".join([part async for part in self.read(what, limit)])


@dataclass(frozen=True)
class Request:
    room: Room
    turns: Turns
    path: Mapping[str, str]
    """What stands in its path for each `{name}` of the route's."""
    query: Mapping[str, str]
    body: Body

    async def ask_room(self, question: Callable[[Room], Result]) -> Result:
        """Put a question to the room, between two turns."""
        return await asyncio.wrap_future(self.turns.between(partial(question, self.room)))

    async def ask(self, question: Callable[[Session], Result]) -> Result:
        """Put a question to the open run that `?run=` names, or else to the current one."""
        return await self.ask_room(lambda room: question(as_session(room.playback(self.query.get("run")))))

    async def read(self, question: Callable[[Copy], Result], *, of_present: bool = False) -> Result:
        """Put a question that needs the run's whole past to a worker. By default, of the moment on show."""
        readers, copy = await self.ask(lambda session: (session.readers, session.copy(of_present=of_present)))
        answer = self.room.background.in_worker(partial(question, copy))
        answer.add_done_callback(lambda _: readers.discard(copy))
        return await asyncio.wrap_future(answer)

    async def in_background(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self.room.background.run(work))

    async def on_files(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self.room.background.on_files(work))


class Response(NamedTuple):
    body: bytes | Path = b""
    media_type: str = "text/plain"
    status: int = 200
    afterwards: Callable[[], object] | None = None
    """To call once the body has been sent."""


class Route(NamedTuple):
    method: str
    path: str
    answer: Callable[[Request], Response | Awaitable[Response]]
    """A plain function may run at any time, so it must leave open runs alone. A coroutine asks for them."""


NO_CONTENT = Response(status=204)


def while_open(answer: Callable[[Request], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
    """For what a page fetches by itself. That can cross with its leaving the run, which is nobody's error."""

    async def or_nothing(request: Request) -> Response:
        try:
            return await answer(request)
        except NotOpenError:
            return NO_CONTENT

    return or_nothing


def json_response(value: Any) -> Response:
    return Response(to_json(value).encode(), "application/json")


def refusal(error: Exception, room: Room | None) -> Response:
    status = 413 if isinstance(error, TooLargeError) else 400 if isinstance(error, InputError) else 500
    if room:
        text = room.without_paths(str(error))
    else:  # A stranger is told only of their own mistakes.
        text = "The server could not do that. Please try again." if status == 500 else str(error)
    return Response(text.encode(errors="replace"), status=status)
