"""Operations that the engine's kernels need, and that plain Python cannot spell for the compiler.

The bodies below are the plain meaning of each, and what runs outside a kernel.
"""

import ctypes
import time
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.backend import backend


@backend.intrinsic
def peek(address: int) -> int:
    """The 64-bit word at an address."""
    return ctypes.c_int64.from_address(int(address)).value


@backend.intrinsic
def poke(address: int, word: int) -> int:
    ctypes.c_int64.from_address(int(address)).value = int(word)
    return word


@backend.intrinsic
def peek_shared(address: int) -> int:
    """`peek` for a word that other threads change."""
    return peek(address)


@backend.intrinsic
def add_shared(address: int, amount: int) -> int:
    """Add to such a word, and give what it held before. Only in a kernel is that one atomic step."""
    return poke(address, peek(address) + amount) - amount


@backend.intrinsic
def invoke(adapter: int, address: int, arguments: int, results: int, start: int, stop: int) -> int:
    """Call the kernel of an `Entry`, given the address of its arguments' addresses. Gives 1 if it raised."""
    raise NotImplementedError("Only compiled code can call a kernel by its address.")


@backend.intrinsic
def give_way() -> int:
    """Offer this core to whatever else wants it."""
    time.sleep(0)
    return 0


@backend.intrinsic
def move_bytes(data: Array, target: int, source: int, size: int) -> None:
    """Copy within an array of bytes. Compiled, it is many times as fast as a loop that allows for overlap."""
    data[target : target + size] = data[source : source + size]


@backend.intrinsic
def prefetch(array: Array, position: int) -> None:
    """Start to bring an item into the CPU's cache."""


@backend.intrinsic
def split_exponent(x: Any) -> Any:
    """`frexp` of a number or, outside kernels, of an array."""
    return np.frexp(x)


@backend.intrinsic
def times_power_of_two(x: Any, power: Any) -> Any:
    """`ldexp`, likewise. The power may be a float that is whole."""
    return np.ldexp(x, np.asarray(power).astype(np.int32))
