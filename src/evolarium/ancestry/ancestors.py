"""Picks a few individuals' ancestors out of a record of births that need not fit in memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.organisms import NOBODY
from evolarium.storage.chunked_table import Columns


def ancestral_births(newest_first: Iterable[Columns], ids: Array) -> Iterator[Columns]:
    """Of each stretch of births, those of `ids`, of their ancestors, and of everybody with no parents."""
    wanted = np.unique(ids)
    for births in newest_first:
        oldest = births["id"][0]
        kept = np.isin(births["id"], wanted) | (births["parent"] == NOBODY)
        parents = births["parent"], births["other_parent"]
        first, second = (
            np.where(named < oldest, NOBODY, births["id"].searchsorted(named)) for named in parents
        )
        mark_ancestors(first, second, kept)
        wanted = np.concatenate([wanted, *(named[kept] for named in parents)])
        wanted = np.unique(wanted[wanted < oldest])
        yield {name: column[kept] for name, column in births.items()}


@kernel
def mark_ancestors(parent: Array, other_parent: Array, marked: Array) -> None:
    """Parents are earlier rows, or -1."""
    for row in range(len(marked) - 1, -1, -1):
        if marked[row] and parent[row] != NOBODY:
            marked[parent[row]] = True
        if marked[row] and other_parent[row] != NOBODY:
            marked[other_parent[row]] = True
