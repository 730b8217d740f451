"""The routes of the library: list, picture, rename, delete, restore, download and upload."""

import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evolarium.engine.world import title_of
from evolarium.errors import InputError
from evolarium.plugins.registry import usable_worlds
from evolarium.runs.folder.listing import MAX_NAME_LENGTH, given_name
from evolarium.runs.folder.reader import load
from evolarium.viewer.library.library import KEEP_DELETED_DAYS, Library
from evolarium.viewer.library.watched import open_file
from evolarium.viewer.playback.bookmark import Bookmark, write_bookmark
from evolarium.viewer.protocol.requests import (
    NO_CONTENT,
    Request,
    Response,
    Route,
    TooLargeError,
    json_response,
)
from evolarium.viewer.room.room import Room


def _list(request: Request) -> Response:
    room = request.room
    titles = {world.name: title_of(world) for world in usable_worlds()}
    ticks = {key: session.topics["status"]["present"] for key, session in dict(room.runs.sessions).items()}
    runs = [
        entry | {"title": titles.get(entry["world"]), "tick": ticks.get(entry["id"], entry["tick"])}
        for entry in room.library.entries()
    ]
    limits = {"days": KEEP_DELETED_DAYS, "bytes": room.quota.upload_bytes}
    return json_response({"runs": runs, "deleted": room.library.deleted(), "limits": limits})


def _picture(request: Request) -> Response:
    """The one that there is, at once. With `?update`, the topic `pictures` tells if a newer one follows."""
    key, painter = request.path["id"], request.room.painter
    try:
        path = request.room.library.path(key)
    except InputError:  # It has been deleted since the list was made.
        return NO_CONTENT
    if "update" in request.query:
        painter.order(key, path)
    picture = painter.kept(path)
    return Response(picture, painter.media_type) if picture else NO_CONTENT


async def _rename(request: Request) -> Response:
    await request.ask_room(lambda room: room.rename(request.path["id"], request.query.get("name", "")))
    return json_response({})


async def _delete(request: Request) -> Response:
    return json_response({"key": await request.ask_room(lambda room: room.delete(request.path["id"]))})


async def _change_bin(change: Callable[[Library, str], None], request: Request) -> Response:
    def carry_out(room: Room) -> None:
        change(room.library, request.path["key"])
        room.note_library_change()

    await request.ask_room(carry_out)
    return json_response({})


async def _download(request: Request) -> Response:
    folder = await request.ask_room(lambda room: room.saved_folder(request.path["id"]))
    transfer = request.room.store.transfer()
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(transfer.remove)
        await request.on_files(partial(_pack, folder.path.absolute(), transfer.file))
        on_failure.pop_all()
    return Response(transfer.file, "application/octet-stream", afterwards=transfer.remove)


def _pack(run: Path, file: Path) -> None:
    load(run, threads=1).save(file)


async def _upload(request: Request) -> Response:
    room, given = request.room, request.query.get("name", "")
    await request.in_background(partial(room.require_space, for_run=True))
    transfer = room.store.transfer()
    file = transfer.file
    try:
        with file.open("wb") as opened:
            async for part in request.body.read("A run's file", room.quota.upload_bytes):
                opened.write(part)
        path = await request.on_files(partial(_unpack, file, room.library.root.absolute()))
    except InputError as error:
        text = str(error).replace(str(file), given[:100] or "The upload")
        raise (TooLargeError if isinstance(error, TooLargeError) else InputError)(text) from None
    finally:
        transfer.remove()
    if given_name(path) is None:
        with contextlib.suppress(InputError):  # Then it goes by its id.
            room.library.rename(path.name, given.removesuffix(".evo")[:MAX_NAME_LENGTH])
    room.note_library_change()
    return json_response({"id": path.name})


def _unpack(file: Path, root: Path) -> Path:
    run, _ = open_file(file, 1, root)
    with run:
        write_bookmark(run.folder.path, Bookmark(paused=True))
    return run.folder.path


ROUTES = [
    Route("GET", "/api/runs", _list),
    Route("POST", "/api/runs", _upload),
    Route("DELETE", "/api/runs/{id}", _delete),
    Route("POST", "/api/runs/{id}/name", _rename),
    Route("GET", "/api/runs/{id}/picture", _picture),
    Route("GET", "/api/runs/{id}/file", _download),
    Route("POST", "/api/deleted/{key}", partial(_change_bin, Library.restore)),
    Route("DELETE", "/api/deleted/{key}", partial(_change_bin, Library.purge)),
]
