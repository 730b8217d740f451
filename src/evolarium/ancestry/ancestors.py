"""Picks a few individuals' ancestors out of a record of births that need not fit in memory."""

from collections.abc import Iterable

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.organisms import NOBODY
from evolarium.storage.chunked_table import Columns, row_count


class AncestorSearch:
    """Looks for some individuals, their ancestors, and everybody with no parents."""

    def __init__(self, ids: Array) -> None:
        self._wanted = np.unique(ids)

    def among(self, births: Columns) -> Array:
        """Which of these births are theirs. Give it one stretch after another, newest first."""
        kept: Array = np.isin(births["id"], self._wanted) | (births["parent"] == NOBODY)
        if not row_count(births):
            return kept
        oldest, parents = births["id"][0], (births["parent"], births["other_parent"])
        first, second = (
            np.where(named < oldest, NOBODY, births["id"].searchsorted(named)) for named in parents
        )
        mark_ancestors(first, second, kept)
        wanted = np.concatenate([self._wanted, *(named[kept] for named in parents)])
        self._wanted = np.unique(wanted[wanted < oldest])
        return kept


def is_among(ids: Array, rising: Array) -> Array:
    """As `np.isin`, and quicker for a long list that is in order."""
    if not len(rising):
        return np.zeros(len(ids), np.bool_)
    found: Array = rising[rising.searchsorted(ids).clip(max=len(rising) - 1)] == ids
    return found


def named_in(births: Iterable[Columns]) -> Array:
    """The ids of these births and of their parents, in order."""
    named = [np.empty(0, np.int64)]
    for part in births:
        named.append(part["id"].copy())
        named += [part[label][~is_among(part[label], part["id"])] for label in ("parent", "other_parent")]
    return np.sort(np.concatenate(named))


def youngest_lacking(births: Columns, ids: Array) -> int:
    """The highest id that is among `ids` or is a parent, and has no row. -1 if there is none."""
    named = (ids, births["parent"], births["other_parent"])
    return max(int(some[~is_among(some, births["id"])].max(initial=NOBODY)) for some in named)


@kernel
def mark_ancestors(parent: Array, other_parent: Array, marked: Array) -> None:
    """Parents are earlier rows, or -1."""
    for row in range(len(marked) - 1, -1, -1):
        if marked[row] and parent[row] != NOBODY:
            marked[parent[row]] = True
        if marked[row] and other_parent[row] != NOBODY:
            marked[other_parent[row]] = True
