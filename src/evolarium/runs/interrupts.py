"""Lets Ctrl-C take effect between two ticks, where the world is whole and can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Interruption:
    requested = False


@contextmanager
def deferred_interrupts() -> Iterator[Interruption]:
    """Turn SIGINT and SIGTERM into a flag to poll, and raise `KeyboardInterrupt` on leaving.

    A second signal raises at once. Signals that the program handles or ignores itself are left alone.
    """
    interruption = Interruption()

    def note(*_: Any) -> None:
        if interruption.requested:
            raise KeyboardInterrupt
        interruption.requested = True

    taken = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) is signal.default_int_handler:
                taken[number] = signal.signal(number, note)
    try:
        yield interruption
    finally:
        for number, handler in taken.items():
            signal.signal(number, handler)
    if interruption.requested:
        raise KeyboardInterrupt
