"""How one of Starlette's requests reaches its room."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from starlette.requests import HTTPConnection, Request

from evolarium.viewer.hosting.scheduler import RoomTurns
from evolarium.viewer.protocol.requests import Body
from evolarium.viewer.room.room import Room

Result = TypeVar("Result")


def room_of(request: HTTPConnection) -> Room:
    room: Room = request.scope["room"]
    return room


def turns_of(request: HTTPConnection) -> RoomTurns:
    return RoomTurns(request.app.state.scheduler, room_of(request))


def body_of(request: Request) -> Body:
    return Body(request.stream(), int(request.headers.get("content-length", 0)))


async def ask_room(request: Request, question: Callable[[Room], Result]) -> Result:
    """Put a question to the room, between two turns."""
    return await asyncio.wrap_future(turns_of(request).between(partial(question, room_of(request))))


async def in_background(request: Request, work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(room_of(request).background.run(work))
