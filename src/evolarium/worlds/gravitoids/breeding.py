"""Who stays for the next generation, and who breeds."""

from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.kit import Array
from evolarium.worlds.gravitoids.params import USUAL_SHIPS, GravitoidsParams
from evolarium.worlds.gravitoids.state import Ships


class GroupSizes(NamedTuple):
    """New random ships make up what these leave of a generation."""

    best: int
    offspring: int
    worst: int
    lucky: int


def group_sizes(params: GravitoidsParams) -> GroupSizes:
    """The groups in proportion to the number of ships, filled best first. There is always a best ship."""
    breeding, left = params.breeding, params.fleet_size
    sizes: list[int] = []
    for usual in (breeding.best, breeding.offspring, breeding.worst, breeding.lucky):
        nearest = (usual * params.fleet_size + USUAL_SHIPS // 2) // USUAL_SHIPS
        sizes.append(min(left, nearest if sizes else max(1, nearest)))
        left -= sizes[-1]
    return GroupSizes(*sizes)


def lowest(scores: Array, rows: Array, count: int, lots: Array) -> Array:
    """The `count` of `rows` that score lowest, lowest first. `lots` settles ties."""
    if 0 < count < len(rows):  # Sorting only those that can win keeps a large generation quick.
        rows = rows[scores[rows] <= np.partition(scores[rows], count - 1)[count - 1]]
    return rows[np.lexsort((lots[rows], scores[rows]))[:count]]


def choose_best(ships: Ships, count: int, random: kit.Random) -> Array:
    """The rows of the longest-lived ships, the champion first."""
    return lowest(-ships.fitness, np.arange(len(ships)), count, random.uniform("best", ships.id))


def choose_others(ships: Ships, best: Array, sizes: GroupSizes, random: kit.Random) -> Array:
    """The rows that stay beside the best: the worst of the last trial, then the lucky. None is both."""
    is_open = np.ones(len(ships), np.bool_)
    is_open[best] = False
    worst = lowest(ships.survived, is_open.nonzero()[0], sizes.worst, random.uniform("worst", ships.id))
    is_open[worst] = False
    lucky = lowest(random.uniform("lucky", ships.id), is_open.nonzero()[0], sizes.lucky, ships.id)
    return np.concatenate([worst, lucky])


def choose_parents(best: Array, children: int, random: kit.Random) -> tuple[Array, Array]:
    """Two different rows of `best` for each child."""
    first = random.uniform("first parent", children, 0, len(best)).astype(np.int64)
    onward = 1 + random.uniform("second parent", children, 0, len(best) - 1).astype(np.int64)
    return best[first], best[(first + onward) % len(best)]
