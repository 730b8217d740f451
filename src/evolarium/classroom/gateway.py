"""Sends each request to where its sender belongs: the lobby, their own room, or the teacher's board."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Annotated
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from evolarium.classroom import board_routes
from evolarium.classroom.classroom import Classroom
from evolarium.classroom.pupil_room import PupilRoom
from evolarium.classroom.requests import read_form
from evolarium.classroom.roster import Pupil
from evolarium.viewer.assets import STATIC
from evolarium.viewer.http.app import REFUSALS, make_app
from evolarium.viewer.http.guards import is_same, refuse
from evolarium.viewer.http.requests import ask_room

WRONG_CODES_A_MINUTE = 10
"""From one address."""
_ALL_WRONG_CODES_A_MINUTE = 600
_REQUESTS_AT_ONCE = 4
_COOKIE_SECONDS = 180 * 86_400


class _Application(BaseModel):
    code: Annotated[str, Field(max_length=100)]
    nickname: Annotated[str, Field(max_length=1000)]
    is_returning: bool = False
    """Whether the nickname is their own from before."""


class _Ticket(BaseModel):
    ticket: Annotated[str, Field(max_length=100)]


class Guesses:
    """The wrong codes of the last minute."""

    def __init__(self) -> None:
        self._wrong: deque[tuple[float, str]] = deque()

    def are_too_many(self, address: str) -> bool:
        while self._wrong and time.monotonic() - self._wrong[0][0] > 60:
            self._wrong.popleft()
        own = sum(other == address for _, other in self._wrong)
        return own >= WRONG_CODES_A_MINUTE or len(self._wrong) >= _ALL_WRONG_CODES_A_MINUTE

    def note(self, address: str) -> None:
        self._wrong.append((time.monotonic(), address))


def is_page(path: str) -> bool:
    """Whether another site, such as the school's own, may link to it."""
    return path in ("/room/", "/teacher/") or path.count("/") == 1


def _set_cookie(connection: HTTPConnection, response: Response, name: str, token: str) -> None:
    """With no path, it holds for the folder of the address that was asked, wherever a proxy has put that."""
    is_secure = connection.url.scheme == "https" or connection.headers.get("origin", "").startswith("https")
    response.set_cookie(name, token, _COOKIE_SECONDS, path=None, secure=is_secure, httponly=True)


