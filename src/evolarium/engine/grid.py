"""A neighbour grid that kernels read sixteen candidates at a time.

    for band in bands_near(grid, y, radius):
        for slot in slots_near(grid, band, x, radius):
            dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
            near = dx * dx + dy * dy <= radius * radius

Candidates include some beyond the radius, so always test the distance. Nothing else needs care: a band
of cells ends in far-away padding, and on a torus things near an edge also stand beyond the opposite one.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evolarium.engine import lanes
from evolarium.engine.arrays import Array
from evolarium.engine.errors import InputError
from evolarium.engine.kernels import helper, kernel
from evolarium.engine.limits import MAX_GRID_CELLS
from evolarium.engine.records import Record

FAR = 1e18
"""Where padding stands. Its square still fits a float32."""


class Grid:
    """Things sorted by place, for finding those within `reach` of a point inside the world.

    After `fill`, each slot has `x`, `y`, the thing's `row` (-1 for padding), its `kind` (the position
    of its population in the call) and a float32 copy of each column named in `carry`.
    `cell` is a cell's width and height, `reach` by default; it affects speed and the order of sums.
    """

    x: Array
    y: Array
    row: Array
    kind: Array

    def __init__(
        self,
        width: float,
        height: float,
        reach: float,
        *,
        wrap: bool = False,
        cell: tuple[float, float] | None = None,
        carry: Sequence[str] = (),
    ) -> None:
        if not (0 < width < FAR and 0 < height < FAR and 0 < reach < FAR):
            raise InputError(f"A grid needs a positive size and reach, not {width} × {height} and {reach}.")
        if wrap and 2 * reach > min(width, height):
            raise InputError(
                f"A torus of {width:g} × {height:g} is too small for a radius of {reach:g}: "
                "each side must be twice the radius or more."
            )
        self.width, self.height, self.wrap = float(width), float(height), bool(wrap)
        self._margin = float(reach) if wrap else 0.0
        cell_width, cell_height = cell or (reach, reach)
        while True:
            self._cells_across = math.ceil((width + 2 * self._margin) / cell_width)
            self._bands = math.ceil((height + 2 * self._margin) / cell_height)
            if (self._cells_across + lanes.WIDTH) * self._bands <= MAX_GRID_CELLS:
                break
            cell_width, cell_height = 2 * cell_width, 2 * cell_height
        self._per_width, self._per_height = 1 / cell_width, 1 / cell_height
        # Each band has one more cell, for its padding; two more entries serve the counting sort.
        self._starts = np.zeros((self._cells_across + 1) * self._bands + 2, np.int32)
        self._carry = tuple(carry)
        self._allocate(0)
        self.x[:] = self.y[:] = FAR

    if TYPE_CHECKING:

        def __getattr__(self, carried: str) -> Any: ...

    def _allocate(self, things: int) -> None:
        self._room = things
        slots = things * (4 if self.wrap else 1) + self._bands * lanes.WIDTH
        for name in ("x", "y", *self._carry):
            setattr(self, name, np.zeros(slots, np.float32))
        self.row, self.kind = np.zeros(slots, np.int32), np.zeros(slots, np.int8)
        self._cell_of = np.zeros(things + lanes.WIDTH, np.int32)
        fields = {
            name: value for name, value in vars(self).items() if isinstance(value, np.ndarray | int | float)
        }
        fields.pop("_record_address", None)
        self._record = Record("Grid", fields)
        self._numba_type_, self._record_address = self._record.type, self._record.address

    def fill(self, *populations: Any) -> None:
        """Sort in the present rows of populations, or of anything with float32 arrays `x` and `y`."""
        xs = tuple([population.x for population in populations])
        things = sum(map(len, xs))
        if things > self._room:
            self._allocate(things + things // 2)
        slots = _sort(self, xs, tuple([population.y for population in populations]))
        for name in self._carry:
            values = tuple([getattr(population, name) for population in populations])
            _carry(self, slots, values, getattr(self, name))


@helper
def _across(grid: Grid, x: float) -> int:
    # Written so that a NaN lands in cell 0 too.
    return int(min(max(0.0, (x + grid._margin) * grid._per_width), grid._cells_across - 1.0))


@helper
def _band(grid: Grid, y: float) -> int:
    return int(min(max(0.0, (y + grid._margin) * grid._per_height), grid._bands - 1.0))


@helper
def _cell(grid: Grid, x: float, y: float) -> int:
    return _band(grid, y) * (grid._cells_across + 1) + _across(grid, x)


@helper
def bands_near(grid: Grid, y: float, radius: float) -> range:
    """The horizontal bands of cells within `radius` of height `y`."""
    return range(_band(grid, y - radius), _band(grid, y + radius) + 1)


@helper
def slots_near(grid: Grid, band: int, x: float, radius: float) -> range:
    """The first slot of each sixteen candidates in a band, for `lanes.load`."""
    first_cell = band * (grid._cells_across + 1)
    start = np.int64(grid._starts[np.uint64(first_cell + _across(grid, x - radius))])
    stop = np.int64(grid._starts[np.uint64(first_cell + _across(grid, x + radius) + 1)])
    # Reading an empty stretch anyway is cheaper than a branch that the CPU cannot predict.
    return range(start, max(stop, start + 1), lanes.WIDTH)


@helper
def _image_shift(position: float, side: float, margin: float) -> float:
    """How far away the torus repeats a thing near an edge; 0 elsewhere."""
    return side if position < margin else -side if position >= side - margin else 0.0


@helper
def _enter(grid: Grid, cell: int, x: float, y: float, row: int, kind: int, placing: bool) -> None:
    if placing:
        slot = np.uint64(grid._starts[np.uint64(cell + 1)])
        grid._starts[np.uint64(cell + 1)] += 1
        grid.x[slot], grid.y[slot], grid.row[slot], grid.kind[slot] = x, y, row, kind
    else:
        grid._starts[np.uint64(cell + 2)] += 1


@helper
def _enter_all(grid: Grid, xs: tuple[Array, ...], ys: tuple[Array, ...], placing: bool) -> None:
    """One pass of the counting sort: counting each cell's things, or placing them."""
    for kind in range(len(xs)):
        x, y = xs[kind], ys[kind]
        for row in range(len(x)):  # A loop of its own, so that it is vectorised.
            grid._cell_of[row] = _cell(grid, x[row], y[row])
        for row in range(len(x)):
            _enter(grid, grid._cell_of[row], x[row], y[row], row, kind, placing)
        for row in range(len(x) if grid.wrap else 0):
            shift_x = _image_shift(x[row], grid.width, grid._margin)
            shift_y = _image_shift(y[row], grid.height, grid._margin)
            if shift_x != 0 or shift_y != 0:
                for image in range(1, 4):
                    if (shift_x != 0 or not image & 1) and (shift_y != 0 or not image & 2):
                        image_x, image_y = x[row] + shift_x * (image & 1), y[row] + shift_y * (image >> 1)
                        _enter(grid, _cell(grid, image_x, image_y), image_x, image_y, row, kind, placing)


