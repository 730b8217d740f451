"""Writes a page as one file or as a folder, and replaces only what an earlier publishing wrote."""

import base64
import contextlib
import hashlib
import html
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evolarium.errors import InputError
from evolarium.publishing.node import STATIC
from evolarium.publishing.offline import SERVICE_WORKER, service_worker
from evolarium.runs.layout import require_no_record
from evolarium.storage.files import delete, remove_partials, require_writable, write_failure, writing
from evolarium.viewer.browser.page import viewer_page

PARTS_FOLDER, LESSONS_FOLDER = "parts", "lessons"
_SEAL = "<!-- Written by evolarium publish. SHA-256 of all above: {} -->\n"


def _hash(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def is_one_file(destination: Path) -> bool:
    return destination.suffix.lower() in (".html", ".htm")


def page_file(destination: Path) -> Path:
    return destination if is_one_file(destination) else destination / "index.html"


def require_replaceable(destination: Path, lessons: Iterable[str] = ()) -> None:
    page, beside = page_file(destination), [f"{LESSONS_FOLDER}/{name}" for name in lessons]
    if not is_one_file(destination):
        beside.append(SERVICE_WORKER)
    elif beside:
        raise InputError("Lessons go beside a page, so publish them to a folder.")
    if "\0" in str(page):
        raise InputError(f"{str(destination)!r} is not a name for a file.")
    try:
        if not is_one_file(destination) and destination.is_file():
            raise InputError(
                f"{destination} is a file. Publish to a folder, or to a file that ends in .html."
            )
        for file in (page, *(destination / name for name in beside)):
            if file.is_dir():
                raise InputError(f"{file} is a folder. Choose another name.")
            if file.exists() and not _is_sealed(file.read_bytes()):
                raise InputError(
                    f"{file} was not written by `evolarium publish`, or has been edited since, so it is not "
                    "replaced. Move it away, or choose another name."
                )
    except OSError as error:
        raise write_failure(page, error) from None
    require_no_record(page)
    require_writable(page.parent, destination)


def _seal(page: str) -> str:
    return _SEAL.format(_hash(page.replace("\r\n", "\n").encode()))


def _is_sealed(contents: bytes) -> bool:
    # Git may have given it other line endings.
    page = contents.replace(b"\r\n", b"\n").rpartition(_SEAL.partition("{}")[0].encode())[0]
    return contents.rstrip().endswith(_SEAL.format(_hash(page)).rstrip().encode())


def _file_name(name: str, contents: bytes, suffix: str = ".bin") -> str:
    """It changes with the contents, so a browser may keep the file for ever.

    Parts are gzipped, but a server that saw ".gz" might have the browser unpack them first.
    """
    return f"{re.sub(r'[^a-z0-9]+', '-', name.lower())}-{_hash(contents)[:16]}{suffix}"


def _is_ours(path: Path) -> bool:
    return path.is_file() and path.stem.endswith("-" + _hash(path.read_bytes())[:16])


def write(
    destination: Path,
    manifest: dict[str, Any],
    parts: Mapping[str, bytes],
    licences: str,
    lessons: Mapping[str, str] = {},
) -> int:
    """Parts are in the order in which they are needed. Gives the bytes written."""
    require_replaceable(destination, lessons)
    in_one = is_one_file(destination)
    files = {name: f"{PARTS_FOLDER}/{_file_name(name, part)}" for name, part in parts.items()}
    listing = {name: {"file": files[name], "size": len(part)} for name, part in parts.items()}
    manifest = manifest | {"id": _hash(json.dumps([manifest, listing]).encode())[:16]}
    addresses = {
        "serviceWorker": None if in_one else SERVICE_WORKER,
        "lessons": f"{LESSONS_FOLDER}/index.html" if "index.html" in lessons else None,
    }
    head = _loader(manifest | addresses | {"isOneFile": in_one, "parts": listing})
    if in_one:
        tail = "".join(_embedded(name, files[name], part) for name, part in parts.items())
        tail += f'<template id="licences"><pre>\n{html.escape(licences, quote=False)}</pre></template>\n'
        before, end, after = viewer_page(manifest["title"], head).rpartition("</body>")
        return _write_page(destination, before + tail + end + after)
    licences_file = f"{PARTS_FOLDER}/{_file_name('licences', licences.encode(), '.txt')}"
    page = viewer_page(manifest["title"], f'<link rel="license" href="{licences_file}">\n{head}')
    part_files = {files[name]: part for name, part in parts.items()}
    beside = part_files | {licences_file: licences.encode()}
    size = _write_folder(destination, page, {destination / file: part for file, part in beside.items()})
    pages = {f"{LESSONS_FOLDER}/{name}": text for name, text in lessons.items()}
    size += _write_lessons(destination, pages)
    seals = {name: _seal(text).strip() for name, text in ({"index.html": page} | pages).items()}
    # The slashes make a comment of its own seal.
    return size + _write_page(destination / SERVICE_WORKER, service_worker(seals, part_files) + "// ")


def _in_script(value: Any) -> str:
    """JSON in which no text can end the script."""
    return json.dumps(value).replace("<", "\\u003c")


def _loader(manifest: dict[str, Any]) -> str:
    loader = (STATIC / "loader.js").read_text(encoding="utf-8")
    start = f"window.evolariumRuntime = makeRuntime({_in_script(manifest)});"
    return f"<script>\n{{\n{loader}\n{start}\n}}\n</script>"


def _embedded(name: str, element_id: str, part: bytes) -> str:
    text = base64.b64encode(part).decode()
    return (
        f'<script type="application/octet-stream" id="{element_id}">{text}</script>\n'
        f"<script>evolariumRuntime.parsed({_in_script(name)})</script>\n"
    )


def _write_page(path: Path, page: str) -> int:
    with writing(path) as file:
        size = file.write((page.replace("\r\n", "\n") + _seal(page)).encode())
    remove_partials(path.parent)
    return size


def _write_folder(folder: Path, page: str, beside: Mapping[Path, bytes]) -> int:
    """The index goes last, so until then the folder is the old page, whole."""
    added = [path for path in beside if not path.exists()]
    new_folders = [path for path in (folder / PARTS_FOLDER, folder) if not path.exists()]
    try:
        for path, contents in beside.items():
            with writing(path) as file:
                file.write(contents)
        size = _write_page(page_file(folder), page)
    except BaseException:
        with contextlib.suppress(OSError):
            for path in added:
                path.unlink(missing_ok=True)
            for path in new_folders:
                path.rmdir()
        raise
    remove_partials(folder / PARTS_FOLDER)
    for path in (folder / PARTS_FOLDER).iterdir():
        if path not in beside and _is_ours(path):
            delete(path)
    return size + sum(map(len, beside.values()))


def _write_lessons(folder: Path, pages: Mapping[str, str]) -> int:
    size = sum(_write_page(folder / name, text) for name, text in pages.items())
    for path in (folder / LESSONS_FOLDER).rglob("*.html"):
        is_left_over = path.is_file() and path.relative_to(folder).as_posix() not in pages
        if is_left_over and _is_sealed(path.read_bytes()) and _is_lesson(path):
            delete(path)
    return size


def _is_lesson(page: Path) -> bool:
    """Someone may have published a laboratory of their own into that folder."""
    return b"window.evolariumRuntime" not in page.read_bytes()
