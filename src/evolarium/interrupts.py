"""Lets Ctrl-C take effect between two ticks, where the world is whole and can be saved."""

import _thread
import atexit
import ctypes
import logging
import math
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]
_ECHO_SECONDS = 0.5
"""`make`, `timeout` and their like pass on a signal that the terminal has delivered already."""
_SILENT_SECONDS = 1.0
"""How long stopping may take before the wait is explained."""
_CONSOLE_CLOSES = 2
"""Windows' CTRL_CLOSE_EVENT. Higher numbers are logging off and shutting down, and lower ones are keys."""
_LAST_SECONDS = 60
_console_handlers: list[object] = []
"""Windows holds no reference to them."""


class Interruption:
    def __init__(self) -> None:
        self.requested = False
        self.heard_at = -math.inf

    def hear(self) -> bool:
        """Note a signal. Returns False for a mere echo of the last."""
        last, self.heard_at, self.requested = self.heard_at, time.monotonic(), True
        return self.heard_at - last > _ECHO_SECONDS


command = Interruption()
"""Whether the command line's process has been told to stop, whatever became of the `KeyboardInterrupt`."""


class _Stop(KeyboardInterrupt):
    """Once a plain one has crossed an `exec`, as in many imports, Python dies of it even if it is caught."""


def _stop(*_: Any) -> None:
    if command.hear():
        raise _Stop


def take_signals() -> None:
    """For the command line: every signal to stop raises `KeyboardInterrupt`."""
    for number in _SIGNALS:
        if number == signal.SIGINT or signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _stop)
            atexit.register(signal.signal, number, signal.SIG_IGN)
    _take_console_events()
    report = sys.unraisablehook

    def raise_again(lost: Any) -> None:
        # Python drops an exception in a finaliser or a callback from C, and the compiler has many.
        if isinstance(lost.exc_value, KeyboardInterrupt):
            command.heard_at = -math.inf
            again = threading.Timer(0.01, _thread.interrupt_main)
            again.daemon = True
            again.start()
        elif not command.requested:  # Half-built objects of the compiler fail in their finalisers.
            report(lost)

    sys.unraisablehook = raise_again


def _take_console_events() -> None:
    if sys.platform == "win32":
        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(_on_console_event)
        _console_handlers.append(handler)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)


def _on_console_event(event: int) -> bool:
    """Windows ends the process as soon as this returns, so it waits while the main thread saves and exits."""
    if event < _CONSOLE_CLOSES:
        return False
    if not command.requested:
        _thread.interrupt_main()
    time.sleep(_LAST_SECONDS)
    return True


def _explain_wait() -> None:
    logging.getLogger("evolarium").warning(
        "Stopping as soon as this tick is over, which takes a while if it has to compile. "
        "Ctrl-C again stops at once, and keeps only the last save."
    )


@contextmanager
def deferred_interrupts() -> Iterator[Interruption]:
    """Turn signals to stop into a flag to poll, and raise `KeyboardInterrupt` on leaving.

    A second one raises at once. Signals that the program handles or ignores itself are left alone.
    """
    interruption = Interruption()
    explanation = threading.Timer(_SILENT_SECONDS, _explain_wait)
    explanation.daemon = True

    def note(*_: Any) -> None:
        is_second = interruption.requested
        if interruption.hear() and is_second:
            raise _Stop
        if not is_second:
            explanation.start()

    taken = {}
    try:
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                if (handler := signal.getsignal(number)) in (signal.default_int_handler, _stop):
                    taken[number] = handler
                    signal.signal(number, note)
        yield interruption
    finally:
        explanation.cancel()
        if interruption.requested and _stop in taken.values():
            command.hear()
        for number, handler in taken.items():
            signal.signal(number, handler)
    if interruption.requested:
        raise KeyboardInterrupt
