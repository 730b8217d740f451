"""How often chance does as well as what was seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array


class GeneDrop(NamedTuple):
    """A real sample's score, and the scores of the same individuals under chance inheritance."""

    real: float
    neutral: Array


def pooled_p(drops: Sequence[GeneDrop], higher_is_better: bool | None = True, resamples: int = 9999) -> float:
    """How often chance inheritance does at least as well as the real samples, with the run as the unit.

    For one run this counts its drops. For several, it compares the mean real score with means made by
    picking one score from each run, real or dropped. With `higher_is_better=None` it is two-sided: twice
    the lesser of the two.
    """
    if higher_is_better is None:
        return min(1.0, 2 * min(pooled_p(drops, side, resamples) for side in (True, False)))
    sign = 1.0 if higher_is_better else -1.0
    gains = [sign * (np.append(drop.neutral, drop.real) - drop.real) for drop in drops]
    # Counting those that do not fall short lets no NaN count as a win for the real sample.
    if len(gains) == 1:
        return float(np.mean(~(gains[0] < 0)))
    generator = np.random.Generator(np.random.Philox(0))
    picked = np.sum([gain[generator.integers(len(gain), size=resamples)] for gain in gains], axis=0)
    return float(1 + np.count_nonzero(~(picked < 0))) / (1 + resamples)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Student's 95% interval for the mean of two or more values."""
    from scipy.special import stdtrit

    margin = stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(len(values))
    return float(np.mean(values) - margin), float(np.mean(values) + margin)