@kernel
def _sort(grid: Grid, xs: tuple[Array, ...], ys: tuple[Array, ...]) -> int:
    starts, cells_per_band = grid._starts, grid._cells_across + 1
    for cell in range(len(starts)):
        starts[cell] = 0
    _enter_all(grid, xs, ys, False)
    for band in range(grid._bands):
        starts[(band + 1) * cells_per_band + 1] = lanes.WIDTH
    slots = 0
    for cell in range(len(starts)):
        slots += starts[cell]
        starts[cell] = slots
    _enter_all(grid, xs, ys, True)
    for band in range(grid._bands):
        padding = starts[(band + 1) * cells_per_band]
        starts[(band + 1) * cells_per_band] += lanes.WIDTH
        lanes.store(grid.x, padding, lanes.full(FAR))
        lanes.store(grid.y, padding, lanes.full(FAR))
        for slot in range(padding, padding + lanes.WIDTH):
            grid.row[slot], grid.kind[slot] = -1, 0
    return slots


@kernel
def _carry(grid: Grid, slots: int, values: tuple[Array, ...], carried: Array) -> None:
    for slot in range(slots):
        row = grid.row[slot]
        carried[slot] = values[grid.kind[slot] if len(values) > 1 else 0][np.uint64(row)] if row >= 0 else 0
