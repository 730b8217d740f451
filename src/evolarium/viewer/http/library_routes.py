"""The routes of the library: list, picture, rename, delete, restore, download and upload."""

import contextlib
from functools import partial
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from evolarium.errors import InputError
from evolarium.plugins.registry import usable_worlds
from evolarium.runs.folder.listing import MAX_NAME_LENGTH, given_name
from evolarium.runs.folder.reader import RunFolder, load
from evolarium.viewer.http.requests import TooLargeError, ask_room, in_worker, room_of, upload
from evolarium.viewer.library.library import KEEP_DELETED_DAYS
from evolarium.viewer.library.pictures import kept_picture
from evolarium.viewer.library.transfers import Transfer
from evolarium.viewer.library.watched import open_file
from evolarium.viewer.playback.bookmark import Bookmark, write_bookmark
from evolarium.viewer.room.room import Room


def _list(request: Request) -> Response:
    room = room_of(request)
    titles = {world.name: world.title or world.name for world in usable_worlds()}
    ticks = {key: session.topics["status"]["present"] for key, session in dict(room.sessions).items()}
    runs = [
        entry | {"title": titles.get(entry["world"]), "tick": ticks.get(entry["id"], entry["tick"])}
        for entry in room.library.entries()
    ]
    limits = {"days": KEEP_DELETED_DAYS, "bytes": room.quota.upload_bytes}
    return JSONResponse({"runs": runs, "deleted": room.library.deleted(), "limits": limits})


async def _saved_folder(request: Request) -> RunFolder:
    identity, room = request.path_params["id"], room_of(request)
    if identity in room.sessions:
        return await ask_room(request, lambda room: room.saved_folder(identity))
    return RunFolder(await run_in_threadpool(room.library.path, identity))


async def _picture(request: Request) -> Response:
    """The one that there is, at once. With `?update`, the topic `pictures` tells if a newer one follows."""
    key, room, scheduler = request.path_params["id"], room_of(request), request.app.state.scheduler
    try:
        path = await run_in_threadpool(room.library.path, key)
    except InputError:  # It has been deleted since the list was made.
        return Response(status_code=204)

    def saved_folder() -> RunFolder:
        if key in room.sessions:
            scheduler.submit(room, partial(room.saved_folder, key)).result()
        return RunFolder(path)

    if "update" in request.query_params:
        room.painter.order(key, saved_folder)
    picture = await run_in_threadpool(kept_picture, path)
    return Response(picture, media_type="image/webp") if picture else Response(status_code=204)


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


async def _download(request: Request) -> Response:
    folder = await _saved_folder(request)
    transfer = Transfer(room_of(request).library.transfers)
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(transfer.remove)
        await in_worker(request, partial(_pack, folder.path.absolute(), transfer.file))
        on_failure.pop_all()
    afterwards = BackgroundTask(transfer.remove)
    return FileResponse(transfer.file, media_type="application/octet-stream", background=afterwards)


def _pack(run: Path, file: Path) -> None:
    load(run, threads=1).save(file)


async def _upload(request: Request) -> Response:
    room, given = room_of(request), request.query_params.get("name", "")
    await run_in_threadpool(room.require_space, for_run=True)
    transfer = Transfer(room.library.transfers)
    file = transfer.file
    try:
        with file.open("wb") as opened:
            async for part in upload(request, "A run's file", room.quota.upload_bytes):
                opened.write(part)
        path = await in_worker(request, partial(_unpack, file, room.library.root.absolute()))
    except InputError as error:
        text = str(error).replace(str(file), given[:100] or "The upload")
        raise (TooLargeError if isinstance(error, TooLargeError) else InputError)(text) from None
    finally:
        transfer.remove()
    if given_name(path) is None:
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
