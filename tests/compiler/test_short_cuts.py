"""Kernels are compiled with less work than Numba does, and must mean just what they would mean to Numba."""

import itertools
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from evolarium import kit


def both(function):
    return kit.kernel(function), numba.njit(error_model="numpy")(function)


def extremes(a, b):
    return min(a, b), max(a, b), max(a, 1), min(a, b, 2), int(b), a**2


@pytest.mark.parametrize(
    ("lefts", "rights"),
    [
        (np.array([-0.0, 0.0, np.nan, 2.1], np.float32), np.array([-0.0, 0.0, -3.7], np.float32)),
        (np.array([3, 2**64 - 1], np.uint64), np.array([-1, 7], np.int8)),
        (np.array([-2, 5], np.int32), np.array([-2.5, 0.1], np.float32)),
    ],
)
def test_min_max_and_int_keep_their_types_and_their_ties(lefts, rights):
    ours, numbas = both(extremes)
    for pair in itertools.product(lefts, rights):
        assert repr(ours(*pair)) == repr(numbas(*pair))
    assert ours.nopython_signatures == numbas.nopython_signatures


def shuffle(table, flags, row):
    table[row, np.uint8(200), -1] = table[-row, 1, np.int8(-2)] + 0.75
    table[0][1][0] += table[1, 2][row]
    table[1, 0] = 9
    flags[-1] = not flags[row]
    flags[0] = row
    return table[row, np.uint8(200), -1], flags[-1]


@pytest.mark.parametrize("order", ["C", "F"])
def test_indices_pick_the_same_items(order):
    outcomes = []
    for function in both(shuffle):
        table, flags = (
            np.arange(3 * 201 * 4, dtype=np.int16).reshape(3, 201, 4).copy(order),
            np.zeros(4, bool),
        )
        outcomes.append((function(table, flags, 2), table.tolist(), flags.tolist()))
    assert outcomes[0] == outcomes[1]


def wander(steps):
    a, b, total = 0, 1, 0
    while True:
        a, b = b, a + b
        if a % 3 == 0:
            last = a / 2
            continue
        for inner in range(a % 5):
            if inner == 3:
                break
            total += inner
        else:
            total += 0.5
        if a > steps:
            return total, last, b


def with_an_inner_function(steps):
    def twice(number):
        return 2 * number + steps

    return twice(3)


@kit.helper
def evens(stop):
    for number in range(stop):
        if number % 2 == 0:
            yield number


def with_a_generator(steps):
    total = 0
    for number in evens(steps):
        total += number
    return total


@pytest.mark.parametrize("function", [wander, with_an_inner_function, with_a_generator])
def test_the_flow_of_control_is_pythons(function):
    compiled = kit.kernel(function)
    assert [compiled(steps) for steps in (4, 50, 1000)] == [function(steps) for steps in (4, 50, 1000)]


OUT_OF_BOUNDS = """
import numpy as np
from evolarium import kit

@kit.kernel
def copy(table, source, target):
    table[1, target] = table[0, source]

for places in ((-3, 2), (3, 0), (-4, 0), (0, 3)):
    try:
        print(copy(np.zeros((2, 3)), *places))
    except IndexError:
        print("refused")
"""


def test_bounds_are_checked_on_each_axis_when_that_is_asked_for():
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    said = subprocess.check_output([sys.executable, "-c", OUT_OF_BOUNDS], env=environment, text=True)
    assert said.split() == ["None", "refused", "refused", "refused"]
