"""The routes by which the board gathers the class's results."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from evolarium.classroom.experiment import typed_number
from evolarium.classroom.gathering import Table
from evolarium.classroom.requests import MeasureForm, classroom_of, read_form
from evolarium.classroom.spreadsheets import gathered_csv
from evolarium.engine.world import title_of
from evolarium.errors import InputError
from evolarium.limits import MAX_TICK
from evolarium.plugins.registry import WorldType, find_world, usable_worlds
from evolarium.settings.settings import default_length
from evolarium.viewer.http.requests import in_background


class _Wanted(BaseModel):
    world: str
    at: str | int = ""
    """In generations where the world has them, and else in ticks. Empty for as far as each run has got."""
    with_tests: bool = True


async def _gather(request: Request) -> Response:
    wanted = await read_form(request, _Wanted)
    world = _about(find_world(wanted.world))
    what = f"The {world['unit'].removesuffix('s')}"
    table = Table(
        world=world["name"],
        title=world["title"],
        unit=world["unit"],
        at=typed_number(what, wanted.at, 0, MAX_TICK) if str(wanted.at).strip() else None,
        with_tests=wanted.with_tests,
    )
    await in_background(request, lambda: classroom_of(request).gatherer.gather(table))
    return JSONResponse({})


def _stop(request: Request) -> Response:
    classroom_of(request).gatherer.stop()
    return JSONResponse({})


async def _choose_measure(request: Request) -> Response:
    measure = (await read_form(request, MeasureForm)).measure
    await in_background(request, lambda: classroom_of(request).gatherer.choose(measure))
    return JSONResponse({})


def _about(world_type: WorldType) -> dict[str, Any]:
    return {"name": world_type.name, "title": title_of(world_type), "unit": default_length(world_type).unit}


def _table(request: Request) -> Response:
    classroom = classroom_of(request)
    # Asked first, so that a table which is not busy is also whole.
    is_busy, table = classroom.gatherer.is_busy, classroom.gatherer.table()
    described = table and _describe(table, classroom.nicknames()) | {"is_busy": is_busy}
    return JSONResponse({"worlds": [_about(one) for one in usable_worlds()], "table": described})


def _describe(table: Table, nicknames: Mapping[int, str]) -> dict[str, Any]:
    """With only the number of each run's trees, which are asked for one by one."""
    described = table.model_dump()
    for row in described["rows"]:
        row["nickname"] = nicknames.get(row["pupil"], "")
        if summary := row["summary"]:
            # JavaScript would round a long seed.
            summary |= {"trees": len(summary["trees"]), "seed": str(summary["seed"])}
    return described | {"measures": list(table.measures.items())}


def _gathered(request: Request) -> Table:
    if (table := classroom_of(request).gatherer.table()) is None:
        raise InputError("Nothing has been gathered yet.")
    return table


def _csv(request: Request) -> Response:
    return Response(
        gathered_csv(_gathered(request), classroom_of(request).nicknames()), media_type="text/csv"
    )


def _tree(request: Request) -> Response:
    digest, number = request.path_params["key"], request.path_params["number"]
    for row in _gathered(request).rows:
        if row.summary and row.summary.digest == digest and number < len(row.summary.trees):
            return Response(row.summary.trees[number], media_type="image/svg+xml")
    raise InputError("That tree is no longer in the table.")


ROUTES = [
    Route("/api/gathered", _table),
    Route("/api/gathered", _gather, methods=["POST"]),
    Route("/api/gathered/stop", _stop, methods=["POST"]),
    Route("/api/gathered/measure", _choose_measure, methods=["POST"]),
    Route("/api/gathered/results.csv", _csv),
    Route("/api/gathered/trees/{key}/{number:int}.svg", _tree),
]
