"""Shortens the start of a process that is Evolarium's own: a command, or a worker."""

import gc
import os
from typing import Any

_IMPORTED_OBJECTS = 150_000
"""About as many as it takes to import the engine and a world."""


def hasten_start() -> None:
    """Call it before anything heavy is imported."""
    # BLAS is never used for long, and starting its threads delays every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _spare_imports_from_collection()


def _spare_imports_from_collection() -> None:
    """What they make is there to stay, so the first collection waits for them, and then sets it aside."""
    usual = gc.get_threshold()

    def set_aside(*_: Any) -> None:
        gc.callbacks.remove(set_aside)
        gc.freeze()
        gc.set_threshold(*usual)

    gc.callbacks.append(set_aside)
    gc.set_threshold(_IMPORTED_OBJECTS)
