"""`sin`, `cos`, `exp`, `log`, `tanh` and `atan2` that give the same bits on every CPU.

The platform's own differ in the last digit, which is enough to part two worlds. These use only
`+ - * /` and square roots. They take numbers or NumPy arrays, and work in kernels.
"""

import math
from typing import Any

import numpy as np

from evolarium.compiler.intrinsics import split_exponent, times_power_of_two
from evolarium.compiler.kernels import helper

_LN2 = 0.6931471805599453
_SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(11)))
_EXP_SERIES = tuple(1 / math.factorial(n) for n in reversed(range(14)))
_ATANH_SERIES = tuple(1 / (2 * n + 1) for n in reversed(range(11)))


@helper
def _polynomial(coefficients: tuple[float, ...], x: Any) -> Any:
    value = x * coefficients[0] + coefficients[1]
    for position in range(2, len(coefficients)):
        value = value * x + coefficients[position]
    return value


@helper
def _sine_of_half_turns(half_turns: Any) -> Any:
    nearest = np.floor(half_turns + 0.5)
    angle = (half_turns - nearest) * math.pi
    sign = 1.0 - 2.0 * (nearest - 2.0 * np.floor(nearest * 0.5))
    return sign * angle * _polynomial(_SINE_SERIES, angle * angle)


@helper
def sin(radians: Any) -> Any:
    return _sine_of_half_turns(radians * (1 / math.pi))


@helper
def cos(radians: Any) -> Any:
    return _sine_of_half_turns(radians * (1 / math.pi) + 0.5)


@helper
def exp(x: Any) -> Any:
    bounded = np.minimum(np.maximum(x * np.float64(1), -800.0), 800.0)
    doublings = np.floor(bounded / _LN2 + 0.5)
    return times_power_of_two(_polynomial(_EXP_SERIES, bounded - doublings * _LN2), doublings)


@helper
def log(x: Any) -> Any:
    """The natural logarithm of a positive number."""
    fraction, exponent = split_exponent(x * np.float64(1))
    is_small = 1.0 * (fraction < 0.7071067811865476)
    near_one = fraction * (1.0 + is_small)
    ratio = (near_one - 1.0) / (near_one + 1.0)
    return 2.0 * ratio * _polynomial(_ATANH_SERIES, ratio * ratio) + (exponent - is_small) * _LN2


@helper
def tanh(x: Any) -> Any:
    """From -1 to 1, within 1e-15."""
    fall = exp(-2.0 * abs(x))
    return np.sign(x) * ((1.0 - fall) / (1.0 + fall))


@helper
def atan2(y: Any, x: Any) -> Any:
    """The direction of (x, y) in radians, from -π to π."""
    rise, run = abs(y * np.float64(1)), abs(x * np.float64(1))
    slope = np.minimum(rise, run) / np.maximum(np.maximum(rise, run), 1e-300)
    for _ in range(2):  # Each pass halves the angle, so that the series is short.
        slope = slope / (1.0 + np.sqrt(1.0 + slope * slope))
    angle = 4.0 * slope * _polynomial(_ATANH_SERIES, -slope * slope)
    angle = angle + (rise > run) * (math.pi / 2 - 2.0 * angle)
    angle = angle + (x < 0) * (math.pi - 2.0 * angle)
    return angle * (1.0 - 2.0 * (y < 0))
