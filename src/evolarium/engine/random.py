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


@helper
def philox(key: Any, low_counter: Any, high_counter: Any) -> tuple[Any, Any]:
    """One Philox4x32-10 block. Every argument and result is two of its words in a uint64, low word first."""
    key0, key1 = key & _LOW, key >> _HALF
    word0, word1 = low_counter & _LOW, low_counter >> _HALF
    word2, word3 = high_counter & _LOW, high_counter >> _HALF
    for _ in range(10):
        product0, product1 = _MULTIPLIERS[0] * word0, _MULTIPLIERS[1] * word2
        word0, word1 = (product1 >> _HALF) ^ word1 ^ key0, product1 & _LOW
        word2, word3 = (product0 >> _HALF) ^ word3 ^ key1, product0 & _LOW
        key0, key1 = (key0 + _KEY_STEPS[0]) & _LOW, (key1 + _KEY_STEPS[1]) & _LOW
    return word0 | word1 << _HALF, word2 | word3 << _HALF


@helper
def uniform_pair(key: int, identity: int, draw: int) -> tuple[float, float]:
    """Two independent numbers in [0, 1), for the price of one."""
    first, second = philox(np.uint64(key), np.uint64(identity), np.uint64(draw))
    spare_bits, step = np.uint64(11), 1 / (1 << 53)
    return np.int64(first >> spare_bits) * step, np.int64(second >> spare_bits) * step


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
        return low + (high - low) * self._draw(fill_uniform, purpose, ids, each)  # type: ignore[no-any-return]

    def normal(
        self, purpose: str, ids: Array | int, mean: Any = 0.0, spread: Any = 1.0, *, each: int | None = None
    ) -> Array:
        """One normal number for each id, with standard deviation `spread`."""
        return mean + spread * self._draw(_fill_normal, purpose, ids, each)  # type: ignore[no-any-return]

    def chance(self, purpose: str, ids: Array | int, probability: Any, *, each: int | None = None) -> Array:
        """True for each id with the given probability."""
        return self._draw(fill_uniform, purpose, ids, each) < probability  # type: ignore[no-any-return]

    def order(self, purpose: str, ids: Array | int) -> Array:
        """The positions of `ids`, shuffled. Its first few are a sample without replacement."""
        return np.argsort(self._draw(fill_uniform, purpose, ids), kind="stable")

    def round(self, purpose: str, amount: float) -> int:
        """`amount` rounded up or down by chance, so that a rate such as 1.5 a tick holds on average."""
        return rounded(self.key(purpose), float(amount))

    def _draw(
        self,
        fill: Callable[[int, Array, Array], None],
        purpose: str,
        ids: Array | int,
        each: int | None = None,
    ) -> Array:
        ids = np.ascontiguousarray(np.arange(ids) if isinstance(ids, int | np.integer) else ids, np.int64)
        if ids.ndim != 1:
            raise ValueError(f"Ids come in one row, not in the shape {ids.shape}.")
        values = np.empty((len(ids), 1 if each is None else each))
        fill(self.key(purpose), ids, values)
        return values[:, 0] if each is None else values


@kernel
def rounded(key: int, amount: float) -> int:
    return int(amount + uniform(key, 0, 0))
