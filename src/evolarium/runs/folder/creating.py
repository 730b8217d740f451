"""Finds room for a new run, and clears it again if the run cannot be made."""

import contextlib
import itertools
import shutil
from pathlib import Path

from evolarium.errors import InputError
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.layout import RUNS
from evolarium.runs.simulation import Simulation
from evolarium.storage.files import PARTIAL_SUFFIX, write_failure
from evolarium.storage.folder_lock import FolderGoneError, FolderLock


def new_folder(simulation: Simulation, root: Path = RUNS) -> Path:
    """A folder under `root` that no other run has taken."""
    stem = f"{simulation.world.name}-{simulation.seed}"
    try:
        root.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = root / (stem if number == 1 else f"{stem}-{number}")
            with contextlib.suppress(FileExistsError):
                path.mkdir()
                break
    except OSError as error:
        raise write_failure(root, error) from None
    return path


def require_unused(path: Path) -> None:
    folder = RunFolder(path)
    if folder.is_run:
        raise InputError(
            f"{path} already holds a run. Choose another --out, or go on with `evolarium resume`."
        )
    if not path.exists():
        return
    # A run killed before it wrote its settings leaves these, and the lock shows whose they are.
    leftovers = {folder.lock_file, folder.provenance_file, folder.events_file, folder.founders}
    entries = (
        {entry for entry in path.iterdir() if entry.suffix != PARTIAL_SUFFIX} if path.is_dir() else {path}
    )
    if entries and not (folder.lock_file in entries and entries <= leftovers):
        raise InputError(f"{path} exists and is not an empty folder. Choose another --out.")


def abandon(lock: FolderLock, was_there: bool) -> None:
    """Take away a run that could not be created. Its folder held nothing else."""
    with contextlib.suppress(OSError, FolderGoneError):
        folder = RunFolder(lock.path)
        for entry in set(folder.path.iterdir()) - {folder.lock_file}:
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        lock.release()
        folder.lock_file.unlink(missing_ok=True)
        if not was_there:
            folder.path.rmdir()
