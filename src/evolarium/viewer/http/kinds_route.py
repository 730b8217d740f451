"""The route of the tree of life."""

from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from evolarium.kinds.classified import Classified
from evolarium.kinds.hunts import Kills, watch_kills
from evolarium.settings.settings import whole_number
from evolarium.viewer.http.requests import ask
from evolarium.viewer.payloads.kinds import describe_kinds
from evolarium.viewer.playback.session import Session

_SMALLEST, _LARGEST = (200, 60), (8000, 2000)
_LAST_WATCHED = WeakKeyDictionary[Session, tuple[object, Kills]]()


async def route(request: Request) -> Response:
    """Without a width and a height there is no tree, and without a kind no card."""
    query, safe = request.query_params, request.query_params.get("safe") == "true"
    size = [
        whole_number(side, query.get(side, ""), least, most)
        for side, least, most in zip(("width", "height"), _SMALLEST, _LARGEST, strict=True)
        if "width" in query
    ]
    taxon = whole_number("kind", query["kind"], 0, 2**31) if "kind" in query else None

    def describe(session: Session) -> dict[str, Any]:
        world = session.shown.world
        return describe_kinds(world, query.get("species"), size, taxon, safe, partial(_kills, session))

    return JSONResponse(await ask(request, describe))


def _kills(session: Session, members: Classified) -> Kills:
    """While the run goes on, they are watched once between two censuses."""
    moment = session.tick // members.census_every if session.is_moving else session.tick
    subject = (members.name, session.is_moving, moment, session.changes)
    if session not in _LAST_WATCHED or _LAST_WATCHED[session][0] != subject:
        _LAST_WATCHED[session] = subject, watch_kills(session.shown.world, members)
    return _LAST_WATCHED[session][1]
