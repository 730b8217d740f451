"""The server's routes. They serve the page alone, and may change with any release."""

import asyncio
import mimetypes
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from evolarium.engine.world import species_of
from evolarium.errors import EvolariumError, InputError
from evolarium.plugins.registry import find_world
from evolarium.runs.events import MAX_RELEASE, Release
from evolarium.settings.genefiles import gene_file_text, parse_genes
from evolarium.settings.settings import whole_number
from evolarium.storage.files import about, decode
from evolarium.viewer import gallery, readers
from evolarium.viewer.laboratory import Laboratory
from evolarium.viewer.live import serve_tab
from evolarium.viewer.session import Session

STATIC = Path(__file__).parent / "static"
MAX_UPLOAD_BYTES = 8 * 2**20
Result = TypeVar("Result")


def make_app(laboratory: Laboratory) -> Starlette:
    # Windows may have .js on record as plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Starlette(
        routes=[
            Route("/", lambda _: FileResponse(STATIC / "index.html")),
            Route("/plotly.min.js", _plotly),
            Mount("/static", StaticFiles(directory=STATIC)),
            WebSocketRoute("/live", serve_tab),
            Route("/api/gallery", lambda _: JSONResponse(gallery.cards())),
            Route("/api/pictures/{world}", _picture),
            Route("/api/outline", _outline),
            Route("/api/charts", _charts),
            Route("/api/shares", _shares),
            Route("/api/stats.csv", _statistics),
            Route("/api/report.html", _report),
            Route("/api/genes/{id}", _genes),
            Route("/api/release", _release, methods=["POST"]),
        ],
        exception_handlers=dict.fromkeys((EvolariumError, OSError, ClientDisconnect), _refuse),
    )
    app.state.laboratory = laboratory
    return app


def _refuse(_: Request, error: Exception) -> Response:
    text = str(error).encode(errors="replace")
    return PlainTextResponse(text, 400 if isinstance(error, InputError) else 500)


async def _ask(request: Request, question: Callable[[Session], Result]) -> Result:
    """Put a question to the open run, between two ticks."""
    laboratory: Laboratory = request.app.state.laboratory
    return await asyncio.wrap_future(laboratory.submit(lambda: question(laboratory.require_session())))


def _plotly(_: Request) -> Response:
    """From the installed package, without the wait of importing it."""
    package = find_spec("plotly")
    assert package and package.origin
    return FileResponse(Path(package.origin).parent / "package_data" / "plotly.min.js")


def _picture(request: Request) -> Response:
    picture = gallery.Showcase(find_world(request.path_params["world"])).picture
    if not picture.is_file():
        return PlainTextResponse("No picture ships with this world.", 404)
    return FileResponse(picture, media_type="image/webp")


async def _outline(request: Request) -> Response:
    return JSONResponse(await _ask(request, lambda session: session.series.outline()))


async def _charts(request: Request) -> Response:
    recent = request.query_params.get("span") == "recent"
    return JSONResponse(await _ask(request, lambda session: session.series.charts(recent=recent)))


async def _genes(request: Request) -> Response:
    identity = whole_number("The id", request.path_params["id"], 0, 2**63 - 1)

    def gene_file(session: Session) -> str:
        world = session.shown.world
        if (found := world.find(identity)) is None:
            raise InputError(f"Individual {identity} is not alive, so its genes are gone.")
        members, row = found
        origin = {"seed": session.shown.seed, "tick": world.tick, "id": identity}
        return gene_file_text(world.name, members.name, members.inherited([row]), **origin)

    return Response(await _ask(request, gene_file), media_type="application/json")


async def _release(request: Request) -> Response:
    count = whole_number("The number to release", request.query_params.get("count", "1"), 1, MAX_RELEASE)
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_UPLOAD_BYTES:
            return PlainTextResponse(f"A gene file may have at most {MAX_UPLOAD_BYTES // 2**20} MB.", 413)

    def release(session: Session) -> None:
        world = session.shown.world
        with about(request.query_params.get("name", "The upload")[:100]):
            pools = parse_genes(decode(bytes(body)), type(world), world.params)
        for genes in pools:
            genomes = genes.genomes[:count].tolist()
            session.intervene(Release(species=genes.species, genomes=genomes, count=count))
            name = genes.species if count == 1 else species_of(type(world))[genes.species].plural
            request.app.state.laboratory.notify(f"Released {count:,} {name}.")

    await _ask(request, release)
    return PlainTextResponse("Released.")


async def _read(request: Request, question: Callable[[readers.Copy], Result], *, is_slow: bool) -> Result:
    hands, copy = await _ask(request, lambda session: (session.readers, session.copy()))
    return await run_in_threadpool(hands.read, question, copy, is_slow=is_slow)


async def _shares(request: Request) -> Response:
    return JSONResponse(await _read(request, readers.shares, is_slow=False))


async def _statistics(request: Request) -> Response:
    return Response(await _read(request, readers.statistics_csv, is_slow=False), media_type="text/csv")


async def _report(request: Request) -> Response:
    page = await _read(request, readers.report_html, is_slow=True)
    return Response(page, media_type="text/html", headers={"content-disposition": "attachment"})
