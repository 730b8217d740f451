"""Choosing a mate by weight. A keyed draw for each two ids decides, so the order of rows never does."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.model.population import Population
from evolarium.engine.portable import log
from evolarium.engine.random import Random, uniform
from evolarium.engine.space.space import Space, checked_points
from evolarium.errors import EvolariumError
from evolarium.limits import MAX_PAIRS


def choose_mates(
    random: Random,
    members: Population,
    choosers: Any,
    log_weight: Callable[[Array, Array], Any] | None = None,
    *,
    space: Space | None = None,
    radius: float = math.inf,
    purpose: str = "mates",
) -> tuple[Array, Array]:
    """The rows of those `choosers` that find a mate, and the rows of their mates, for `World.mate`.

    Each draws one of the other `members`: of those within `radius` in `space`, or else of all.
    `log_weight(choosers, candidates)` takes the rows of every such pair, and gives the natural logarithm of
    each one's weight, since weights themselves soon round to 0. Nobody takes a candidate at `-np.inf`.
    """
    choosers = np.unique(members._rows(choosers)).astype(np.int64)
    if space is not None:
        places: Any = members
        near = space.pairs(checked_points(places.x[choosers], places.y[choosers]), members, radius)
        first, second = choosers[near.seeker], near.target
    elif radius != math.inf:
        raise TypeError("A radius needs a space, as in choose_mates(..., space=self.space, radius=40).")
    elif len(choosers) * len(members) > MAX_PAIRS:
        raise EvolariumError(f"There are over {MAX_PAIRS:,} possible pairs. Give a space and a radius.")
    else:
        first = choosers.repeat(len(members))
        second = np.tile(np.arange(len(members), dtype=np.int64), len(choosers))
    is_another = first != second
    first, second = first[is_another], second[is_another]
    log_weights = np.asarray(log_weight(first, second) if log_weight else 0, np.float64)
    if log_weights.shape not in ((), first.shape) or not (log_weights < math.inf).all():
        raise ValueError(f"log_weight must give a number, or -np.inf, for each of {len(first)} pairs.")
    mates = np.full(len(members), -1, np.int64)
    _choose(random.key(purpose), members.id, first, second, np.full(len(first), log_weights), mates)
    choosers = choosers[mates[choosers] >= 0]
    return choosers, mates[choosers]


@helper
def mate_score(key: int, chooser: int, candidate: int, log_weight: float) -> float:
    """The same draw in a kernel, from two ids: take the candidate with the highest score.

    The noise is Gumbel's, which makes each candidate's chance go as its weight.
    """
    return log_weight - log(1e-300 - log(1.0 - uniform(key, chooser, candidate)))  # type: ignore[no-any-return]


@kernel
def _choose(key: int, ids: Array, first: Array, second: Array, log_weights: Array, mates: Array) -> None:
    best = -math.inf
    for pair in range(len(first)):
        if pair and first[pair] != first[pair - 1]:
            best = -math.inf
        score = mate_score(key, ids[first[pair]], ids[second[pair]], log_weights[pair])
        if score > best:
            best, mates[first[pair]] = score, second[pair]
