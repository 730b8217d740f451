"""The paired test of two treatments, on plain arrays."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evolarium.arrays import Array
from evolarium.significance import SIGNIFICANCE, Interval, mean_interval, reaching_zero

MOST_EXACT_PAIRS = 32
_RESAMPLES = 9999
_HALVINGS = 20


class PairedTest(NamedTuple):
    pairs: int
    difference: float | None
    """The mean of b less a. None with no pairs."""
    interval: list[float] | None
    """95%, and clear of 0 just where `p` is 0.05 or less. None with fewer than two pairs."""
    p: float


def paired_test(a: ArrayLike, b: ArrayLike) -> PairedTest:
    """Two-sided: how often swapping within pairs gives a difference as large. A NaN leaves its pair out."""
    differences = np.asarray(b, float) - np.asarray(a, float)
    differences = differences[np.isfinite(differences)]
    if not (pairs := len(differences)):
        return PairedTest(0, None, None, 1.0)
    p = _permutation_p(differences)
    interval = list(_interval(differences, p)) if pairs > 1 else None
    return PairedTest(pairs, float(differences.mean()), interval, p)


def _interval(differences: Array, p: float) -> Interval:
    """Student's t. Where that and the swaps disagree about 0, the swaps decide, since they assume less."""
    low, high = mean_interval(differences.tolist())
    if p > SIGNIFICANCE:
        return reaching_zero((low, high))
    if low > 0 or high < 0:
        return low, high
    least = _least_difference(differences)
    return (least, high) if differences.mean() > 0 else (low, least)


def _least_difference(differences: Array) -> float:
    """The true difference nearest to 0 that the swaps do not rule out."""
    ruled_out, possible = 0.0, float(differences.mean())
    for _ in range(_HALVINGS):
        middle = (ruled_out + possible) / 2
        if _permutation_p(differences - middle) <= SIGNIFICANCE:
            ruled_out = middle
        else:
            possible = middle
    return possible


def pairs_needed(comparisons: int) -> int:
    """With fewer, nothing can be shown: even the real swap and its mirror are too many."""
    return math.ceil(math.log2(2 * comparisons / SIGNIFICANCE))


def _permutation_p(differences: Array) -> float:
    # A sum that equals the real one but for rounding is as large.
    large = abs(differences.sum()) - 1e-12 * np.abs(differences).sum()
    if large <= 0:
        return 1.0
    if len(differences) > MOST_EXACT_PAIRS:
        generator = np.random.Generator(np.random.Philox(0))
        swaps = (generator.integers(2, size=len(differences)) * 2 - 1 for _ in range(_RESAMPLES))
        return (1 + sum(bool(abs(signs @ differences) >= large) for signs in swaps)) / (1 + _RESAMPLES)
    # Every way to swap is a way for each half, and half of the large sums are negative.
    first, second = (np.sort(_signed_sums(half)) for half in np.array_split(differences, 2))
    reaching = len(second) - np.searchsorted(second, large - first)
    return float(2 * reaching.sum() / (len(first) * len(second)))


def _signed_sums(values: Array) -> Array:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums - value, sums + value])
    return sums
