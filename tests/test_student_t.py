import math

import pytest
from scipy.special import stdtr, stdtrit

from evolarium.student_t import critical_value, two_sided_p

FREEDOMS = [1, 1.37, 2, 3, 7.5, 19, 59.9, 60, 499, 10_000]


@pytest.mark.parametrize("freedom", FREEDOMS)
def test_it_agrees_with_scipy(freedom):
    for t in (1e-3, 0.3, 1, 1.7, 1.75, 2.5, 8, 30):
        expected = 2 * stdtr(freedom, -t)
        assert (
            two_sided_p(t, freedom) == two_sided_p(-t, freedom) == pytest.approx(expected, rel=1e-11, abs=0)
        )
    for p in (0.5, 0.05, 0.001):
        assert critical_value(p, freedom) == pytest.approx(stdtrit(freedom, 1 - p / 2), rel=1e-10)


def test_the_ends():
    assert [two_sided_p(t, 5) for t in (0, 1e-200, 1e150, 1e200, math.inf)] == [1, 1, 0, 0, 0]
    assert math.isnan(two_sided_p(math.nan, 5)) and math.isnan(critical_value(0.05, math.nan))
