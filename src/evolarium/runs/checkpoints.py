"""A run's checkpoints, in memory or in files, and which of them to give up as it grows."""

import bisect
import contextlib
from collections.abc import Callable
from typing import Any

from evolarium.runs.home import Home
from evolarium.storage.archive import Archive, DamagedError

MAX_CHECKPOINTS = 100


class Checkpoints(dict[int, Archive | Home]):
    """By tick, each itself or the folder that has it."""

    def up_to(self, tick: int) -> "Checkpoints":
        return Checkpoints({saved: stored for saved, stored in self.items() if saved <= tick})

    def read(self, tick: int) -> Archive:
        stored = self[tick]
        return stored.read_checkpoint(tick) if isinstance(stored, Home) else stored

    def header(self, tick: int) -> dict[str, Any]:
        stored = self[tick]
        return stored.checkpoint_header(tick) if isinstance(stored, Home) else stored.header

    def _size(self, tick: int) -> int:
        if isinstance(stored := self[tick], Archive):
            return stored.size
        with contextlib.suppress(OSError, DamagedError):
            return stored.checkpoint_file(tick).stat().st_size
        return 0

    def thin(self, budget: float, whole_since: Callable[[], int]) -> list[int]:
        """Keep to the budget. Returns the ticks that are no longer wanted.

        `whole_since` gives the tick from which the pedigree is whole.
        """
        sizes, unwanted, since = {tick: self._size(tick) for tick in self}, [], None
        while len(sizes) > MAX_CHECKPOINTS or sum(sizes.values()) > budget:
            since = whole_since() if since is None else since
            if (tick := _least_missed(sorted(sizes), since)) is None:
                break
            del sizes[tick], self[tick]
            unwanted.append(tick)
        return unwanted


def _least_missed(ticks: list[int], whole_since: int) -> int | None:
    """The checkpoint that leaves the smallest gap for its age.

    The first and the newest two stay, and so does the one that a verdict would start from.
    """

    def gap_for_age(position: int) -> float:
        return (ticks[position + 1] - ticks[position - 1]) / (ticks[-1] - ticks[position])

    anchor = bisect.bisect_left(ticks, whole_since)
    spare = [position for position in range(1, len(ticks) - 2) if position != anchor]
    return ticks[min(spare, key=gap_for_age)] if spare else None
