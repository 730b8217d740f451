"""How well fish school, and where they are."""

import math
from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.fishtank.rules import Rules
from evolarium.worlds.fishtank.shoals import Shoal
from evolarium.worlds.fishtank.state import Fish

_COMPANIONS = 3
_SQUARE = 50.0


class Schooling(NamedTuple):
    polarisation: float
    """The mean cosine between a fish's heading and those of the three nearest of its kind."""
    spacing: float
    """The mean distance to the nearest of its kind."""


@kit.kernel
def _compare_with_nearest(
    start: int, stop: int, fish: Fish, grid: kit.Grid, radius: float, results: kit.Array
) -> None:
    wanted = min(_COMPANIONS, len(fish) - 1)
    squares, rows = lanes.scratch(4), lanes.scratch(4)  # The nearest so far, in order, and one to spare.
    for row in range(start, stop):
        x, y = fish.x[row], fish.y[row]
        reach, found = radius / 2, 0
        while found < wanted:
            reach, found = 2 * reach, 0
            for band in kit.bands_near(grid, y, reach):
                for slot in kit.slots_near(grid, band, x, reach):
                    dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                    squared = dx * dx + dy * dy
                    near = (squared <= reach * reach) & (lanes.load(grid.row, slot) != row)
                    for lane in lanes.each(near):
                        place = found
                        while place > 0 and squares[place - 1] > squared[lane]:
                            squares[place], rows[place] = squares[place - 1], rows[place - 1]
                            place -= 1
                        squares[place], rows[place] = squared[lane], grid.row[slot + lane]
                        found = min(found + 1, wanted)
        cosines = 0.0
        for place in range(wanted):
            other = int(rows[place])
            along = fish.vx[row] * fish.vx[other] + fish.vy[row] * fish.vy[other]
            speeds = (fish.vx[row] ** 2 + fish.vy[row] ** 2) * (fish.vx[other] ** 2 + fish.vy[other] ** 2)
            cosines += along / max(math.sqrt(speeds), 1e-9)
        results[0, row], results[1, row] = cosines / wanted, math.sqrt(squares[0])


def schooling(tank: Rules, shoal: Shoal) -> Schooling:
    """NaN with fewer than two fish."""
    fish = shoal.fish
    if len(fish) < 2:
        return Schooling(math.nan, math.nan)
    shoal.grid.fill(fish)
    results = np.empty((2, len(fish)))
    tank.parallel(
        _compare_with_nearest, len(fish), fish, shoal.grid, shoal.traits.flock_radius / 2, results, cost=3
    )
    return Schooling(*map(float, results.mean(axis=1)))


def tetras_by_sharks(tank: Rules) -> float:
    """The tetras in a shark's own square of the tank, as a multiple of those in the average square."""
    if not (tank.tetras and tank.sharks):
        return math.nan
    columns, rows = math.ceil(tank.width / _SQUARE), math.ceil(tank.height / _SQUARE)

    def squares(fish: Fish) -> kit.Array:
        across = np.minimum((fish.x * (columns / tank.width)).astype(np.int64), columns - 1)
        down = np.minimum((fish.y * (rows / tank.height)).astype(np.int64), rows - 1)
        return np.asarray(down * columns + across)

    tetras = np.bincount(squares(tank.tetras), minlength=columns * rows)
    return float(tetras[squares(tank.sharks)].mean() / tetras.mean())


def places(fish: Fish) -> kit.Array:
    return np.stack([fish.x, fish.y], axis=1)


def distances(these: kit.Array, those: kit.Array) -> kit.Array:
    """From each of some places to each of some others."""
    return np.sqrt(np.square(these[:, None] - those).sum(axis=2))  # type: ignore[no-any-return]
