"""A run's checkpoints, in memory or in files, and which of them to give up as it grows."""

import bisect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evolarium.storage.archive import Archive, DamagedError, read_archive, read_header

MAX_CHECKPOINTS = 100


class Checkpoints(dict[int, Archive | Path]):
    """By tick. Files are read when needed, by when another run may have taken their folder's name."""

    is_same_folder: Callable[[], bool] | None = None

    def up_to(self, tick: int) -> "Checkpoints":
        earlier = Checkpoints({saved: stored for saved, stored in self.items() if saved <= tick})
        earlier.is_same_folder = self.is_same_folder
        return earlier

    def read(self, tick: int) -> Archive:
        stored = self[tick]
        return read_archive(self._own(stored)) if isinstance(stored, Path) else stored

    def header(self, tick: int) -> dict[str, Any]:
        stored = self[tick]
        return read_header(self._own(stored)) if isinstance(stored, Path) else stored.header

    def _own(self, file: Path) -> Path:
        if self.is_same_folder and not self.is_same_folder():
            raise DamagedError(f"{file.parents[1]} no longer holds the run that was loaded from it.")
        return file

    def thin(self, budget: float, whole_since: Callable[[], int]) -> list[Path]:
        """Keep to the budget. Returns the files that are no longer wanted.

        `whole_since` gives the tick from which the pedigree is whole.
        """
        sizes, unwanted, since = {tick: _size(stored) for tick, stored in self.items()}, [], None
        while len(sizes) > MAX_CHECKPOINTS or sum(sizes.values()) > budget:
            since = whole_since() if since is None else since
            if (tick := _least_missed(sorted(sizes), since)) is None:
                break
            del sizes[tick]
            unwanted.append(self.pop(tick))
        return [stored for stored in unwanted if isinstance(stored, Path)]


def _size(stored: Archive | Path) -> int:
    return (stored.stat().st_size if stored.exists() else 0) if isinstance(stored, Path) else stored.size


def _least_missed(ticks: list[int], whole_since: int) -> int | None:
    """The checkpoint that leaves the smallest gap for its age.

    The first and the newest two stay, and so does the one that a verdict would start from.
    """

    def gap_for_age(position: int) -> float:
        return (ticks[position + 1] - ticks[position - 1]) / (ticks[-1] - ticks[position])

    anchor = bisect.bisect_left(ticks, whole_since)
    spare = [position for position in range(1, len(ticks) - 2) if position != anchor]
    return ticks[min(spare, key=gap_for_age)] if spare else None
