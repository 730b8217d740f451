"""Results go to standard output; progress, notices and errors to standard error."""

import contextlib
import json
import logging
import sys
from collections.abc import Callable, Iterator
from typing import Any, TextIO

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


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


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
        task = bar.add_task(label, total=total, completed=done)
        yield lambda done, total=None: bar.update(task, completed=done, total=total)
