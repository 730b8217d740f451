"""A rectangle or a torus, with neighbour queries for worlds written in plain NumPy."""

from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler import lanes
from evolarium.compiler.kernels import kernel
from evolarium.engine.grid import Grid, bands_near, slots_near
from evolarium.errors import EvolariumError
from evolarium.limits import MAX_PAIRS


class Pairs(NamedTuple):
    """Pairs of rows: a seeker, a target near it, and the way from the first to the second."""

    seeker: Array
    target: Array
    dx: Array
    dy: Array
    distance: Array


class _Points(NamedTuple):
    x: Array
    y: Array


class Space:
    """Where things are. Its methods take populations with `x` and `y` columns, inside the space."""

    def __init__(self, width: float, height: float, *, wrap: bool = False) -> None:
        self.width, self.height, self.wrap = width, height, bool(wrap)
        self._grids: dict[float, Grid] = {}

    def confine(self, things: Any) -> None:
        """Bring back those that have left: round the torus, or to the wall."""
        for position, side in ((things.x, self.width), (things.y, self.height)):
            position[:] = np.mod(position, side) if self.wrap else np.clip(position, 0, side)

    def pairs(self, seekers: Any, targets: Any, radius: float) -> Pairs:
        """Every seeker with every target within `radius`, by rising seeker. Nobody is paired with itself."""
        return self._search(seekers, targets, radius, nearest_only=False)

    def nearest(self, seekers: Any, targets: Any, radius: float) -> Pairs:
        """Each seeker with its nearest target within `radius`. Seekers with none are left out."""
        return self._search(seekers, targets, radius, nearest_only=True)

    def _search(self, seekers: Any, targets: Any, radius: float, nearest_only: bool) -> Pairs:
        if not radius >= 0:
            raise ValueError(f"A radius is a number, 0 or more, not {radius}.")
        points, same = _points(seekers), seekers is targets
        radius = min(float(radius), 2.0 * (self.width + self.height))
        # A grid repeats things across a torus's seam, which would pair them twice at so wide a radius.
        folded = self.wrap and 2 * radius >= float(min(self.width, self.height))
        if radius not in self._grids:
            if len(self._grids) >= 8:
                self._grids.clear()
            side = max(radius, max(self.width, self.height) / 512)
            reach = max(radius, side / 1024)
            wrap = self.wrap and not folded
            self._grids[radius] = Grid(self.width, self.height, reach, wrap=wrap, cell=(side, side))
        grid = self._grids[radius]
        grid.fill(_points(targets))
        room = len(points.x) * (1 if nearest_only else 8)
        while True:
            found = Pairs(*np.empty((2, room), np.int64), *np.empty((3, room), np.float32))
            count = _find(grid, points, radius, folded, same, nearest_only, found)
            if count <= room:
                return Pairs(*(values[:count] for values in found))
            if count > MAX_PAIRS:
                raise EvolariumError(
                    f"More than {MAX_PAIRS:,} pairs are within {radius:g}. Use a smaller radius."
                )
            room = count


def _points(things: Any) -> _Points:
    return _Points(np.ascontiguousarray(things.x, np.float32), np.ascontiguousarray(things.y, np.float32))


@kernel
def _find(
    grid: Grid, seekers: _Points, radius: float, folded: bool, same: bool, nearest_only: bool, found: Pairs
) -> int:
    """Write as many pairs as fit, and return how many there are."""
    count = 0
    reach = grid.width + grid.height if folded else radius
    for seeker in range(len(seekers.x)):
        x, y, first = seekers.x[seeker], seekers.y[seeker], count
        for band in bands_near(grid, y, reach):
            for slot in slots_near(grid, band, x, reach):
                dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                if folded:
                    dx = dx - grid.width * np.floor(dx / grid.width + 0.5)
                    dy = dy - grid.height * np.floor(dy / grid.height + 0.5)
                distance = np.sqrt(dx * dx + dy * dy)
                for lane in lanes.each(distance <= radius):
                    target = grid.row[slot + lane]
                    if target < 0 or (same and target == seeker):
                        continue
                    if nearest_only and count > first:
                        if distance[lane] >= found.distance[first]:
                            continue
                        count = first
                    if count < len(found.seeker):
                        found.seeker[count], found.target[count] = seeker, target
                        found.dx[count], found.dy[count] = dx[lane], dy[lane]
                        found.distance[count] = distance[lane]
                    count += 1
        if count > MAX_PAIRS:
            break
    return count
