"""The tree of life, its latest news and one kind's card, as `static/types.d.ts` declares them."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from evolarium.kinds import pictures
from evolarium.kinds.accounts import account, news, require_classified
from evolarium.kinds.classified import Classified
from evolarium.kinds.hunts import Kills, watch_kills
from evolarium.kinds.taxa import Origin
from evolarium.settings.settings import whole_number
from evolarium.viewer.asking import ask
from evolarium.viewer.frames import CROWD, plain
from evolarium.viewer.session import Session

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
        members = require_classified(world, query.get("species"))[0]
        card = None
        if taxon is not None and taxon < len(members.taxa):  # In the past, it may not have arisen yet.
            card = _card(session, members, taxon, safe)
        return {
            "tree": pictures.tree_svg(members, world.tick, size[0], size[1], safe) if size else None,
            "news": next((one._asdict() for one in news(members)[-1:]), None),
            "kind": card,
        }

    return JSONResponse(await ask(request, describe))


def _kills(session: Session, members: Classified) -> Kills:
    """While the run goes on, they are watched once between two censuses."""
    moment = session.tick // members.census_every if session.is_moving else session.tick
    subject = (members.name, session.is_moving, moment, session.changes)
    if session not in _LAST_WATCHED or _LAST_WATCHED[session][0] != subject:
        _LAST_WATCHED[session] = subject, watch_kills(session.shown.world, members)
    return _LAST_WATCHED[session][1]


def _hunts(session: Session, members: Classified, taxon: int) -> dict[str, Any]:
    def named(counts: list[tuple[int, int]]) -> list[dict[str, Any]]:
        return [{"id": one, "name": members.taxa.name(one), "kills": count} for one, count in counts]

    kills = _kills(session, members)
    return {
        "ticks": kills.ticks,
        "prey": named(kills.prey_of(taxon)),
        "hunters": named(kills.hunters_of(taxon)),
    }


def _card(session: Session, members: Classified, taxon: int, safe: bool) -> Any:
    taxa, card = members.taxa, account(members, taxon)
    heirs = np.flatnonzero((taxa.parent == taxon) & (taxa.origin == Origin.SUCCEEDED)).tolist()
    relatives = {"parent": card["parent"], "heir": next(iter(heirs), None)}
    meals = [(food, share) for food, share in card["meals"].items() if share and share >= 0.005]
    ids = np.sort(members.id[members.taxon == taxon])[::-1]
    return plain(
        card
        | {
            name: None if one is None else {"id": one, "name": taxa.name(one)}
            for name, one in relatives.items()
        }
        | {
            "colour": pictures.colour_of(members, taxon, safe),
            "portrait": pictures.portrait_svg(members, taxon, safe),
            "genes": list(card["genes"].items()),
            "meals": sorted(meals, key=lambda meal: -meal[1]),
            "hunts": _hunts(session, members, taxon) if len(ids) else None,
            "count": len(ids),
            "members": ids[:CROWD],
        }
    )
