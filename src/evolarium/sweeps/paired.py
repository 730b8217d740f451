"""The paired test of two treatments, on plain arrays."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evolarium.arrays import Array
from evolarium.significance import mean_interval
from evolarium.studies.verdicts import SIGNIFICANCE

MOST_EXACT_PAIRS = 32
_RESAMPLES = 9999


class PairedTest(NamedTuple):
    pairs: int
    difference: float | None
    """The mean of b less a. None with no pairs."""
    interval: list[float] | None
    """95%, by Student's t. None with fewer than two pairs."""
    p: float


def paired_test(a: ArrayLike, b: ArrayLike) -> PairedTest:
    """Two-sided: how often swapping within pairs gives a difference as large. A NaN leaves its pair out."""
    differences = np.asarray(b, float) - np.asarray(a, float)
    differences = differences[np.isfinite(differences)]
    if not (pairs := len(differences)):
        return PairedTest(0, None, None, 1.0)
    interval = list(mean_interval(differences.tolist())) if pairs > 1 else None
    return PairedTest(pairs, float(differences.mean()), interval, _permutation_p(differences))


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
