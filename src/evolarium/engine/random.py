"""Random numbers as a pure function of seed, tick, purpose and individual.

The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Seed, tick and purpose make a
*key*; a key, an id and a draw number make a value. No order of calls or of threads can change one.
"""

import hashlib
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.portable import cos, log

_LOW, _HALF = np.uint64(0xFFFFFFFF), np.uint64(32)
_MULTIPLIERS = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)
_KEY_STEPS = np.uint64(0x9E3779B9), np.uint64(0xBB67AE85)


_ROUNDS = 10
_Block = tuple[Any, Any, Any, Any, Any, Any]
"""The four words that Philox stirs, and the two of its key, each in a uint64."""


@helper
def _block(key: Any, low_counter: Any, high_counter: Any) -> _Block:
    key, low, high = np.uint64(key), np.uint64(low_counter), np.uint64(high_counter)
    return low & _LOW, low >> _HALF, high & _LOW, high >> _HALF, key & _LOW, key >> _HALF


@helper
def _round(block: _Block) -> _Block:
    word0, word1, word2, word3, key0, key1 = block
    product0, product1 = _MULTIPLIERS[0] * word0, _MULTIPLIERS[1] * word2
    word0, word1 = (product1 >> _HALF) ^ word1 ^ key0, product1 & _LOW
    word2, word3 = (product0 >> _HALF) ^ word3 ^ key1, product0 & _LOW
    return word0, word1, word2, word3, (key0 + _KEY_STEPS[0]) & _LOW, (key1 + _KEY_STEPS[1]) & _LOW


@helper
def philox(key: Any, low_counter: Any, high_counter: Any) -> tuple[Any, Any]:
    """One Philox4x32-10 block. Every argument and result is two of its words in a uint64, low word first."""
    block = _block(key, low_counter, high_counter)
    for _ in range(_ROUNDS):
        block = _round(block)
    return block[0] | block[1] << _HALF, block[2] | block[3] << _HALF


@helper
def _fraction(bits: Any) -> float:
    return np.int64(bits >> np.uint64(11)) * (1 / (1 << 53))


@helper
def uniform_pair(key: int, identity: int, draw: int) -> tuple[float, float]:
    """Two independent numbers in [0, 1), for the price of one."""
    first, second = philox(np.uint64(key), np.uint64(identity), np.uint64(draw))
    return _fraction(first), _fraction(second)


@helper
def uniform(key: int, identity: int, draw: int) -> float:
    """A number in [0, 1): individual `identity`'s `draw`-th under this key."""
    return uniform_pair(key, identity, draw)[0]


@helper
def normal(key: int, identity: int, draw: int) -> float:
    """A standard normal number, from the same bits as `uniform` with these arguments."""
    radial, angular = uniform_pair(key, identity, draw)
    return math.sqrt(-2.0 * log(1.0 - radial)) * cos(2.0 * math.pi * angular)  # type: ignore[no-any-return]


@kernel
def mix(seed: int, tick: int, purpose: int) -> int:
    return np.int64(philox(np.uint64(seed), np.uint64(tick), np.uint64(purpose))[0] >> np.uint64(1))  # type: ignore[return-value]


@lru_cache(maxsize=4096)
def purpose_number(purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(purpose.encode()).digest()[:7], "little")


def make_key(seed: int, tick: int, purpose: str) -> int:
    return mix(seed, tick, purpose_number(purpose))


@kernel
def fill_uniform(key: int, ids: Array, values: Array) -> None:
    for row in range(len(ids)):
        for draw in range(values.shape[1]):
            values[row, draw] = uniform(key, ids[row], draw)


@kernel
def fill_first_uniform(key: int, ids: Array, values: Array) -> None:
    """Draw 0 of each id, in a loop that becomes vector instructions.

    Each round has to wait for the last, so two ids take turns.
    """
    half = len(ids) // 2
    for row in range(half):
        one, other = _block(key, ids[row], 0), _block(key, ids[half + row], 0)
        for _ in range(_ROUNDS):
            one, other = _round(one), _round(other)
        values[row] = _fraction(one[0] | one[1] << _HALF)
        values[half + row] = _fraction(other[0] | other[1] << _HALF)
    if len(ids) % 2:
        values[-1] = uniform(key, ids[-1], 0)


@kernel
def _fill_normal(key: int, ids: Array, values: Array) -> None:
    for row in range(len(ids)):
        for draw in range(values.shape[1]):
            values[row, draw] = normal(key, ids[row], draw)


class Random:
    """A world's random numbers. The same purpose and id give the same number throughout one tick.

    `ids` is an array of ids, such as a population's `id` column, or a count for things that have none.
    With `each`, every id gets a row of so many numbers. The first is the one that it gets without.
    """

    def __init__(self, seed: int, clock: Callable[[], int] = lambda: 0) -> None:
        self._seed, self._clock = seed, clock

    def key(self, purpose: str) -> int:
        """This tick's key for one purpose, which a kernel passes to `uniform` or `normal`."""
        return mix(self._seed, self._clock(), purpose_number(purpose))

    def uniform(
        self, purpose: str, ids: Array | int, low: Any = 0.0, high: Any = 1.0, *, each: int | None = None
    ) -> Array:
        """One number in [low, high) for each id."""
        return low + (high - low) * self._uniform(purpose, ids, each)  # type: ignore[no-any-return]

    def normal(
        self, purpose: str, ids: Array | int, mean: Any = 0.0, spread: Any = 1.0, *, each: int | None = None
    ) -> Array:
        """One normal number for each id, with standard deviation `spread`."""
        ids = _checked_ids(ids)
        values = np.empty((len(ids), 1 if each is None else each))
        _fill_normal(self.key(purpose), ids, values)
        return mean + spread * (values[:, 0] if each is None else values)  # type: ignore[no-any-return]

    def chance(self, purpose: str, ids: Array | int, probability: Any, *, each: int | None = None) -> Array:
        """True for each id with the given probability."""
        return self._uniform(purpose, ids, each) < probability  # type: ignore[no-any-return]

    def order(self, purpose: str, ids: Array | int) -> Array:
        """The positions of `ids`, shuffled. Its first few are a sample without replacement."""
        return np.argsort(self._uniform(purpose, ids, None), kind="stable")

    def round(self, purpose: str, amount: float) -> int:
        """`amount` rounded up or down by chance, so that a rate such as 1.5 a tick holds on average."""
        return rounded(self.key(purpose), float(amount))

    def _uniform(self, purpose: str, ids: Array | int, each: int | None) -> Array:
        ids = _checked_ids(ids)
        values = np.empty(len(ids) if each is None else (len(ids), each))
        (fill_first_uniform if each is None else fill_uniform)(self.key(purpose), ids, values)
        return values


def _checked_ids(ids: Array | int) -> Array:
    ids = np.ascontiguousarray(np.arange(ids) if isinstance(ids, (int, np.integer)) else ids, np.int64)
    if ids.ndim != 1:
        raise ValueError(f"Ids come in one row, not in the shape {ids.shape}.")
    return ids


@kernel
def rounded(key: int, amount: float) -> int:
    return int(amount + uniform(key, 0, 0))
