"""Serves a room over HTTP: the page's files, the routes of `protocol`, and the WebSocket."""

import inspect
import mimetypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from evolarium.errors import EvolariumError
from evolarium.plugins.registry import usable_worlds
from evolarium.viewer.assets import STATIC, plotly_script
from evolarium.viewer.hosting.scheduler import Scheduler
from evolarium.viewer.http.requests import body_of, room_of, turns_of
from evolarium.viewer.http.websocket import Notifier, serve_tab
from evolarium.viewer.protocol import requests as protocol
from evolarium.viewer.protocol.routes import ROUTES
from evolarium.viewer.room.room import Room


def make_app(scheduler: Scheduler, first: Sequence[Route] = ()) -> Starlette:
    """It serves whichever room is in a request's scope. The `first` routes go before its own."""
    # Windows may have .js on record as plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Starlette(
        routes=[
            *first,
            Route("/", lambda _: FileResponse(STATIC / "index.html")),
            Route("/plotly.min.js", lambda _: FileResponse(plotly_script())),
            Mount("/static", StaticFiles(directory=STATIC)),
            WebSocketRoute("/live", serve_tab),
            *map(_over_http, ROUTES),
        ],
        exception_handlers=REFUSALS,
    )
    app.state.scheduler, app.state.notifier = scheduler, Notifier()
    return app


def in_room(app: ASGIApp, room: Room) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "room": room}, receive, send)

    return serve


def _over_http(route: protocol.Route) -> Route:
    async def endpoint(request: Request) -> Response:
        if route.path == "/api/gallery":  # A person is about to choose a world.
            request.app.state.scheduler.precompiler.begin(await run_in_threadpool(usable_worlds))
        asked = protocol.Request(
            room_of(request), turns_of(request), request.path_params, request.query_params, body_of(request)
        )
        if inspect.iscoroutinefunction(route.answer):
            return _as_http(await route.answer(asked))
        answer: Any = await run_in_threadpool(route.answer, asked)
        return _as_http(answer)

    return Route(route.path, endpoint, methods=[route.method])


def _as_http(response: protocol.Response) -> Response:
    body, media_type, status, afterwards = response
    # A report is to be saved. Shown, it would run as one of the viewer's own pages.
    headers = {"content-disposition": "attachment"} if media_type == "text/html" else None
    background = BackgroundTask(afterwards) if afterwards else None
    if isinstance(body, Path):
        return FileResponse(body, status, headers, media_type, background)
    return Response(body, status, headers, media_type, background)


def _refuse(request: Request, error: Exception) -> Response:
    return _as_http(protocol.refusal(error, request.scope.get("room")))


REFUSALS: dict[Any, Any] = dict.fromkeys((EvolariumError, OSError, ClientDisconnect), _refuse)
