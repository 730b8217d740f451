"""Who gets what several want. A keyed draw decides, so the order of rows never does."""

from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper
from evolarium.engine.random import Random, uniform


def winners(random: Random, purpose: str, ids: Array, prizes: Array, places: Any = 1) -> Array:
    """A mask of those who win. Each id wants one of `prizes`, which are whole numbers such as cells or rows.

    Of those who want the same prize, as many win as it has `places`: a number, or one for each id.
    """
    ids, prizes = np.asarray(ids), np.asarray(prizes)
    if ids.ndim != 1 or prizes.shape != ids.shape or np.shape(places) not in ((), ids.shape):
        raise ValueError(
            f"A contest needs a prize, and any places, for each of {ids.size} ids, "
            f"not shapes {prizes.shape} and {np.shape(places)}."
        )
    places = np.broadcast_to(places, ids.shape)
    entrants = np.flatnonzero(places > 0)
    entrants = entrants[np.argsort(random.uniform(purpose, ids[entrants]))]
    entrants = entrants[np.argsort(prizes[entrants], kind="stable")]
    wanted, position = prizes[entrants], np.arange(len(entrants))
    first = np.maximum.accumulate(np.where(wanted != np.roll(wanted, 1), position, 0))
    won = np.zeros(len(ids), bool)
    won[entrants] = position - first < places[entrants]
    return won


@helper
def award(key: int, ids: Array, wants: Array, holders: Array) -> None:
    """The same contest in a kernel, with one place. `wants` is each row's prize, or -1.

    `holders` gets the row that wins each prize, or -1.
    """
    for prize in range(len(holders)):
        holders[prize] = -1
    for row in range(min(len(ids), len(wants))):
        prize = wants[row]
        if 0 <= prize < len(holders):
            rival = holders[prize]
            if rival < 0 or uniform(key, ids[row], 0) < uniform(key, ids[rival], 0):
                holders[prize] = row
