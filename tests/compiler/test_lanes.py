"""Compiled lanes against their plain NumPy meaning."""

import numpy as np
import pytest

from evolarium.compiler import lanes
from evolarium.compiler.kernels import kernel
from evolarium.engine.portable import sin


@kernel
def exercise(first, second, out):
    total, lowest, count, earliest = np.float32(0), np.float32(9), 0, 0
    held = lanes.scratch(16)
    for start in range(0, len(out), lanes.WIDTH):
        a, b = lanes.load(first, start), lanes.load(second, start)
        value = np.sqrt(abs(a * b - 0.1)) / (2 + abs(b)) + np.floor(-a) + sin(a) + lanes.index()
        value *= np.minimum(a, 0.5) - np.maximum(0.25, b)
        chosen = ((a > b) & ~(a >= 1)) | (b == 0) | ((a <= -1) & (a != b) & (b < 3))
        lanes.store(held, 0, np.where(chosen, value, lanes.full(-1)))
        lanes.store(out, start, lanes.load(held, 0))
        total += lanes.total(value) + value[3]
        lowest = min(lowest, lanes.lowest(value))
        count += lanes.count(chosen)
        earliest += lanes.first(chosen) + lanes.first(a > 99)
        for lane in lanes.each(chosen):
            total = total / np.float32(2) + value[lane]
        for _ in lanes.each(a > 99):
            count += 1000
    return total, lowest, count, earliest


@kernel
def add_up(values, start, out):
    lanes.store(out, 0, lanes.totals(values, start))


def test_sixteen_totals_at_once_match_single_ones_to_the_bit():
    values = np.random.default_rng(2).lognormal(0, 4, 300).astype(np.float32)
    for start in (0, 7, 50):
        compiled, plain = np.zeros((2, 16), np.float32)
        add_up(values, start, compiled)
        add_up.py_func(values, start, plain)
        assert compiled.tolist() == plain.tolist()


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.float64, bool])
def test_every_operation_matches_numpy_to_the_bit(dtype):
    generator = np.random.default_rng(1)
    for length in (1, 15, 16, 17, 100):
        first = generator.normal(size=length).astype(np.float32)
        second = np.round(generator.normal(size=length) * 3, 0 if dtype is bool else 3).astype(dtype)
        compiled, plain = np.full((2, length + 20), 7, np.float32)
        assert exercise(first, second, compiled[:length]) == exercise.py_func(first, second, plain[:length])
        assert compiled.tolist() == plain.tolist()
        assert (compiled[length:] == 7).all()


@pytest.mark.parametrize("shape", [(0, 16), (1,), (3, 5, 16), (100_000, 16)])
def test_a_table_of_zeros_starts_on_a_cache_line(shape):
    table = lanes.zeros(*shape)
    assert (table.shape, table.dtype, table.any()) == (shape, np.float32, False)
    assert not table.size or table.ctypes.data % 64 == 0


@kernel
def first_total(table):
    lanes.require_rows(table)
    return lanes.total(lanes.load(table[0], 0))


def test_a_table_can_be_required_to_have_rows_of_sixteen():
    assert first_total(lanes.zeros(2, 16) + 1) == 16
    with pytest.raises(ValueError, match="sixteen values in each row"):
        first_total(lanes.zeros(2, 15))
