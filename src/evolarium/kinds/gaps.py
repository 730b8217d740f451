"""Finds where a group falls in two along one trait."""

import numpy as np

from evolarium.arrays import Array

_BINS_TO_A_DIFFERENCE = 8
_MOST_BINS = 512
_THIN = 0.45
"""Those who lie in a gap, as a share of the lesser group at most."""


def widest_gaps(traits: Array, groups: Array, count: int, fewest: int) -> dict[int, Array]:
    """For each of `count` groups that falls in two, a mask of all rows that is true for its lesser part.

    `traits` is (traits, rows). Two parts have `fewest` members each or more, means that are 1 or more apart,
    and few within an eighth of the cut. It counts in whole numbers, so every CPU agrees.
    """
    bins = np.floor((traits - traits.min(axis=1, keepdims=True)) * _BINS_TO_A_DIFFERENCE)
    bins = np.minimum(bins, _MOST_BINS - 1).astype(np.int64)
    width = int(bins.max()) + 2
    cells = (groups * len(traits) + np.arange(len(traits))[:, None]) * width + bins
    tallies = np.bincount(cells.ravel(), minlength=count * len(traits) * width).reshape(count, -1, width)
    numbers, sums = tallies.cumsum(axis=2), (tallies * np.arange(width)).cumsum(axis=2)
    below, above = numbers[..., :-1], numbers[..., -1:] - numbers[..., :-1]
    lesser, between = np.minimum(below, above), tallies[..., :-1] + tallies[..., 1:]
    apart = (sums[..., -1:] - sums[..., :-1]) / np.maximum(above, 1) - sums[..., :-1] / np.maximum(below, 1)
    is_gap = (lesser >= fewest) & (between <= _THIN * lesser) & (apart >= _BINS_TO_A_DIFFERENCE)
    parts = {}
    for group in np.flatnonzero(is_gap.any(axis=(1, 2))).tolist():
        clearness = np.where(is_gap[group], lesser[group] / (1 + between[group]), 0)
        trait, cut = divmod(int(clearness.argmax()), width - 1)
        is_lower = below[group, trait, cut] < above[group, trait, cut]
        parts[group] = (groups == group) & ((bins[trait] <= cut) == is_lower)
    return parts