class Gateway:
    def __init__(self, classroom: Classroom, *, is_behind_proxy: bool = False) -> None:
        self._classroom, self._guesses, self._is_behind_proxy = classroom, Guesses(), is_behind_proxy
        self._pupil_cookie = f"evolarium-pupil-{classroom.roster.identity}"
        self._teacher_cookie = f"evolarium-teacher-{classroom.roster.identity}"
        self._turns: WeakKeyDictionary[PupilRoom, asyncio.Semaphore] = WeakKeyDictionary()
        self._room = make_app(classroom.scheduler, [Route("/api/task", self._hand_out, methods=["POST"])])
        self._board = make_app(classroom.scheduler, board_routes.ROUTES)
        self._board.state.classroom = classroom
        self._app = Starlette(
            routes=[
                Route("/", self._lobby),
                Route("/join", self._join, methods=["POST"]),
                Route("/return", self._return, methods=["POST"]),
                Mount("/static", StaticFiles(directory=STATIC)),
                Mount("/room", self._to_room),
                Mount("/teacher", self._to_board),
                Route("/{code}", self._lobby),
            ],
            exception_handlers=REFUSALS,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)

    def _pupil(self, connection: HTTPConnection) -> Pupil | None:
        pupil = self._classroom.roster.holder_of(connection.cookies.get(self._pupil_cookie, ""))
        return pupil if pupil and pupil.number in self._classroom.rooms else None

    async def _lobby(self, request: Request) -> Response:
        """The same page for any code, so that only joining can tell whether one is right."""
        if request.path_params.get("code") in ("room", "teacher"):
            return RedirectResponse(f"{request.path_params['code']}/?{request.url.query}".removesuffix("?"))
        if self._pupil(request) and "anew" not in request.query_params:
            return RedirectResponse("room/")
        return FileResponse(STATIC / "classroom" / "join.html")

    async def _join(self, request: Request) -> Response:
        application, classroom = await read_form(request, _Application), self._classroom
        address = self._address_of(request)
        if self._guesses.are_too_many(address):
            return PlainTextResponse("Too many wrong codes. Wait a minute.", 429, {"retry-after": "60"})
        if not classroom.roster.is_code(application.code):
            self._guesses.note(address)
            return PlainTextResponse("That is not this class's code. Check it against the board.", 403)
        if (pupil := classroom.roster.called(application.nickname)) is None:
            return await self._let_in(request, partial(classroom.join, application.nickname))
        if not application.is_returning:
            return PlainTextResponse(f"Someone here is already called {pupil.nickname}.", 409)
        asked = classroom.place_requests.add(pupil.number)
        return JSONResponse({"ticket": asked.ticket, "number": asked.number, "nickname": pupil.nickname}, 202)

    async def _return(self, request: Request) -> Response:
        """The page of a pupil who has asked for their place back looks in here until the teacher answers."""
        asked = self._classroom.place_requests.look_in((await read_form(request, _Ticket)).ticket)
        if asked is None:
            return PlainTextResponse("That place was not handed back. Please ask your teacher.", 410)
        if not asked.is_granted:
            return JSONResponse({}, 202)
        return await self._let_in(request, partial(self._classroom.roster.hand_back, asked.pupil))

    async def _let_in(self, request: Request, make_token: Callable[[], str]) -> Response:
        making = self._classroom.scheduler.submit(self._classroom.teachers_room, make_token)
        response = JSONResponse({})
        _set_cookie(request, response, self._pupil_cookie, await asyncio.wrap_future(making))
        return response

    def _address_of(self, request: Request) -> str:
        """Behind a proxy, one pupil's wrong codes must not count against them all."""
        forwarded = ",".join(request.headers.getlist("x-forwarded-for")) if self._is_behind_proxy else ""
        return forwarded.rpartition(",")[2].strip() or (request.client.host if request.client else "")

    async def _to_room(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The cookie alone says whose room, so there is no way to name another's."""
        if (pupil := self._pupil(HTTPConnection(scope))) is None:
            if scope["type"] == "http" and scope["path"] == "/room/":
                await RedirectResponse("../")(scope, receive, send)
                return
            await refuse("Join the class first, at the address on the board.", scope, receive, send)
            return
        room, token_hash = self._classroom.rooms[pupil.number], pupil.token_hash
        scope = {**scope, "room": room, "pupil": pupil.number}
        scope["is_admitted"] = lambda: pupil.token_hash == token_hash
        if not scope["path"].startswith("/room/api/"):
            await self._room(scope, receive, send)
            return
        async with self._turns.setdefault(room, asyncio.Semaphore(_REQUESTS_AT_ONCE)):
            await self._room(scope, receive, send)

    async def _hand_out(self, request: Request) -> Response:
        await ask_room(request, lambda _: self._classroom.lesson.hand_out(request.scope["pupil"]))
        return JSONResponse({})

    async def _to_board(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The token comes once in the address, and from then on in a cookie."""
        connection, token = HTTPConnection(scope), self._classroom.roster.teacher_token
        given = connection.query_params.get("token")
        if not is_same(given or connection.cookies.get(self._teacher_cookie, ""), token):
            reason = "This is the teacher's page. Open the whole address that the classroom printed."
            await refuse(reason, scope, receive, send)
            return
        if given and scope["type"] == "http" and scope["path"] == "/teacher/":
            response = RedirectResponse("./")  # So that it never shows on the projector.
            _set_cookie(connection, response, self._teacher_cookie, token)
            await response(scope, receive, send)
            return
        await self._board({**scope, "room": self._classroom.teachers_room}, receive, send)
