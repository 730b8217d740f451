"""Calling a kernel from Python, with each kind of argument."""

import copy
import pickle
import sys

import numpy as np
import pytest
from support.toy import Dots, Toy, ToyParams

from evolarium import kit


@kit.kernel
def doubled(x):
    return x + x


@kit.kernel
def summary(values):
    total = 0.0
    for value in values.flat:
        total += value
    return total, values.ndim, values.itemsize


@kit.kernel
def clear(values):
    for position in range(len(values)):
        values[position] = 0


@kit.kernel
def first_x(things, offset):
    if not len(things):
        raise IndexError("There are none.")
    return things.x[0] + offset


@kit.kernel
def width_of(group):
    return group.width


class Wide(kit.Population):
    before = kit.Column(np.int64)
    x = kit.Column(np.float64)


class Box(kit.Group):
    height: float = 1.0
    width: float = 2.0


class Flat(kit.Group):
    width: int = 3


def holding(kind, *x):
    things = kind("things", None)
    Toy(ToyParams(), 0).add(things, len(x), x=x)
    return things


def test_numbers_keep_their_types():
    given = (2, 2.25, True, np.float32(0.5), np.int64(-3), -(2**61))
    for _ in range(3):
        results = [doubled(value) for value in given]
        assert results == [4, 4.5, 2, 1, -6, -(2**62)]
        assert list(map(type, results)) == [int, float, int, float, int, int]
    with pytest.raises((OverflowError, ValueError)):
        doubled(2**70)


def test_arrays_keep_their_type_shape_and_strides():
    table = np.arange(12.0).reshape(3, 4)
    unaligned = np.zeros(25, np.uint8)[1:].view(np.float64)
    arrays = (table[0], table, table[:, 1], table.T, table[1].astype(np.int64), table[1] > 5, unaligned)
    for values in 2 * arrays:
        assert summary(values) == (values.sum(), values.ndim, values.itemsize)


def test_a_read_only_array_is_never_written_to():
    values = np.ones(3)
    clear(values.copy())
    values.flags.writeable = False
    with pytest.raises(Exception, match="readonly"):
        clear(values)
    assert values.all()


def test_records_keep_their_layouts():
    dots, wide = holding(Dots, 1.5), holding(Wide, 7.25)
    for _ in range(3):
        assert [first_x(dots, 1), first_x(wide, 1), first_x(dots, 0.5)] == [2.5, 8.25, 2]
        assert [width_of(Box()), width_of(Flat()), width_of(Box(width=9))] == [2, 3, 9]


def test_keywords_wrong_counts_and_errors_come_through():
    dots = holding(Dots, 1.5)
    assert first_x(dots, 1) == first_x(dots, offset=1) == first_x(offset=1, things=dots)
    for arguments in ((dots,), (dots, 1, 2)):
        with pytest.raises(TypeError, match="arguments"):
            first_x(*arguments)
    with pytest.raises(IndexError, match="There are none"):
        first_x(holding(Dots), 1)


def test_calls_leak_no_references():
    dots, values = holding(Dots, 1.5), np.ones(3)
    watched = (dots, values, dots._record_address)

    def work():
        for _ in range(100):
            first_x(dots, 1), summary(values), doubled(2.5)
        return list(map(sys.getrefcount, watched))

    assert work() == work()


def test_a_kernel_is_pickled_and_copied_by_name():
    doubled(1)
    assert pickle.loads(pickle.dumps(doubled)) is copy.deepcopy(doubled) is doubled
