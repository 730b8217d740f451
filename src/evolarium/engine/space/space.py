"""A rectangle or a torus, with neighbour queries for worlds written in plain NumPy."""

import math
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler import lanes
from evolarium.compiler.kernels import kernel
from evolarium.engine.space.grid import Grid, bands_near, slots_near
from evolarium.errors import EvolariumError, InputError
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
        if not (0 < width < math.inf and 0 < height < math.inf):
            raise InputError(f"A space needs a positive size, not {width} × {height}.")
        self.width, self.height, self.wrap = width, height, bool(wrap)
        self._grids: dict[float, Grid] = {}

    def confine(self, things: Any) -> None:
        """Bring back those that have left: round the torus, or to the wall."""
        for position, side in ((things.x, self.width), (things.y, self.height)):
            position[:] = np.mod(position, side) if self.wrap else np.clip(position, 0, side)
            if self.wrap:  # Just below 0 is rounded to the side itself.
                position[position >= side] = 0

    def pairs(self, seekers: Any, targets: Any, radius: float | Array) -> Pairs:
        """Every seeker with every target within `radius`, by rising seeker. Nobody is paired with itself.

        `radius` is one number, or one for each seeker.
        """
        return self._search(seekers, targets, radius, nearest_only=False)

    def nearest(self, seekers: Any, targets: Any, radius: float | Array) -> Pairs:
        """Each seeker with its nearest target within `radius`. Seekers with none are left out."""
        return self._search(seekers, targets, radius, nearest_only=True)

    def _search(self, seekers: Any, targets: Any, within: float | Array, nearest_only: bool) -> Pairs:
        points, same = checked_points(seekers.x, seekers.y), seekers is targets
        radii = np.asarray(within, np.float64)
        if radii.shape not in ((), points.x.shape):
            raise ValueError(
                f"A radius is one number, or one for each of {len(points.x)}, not {radii.shape}."
            )
        if not (radii >= 0).all():
            raise ValueError(f"A radius is a number, 0 or more, not {radii.min()}.")
        radius = min(float(radii.max(initial=0)), 2.0 * (self.width + self.height))
        is_each, radii = radii.ndim == 1, np.full(len(points.x), np.minimum(radii, radius))
        if is_each:  # Rounded up, or radii that evolve would need a new grid every tick.
            fraction, exponent = math.frexp(radius)
            radius = math.ldexp(math.ceil(8 * fraction) / 8, exponent)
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
        grid.fill(checked_points(targets.x, targets.y))
        room = len(points.x) * (1 if nearest_only else 8)
        while True:
            found = Pairs(*np.empty((2, room), np.int64), *np.empty((3, room), np.float32))
            count = _find(grid, points, radii, folded, same, nearest_only, found)
            if count <= room:
                return Pairs(*(values[:count] for values in found))
            if count > MAX_PAIRS:
                raise EvolariumError(
                    f"More than {MAX_PAIRS:,} pairs are within {radius:g}. Use a smaller radius."
                )
            room = count


def checked_points(x: Array, y: Array) -> _Points:
    """Kernels check nothing."""
    x, y = np.ascontiguousarray(x, np.float32), np.ascontiguousarray(y, np.float32)
    if x.ndim != 1 or x.shape != y.shape:
        raise ValueError(f"x and y must be two rows of one length, not of shapes {x.shape} and {y.shape}.")
    return _Points(x, y)


@kernel
def _find(
    grid: Grid, seekers: _Points, radii: Array, folded: bool, same: bool, nearest_only: bool, found: Pairs
) -> int:
    """Write as many pairs as fit, and return how many there are."""
    count = 0
    for seeker in range(len(seekers.x)):
        x, y, first = seekers.x[seeker], seekers.y[seeker], count
        radius = radii[seeker]
        reach = grid.width + grid.height if folded else radius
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
