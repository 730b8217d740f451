"""The births and deaths that a world has seen since a run last collected them."""

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.genome import Operator
from evolarium.engine.model.organisms import NOBODY
from evolarium.engine.model.population import View
from evolarium.engine.phases import ArrayRef, IntegerRef, note_move

BIRTH_COLUMNS = ("id", "tick", "species", "operator", "parent", "other_parent", "mating")
"""`species` counts in the order of declaration. `mating` is the id of a crossover's first child, which
twins share; for an import it is the row of the species' imported genomes; otherwise it is -1."""
DEATH_COLUMNS = ("id", "tick")
_ID, _TICK, _SPECIES, _OPERATOR, _PARENT, _OTHER_PARENT, MATING = range(len(BIRTH_COLUMNS))
_AMPLE_ROWS = 2**18
"""A run collects its logs at about this length. They grow to it in few steps, since each is a whole copy."""


class Log:
    """Rows of int64 that grow at the end."""

    def __init__(self, width: int) -> None:
        self._rows = np.empty((1024, width), np.int64)
        self.count = IntegerRef()
        self.buffer = ArrayRef(lambda: self._rows)
        """The rows with all the room after them."""

    def __len__(self) -> int:
        return self.count.value

    @property
    def rows(self) -> Array:
        return self._rows[: len(self)]

    def reserve(self, more: int) -> Array:
        """Make room for more rows, and give the whole buffer."""
        if len(self) + more > len(self._rows):
            rows = len(self) + more
            larger = np.empty((max(2 * rows, min(16 * rows, _AMPLE_ROWS)), self._rows.shape[1]), np.int64)
            larger[: len(self)] = self.rows
            self._rows = larger
            note_move()
        return self._rows

    def clear(self) -> None:
        self.count.value = 0


_CROSSOVER = int(Operator.CROSSOVER)


@kernel
def list_parents(
    family: View, listed: Array, partners: Array, stride: int, count: int, litter: int, next_id: int,
    buffer: Array, log: Array, logged: int,
) -> int:  # fmt: skip
    """Fill in a `BirthBuffer.family`. Gives the number of young, or 0 to leave them to Python.

    `partners` is `listed` itself for one parent, and for pairs that stand two by two, at a `stride` of 2.
    """
    young = count // stride * litter
    if young > min(family.capacity - len(family), buffer.shape[1], len(log) - logged):
        return 0
    if count > len(family) or count % stride:
        return 0
    for mating in range(count // stride):
        parent, other = listed[stride * mating], partners[stride * mating + stride - 1]
        if not (0 <= parent < len(family) and 0 <= other < len(family)):
            return 0
        eldest = mating * litter
        for child in range(np.uint64(eldest), np.uint64(eldest + litter)):
            buffer[0, child], buffer[1, child] = parent, other
            buffer[2, child], buffer[3, child] = next_id + np.int64(child), next_id + eldest
            parent, other = other, parent
    return young


@kernel
def record_births(
    family: View, count: int, tick: int, operator: int, litter: int, parents: Array, others: Array,
    log: Array, logged: int,
) -> int:  # fmt: skip
    """Fill in the family columns of the last `count` rows, and log them.

    Newcomers have no `parents`, and only a crossover has `others`. Its children come `litter` to a mating.
    """
    for birth in range(count):
        # Without signs, indexing is much quicker.
        row, entry = np.uint64(len(family) - count + birth), log[np.uint64(logged + birth)]
        family.born[row] = tick
        if len(parents):
            parent = np.uint64(parents[birth])
            family.parent[row], family.generation[row] = family.id[parent], family.generation[parent] + 1
            family.young[parent] += 1
            if len(family.handed_down):
                family.handed_down[row] = family.handed_down[parent]
            if len(others):
                other = np.uint64(others[birth])
                family.other_parent[row] = family.id[other]
                family.generation[row] = max(family.generation[row], family.generation[other] + 1)
                family.young[other] += other != parent
        entry[_ID], entry[_TICK], entry[_SPECIES], entry[_OPERATOR] = (
            family.id[row],
            tick,
            family.number,
            operator,
        )
        entry[_PARENT], entry[_OTHER_PARENT] = family.parent[row], family.other_parent[row]
        entry[MATING] = family.id[np.int64(row) - birth % litter] if operator == _CROSSOVER else NOBODY
    return count


@kernel
def record_deaths(family: View, rows: Array, tick: int, log: Array, logged: int) -> int:
    """Gives their number, or 0 if Python has to see to them: the log is full, or they are the last."""
    if len(rows) > len(log) - logged:
        return 0
    for death in range(len(rows)):
        entry = log[np.uint64(logged + death)]
        entry[_ID], entry[_TICK] = family.id[np.uint64(rows[death])], tick
    return len(rows) if len(rows) < len(family) else 0
