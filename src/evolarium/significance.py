"""How often chance does as well as what was seen, and how large an effect may be."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.student_t import critical_value, two_sided_p

SIGNIFICANCE = 0.05
Interval = tuple[float, float]


class GeneDrop(NamedTuple):
    """A real sample's score, and the scores of the same individuals under chance inheritance."""

    real: float
    neutral: Array


class Estimate(NamedTuple):
    """A mean, with what Student's t needs to know of its error."""

    mean: float
    standard_error: float
    degrees_of_freedom: float

    @classmethod
    def of(cls, groups: Sequence[Sequence[float]]) -> "Estimate":
        """The mean of the groups' means, by Welch's method. Each group has two or more values."""
        sizes = np.array([len(group) for group in groups])
        variances = np.array([np.var(group, ddof=1) for group in groups]) / sizes
        total = float(variances.sum())
        freedom = 1 / float(np.sum((variances / total) ** 2 / (sizes - 1))) if total else 1.0
        mean = float(np.mean([np.mean(group) for group in groups]))
        return cls(mean, math.sqrt(total) / len(groups), freedom)

    def interval(self) -> Interval:
        """95%."""
        margin = critical_value(SIGNIFICANCE, self.degrees_of_freedom) * self.standard_error
        return self.mean - margin, self.mean + margin

    def p(self) -> float:
        """Two-sided, against a true mean of 0."""
        if not self.standard_error:
            return float(self.mean == 0)
        return two_sided_p(self.mean / self.standard_error, self.degrees_of_freedom)


def mean_interval(values: Sequence[float]) -> Interval:
    """Student's 95% interval for the mean of two or more values."""
    return Estimate.of([values]).interval()


def spanning(intervals: Iterable[Interval]) -> Interval:
    """The shortest interval that holds them all."""
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


def reaching_zero(interval: Interval) -> Interval:
    """For a difference that is not shown. A wider interval covers the truth no less often."""
    return spanning([interval, (0.0, 0.0)])


def pooled_p(drops: Sequence[GeneDrop], higher_is_better: bool | None = True, resamples: int = 9999) -> float:
    """How often chance inheritance does at least as well as the real samples, with the run as the unit.

    For one run this counts its drops. For several, it compares the mean real score with means made by
    picking one score from each run, real or dropped. With `higher_is_better=None` it is two-sided: twice
    the lesser of the two.
    """
    if higher_is_better is None:
        return min(1.0, 2 * min(pooled_p(drops, side, resamples) for side in (True, False)))
    # Counting those that are not ahead lets no NaN count as a win for the real sample.
    return float(np.mean(~(_leads(drops, higher_is_better, resamples) > 0)))


def drop_interval(drops: Sequence[GeneDrop], below: float, above: float, resamples: int = 9999) -> Interval:
    """The effects that, once taken off the real scores, leave them an ordinary result of chance.

    Its lower end is over 0 just where `pooled_p` for a higher score is at most `below`. Its upper end is
    under 0 just where that for a lower score is at most `above`.
    """

    def least_lead(is_higher: bool, tail: float) -> float:
        leads = np.sort(_leads(drops, is_higher, resamples))
        return float(leads[math.floor(round(tail * len(leads), 9))])

    return least_lead(True, below), -least_lead(False, above)


def _leads(drops: Sequence[GeneDrop], higher_is_better: bool, resamples: int) -> Array:
    """How far the real scores are ahead of each try of chance, in the runs where that try took a drop.

    The real scores count as one of the tries, and are never ahead of themselves.
    """
    sign = 1.0 if higher_is_better else -1.0
    if len(drops) == 1:
        return np.append(sign * (drops[0].real - drops[0].neutral), -np.inf)
    generator = np.random.Generator(np.random.Philox(0))
    total, dropped = np.zeros(resamples), np.zeros(resamples)
    for real, neutral in drops:
        picks = generator.integers(len(neutral) + 1, size=resamples)
        total += sign * (real - np.append(neutral, real)[picks])
        dropped += picks < len(neutral)
    leads = np.divide(total, dropped, out=np.full(resamples, -np.inf), where=dropped > 0)
    return np.append(leads, -np.inf)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(1.0, round(p, 12)) for p in adjusted.tolist()]
