"""Results go to standard output; progress, notices and errors to standard error."""

import contextlib
import errno
import json
import logging
import os
import stat
import sys
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from evolarium.errors import EvolariumError

_json_streams: list[TextIO] = []


@contextlib.contextmanager
def json_only() -> Iterator[None]:
    """Keep standard output for one JSON document, even if a user's world prints."""
    _json_streams.append(sys.stdout)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        _json_streams.pop()


def print_json(document: Any) -> None:
    print(json.dumps(document, allow_nan=False), file=_json_streams[-1] if _json_streams else sys.stdout)


def print_document(document: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(document)
    else:
        print(document)


def tell(message: str) -> None:
    with contextlib.suppress(OSError):  # A closed terminal or a full log must not keep a run from saving.
        print(message, file=sys.stderr, flush=True)


def flush() -> None:
    """Find out now, and not as Python exits, whether the results could be written."""
    try:
        sys.stdout.flush()
    except OSError as error:
        has_left = reader_has_left(error)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not has_left:
            raise EvolariumError(f"Cannot write the output: {error.strerror}.") from None


def reader_has_left(error: OSError) -> bool:
    """As in `evolarium … | head`. Windows calls a closed pipe an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


class NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"Warning: {record.getMessage()}")


@contextlib.contextmanager
def progress_bar(label: str, total: float, done: float = 0, unit: str = "") -> Iterator[Callable[..., None]]:
    """Yields `update(done, total=None)`. The bar shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total=None: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn(unit),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total, completed=int(done))
        yield lambda done, total=None: bar.update(task, completed=done, total=total)
