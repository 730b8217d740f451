"""Passes the package's warnings on to the page."""

import logging
from collections.abc import Callable


def show_warnings(show: Callable[[str], object]) -> Callable[[], None]:
    """Returns a function that ends that."""

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show(record.getMessage())

    log, handler = logging.getLogger("evolarium"), Notices(logging.WARNING)
    log.addHandler(handler)
    return lambda: log.removeHandler(handler)
