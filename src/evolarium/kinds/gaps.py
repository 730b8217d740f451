"""Finds where a group falls in two along one trait."""

from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array

_BINS_TO_A_DIFFERENCE = 8
_MOST_BINS = 512
_THIN = 0.45
"""Those who lie in a gap, as a share of the lesser group at most."""
_FEWEST_MATINGS, _ISOLATED = 30, 50
"""Each side of a cut needs so many matings, of which fewer than one in so many may cross it."""


class Couples(NamedTuple):
    """Matings in which both parents were of one group."""

    traits: Array
    """(traits, matings, 2)"""
    groups: Array


class Cut(NamedTuple):
    trait: int
    origin: float
    last_bin: int
    """Of the lower side."""
    is_lower_the_lesser: bool

    def on_lesser_side(self, traits: Array) -> Array:
        """A mask, from (traits, any)."""
        is_lower = np.floor((traits[self.trait] - self.origin) * _BINS_TO_A_DIFFERENCE) <= self.last_bin
        return is_lower == self.is_lower_the_lesser  # type: ignore[no-any-return]


def widest_gaps(
    traits: Array, groups: Array, count: int, fewest: int, couples: Couples | None = None
) -> dict[int, Cut]:
    """For each of `count` groups that falls in two, the cut between its parts.

    `traits` is (traits, rows). Two parts have `fewest` members each or more, means that are 1 or more apart,
    and few within an eighth of the cut. Given `couples`, hardly any of those may cross it either.
    It counts in whole numbers, so every CPU agrees.
    """
    origins = traits.min(axis=1, keepdims=True)
    bins = _bins(traits - origins, _MOST_BINS)
    width = int(bins.max()) + 2
    tallies = _tallies(bins, groups, count, width)
    numbers, sums = tallies.cumsum(axis=2), (tallies * np.arange(width)).cumsum(axis=2)
    below, above = numbers[..., :-1], numbers[..., -1:] - numbers[..., :-1]
    lesser, between = np.minimum(below, above), tallies[..., :-1] + tallies[..., 1:]
    apart = (sums[..., -1:] - sums[..., :-1]) / np.maximum(above, 1) - sums[..., :-1] / np.maximum(below, 1)
    is_gap = (lesser >= fewest) & (between <= _THIN * lesser) & (apart >= _BINS_TO_A_DIFFERENCE)
    if couples is not None:
        is_gap &= _is_isolating(
            _bins(couples.traits - origins[..., None], width), couples.groups, count, width
        )
    cuts = {}
    for group in np.flatnonzero(is_gap.any(axis=(1, 2))).tolist():
        clearness = np.where(is_gap[group], lesser[group] / (1 + between[group]), 0)
        trait, cut = divmod(int(clearness.argmax()), width - 1)
        cuts[group] = Cut(trait, origins[trait, 0], cut, below[group, trait, cut] < above[group, trait, cut])
    return cuts


def _bins(offsets: Array, count: int) -> Array:
    return np.floor(offsets * _BINS_TO_A_DIFFERENCE).clip(0, count - 1).astype(np.int64)  # type: ignore[no-any-return]


def _tallies(bins: Array, groups: Array, count: int, width: int) -> Array:
    """(groups, traits, bins)"""
    cells = (groups * len(bins) + np.arange(len(bins))[:, None]) * width + bins
    tallies = np.bincount(cells.ravel(), minlength=count * len(bins) * width)
    return tallies.reshape(count, -1, width).astype(np.int64)


def _is_isolating(bins: Array, groups: Array, count: int, width: int) -> Array:
    """For each group, trait and cut. A mating that crosses counts for both sides."""
    one_below, both_below = (
        _tallies(partner, groups, count, width).cumsum(axis=2)
        for partner in (bins.min(axis=2), bins.max(axis=2))
    )
    one_above = both_below[..., -1:] - both_below
    fewer = np.minimum(one_below, one_above)
    return ((fewer >= _FEWEST_MATINGS) & (_ISOLATED * (one_below - both_below) < fewer))[..., :-1]  # type: ignore[no-any-return]
