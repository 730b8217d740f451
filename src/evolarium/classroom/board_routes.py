"""The routes of the teacher's board. Beneath them lies the teacher's own viewer."""

import io
from collections.abc import Callable
from typing import Any, TypeVar

import segno
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from evolarium.classroom import pooling
from evolarium.classroom.classroom import Classroom
from evolarium.classroom.experiment import Design, Experiment
from evolarium.classroom.pupil_room import SHARE
from evolarium.engine.world import default_switches
from evolarium.errors import InputError, unknown
from evolarium.plugins.registry import find_world
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Settings, default_length, make_settings, whole_number
from evolarium.viewer.asking import ask_room, errand, room_of, upload
from evolarium.viewer.describe import describe_parameters
from evolarium.viewer.messages import not_valid
from evolarium.viewer.routes import STATIC
from evolarium.viewer.share import SharedWorkers

Form = TypeVar("Form", bound=BaseModel)
Result = TypeVar("Result")
_MAX_FORM_BYTES = 2**20
_MOST_SCENES = 12


class _Arrangement(BaseModel):
    is_held: bool | None = None
    is_open: bool | None = None


class _Measure(BaseModel):
    measure: str


async def read_form(request: Request, form: type[Form]) -> Form:
    try:
        return form.model_validate_json(
            b"".join([part async for part in upload(request, "A form", _MAX_FORM_BYTES)])
        )
    except ValidationError as error:
        raise not_valid("form", error) from None


def _classroom(request: Request) -> Classroom:
    classroom: Classroom = request.app.state.classroom
    return classroom


async def _ask(request: Request, question: Callable[[Classroom], Result]) -> Result:
    return await ask_room(request, lambda _: question(_classroom(request)))


async def _board(request: Request) -> Response:
    number = whole_number("The experiment", request.query_params.get("experiment", 0), 0, 10**9)
    return JSONResponse(await _ask(request, lambda classroom: classroom.board(number)))


async def _arrange(request: Request) -> Response:
    wanted = await read_form(request, _Arrangement)
    await _ask(request, lambda classroom: classroom.arrange(is_held=wanted.is_held, is_open=wanted.is_open))
    return JSONResponse({})


async def _remove(request: Request) -> Response:
    await _ask(request, lambda classroom: classroom.remove(request.path_params["number"]))
    return JSONResponse({})


def _code(request: Request) -> Response:
    picture = io.BytesIO()
    segno.make_qr(_classroom(request).addresses[0]).save(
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
                for name, value in zip(
                    header, (writer.add(scene, None, safe=False), number, world.tick), strict=True
                ):
                    header[name].append(value)
        return writer.finish(header)

    return Response(await _ask(request, draw), media_type="application/octet-stream")


async def _saved(request: Request, run: str | None) -> tuple[str, Simulation] | None:
    """One of the teacher's runs as it stands, with its name."""
    if not run:
        return None
    folder = await ask_room(request, lambda room: room.saved_folder(run))
    return await errand(request, lambda: (room_of(request).library.label(run)["name"], folder.newest(1)))


def _as_a_pupil(request: Request) -> SharedWorkers:
    return SharedWorkers(_classroom(request).laboratory.workers, SHARE)


async def _measures(request: Request, settings: Settings) -> dict[str, str]:
    return await errand(
        request, lambda: next(room_of(request).workers.results(pooling.measures_of, [settings]))[1]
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
    design, classroom = await read_form(request, Design), _classroom(request)
    saved, lesson = await _saved(request, design.run), classroom.lesson
    checked = Experiment.of(design, saved, lesson.folder, 0)
    for treatment in checked.treatments:
        settings = checked.settings(treatment.changes, checked.first_seed)
        await errand(request, lambda: classroom.trials.admit(settings, _as_a_pupil(request)))  # noqa: B023
    await _require_measure(request, checked, design.measure)

    def begin(_: Classroom) -> None:
        number = 1 + max((one.number for one in lesson.experiments), default=0)
        experiment = Experiment.of(design, saved, lesson.folder, number)
        if saved:
            experiment.keep_start(saved[1])
        lesson.begin(experiment)

    await _ask(request, begin)
    return JSONResponse({})


def _experiment(request: Request) -> Experiment:
    for experiment in _classroom(request).lesson.experiments:
        if experiment.number == request.path_params["number"]:
            return experiment
    raise InputError("There is no such experiment.")


async def _end(request: Request) -> Response:
    experiment = _experiment(request)
    await _ask(request, lambda classroom: None if experiment.is_over else classroom.lesson.end())
    return JSONResponse({})


async def _choose_measure(request: Request) -> Response:
    experiment, measure = _experiment(request), (await read_form(request, _Measure)).measure
    await _require_measure(request, experiment, measure)

    def choose(_: Classroom) -> None:
        experiment.measure = measure
        experiment.save()

    await _ask(request, choose)
    return JSONResponse({})


async def _results(request: Request) -> Response:
    experiment = _experiment(request)

    def table(classroom: Classroom) -> str:
        comparison, is_current = classroom.lesson.comparison(experiment)
        return pooling.results_csv(experiment, classroom.nicknames(), comparison if is_current else None)

    # The mark tells Excel that nicknames are in UTF-8.
    return Response((await _ask(request, table)).encode("utf-8-sig"), media_type="text/csv")


ROUTES = [
    Route("/", lambda _: FileResponse(STATIC / "classroom" / "board.html")),
    Route("/viewer", lambda _: FileResponse(STATIC / "index.html")),
    Route("/api/class", _board),
    Route("/api/class", _arrange, methods=["POST"]),
    Route("/api/class/code.svg", _code),
    Route("/api/class/frame", _frame),
    Route("/api/pupils/{number:int}", _remove, methods=["DELETE"]),
    Route("/api/experiments", _begin, methods=["POST"]),
    Route("/api/experiments/choices", _choices),
    Route("/api/experiments/{number:int}/end", _end, methods=["POST"]),
    Route("/api/experiments/{number:int}/measure", _choose_measure, methods=["POST"]),
    Route("/api/experiments/{number:int}/results.csv", _results),
]
