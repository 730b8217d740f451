"""Checks where a result is to go before the work is done."""

from collections.abc import Sequence
from pathlib import Path

from evolarium.errors import InputError
from evolarium.runs.folder import RunFolder
from evolarium.storage.files import expand_home


def checked_destination(given: str | Path, suffixes: Sequence[str], what: str) -> Path:
    path = expand_home(given)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{what} goes in a {' or '.join(suffixes)} file, and {path} is not one.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    folder = path.resolve().parent
    is_record = path.name == RunFolder(folder).provenance_file.name and RunFolder(folder).is_run
    if is_record or (
        folder.name in ("stats", "births", "deaths", "founders") and RunFolder(folder.parent).is_run
    ):
        raise InputError(f"{path} is where a run keeps its own records. Choose another place.")
    return path
