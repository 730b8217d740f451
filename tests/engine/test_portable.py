import numpy as np
import pytest

from evolarium.compiler.kernels import kernel
from evolarium.engine.portable import atan2, cos, exp, log, sin, tanh

ANGLES = np.linspace(-50, 50, 2001)


@pytest.mark.parametrize(
    ("ours", "platform", "inputs"),
    [
        (sin, np.sin, ANGLES),
        (tanh, np.tanh, ANGLES),
        (cos, np.cos, ANGLES),
        (exp, np.exp, np.linspace(-30, 700, 2001)),
        (log, np.log, np.geomspace(1e-300, 1e300, 2001)),
        (log, np.log, np.linspace(0.5, 2, 2001)),
    ],
)
def test_close_to_the_platform(ours, platform, inputs):
    np.testing.assert_allclose(ours(inputs), platform(inputs), rtol=1e-12, atol=1e-13)


def test_atan2_in_every_quadrant_and_on_the_axes():
    y, x = np.meshgrid(np.arange(-9.0, 10), np.arange(-9.0, 10))
    np.testing.assert_allclose(atan2(y, x), np.arctan2(y, x), atol=1e-14)


@kernel
def all_six(x):
    return sin(x), cos(x), exp(x), log(abs(x) + 0.1), atan2(x, 3.0 - x), tanh(x)


def test_kernels_and_numpy_agree_to_the_bit():
    in_numpy = np.array(all_six.py_func(ANGLES)).T
    assert [list(all_six(x)) for x in ANGLES.tolist()] == in_numpy.tolist()
