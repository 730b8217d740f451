"""A run's checkpoints, in memory or in files, and which of them to give up as it grows."""

import bisect
import contextlib
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from evolarium.arrays import Array
from evolarium.errors import InputError
from evolarium.runs.snapshot import STATE
from evolarium.storage.archive import Archive, DamagedError
from evolarium.storage.chunked_table import TableFiles

MAX_CHECKPOINTS = 100
_LAST_TO_DIE = ".last_to_die.id"


def _species(arrays: Mapping[str, Array]) -> list[str]:
    """How the names of each species' arrays begin."""
    names = (name for name in arrays if name.startswith(STATE))
    return [name.removesuffix(_LAST_TO_DIE) for name in names if name.endswith(_LAST_TO_DIE)]


def gene_pool_ids(arrays: Mapping[str, Array]) -> Array:
    """All in a checkpoint who may yet have young: the living, and the last of a species that has none."""
    pools = [np.empty(0, np.int64)]
    for species in _species(arrays):
        living = arrays[f"{species}.id"]
        pools.append(living if len(living) else arrays[species + _LAST_TO_DIE])
    return np.concatenate(pools)


class HistoryFiles(Protocol):
    """The files that hold a run's history. `folder.RunHandle` gives those of a run's folder."""

    def table(self, name: str, columns: Collection[str]) -> TableFiles: ...

    def checkpoint_ticks(self) -> list[int]: ...

    def checkpoint_file(self, tick: int) -> Path: ...

    def read_checkpoint(self, tick: int) -> Archive: ...

    def checkpoint_header(self, tick: int) -> dict[str, Any]: ...


class Checkpoints(dict[int, Archive | HistoryFiles]):
    """By tick, each in memory or else the files that have it."""

    def up_to(self, tick: int) -> "Checkpoints":
        return Checkpoints({saved: stored for saved, stored in self.items() if saved <= tick})

    def read(self, tick: int) -> Archive:
        stored = self[tick]
        return stored if isinstance(stored, Archive) else stored.read_checkpoint(tick)

    def header(self, tick: int) -> dict[str, Any]:
        stored = self[tick]
        return stored.header if isinstance(stored, Archive) else stored.checkpoint_header(tick)

    def _size(self, tick: int) -> int:
        if isinstance(stored := self[tick], Archive):
            return stored.size
        with contextlib.suppress(OSError, DamagedError):
            return stored.checkpoint_file(tick).stat().st_size
        return 0

    def gene_pools(self, ticks: Iterable[int]) -> list[Array]:
        pools = []
        for tick in ticks:
            with contextlib.suppress(InputError):
                pools.append(gene_pool_ids(self.read(tick).arrays))
        return pools

    def counters(self, tick: int) -> dict[str, int]:
        """Where the tables of births and deaths end at a checkpoint. -1 if it cannot be read."""
        try:
            arrays = self.read(tick).arrays
        except InputError:
            return {"births": -1, "deaths": -1}
        deaths = sum(int(arrays[f"{species}.counts"][1]) for species in _species(arrays))
        return {"births": int(arrays[f"{STATE}next_id"]), "deaths": deaths}

    def since(self, starts: Mapping[str, int]) -> list[int]:
        """The ticks of those whose counters have reached `starts`, in order."""

        def has_reached(tick: int) -> bool:
            reached = self.counters(tick)
            return all(reached[name] >= start for name, start in starts.items())

        ticks = sorted(self)
        return ticks[bisect.bisect_left(ticks, True, key=has_reached) :] if any(starts.values()) else ticks

    def thin(self, budget: float, needed: Callable[[], Collection[int]]) -> list[int]:
        """Keep to the budget, but for those that are `needed`. Returns the ticks of those that went."""
        sizes, unwanted, spared = {tick: self._size(tick) for tick in self}, [], None
        while len(sizes) > MAX_CHECKPOINTS or sum(sizes.values()) > budget:
            spared = needed() if spared is None else spared
            if (tick := _least_missed(sorted(sizes), spared)) is None:
                break
            del sizes[tick], self[tick]
            unwanted.append(tick)
        return unwanted


def _least_missed(ticks: list[int], spared: Collection[int]) -> int | None:
    """The checkpoint that leaves the smallest gap for its age. The first and the newest two stay."""

    def gap_for_age(position: int) -> float:
        return (ticks[position + 1] - ticks[position - 1]) / (ticks[-1] - ticks[position])

    spare = [position for position in range(1, len(ticks) - 2) if ticks[position] not in spared]
    return ticks[min(spare, key=gap_for_age)] if spare else None
