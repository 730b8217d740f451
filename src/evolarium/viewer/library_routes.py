"""The routes of the library: list, picture, rename, delete, restore, download and upload."""

import contextlib
import io
import shutil
import tempfile
from functools import partial
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from evolarium.errors import EvolariumError, InputError
from evolarium.plugins.registry import usable_worlds
from evolarium.runs.folder import RunFolder, load
from evolarium.runs.listing import MAX_NAME_LENGTH
from evolarium.storage.files import delete, writing
from evolarium.viewer.asking import TooLargeError, ask_room, in_worker, room_of, upload
from evolarium.viewer.bookmark import VIEWER_FOLDER, Bookmark, write_bookmark
from evolarium.viewer.library import KEEP_DELETED_DAYS, Library
from evolarium.viewer.room import Room
from evolarium.viewer.watched import open_file

_PICTURE_WIDTH = 320


def _list(request: Request) -> Response:
    room = room_of(request)
    titles = {world.name: world.title or world.name for world in usable_worlds()}
    ticks = {key: session.topics["status"]["present"] for key, session in dict(room.sessions).items()}
    runs = [
        entry | {"title": titles.get(entry["world"]), "tick": ticks.get(entry["id"], entry["tick"])}
        for entry in room.library.entries()
    ]
    limits = {"days": KEEP_DELETED_DAYS, "bytes": room.share.upload_bytes}
    return JSONResponse({"runs": runs, "deleted": room.library.deleted(), "limits": limits})


async def _saved_folder(request: Request) -> RunFolder:
    identity, room = request.path_params["id"], room_of(request)
    if identity in room.sessions:
        return await ask_room(request, lambda room: room.saved_folder(identity))
    return RunFolder(await run_in_threadpool(room.library.path, identity))


async def _picture(request: Request) -> Response:
    """Of the newest checkpoint. It is drawn once, and kept."""
    folder = await _saved_folder(request)
    file = folder.path / VIEWER_FOLDER / f"picture-{max(folder.checkpoints(), default=0)}.webp"
    if file.is_file():
        return FileResponse(file, media_type="image/webp")
    try:
        picture = await in_worker(request, partial(_draw, folder.path.absolute()))
    except EvolariumError:  # The run says what is wrong with it when it is opened.
        return Response(status_code=204)
    with contextlib.suppress(EvolariumError):
        await run_in_threadpool(_keep_picture, file, picture)
    return Response(picture, media_type="image/webp")


def _draw(run: Path) -> bytes:
    picture = io.BytesIO()
    load(run, threads=1).render(_PICTURE_WIDTH).save(picture, "webp")
    return picture.getvalue()


def _keep_picture(file: Path, picture: bytes) -> None:
    if file.parents[1].is_dir():  # Or the run has been deleted meanwhile.
        for older in file.parent.glob("picture-*.webp"):
            delete(older)
        with writing(file) as opened:
            opened.write(picture)


async def _rename(request: Request) -> Response:
    name = request.query_params.get("name", "")
    await ask_room(request, lambda room: room.rename(request.path_params["id"], name))
    return JSONResponse({})


async def _delete(request: Request) -> Response:
    return JSONResponse({"key": await ask_room(request, lambda room: room.delete(request.path_params["id"]))})


async def _deleted(request: Request) -> Response:
    """POST restores a deleted run, and DELETE removes it for good."""

    def change(room: Room) -> None:
        act = room.library.restore if request.method == "POST" else room.library.purge
        act(request.path_params["key"])
        room.note_library_change()

    await ask_room(request, change)
    return JSONResponse({})


def _scratch(library: Library) -> Path:
    library.transfers.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=library.transfers)).absolute()


async def _download(request: Request) -> Response:
    folder = await _saved_folder(request)
    file = _scratch(room_of(request).library) / "run.evo"
    remove = partial(shutil.rmtree, file.parent, ignore_errors=True)
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(remove)
        await in_worker(request, partial(_pack, folder.path.absolute(), file))
        on_failure.pop_all()
    return FileResponse(file, media_type="application/octet-stream", background=BackgroundTask(remove))


def _pack(run: Path, file: Path) -> None:
    load(run, threads=1).save(file)


async def _upload(request: Request) -> Response:
    room, given = room_of(request), request.query_params.get("name", "")
    await run_in_threadpool(room.require_space, for_run=True)
    file = _scratch(room.library) / "upload.evo"
    try:
        with file.open("wb") as opened:
            async for part in upload(request, "A run's file", room.share.upload_bytes):
                opened.write(part)
        path = await in_worker(request, partial(_unpack, file, room.library.root.absolute()))
    except InputError as error:
        text = str(error).replace(str(file), given[:100] or "The upload")
        raise (TooLargeError if isinstance(error, TooLargeError) else InputError)(text) from None
    finally:
        shutil.rmtree(file.parent, ignore_errors=True)
    with contextlib.suppress(InputError):  # Then it goes by its id.
        room.library.rename(path.name, given.removesuffix(".evo")[:MAX_NAME_LENGTH])
    room.note_library_change()
    return JSONResponse({"id": path.name})


def _unpack(file: Path, root: Path) -> Path:
    with open_file(file, 1, root)[0] as run:
        write_bookmark(run.folder.path, Bookmark(paused=True))
    return run.folder.path


ROUTES = [
    Route("/api/runs", _list),
    Route("/api/runs", _upload, methods=["POST"]),
    Route("/api/runs/{id}", _delete, methods=["DELETE"]),
    Route("/api/runs/{id}/name", _rename, methods=["POST"]),
    Route("/api/runs/{id}/picture", _picture),
    Route("/api/runs/{id}/file", _download),
    Route("/api/deleted/{key}", _deleted, methods=["POST", "DELETE"]),
]
