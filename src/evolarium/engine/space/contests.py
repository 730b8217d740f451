"""Who gets what several want. A keyed draw decides, so the order of rows never does."""

from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.model.population import all_below
from evolarium.engine.random import Random, uniform


def winners(random: Random, purpose: str, ids: Array, prizes: Array, places: Any = 1) -> Array:
    """A mask of those who win. Each id wants one of `prizes`, which are whole numbers such as cells or rows.

    Of those who want the same prize, as many win as it has `places`: a number, or one for each id.
    """
    ids, prizes, places = np.asarray(ids, np.int64, "C"), np.asarray(prizes), np.asarray(places)
    if ids.ndim != 1 or prizes.shape != ids.shape or places.shape not in ((), ids.shape):
        raise ValueError(
            f"A contest needs a prize, and any places, for each of {ids.size} ids, "
            f"not shapes {prizes.shape} and {places.shape}."
        )
    most_prizes = 2**16 + 4 * len(ids)
    fit_a_table = prizes.dtype.kind in "iu" and all_below(np.asarray(prizes, np.int64, "C"), most_prizes)
    wants = np.asarray(prizes if fit_a_table else np.unique(prizes, return_inverse=True)[1], np.int64, "C")
    won, each = np.empty(len(ids), bool), np.empty(len(ids))
    each[:] = places
    contest(random.key(purpose), ids, wants, each, False, won, *workspace(len(ids), most_prizes))
    return won


def workspace(rows: int, prizes: int) -> tuple[Array, Array, Array]:
    """The last three arguments of `contest`, for up to so many rows and prizes."""
    return np.empty(prizes, np.uint32), np.empty((3, rows + 1), np.uint32), np.empty(rows, np.float64)


@kernel
def contest(
    key: int, ids: Array, wants: Array, places: Array, by_prize: bool, won: Array,
    rivals: Array, lists: Array, draws: Array,
) -> None:  # fmt: skip
    """Fill in `won`. `places` has a number for each prize if `by_prize`, or else for each id.

    Those who have no rival win without a draw. The lists are made with no branch that is hard to predict,
    and with unsigned indices, which are quicker.
    """
    rows, order, entrants, contestants = lists[0], lists[1], 0, 0
    for row in range(len(ids)):
        prize = np.uint64(wants[row])
        won[row] = prize < np.uint64(len(rivals)) and places[prize if by_prize else np.uint64(row)] > 0
        rows[np.uint64(entrants)] = row
        entrants += won[row]
    for row in rows[:entrants]:
        rivals[np.uint64(wants[row])] = 0
    for row in rows[:entrants]:
        rivals[np.uint64(wants[row])] += 1
    for row in rows[:entrants]:
        rows[np.uint64(contestants)] = row
        contestants += rivals[np.uint64(wants[row])] > 1
    for turn in range(contestants):
        draws[turn] = uniform(key, ids[rows[turn]], 0)
    _sort_draws(draws[:contestants], order, lists[2])
    for turn in range(contestants):  # From the highest draw down, so the rivals that are left are ahead.
        row = rows[order[contestants - 1 - turn]]
        prize = np.uint64(wants[row])
        rivals[prize] -= 1
        won[row] = rivals[prize] < places[prize if by_prize else row]


@helper
def _sort_draws(draws: Array, order: Array, starts: Array) -> None:
    """`np.argsort`, in linear time: sorted into as many bins, uniform draws are nearly in order."""
    count = len(draws)
    for part in range(count + 1):
        starts[part] = 0
    for turn in range(count):
        starts[int(draws[turn] * count) + 1] += 1
    for part in range(count):
        starts[part + 1] += starts[part]
    for turn in range(count):
        part = int(draws[turn] * count)
        order[starts[part]] = turn
        starts[part] += 1
    for done in range(1, count):
        turn, place = order[done], done
        while place and draws[order[place - 1]] > draws[turn]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = turn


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
