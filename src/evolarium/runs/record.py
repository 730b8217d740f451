"""What a run has on record, for checking a replay of it. Any difference counts, whatever its cause."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evolarium.engine.state import capture
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.kinds.classified import kinds_by_gene_flow
from evolarium.runs.checkpoints import Checkpoints
from evolarium.runs.events import Event
from evolarium.runs.snapshot import STATE
from evolarium.storage.archive import section
from evolarium.storage.chunked_table import ChunkedTable, Columns, row_count

log = logging.getLogger("evolarium")

_TOLERANCE = 1e-6
"""Statistics feed no state, so their last digits may differ between machines."""


class ReplayError(InputError):
    """A tick of a run cannot be made again as it happened."""


class Record:
    """Rows of statistics show a difference early. A checkpoint vouches for every tick that led to it."""

    def __init__(self, statistics: ChunkedTable, events: Sequence[Event], checkpoints: Checkpoints) -> None:
        self.statistics, self.events, self.checkpoints = statistics, events, checkpoints
        self.confirmed = -1
        """The replay is known to be the run up to this tick."""
        self.difference: str | None = None
        self._rows: Columns = {}

    def next_checkpoint(self, tick: int) -> int | None:
        return min((later for later in self.checkpoints if later > tick), default=None)

    def check_row(self, row: Mapping[str, float]) -> None:
        tick = row["tick"]
        if not row_count(self._rows) or self._rows["tick"][-1] < tick:
            self._rows = next(filter(row_count, self.statistics.parts(int(tick))), {})
        if not self._rows or self._rows["tick"][place := np.searchsorted(self._rows["tick"], tick)] != tick:
            return
        for name in (name for name in row if name in self._rows):
            # No value on record may only mean that the column is newer than the row.
            recorded = self._rows[name][place]
            if not math.isnan(recorded) and not math.isclose(
                row[name], recorded, rel_tol=_TOLERANCE, abs_tol=1e-9
            ):
                self.note(f"at tick {tick:,}, {name} is {row[name]:,.7g} where the run had {recorded:,.7g}")

    def check_state(self, world: World[Any], events: int) -> bool:
        """After so many events. Returns whether a checkpoint holds this very moment."""
        if world.tick not in self.checkpoints or world.tick <= self.confirmed:
            return False
        try:
            saved = self.checkpoints.read(world.tick)
        except InputError as error:
            log.warning(f"{error} The replay is checked against the next checkpoint.")
            del self.checkpoints[world.tick]
            return False
        if len(saved.header.get("events", ())) != events:
            return False
        recorded, state = section(saved.arrays, STATE), capture(world)
        # The first release found these kinds in another way. No rule reads them, so it is the same world.
        for name in kinds_by_gene_flow(state):
            del state[name]
        for name, values in state.items():
            if name in recorded and not np.array_equal(values, recorded[name], equal_nan=True):
                self.note(f"at tick {world.tick:,}, {name} is not what the run had")
        if self.difference is None:
            self.confirmed = world.tick
        return self.difference is None

    def note(self, difference: str) -> None:
        self.difference = self.difference or difference

    def require_same(self) -> None:
        if self.difference:
            raise ReplayError(
                f"The replay differs from the run: {self.difference}. The world's code, "
                "or a file that it reads, may have changed; `evolarium check` finds a world that does not "
                "repeat itself."
            )
