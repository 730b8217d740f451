"""All that the page may request, and the routes about worlds and about the run on show."""

from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from evolarium.errors import InputError, about
from evolarium.kinds.classified import Classified
from evolarium.kinds.hunts import Kills, watch_kills
from evolarium.plugins.registry import find_world, usable_worlds
from evolarium.runs.events import MAX_RELEASE, Release
from evolarium.settings.genefiles import gene_file_text, parse_genes
from evolarium.settings.settings import whole_number
from evolarium.storage.reading import decode
from evolarium.viewer.library import gallery
from evolarium.viewer.library.links import write_link
from evolarium.viewer.library.showcase import Showcase
from evolarium.viewer.payloads.kinds import describe_kinds
from evolarium.viewer.payloads.marks import in_words
from evolarium.viewer.payloads.responses import responses
from evolarium.viewer.playback import analyses
from evolarium.viewer.playback.digests import digest_without_selection
from evolarium.viewer.playback.session import Session
from evolarium.viewer.protocol import descent_routes, library_routes
from evolarium.viewer.protocol.requests import Request, Response, Route, json_response, while_open

MAX_UPLOAD_BYTES = 8 * 2**20
_TREE_SIDES = {"width": (200, 8000), "height": (60, 2000)}
"""The fewest and the most pixels."""
_LAST_KILLS = WeakKeyDictionary[Session, tuple[object, Kills]]()


def _gallery(request: Request) -> Response:
    return json_response(gallery.cards(usable_worlds(), request.room.library))


def _picture(request: Request) -> Response:
    picture = Showcase(find_world(request.path["world"])).picture
    if not picture.is_file():
        return Response(b"No picture ships with this world.", status=404)
    return Response(picture, "image/webp")


def _settings(request: Request) -> Response:
    return json_response(gallery.preset_settings(request.path["world"], request.query.get("preset")))


async def _timeline(request: Request) -> Response:
    key = request.query.get("run")
    return json_response(await request.ask_room(lambda room: room.playback(key).outline()))


async def _plots(request: Request) -> Response:
    key, recent = request.query.get("run"), request.query.get("span") == "recent"
    return json_response(await request.ask_room(lambda room: room.playback(key).charts(recent=recent)))


async def _lines(request: Request) -> Response:
    return json_response(await request.ask(lambda session: list(session.series.line_names().items())))


async def _kinds(request: Request) -> Response:
    query, size = request.query, []
    if "width" in query:
        size = [whole_number(side, query.get(side, ""), *limits) for side, limits in _TREE_SIDES.items()]
    taxon = whole_number("kind", query["kind"], 0, 2**31) if "kind" in query else None

    def describe(session: Session) -> dict[str, Any]:
        world, safe = session.shown.world, query.get("safe") == "true"
        return describe_kinds(world, query.get("species"), size, taxon, safe, partial(_kills, session))

    return json_response(await request.ask(describe))


def _kills(session: Session, members: Classified) -> Kills:
    """While the run goes on, they are watched once between two censuses."""
    moment = session.tick // members.census_every if session.is_moving else session.tick
    subject = (members.name, session.is_moving, moment, session.changes)
    if session not in _LAST_KILLS or _LAST_KILLS[session][0] != subject:
        _LAST_KILLS[session] = subject, watch_kills(session.shown.world, members)
    return _LAST_KILLS[session][1]


def _individual(request: Request) -> int:
    return whole_number("The id", request.path["id"], 0, 2**63 - 1)


async def _genes(request: Request) -> Response:
    identity = _individual(request)

    def gene_file(session: Session) -> str:
        world = session.shown.world
        if (found := world.find(identity)) is None:
            raise InputError(f"Individual {identity} is not alive, so its genes are gone.")
        members, row = found
        origin = {"seed": session.shown.seed, "tick": world.tick, "id": identity}
        return gene_file_text(world.name, members.name, members.inherited([row]), **origin)

    return Response((await request.ask(gene_file)).encode(), "application/json")


async def _responses(request: Request) -> Response:
    identity = _individual(request)
    return json_response(await request.ask(lambda session: responses(session.shown.world, identity)))


async def _release(request: Request) -> Response:
    count = whole_number("The number to release", request.query.get("count", "1"), 1, MAX_RELEASE)
    body, room = await request.body.read_whole("A gene file", MAX_UPLOAD_BYTES), request.room

    def release(session: Session) -> None:
        world = session.shown.world
        room.require_not_held()
        room.require_space(for_run=False)
        with about(request.query.get("name", "The upload")[:100]):
            pools = parse_genes(decode(body), type(world), world.params)
        for genes in pools:
            event = Release(species=genes.species, genomes=genes.genomes[:count].tolist(), count=count)
            session.intervene(event)
            room.tabs.notify(f"{in_words(event, world)}.")

    await request.ask(release)
    return Response(b"Released.")


async def _digest(request: Request) -> Response:
    def describe(session: Session) -> dict[str, Any]:
        return {"tick": session.tick, "digest": digest_without_selection(session.shown.world)}

    return json_response(await request.ask(describe))


async def _link(request: Request) -> Response:
    def describe(session: Session) -> dict[str, Any]:
        try:
            return {"tick": session.tick, "link": write_link(session.shown)}
        except InputError as error:
            return {"tick": session.tick, "why_not": str(error)}

    return json_response(await request.ask(describe))


async def _shares(request: Request) -> Response:
    return json_response(await request.read(analyses.shares))


async def _statistics(request: Request) -> Response:
    return Response(await request.read(analyses.statistics_csv), "text/csv")


async def _report(request: Request) -> Response:
    page = request.room.without_paths(await request.read(analyses.report_html), is_document=True)
    return Response(page.encode(), "text/html")


ROUTES = [
    Route("GET", "/api/gallery", _gallery),
    Route("GET", "/api/pictures/{world}", _picture),
    Route("GET", "/api/settings/{world}", _settings),
    Route("GET", "/api/timeline", while_open(_timeline)),
    Route("GET", "/api/plots", while_open(_plots)),
    Route("GET", "/api/lines", while_open(_lines)),
    Route("GET", "/api/kinds", while_open(_kinds)),
    Route("GET", "/api/digest", while_open(_digest)),
    Route("GET", "/api/link", _link),
    Route("GET", "/api/shares", while_open(_shares)),
    Route("GET", "/api/stats.csv", _statistics),
    Route("GET", "/api/report.html", _report),
    Route("GET", "/api/genes/{id}", _genes),
    Route("GET", "/api/responses/{id}", while_open(_responses)),
    Route("POST", "/api/release", _release),
    *descent_routes.ROUTES,
    *library_routes.ROUTES,
]
