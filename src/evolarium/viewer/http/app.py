"""The routes of a room. They serve the page alone, which asks for each by a relative address."""

import mimetypes
from collections.abc import Awaitable, Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from evolarium.errors import EvolariumError, InputError, about
from evolarium.plugins.registry import find_world, usable_worlds
from evolarium.runs.events import MAX_RELEASE, Release
from evolarium.settings.genefiles import gene_file_text, parse_genes
from evolarium.settings.settings import whole_number
from evolarium.storage.reading import decode
from evolarium.viewer.hosting.scheduler import Scheduler
from evolarium.viewer.http import kinds_route, library_routes
from evolarium.viewer.http.requests import TooLargeError, ask, ask_room, read, room_of, upload
from evolarium.viewer.http.websocket import Notifier, serve_tab
from evolarium.viewer.library import gallery
from evolarium.viewer.library.showcase import Showcase
from evolarium.viewer.payloads.marks import in_words
from evolarium.viewer.payloads.responses import responses
from evolarium.viewer.playback import readers
from evolarium.viewer.playback.playback import Playback
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.room import Room

STATIC = Path(__file__).parents[1] / "static"
MAX_UPLOAD_BYTES = 8 * 2**20


def make_app(scheduler: Scheduler, first: Sequence[Route] = ()) -> Starlette:
    """It serves whichever room is in a request's scope. The `first` routes go before its own."""
    # Windows may have .js on record as plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Starlette(
        routes=[
            *first,
            Route("/", lambda _: FileResponse(STATIC / "index.html")),
            Route("/plotly.min.js", _plotly),
            Mount("/static", StaticFiles(directory=STATIC)),
            WebSocketRoute("/live", serve_tab),
            Route("/api/gallery", _gallery),
            Route("/api/pictures/{world}", _picture),
            Route("/api/settings/{world}", _settings),
            *library_routes.ROUTES,
            Route("/api/timeline", _of_playback(lambda playback, _: playback.outline())),
            Route("/api/plots", _of_playback(lambda playback, recent: playback.charts(recent=recent))),
            Route("/api/outline", _of_run(lambda session, _: session.series.outline())),
            Route("/api/charts", _of_run(lambda session, recent: session.series.charts(recent=recent))),
            Route("/api/lines", _of_run(lambda session, _: list(session.series.line_names().items()))),
            Route("/api/kinds", kinds_route.route),
            Route("/api/shares", _shares),
            Route("/api/stats.csv", _statistics),
            Route("/api/report.html", _report),
            Route("/api/genes/{id}", _genes),
            Route("/api/responses/{id}", _responses),
            Route("/api/release", _release, methods=["POST"]),
        ],
        exception_handlers=REFUSALS,
    )
    app.state.scheduler, app.state.notifier = scheduler, Notifier()
    return app


def in_room(app: ASGIApp, room: Room) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "room": room}, receive, send)

    return serve


def _refuse(request: Request, error: Exception) -> Response:
    status = 413 if isinstance(error, TooLargeError) else 400 if isinstance(error, InputError) else 500
    if room := request.scope.get("room"):
        text = room.without_paths(str(error))
    else:  # A stranger is told only of their own mistakes.
        text = "The server could not do that. Please try again." if status == 500 else str(error)
    return PlainTextResponse(text.encode(errors="replace"), status)


REFUSALS: dict[Any, Any] = dict.fromkeys((EvolariumError, OSError, ClientDisconnect), _refuse)


def _plotly(_: Request) -> Response:
    """From the installed package, without the wait of importing it."""
    package = find_spec("plotly")
    assert package and package.origin
    return FileResponse(Path(package.origin).parent / "package_data" / "plotly.min.js")


def _gallery(request: Request) -> Response:
    world_types = usable_worlds()
    request.app.state.scheduler.precompiler.begin(world_types)
    return JSONResponse(gallery.cards(world_types, room_of(request).library))


def _picture(request: Request) -> Response:
    picture = Showcase(find_world(request.path_params["world"])).picture
    if not picture.is_file():
        return PlainTextResponse("No picture ships with this world.", 404)
    return FileResponse(picture, media_type="image/webp")


def _settings(request: Request) -> Response:
    return JSONResponse(
        gallery.preset_settings(request.path_params["world"], request.query_params.get("preset"))
    )


def _is_recent(request: Request) -> bool:
    return request.query_params.get("span") == "recent"


def _of_playback(question: Callable[[Playback, bool], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def route(request: Request) -> Response:
        key, recent = request.query_params.get("run"), _is_recent(request)
        return JSONResponse(await ask_room(request, lambda room: question(room.playback(key), recent)))

    return route


def _of_run(question: Callable[[Session, bool], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def route(request: Request) -> Response:
        return JSONResponse(await ask(request, lambda session: question(session, _is_recent(request))))

    return route


async def _genes(request: Request) -> Response:
    identity = whole_number("The id", request.path_params["id"], 0, 2**63 - 1)

    def gene_file(session: Session) -> str:
        world = session.shown.world
        if (found := world.find(identity)) is None:
            raise InputError(f"Individual {identity} is not alive, so its genes are gone.")
        members, row = found
        origin = {"seed": session.shown.seed, "tick": world.tick, "id": identity}
        return gene_file_text(world.name, members.name, members.inherited([row]), **origin)

    return Response(await ask(request, gene_file), media_type="application/json")


async def _responses(request: Request) -> Response:
    identity = whole_number("The id", request.path_params["id"], 0, 2**63 - 1)
    return JSONResponse(await ask(request, lambda session: responses(session.shown.world, identity)))


async def _release(request: Request) -> Response:
    count = whole_number("The number to release", request.query_params.get("count", "1"), 1, MAX_RELEASE)
    body = b"".join([part async for part in upload(request, "A gene file", MAX_UPLOAD_BYTES)])

    def release(session: Session) -> None:
        world = session.shown.world
        room_of(request).require_not_held()
        room_of(request).require_space(for_run=False)
        with about(request.query_params.get("name", "The upload")[:100]):
            pools = parse_genes(decode(body), type(world), world.params)
        for genes in pools:
            event = Release(species=genes.species, genomes=genes.genomes[:count].tolist(), count=count)
            session.intervene(event)
            room_of(request).notify(f"{in_words(event, world)}.")

    await ask(request, release)
    return PlainTextResponse("Released.")


async def _shares(request: Request) -> Response:
    return JSONResponse(await read(request, readers.shares))


async def _statistics(request: Request) -> Response:
    return Response(await read(request, readers.statistics_csv), media_type="text/csv")


async def _report(request: Request) -> Response:
    page = room_of(request).without_paths(await read(request, readers.report_html), is_document=True)
    return Response(page, media_type="text/html", headers={"content-disposition": "attachment"})
