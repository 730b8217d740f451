"""Thin commands over the Python API."""

import contextlib
import logging
import os
import signal
import sys
from importlib import import_module

from evolarium.cli import output
from evolarium.cli.app import app
from evolarium.engine.errors import EvolariumError, InputError

_COMMAND_MODULES = ("watch", "running", "catalogue")
for _module in _COMMAND_MODULES:
    import_module(f"evolarium.cli.{_module}")

INTERRUPTED = 130


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # BLAS is never used for long, and starting its threads delays every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.exit(execute(sys.argv[1:]))


def execute(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    notices = output.NoticeHandler()
    logging.getLogger("evolarium").addHandler(notices)
    try:
        with output.json_only() if "--json" in arguments else contextlib.nullcontext():
            app(arguments, prog_name="evolarium")
    except SystemExit as finished:
        return int(finished.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (EvolariumError, OSError, MemoryError) as error:
        output.tell(f"Error: {str(error) or 'There is not enough memory.'}")
        return 2 if isinstance(error, InputError) else 1
    finally:
        logging.getLogger("evolarium").removeHandler(notices)
    return 0
