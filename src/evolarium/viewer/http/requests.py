"""How a route reaches its room and the run that it is about."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import TypeVar

from starlette.requests import Request

from evolarium.errors import InputError
from evolarium.viewer.hosting.scheduler import Scheduler
from evolarium.viewer.playback.readers import Copy
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.room import Room

Result = TypeVar("Result")


class TooLargeError(InputError):
    """An upload is past its limit."""


def room_of(request: Request) -> Room:
    room: Room = request.scope["room"]
    return room


async def ask_room(request: Request, question: Callable[[Room], Result]) -> Result:
    """Put a question to the room, between two ticks."""
    scheduler: Scheduler = request.app.state.scheduler
    room = room_of(request)
    return await asyncio.wrap_future(scheduler.submit(room, lambda: question(room)))


async def ask(request: Request, question: Callable[[Session], Result]) -> Result:
    """Put a question to the open run that `?run=` names, or else to the current one."""

    def put(room: Room) -> Result:
        if not isinstance(session := room.playback(request.query_params.get("run")), Session):
            raise InputError("Two runs are being compared. Open one of them to do that.")
        return question(session)

    return await ask_room(request, put)


async def in_background(request: Request, work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(room_of(request).in_background(work))


async def in_worker(request: Request, work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(room_of(request).in_worker(work))


async def read(request: Request, question: Callable[[Copy], Result]) -> Result:
    """Put a question that needs the run's whole past to a worker. It is of the moment on show."""
    readers, copy = await ask(request, lambda session: (session.readers, session.copy()))
    return await in_background(request, lambda: readers.read(room_of(request).workers, question, copy))


async def upload(request: Request, what: str, limit: int) -> AsyncIterator[bytes]:
    """The request's body, in parts."""
    refusal, size = TooLargeError(f"{what} may have at most {limit // 2**20:,} MB."), 0
    if int(request.headers.get("content-length", 0)) > 2 * limit:
        raise refusal
    async for part in request.stream():
        if (size := size + len(part)) > limit:
            raise refusal
        yield part
