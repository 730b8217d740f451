"""The routes of the teacher's board. Beneath them lies the teacher's own viewer."""

import asyncio
import io
from functools import partial
from typing import Any

import segno
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from evolarium.classroom import gathering_routes, pooling
from evolarium.classroom.classroom import Classroom
from evolarium.classroom.experiment import Design, Experiment
from evolarium.classroom.pupil_room import QUOTA
from evolarium.classroom.requests import MeasureForm, ask_class, classroom_of, read_form
from evolarium.classroom.spreadsheets import experiment_csv
from evolarium.engine.world import default_switches
from evolarium.errors import InputError, unknown
from evolarium.plugins.registry import find_world
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Settings, default_length, make_settings, whole_number
from evolarium.viewer.assets import STATIC
from evolarium.viewer.hosting.background import QuotaWorkers
from evolarium.viewer.http.requests import ask_room, in_background, room_of
from evolarium.viewer.payloads.describe import describe_parameters

_MOST_SCENES = 12


class _Arrangement(BaseModel):
    is_held: bool | None = None
    is_open: bool | None = None


class _Answer(BaseModel):
    numbers: list[int]
    is_granted: bool


async def _board(request: Request) -> Response:
    number = whole_number("The experiment", request.query_params.get("experiment", 0), 0, 10**9)
    board = await ask_class(request, lambda classroom: classroom.board(number))
    classroom = classroom_of(request)
    board["returning"] = [
        {"pupil": one.pupil, "number": one.number} for one in classroom.place_requests.waiting()
    ]
    board["addresses"] = await run_in_threadpool(classroom.addresses)
    return JSONResponse(board)


async def _answer_requests(request: Request) -> Response:
    answer = await read_form(request, _Answer)
    for number in answer.numbers:
        classroom_of(request).place_requests.answer(number, is_granted=answer.is_granted)
    return JSONResponse({})


async def _arrange(request: Request) -> Response:
    wanted = await read_form(request, _Arrangement)
    await ask_class(
        request, lambda classroom: classroom.arrange(is_held=wanted.is_held, is_open=wanted.is_open)
    )
    return JSONResponse({})


async def _remove(request: Request) -> Response:
    await ask_class(request, lambda classroom: classroom.remove(request.path_params["number"]))
    classroom_of(request).place_requests.forget(request.path_params["number"])
    return JSONResponse({})


async def _take_back(request: Request) -> Response:
    await ask_class(request, lambda classroom: classroom.lesson.take_back(request.path_params["number"]))
    return JSONResponse({})


def _code(request: Request) -> Response:
    picture = io.BytesIO()
    segno.make_qr(classroom_of(request).addresses()[0]).save(
        picture, "svg", border=2, light="#fff", omitsize=True
    )
    return Response(picture.getvalue(), media_type="image/svg+xml")


async def _frame(request: Request) -> Response:
    """One frame with the worlds of some pupils. Looking leaves their runs as they are."""
    numbers = [whole_number("A pupil", text, 0, 10**9) for text in request.query_params.getlist("pupil")]

    def draw(classroom: Classroom) -> bytes:
        writer = classroom.frames
        writer.discard()
        header: dict[str, list[Any]] = {"scenes": [], "pupils": [], "ticks": []}
        for number in numbers[:_MOST_SCENES]:
            if (session := classroom.shown(number)) and session.shown.is_whole:
                world = session.shown.world
                try:
                    scene = world.scene(default_switches(type(world)))
                except Exception:  # The pupil's own page says what is wrong.
                    continue
                header["scenes"].append(writer.add(scene, None, safe=False))
                header["pupils"].append(number)
                header["ticks"].append(world.tick)
        return writer.finish(header)

    return Response(await ask_class(request, draw), media_type="application/octet-stream")


async def _saved(request: Request, run: str | None) -> tuple[str, Simulation] | None:
    """One of the teacher's runs as it stands, with its name."""
    if not run:
        return None
    folder = await ask_room(request, lambda room: room.saved_folder(run))
    return await in_background(
        request, lambda: (room_of(request).library.label(run)["name"], folder.newest(1))
    )


def _as_a_pupil(request: Request) -> QuotaWorkers:
    return QuotaWorkers(classroom_of(request).scheduler.workers, QUOTA)


