"""Thin commands over the Python API. All that is slow to import waits until Ctrl-C is in hand."""

import contextlib
import errno
import gc
import io
import logging
import os
import sys
from importlib import import_module

from evolarium import interrupts
from evolarium.cli import output
from evolarium.errors import EvolariumError, InputError
from evolarium.startup import hasten_start

_COMMAND_MODULES = (
    "watch",
    "classroom",
    "running",
    "evidence",
    "recording",
    "publishing",
    "sweeping",
    "authoring",
    "catalogue",
)

DONE, FAILED, WRONG_INPUT, INTERRUPTED = 0, 1, 2, 130


def main() -> None:
    interrupts.take_signals()
    hasten_start()
    # Arrow's own allocator keeps what it has freed, so a long run's memory would creep up.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Not every console has ×, or the letters of a file's name.
            stream.reconfigure(errors="backslashreplace")
    status = execute(sys.argv[1:])
    gc.freeze()  # Sweeping up the compiler's objects would hold up the exit by a third of a second.
    sys.exit(status)


def execute(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    notices = output.NoticeHandler()
    logging.getLogger("evolarium").addHandler(notices)
    try:
        status = _dispatch(arguments)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as error:
        # An import or a compilation that is broken off fails in all sorts of ways.
        is_broken_off = interrupts.command.requested and not isinstance(error, EvolariumError)
        status = INTERRUPTED if is_broken_off else _report(error)
    finally:
        logging.getLogger("evolarium").removeHandler(notices)
    if status == INTERRUPTED:
        output.tell("Interrupted.")
    return status


def _dispatch(arguments: list[str]) -> int:
    from evolarium.cli.app import app
    from evolarium.cli.options import refuse_repeats

    for module in _COMMAND_MODULES:
        import_module(f"evolarium.cli.{module}")
    refuse_repeats(arguments)
    status = DONE
    try:
        with output.json_only() if "--json" in arguments else contextlib.nullcontext():
            app.narrowed_to(arguments)(arguments, prog_name="evolarium")
    except SystemExit as finished:
        if isinstance(finished.code, int):
            status = finished.code
        elif finished.code:
            status = FAILED
    except OSError as error:
        if not output.reader_has_left(error):
            raise
        status = FAILED  # As Typer has it where a closed pipe goes by its own name.
    output.flush()
    return status


def _report(error: Exception) -> int:
    """A traceback is left for faults of Evolarium's own."""
    from evolarium.plugins.user_errors import blame, blame_unplaced

    error = blame(error) or blame_unplaced(error) or error
    if isinstance(error, OSError) and error.strerror:
        error_type = InputError if error.errno == errno.ENAMETOOLONG else EvolariumError
        error = error_type(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}.")
    if isinstance(error, MemoryError):
        error = EvolariumError("There is not enough memory. Use a smaller scale, or close other programs.")
    if not isinstance(error, EvolariumError | OSError):
        raise error
    output.tell(f"Error: {error}")
    return WRONG_INPUT if isinstance(error, InputError) else FAILED
