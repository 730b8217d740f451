"""Checks where a result is to go before the work is done, and clears what a killed command left there."""

from collections.abc import Sequence
from pathlib import Path

from evolarium.errors import InputError
from evolarium.runs.layout import require_no_record
from evolarium.shell import expand_home
from evolarium.storage.files import remove_partials, require_writable, write_failure
from evolarium.sweeps.folder import SweepFolder


def checked_destination(given: str | Path, suffixes: Sequence[str], what: str) -> Path:
    path = expand_home(given)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{what} goes in a {' or '.join(suffixes)} file, and {path} is not one.")
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a name for a file.")
    require_writable(path.parent, path)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
    except OSError as error:  # such as a name that is too long
        raise write_failure(path, error) from None
    require_no_record(path)
    file = path.resolve()
    sweep = SweepFolder(file.parent)
    if sweep.is_sweep and file in (sweep.plan_file, sweep.csv_file, sweep.parquet_file):
        raise InputError(f"{path} is where a sweep keeps its own records. Choose another place.")
    remove_partials(path.parent)
    return path
