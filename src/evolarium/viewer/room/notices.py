"""Passes the package's warnings on to the page."""

import logging
from collections.abc import Callable


def show_warnings(show: Callable[[str], object]) -> Callable[[], None]:
    """Returns a function that ends that."""

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if not hasattr(record, "is_change_of_rules"):  # The run's strip says that, and what to do.
                show(record.getMessage())

    log, handler = logging.getLogger("evolarium"), Notices(logging.WARNING)
    log.addHandler(handler)
    return lambda: log.removeHandler(handler)