async def _measures(request: Request, settings: Settings) -> dict[str, str]:
    return await asyncio.wrap_future(
        room_of(request).background.in_worker(partial(pooling.measures_of, settings))
    )


async def _choices(request: Request) -> Response:
    """What an experiment on a world, or on a saved run, can change and measure."""
    query = request.query_params
    saved = await _saved(request, query.get("run"))
    if saved:
        settings, params = saved[1].settings, saved[1].world.params
    else:
        settings = make_settings(find_world(query.get("world", "")), preset=query.get("preset") or None)
        params = settings.params
    length = default_length(settings.world_type, settings.preset)
    return JSONResponse(
        {
            "parameters": [one for one in describe_parameters(params, params) if one["live"] or not saved],
            "measures": list((await _measures(request, make_settings(settings.world_type))).items()),
            "unit": "ticks" if settings.world_type.default_generations is None else "generations",
            "length": length.total,
        }
    )


async def _require_measure(request: Request, experiment: Experiment, measure: str) -> None:
    if measure not in (known := await _measures(request, make_settings(find_world(experiment.world)))):
        raise unknown("measure", measure, known)


async def _begin(request: Request) -> Response:
    design, classroom = await read_form(request, Design), classroom_of(request)
    saved, lesson = await _saved(request, design.run), classroom.lesson
    checked = Experiment.of(design, saved, lesson.folder, 0)
    for treatment in checked.treatments:
        settings = checked.settings(treatment.changes, checked.first_seed)
        await in_background(request, lambda: classroom.trials.admit(settings, _as_a_pupil(request)))  # noqa: B023
    await _require_measure(request, checked, design.measure)

    def begin(_: Classroom) -> None:
        number = 1 + max((one.number for one in lesson.experiments), default=0)
        experiment = Experiment.of(design, saved, lesson.folder, number)
        if saved:
            experiment.keep_start(saved[1])
        lesson.begin(experiment)

    await ask_class(request, begin)
    return JSONResponse({})


def _experiment(request: Request) -> Experiment:
    for experiment in classroom_of(request).lesson.experiments:
        if experiment.number == request.path_params["number"]:
            return experiment
    raise InputError("There is no such experiment.")


async def _end(request: Request) -> Response:
    experiment = _experiment(request)
    await ask_class(request, lambda classroom: None if experiment.is_over else classroom.lesson.end())
    return JSONResponse({})


async def _reopen(request: Request) -> Response:
    experiment = _experiment(request)
    await ask_class(request, lambda classroom: classroom.lesson.reopen(experiment))
    return JSONResponse({})


async def _choose_measure(request: Request) -> Response:
    experiment, measure = _experiment(request), (await read_form(request, MeasureForm)).measure
    await _require_measure(request, experiment, measure)
    await ask_class(request, lambda _: experiment.choose_measure(measure))
    return JSONResponse({})


async def _results(request: Request) -> Response:
    experiment = _experiment(request)

    def table(classroom: Classroom) -> bytes:
        comparison, is_current = classroom.lesson.comparison(experiment)
        return experiment_csv(experiment, classroom.nicknames(), comparison if is_current else None)

    return Response(await ask_class(request, table), media_type="text/csv")


ROUTES = [
    Route("/", lambda _: FileResponse(STATIC / "classroom" / "board.html")),
    Route("/viewer", lambda _: FileResponse(STATIC / "index.html")),
    Route("/api/class", _board),
    Route("/api/class", _arrange, methods=["POST"]),
    Route("/api/class/code.svg", _code),
    Route("/api/class/frame", _frame),
    Route("/api/class/returning", _answer_requests, methods=["POST"]),
    Route("/api/pupils/{number:int}", _remove, methods=["DELETE"]),
    Route("/api/pupils/{number:int}/assignment", _take_back, methods=["DELETE"]),
    Route("/api/experiments", _begin, methods=["POST"]),
    Route("/api/experiments/choices", _choices),
    Route("/api/experiments/{number:int}/end", _end, methods=["POST"]),
    Route("/api/experiments/{number:int}/reopen", _reopen, methods=["POST"]),
    Route("/api/experiments/{number:int}/measure", _choose_measure, methods=["POST"]),
    Route("/api/experiments/{number:int}/results.csv", _results),
    *gathering_routes.ROUTES,
]
