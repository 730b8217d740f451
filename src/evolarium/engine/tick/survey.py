"""Lists the kernels that a phase needs before any is compiled, so that several processes can share them."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from evolarium.compiler.backend import backend
from evolarium.compiler.interface import MOST_RESULTS, Entry, Wanted
from evolarium.engine.phases import Call
from evolarium.engine.tick import driver
from evolarium.engine.tick.plan import Plan


class _Survey(Plan):
    """A plan that is never carried out."""

    def __init__(self, root: Call) -> None:
        self.wanted: list[Wanted] = []
        super().__init__(root, compiled=True)

    def _entry_of(self, kernel: Any, argument_types: tuple[Hashable, ...], takes_rows: bool) -> Entry:
        self.wanted.append(Wanted(kernel, argument_types, takes_rows))
        return Entry(0, 0, MOST_RESULTS)


def kernels_for(root: Call) -> list[Wanted]:
    """In the order of their calls, and then the driver."""
    table, number = backend.type_of(np.empty((1, 1), np.int64)), backend.type_of(0)
    drive = Wanted(driver.drive, (table, number, number, number, table, number, number), False)
    return [*_Survey(root).wanted, drive]
