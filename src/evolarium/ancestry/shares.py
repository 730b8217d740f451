"""Each founder's expected share of a species' genes, over time. A child of two has half from each."""

from typing import NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.pedigree import Pedigree
from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.organisms import NOBODY
from evolarium.plugins.registry import WorldType

MOST_LIVES = 10_000_000
"""A chart of a longer pedigree starts later, so that it fits in memory."""


class FounderShares(NamedTuple):
    ticks: Array
    founders: Array
    """The ids of the founders that have mattered most, by falling share today."""
    shares: Array
    """(founders, ticks). What a column lacks of 1 is the other founders'. NaN while nobody is alive."""
    surviving: int
    """How many founders have living descendants, or are alive themselves."""
    total: int


def founder_shares(
    pedigree: Pedigree, world_type: WorldType, species: str, until: int, *, most: int = 8, points: int = 200
) -> FounderShares:
    """The shares up to tick `until`, where the pedigree ends. It takes a few passes over the births."""
    lineage = Lineage.of(pedigree, world_type, species)
    ticks = np.unique(np.linspace(pedigree.start_tick, until, points).round().astype(np.int64))
    # An individual counts at the points from `enters` up to, but not at, `leaves`.
    enters = np.searchsorted(ticks, lineage.tick)
    leaves = np.where(lineage.died == NOBODY, len(ticks), np.searchsorted(ticks, lineage.died))

    def alive_at_each_point(weights: Array | None) -> Array:
        changes = np.bincount(enters, weights, len(ticks) + 1) - np.bincount(leaves, weights, len(ticks) + 1)
        return np.cumsum(changes)[:-1]

    population = alive_at_each_point(None)
    one_share = np.divide(1.0, population, out=np.zeros(len(ticks)), where=population > 0)
    so_far = np.concatenate([[0], np.cumsum(one_share)]) / len(ticks)
    today, on_average = np.where(leaves == len(ticks), one_share[-1], 0.0), so_far[leaves] - so_far[enters]
    for weights in (today, on_average):
        _credit_parents(lineage.parent, lineage.other_parent, weights)
    founders = np.flatnonzero(lineage.parent == NOBODY)
    chosen = founders[np.argsort(-(today + on_average)[founders], kind="stable")[:most]]
    chosen = chosen[np.argsort(-today[chosen], kind="stable")]
    shares = np.empty((len(chosen), len(ticks)))
    for number, founder in enumerate(chosen):
        carried = np.zeros(len(lineage))
        carried[founder] = 1
        _hand_down(lineage.parent, lineage.other_parent, carried)
        shares[number] = np.where(
            population > 0, (alive_at_each_point(carried) * one_share).clip(0, 1), np.nan
        )
    surviving = int(np.count_nonzero(today[founders]))
    return FounderShares(ticks, lineage.id[chosen], shares, surviving, len(founders))


def largest_share(lineage: Lineage, rows: Array) -> float:
    """The largest expected share that any one founder has in the genes of these rows."""
    weights = np.bincount(rows, minlength=len(lineage)) / len(rows)
    _credit_parents(lineage.parent, lineage.other_parent, weights)
    return float(weights[lineage.parent == NOBODY].max())


@kernel
def _credit_parents(parent: Array, other_parent: Array, weights: Array) -> None:
    """Add each row's weight to its ancestors', in proportion to the genes that it has from them."""
    for row in range(len(weights) - 1, -1, -1):
        if other_parent[row] != NOBODY:
            weights[parent[row]] += weights[row] / 2
            weights[other_parent[row]] += weights[row] / 2
        elif parent[row] != NOBODY:
            weights[parent[row]] += weights[row]


@kernel
def _hand_down(parent: Array, other_parent: Array, carried: Array) -> None:
    for row in range(len(carried)):
        if other_parent[row] != NOBODY:
            carried[row] = (carried[parent[row]] + carried[other_parent[row]]) / 2
        elif parent[row] != NOBODY:
            carried[row] = carried[parent[row]]
