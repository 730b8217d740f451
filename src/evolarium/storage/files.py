"""Writes, moves and deletes files so that a crash cannot leave one half done."""

import contextlib
import errno
import itertools
import os
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from evolarium.errors import EvolariumError, InputError

if sys.platform != "win32" and sys.platform != "emscripten":
    import fcntl

PARTIAL_SUFFIX = ".partial"
_BAD_NAME = {errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EINVAL, errno.ELOOP}
_ADVICE = {
    errno.ENOSPC: " Free some space, then try again.",
    errno.EDQUOT: " Free some space, then try again.",
    errno.EACCES: " Use a folder that you may write to.",
    errno.EROFS: " Use a folder that you may write to.",
    errno.ENOLCK: " Use a folder on a local disk.",
    errno.ENOTSUP: " Use a folder on a local disk.",
}


_IN_USE = (
    "Another program has it open, such as a spreadsheet, a virus scanner or a sync client, "
    "or it is protected. Close it there, then try again."
)
LOCK_NAME = ".lock"


def write_failure(path: Path, error: OSError) -> EvolariumError:
    """An `InputError` if no disk would take that name."""
    number = error.errno or 0
    reason = "A file stands where a folder must be" if number == errno.EEXIST else error.strerror or error
    error_type = InputError if number in _BAD_NAME else EvolariumError
    return error_type(f"Cannot write {path}: {reason}.{_ADVICE.get(number, '')}")


@contextlib.contextmanager
def writing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write, sync, rename: `path` holds either all that it did before or all that is new.

    What is not `durable` is not synced, and so may be lost with the power.
    """
    if not path.name or "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a name for a file.")
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
            _sync_folder(path.parent.parent)
        with partial.open("wb") as file:
            with contextlib.suppress(OSError):  # Not every file system has locks.
                _lock(file)
            yield file
            file.flush()
            if durable:
                sync(file)
            if sys.platform == "win32":  # It renames no open file. Elsewhere the lock must last until then.
                file.close()
            _retry_while_in_use(path, lambda: partial.replace(path))
        if durable:
            _sync_folder(path.parent)
    except OSError as error:
        raise write_failure(path, error) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
    if sys.platform == "darwin":  # There fsync stops at the drive's own cache.
        with contextlib.suppress(OSError):
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)


def _lock(file: BinaryIO) -> None:
    """Raises `OSError` if another process is writing the file. Windows will not delete such a one anyway.

    On an SMB share, only the descriptor that holds the lock may write.
    """
    if sys.platform != "win32" and sys.platform != "emscripten":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def remove_partials(folder: Path) -> None:
    """Delete what killed processes were writing in a folder."""
    for partial in folder.glob(f".{'[0-9a-f]' * 32}{PARTIAL_SUFFIX}"):
        with contextlib.suppress(OSError):
            found = partial.stat()
            if found.st_size or time.time() - found.st_mtime > 0.5:  # Or its writer may not hold it yet.
                with partial.open("r+b") as file:
                    _lock(file)
                partial.unlink()


def _retry_while_in_use(path: Path, action: Callable[[], object]) -> None:
    """Windows will not move, replace or delete `path` while another program has it, or a file in it, open."""
    for pause in (0.01, 0.05, 0.2, 1):
        try:
            action()
        except PermissionError:
            time.sleep(pause)
        else:
            return
    try:
        action()
    except PermissionError as error:
        if not os.access(path.parent, os.W_OK):
            raise
        raise EvolariumError(f"Cannot change {path}. {_IN_USE}") from error


def rename(source: Path, target: Path) -> None:
    """Move a file or a folder to a name that is free."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _retry_while_in_use(source, lambda: source.rename(target))
    except OSError as error:
        raise write_failure(target, error) from error


def delete(path: Path) -> None:
    try:
        _retry_while_in_use(path, lambda: path.unlink(missing_ok=True))
    except OSError as error:
        raise write_failure(path, error) from error


def set_aside(path: Path, reason: str = "damaged") -> Path:
    """Give a file a name under which nothing reads, replaces or deletes it."""
    numbers = itertools.chain([""], itertools.count(2))
    names = (path.with_name(f"{path.name}.{reason}{number}") for number in numbers)
    kept = next(name for name in names if not name.exists())
    rename(path, kept)
    return kept


def _sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder, and need not.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_text(path: Path, text: str, *, durable: bool = True) -> None:
    with writing(path, durable=durable) as file:
        file.write(text.encode())


def require_writable(folder: Path, destination: Path | None = None) -> None:
    """To be asked before any work is done for a folder, which need not exist yet and is not made.

    The error names `destination`, or else the folder.
    """
    nearest = next((path for path in (folder, *folder.parents) if os.path.lexists(path)), folder)
    # Permissions alone do not tell, on Windows or a network share.
    trial = nearest / f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}"
    try:
        trial.touch()
        trial.unlink(missing_ok=True)
    except OSError as error:
        raise write_failure(destination or folder, error) from None
