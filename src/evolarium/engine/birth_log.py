"""The births and deaths that a world has seen since a run last collected them."""

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.genome import Operator
from evolarium.engine.organisms import NOBODY, Organisms

BIRTH_COLUMNS = ("id", "tick", "species", "operator", "parent", "other_parent", "mating")
"""`species` counts in the order of declaration. `mating` is the id of a crossover's first child, which
twins share; for an import it is the row of the species' imported genomes; otherwise it is -1."""
DEATH_COLUMNS = ("id", "tick")
_ID, _TICK, _SPECIES, _OPERATOR, _PARENT, _OTHER_PARENT, MATING = range(len(BIRTH_COLUMNS))


class Log:
    """Rows of int64 that grow at the end."""

    def __init__(self, width: int) -> None:
        self._rows = np.empty((1024, width), np.int64)
        self._length = 0

    def __len__(self) -> int:
        return self._length

    @property
    def rows(self) -> Array:
        return self._rows[: self._length]

    def extend(self, count: int) -> Array:
        """New rows, for the caller to fill."""
        start, stop = self._length, self._length + count
        if stop > len(self._rows):
            larger = np.empty((2 * stop, self._rows.shape[1]), np.int64)
            larger[:start] = self._rows[:start]
            self._rows = larger
        self._length = stop
        return self._rows[start:stop]

    def clear(self) -> None:
        self._length = 0


@helper
def _record_parents(kind: Organisms, start: int, parents: Array, others: Array) -> None:
    """Fill in the family columns of the rows from `start` on. `others` is empty for single parents."""
    for birth in range(len(parents)):
        row, parent = start + birth, parents[birth]
        kind.parent[row] = kind.id[parent]
        kind.generation[row] = kind.generation[parent] + 1
        kind.young[parent] += 1
        if len(others):
            other = others[birth]
            kind.other_parent[row] = kind.id[other]
            kind.generation[row] = max(kind.generation[row], kind.generation[other] + 1)
            kind.young[other] += other != parent


_CROSSOVER = int(Operator.CROSSOVER)


@kernel
def record_births(
    kind: Organisms, tick: int, operator: int, brood: int, parents: Array, others: Array, log: Array
) -> None:
    """Log the last rows of `kind`. Children of a crossover come `brood` to a mating."""
    _record_parents(kind, len(kind) - len(log), parents, others)
    for birth in range(len(log)):
        row = len(kind) - len(log) + birth
        kind.born[row] = tick
        log[birth, _ID] = kind.id[row]
        log[birth, _TICK] = tick
        log[birth, _SPECIES] = kind._number
        log[birth, _OPERATOR] = operator
        log[birth, _PARENT] = kind.parent[row]
        log[birth, _OTHER_PARENT] = kind.other_parent[row]
        log[birth, MATING] = kind.id[row - birth % brood] if operator == _CROSSOVER else NOBODY
