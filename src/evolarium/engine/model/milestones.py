"""Milestones: moments in a run's story, each a condition on its statistics."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from evolarium.arrays import Array


class Stretches:
    """Statistics over stretches of rows, each from one of `firsts` to one of `lasts`, both included.

    A column that the statistics lack is NaN, for which no comparison holds.
    """

    def __init__(self, columns: Mapping[str, Array], firsts: Array, lasts: Array) -> None:
        self._columns, self._firsts, self._lasts = columns, firsts, lasts
        self.missing: set[str] = set()
        """The columns that were asked for in vain."""

    def __len__(self) -> int:
        return len(self._lasts)

    def __contains__(self, column: str) -> bool:
        return column in self._columns

    def __getitem__(self, column: str) -> Array:
        """The column's mean over each stretch."""
        # `reduceat` sums from each edge to the next, so every other sum is that of a stretch.
        edges = np.column_stack([self._firsts, self._lasts + 1]).ravel()
        sums = np.add.reduceat(np.append(self._values(column), 0.0), edges)[::2]
        return np.asarray(sums / (self._lasts + 1 - self._firsts))

    def rate(self, column: str) -> Array:
        """How much a running total rose, for each tick of each stretch."""
        return np.asarray(self._rise(column) / self._rise("tick"))

    def _rise(self, column: str) -> Array:
        values = self._values(column)
        return np.asarray(values[self._lasts] - values[self._firsts])

    def _values(self, column: str) -> Array:
        if column in self._columns:
            return self._columns[column]
        self.missing.add(column)
        return np.full(len(self._columns["tick"]), np.nan)


@dataclass(frozen=True)
class Milestone:
    """Something to tell when it first happens in a run, such as "Tetras are schooling"."""

    text: str
    when: Callable[[Stretches, Stretches], Array]
    """`when(now, start)` says for which stretches of `now` it holds. `start` is the run's first stretch."""
    span: int = 0
    """The ticks in a stretch. With 0, each row of statistics is one."""

    def holds(self, now: Stretches, start: Stretches) -> Array:
        """For each stretch of `now`. Nothing holds that rests on a column which the statistics lack."""
        with np.errstate(divide="ignore", invalid="ignore"):
            answers = np.asarray(self.when(now, start), bool)
        return np.broadcast_to(answers & (not now.missing), len(now))
