"""Finds out whether a folder can be written to, before any work is done for it."""

import os
import uuid
from pathlib import Path

from evolarium.storage.files import PARTIAL_SUFFIX, write_failure


def require_writable(folder: Path, destination: Path | None = None) -> None:
    """The folder need not exist yet, and is not made. The error names `destination`, or else the folder."""
    nearest = next((path for path in (folder, *folder.parents) if os.path.lexists(path)), folder)
    # Permissions alone do not tell, on Windows or a network share.
    trial = nearest / f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}"
    try:
        trial.touch()
        trial.unlink(missing_ok=True)
    except OSError as error:
        raise write_failure(destination or folder, error) from None
