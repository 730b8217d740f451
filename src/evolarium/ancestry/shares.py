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


class _Census:
    """Who of a lineage is alive at some evenly spaced ticks."""

    def __init__(self, lineage: Lineage, first: int, last: int, points: int) -> None:
        self.ticks = np.unique(np.linspace(first, last, points).round().astype(np.int64))
        # An individual counts at the points from `enters` up to, but not at, `leaves`.
        self.enters = np.searchsorted(self.ticks, lineage.tick)
        self.leaves = np.where(
            lineage.died == NOBODY, len(self.ticks), np.searchsorted(self.ticks, lineage.died)
        )
        self.population = self._total(None)

    def _total(self, weights: Array | None) -> Array:
        come, gone = (
            np.bincount(points, weights, len(self.ticks) + 1) for points in (self.enters, self.leaves)
        )
        return np.cumsum(come - gone)[:-1]

    def share(self, weights: Array) -> Array:
        """Their mean over the living, at each tick. NaN while nobody is alive."""
        shares = (self._total(weights) / np.maximum(1, self.population)).clip(0, 1)
        return np.where(self.population > 0, shares, np.nan)


def _carried(lineage: Lineage, founders: Array) -> Array:
    """For each row, the expected share of its genes that comes from these."""
    carried = np.zeros(len(lineage))
    carried[founders] = 1
    _hand_down(lineage.parent, lineage.other_parent, carried)
    return carried


def share_of_group(
    lineage: Lineage, rows: Array, until: int, points: int = 200
) -> tuple[Array, Array, Array]:
    """For some who arrived together: ticks from then on, their share at each, and their living heirs."""
    census, carried = _Census(lineage, int(lineage.tick[rows[0]]), until, points), _carried(lineage, rows)
    return census.ticks, census.share(carried), lineage.id[(carried > 0) & (lineage.died == NOBODY)]


def founder_shares(
    pedigree: Pedigree, world_type: WorldType, species: str, until: int, *, most: int = 8, points: int = 200
) -> FounderShares:
    """The shares up to tick `until`, where the pedigree ends. It takes a few passes over the births."""
    lineage = Lineage.of(pedigree, world_type, species)
    census = _Census(lineage, pedigree.start_tick, until, points)
    ticks, enters, leaves, population = census.ticks, census.enters, census.leaves, census.population
    one_share = np.divide(1.0, population, out=np.zeros(len(ticks)), where=population > 0)
    so_far = np.concatenate([[0], np.cumsum(one_share)]) / len(ticks)
    today, on_average = np.where(leaves == len(ticks), one_share[-1], 0.0), so_far[leaves] - so_far[enters]
    for weights in (today, on_average):
        _credit_parents(lineage.parent, lineage.other_parent, weights)
    founders = np.flatnonzero(lineage.parent == NOBODY)
    chosen = founders[np.argsort(-(today + on_average)[founders], kind="stable")[:most]]
    chosen = chosen[np.argsort(-today[chosen], kind="stable")]
    shares = np.array([census.share(_carried(lineage, founder)) for founder in chosen]).reshape(
        -1, len(ticks)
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
