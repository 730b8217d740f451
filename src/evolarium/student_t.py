"""Student's t distribution, with the same bits on every CPU and in a published page.

It uses only `+ - * /`, square roots and the portable `exp` and `log`.
"""

import math
from functools import lru_cache

from evolarium.engine.portable import exp, log

_MOST_TERMS = 10_000
_SMALLEST = 1e-300
_STIRLING_FROM = 30
"""From here on, five terms of Stirling's series reach the last digit."""
_STIRLING_TERMS = (1 / 8, -1 / 192, 1 / 640, -17 / 14336, 31 / 18432)


def two_sided_p(t: float, freedom: float) -> float:
    """The chance of a value as far from 0 as `t`: the regularised incomplete beta function."""
    ratio, half = t * t / freedom, freedom / 2
    if math.isnan(ratio):
        return math.nan
    if ratio in (0, math.inf):
        return float(ratio == 0)
    inside, outside = 1 / (1 + ratio), ratio / (1 + ratio)
    front = _power_of_inverse(ratio, half) * math.sqrt(outside) / _beta_with_half(half)
    if inside < (half + 1) / (half + 2.5):  # Each fraction converges quickly on one side.
        return front * _continued_fraction(half, 0.5, inside) / half
    return 1 - 2 * front * _continued_fraction(0.5, half, outside)


@lru_cache(maxsize=1024)
def critical_value(p: float, freedom: float) -> float:
    """The `t` whose `two_sided_p` is `p`. The tail is convex, so Newton's steps from 0 never overshoot."""
    if math.isnan(freedom):
        return math.nan
    t, peak = 0.0, 1 / (math.sqrt(freedom) * _beta_with_half(freedom / 2))
    while True:
        density = peak * _power_of_inverse(t * t / freedom, (freedom + 1) / 2)
        step = (two_sided_p(t, freedom) - p) / (2 * density)
        t += step
        if step <= 1e-12 * t:
            return t


def _power_of_inverse(ratio: float, power: float) -> float:
    """(1 + ratio) to the power of -`power`. The last factor gives back what the sum has rounded away."""
    total = 1 + ratio
    logarithm = ratio if total == 1 else float(log(total)) * (ratio / (total - 1))
    return float(exp(-power * logarithm))


def _beta_with_half(a: float) -> float:
    """B(a, 1/2), which is √π Γ(a) / Γ(a + 1/2)."""
    factor = 1.0
    while a < _STIRLING_FROM:
        factor *= (a + 0.5) / a
        a += 1
    series = 0.0
    for term in reversed(_STIRLING_TERMS):
        series = series / (a * a) + term
    return factor * math.sqrt(math.pi / a) * float(exp(series / a))


def _continued_fraction(a: float, b: float, x: float) -> float:
    """That of the incomplete beta function, by Lentz's method."""
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1) or _SMALLEST)
    value = lower
    for m in range(1, _MOST_TERMS):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for numerator in (even, odd):
            upper = 1 + numerator / upper or _SMALLEST
            lower = 1 / (1 + numerator * lower or _SMALLEST)
            value *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return value
