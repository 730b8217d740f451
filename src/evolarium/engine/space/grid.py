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
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler import lanes
from evolarium.compiler.intrinsics import prefetch
from evolarium.compiler.kernels import helper, kernel
from evolarium.compiler.records import OWNER_ATTRIBUTES, Record
from evolarium.engine.phases import ArrayRef, Call, IntegerRef, call, note_move
from evolarium.errors import InputError
from evolarium.limits import MAX_GRID_CELLS

FAR = 1e18
"""Where padding stands. Its square still fits a float32."""

_LARGE_TO_SORT, _LARGE_TO_SEARCH = 30_000, 400_000
"""From so many things on, it was measured to pay to ask for memory before it is needed."""
_LEAD = 48
_FIRST_ROOM = 512

_TOP, _BOTTOM, _LEFT, _RIGHT = range(0, 4 * lanes.WIDTH, lanes.WIDTH)
"""Where each edge of sixteen boxes of cells is noted."""


class Grid:
    """Things sorted by place, for finding those within `reach` of a point inside the world.

    After `fill`, each slot has `x`, `y`, the thing's `row` (-1 for padding), its `kind` (the position
    of its population in the call) and a float32 copy of each column named in `carry`.
    `blank` names more float32 arrays by slot, for a world's own kernel to fill: one call for them all.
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
        blank: Sequence[str] = (),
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
        # Each band has one more cell, for its padding.
        self._starts = np.zeros((self._cells_across + 1) * self._bands, np.int32)
        self._carry, self._blank = tuple(carry), tuple(blank)
        self._allocate(_FIRST_ROOM)
        self.x[:] = self.y[:] = FAR

    if TYPE_CHECKING:

        def __getattr__(self, carried: str) -> Any: ...

    def _allocate(self, things: int) -> None:
        self._room = things
        slots = things * (4 if self.wrap else 1) + self._bands * lanes.WIDTH
        for name in ("x", "y", *self._carry, *self._blank):
            setattr(self, name, np.zeros(slots, np.float32))
        self.row, self.kind = np.zeros(slots, np.int32), np.zeros(slots, np.int8)
        # The same things before sorting, images included.
        self._new_x, self._new_y = np.zeros((2, slots), np.float32)
        self._new_row, self._new_cell, self._new_slot = np.zeros((3, slots), np.int32)
        self._new_kind = np.zeros(slots, np.int8)
        hidden = (*OWNER_ATTRIBUTES, "_carry", "_blank")
        fields = {name: value for name, value in vars(self).items() if name not in hidden}
        # As columns they share one length, so a kernel tests for the end once for all its loads of a slot.
        columns = ("x", "y", "row", "kind", *self._carry, *self._blank)
        Record("Grid", fields, columns, IntegerRef(slots)).attach(self)
        note_move()

    def fill(self, *populations: Any) -> int:
        """Sort in the present rows of populations, or of named tuples with arrays `x` and `y`.

        Returns the number of slots in use.
        """
        things, total, places = 0, 0, []
        for population in populations:
            columns = _columns(population, "x", "y", *self._carry)
            places.append(columns)
            total += len(columns[0])
        if total > self._room:
            self._allocate(total + total // 2)
        for kind, columns in enumerate(places):
            things = _take_in(self, things, columns[0], columns[1], kind)
        slots = _sort(self, _add_images(self, things) if self.wrap else things)
        for kind, columns in enumerate(places):
            for position, name in enumerate(self._carry, 2):
                _carry(self.row, self.kind, slots, kind, columns[position], getattr(self, name))
        return slots

    def _filling(self, populations: Sequence[Any]) -> list[Call]:
        """What `fill` does, as calls for a phase. It leaves growing to `fill` itself."""

        def column(population: Any, name: str) -> ArrayRef:
            return ArrayRef(lambda: population._arrays[name], population)

        def own(name: str) -> ArrayRef:
            return ArrayRef(partial(getattr, self, name))

        things: Any = 0
        for kind, population in enumerate(populations):
            _columns(population, "x", "y", *self._carry)
            things = call(_take_in, self, things, column(population, "x"), column(population, "y"), kind)
        fits = call(_fits, self, call(sum, *populations))
        slots = call(_sort, self, call(_add_images, self, things) if self.wrap else things)
        carrying = [
            call(_carry, own("row"), own("kind"), slots, kind, column(population, name), own(name))
            for kind, population in enumerate(populations)
            for name in self._carry
        ]
        sorted_in, grown = (
            call([slots, *carrying, call(sum, slots)], when=fits),
            call(self.fill, *populations, unless=fits),
        )
        return [fits, sorted_in, grown, call(sum, sorted_in, grown)]


def _columns(population: Any, *names: str) -> list[Array]:
    """Kernels check no index, so these have to be as long as one another."""
    columns: list[Array] = []
    for name in names:
        column = np.ascontiguousarray(getattr(population, name))
        columns.append(column)
        if column.ndim != 1 or len(column) != len(columns[0]):
            shapes = ", ".join(f"{name} {np.shape(getattr(population, name))}" for name in names)
            raise ValueError(
                f"A grid needs one value of each column for each thing, not the shapes {shapes}."
            )
    return columns


@helper
def _cell_along(position: float, margin: float, per_cell: float, cells: int) -> int:
    # In float32, so that it vectorises well; and in an order that sends a NaN to cell 0 too.
    cell = (np.float32(position) + np.float32(margin)) * np.float32(per_cell)
    return np.int32(min(max(np.float32(0), cell), np.float32(cells - 1)))  # type: ignore[return-value]


@helper
def _across(grid: Grid, x: float) -> int:
    return _cell_along(x, grid._margin, grid._per_width, grid._cells_across)


@helper
def _band(grid: Grid, y: float) -> int:
    return _cell_along(y, grid._margin, grid._per_height, grid._bands)


@helper
def _ends(centre: float, radius: float) -> tuple[Any, Any]:
    return np.float32(centre) - np.float32(radius), np.float32(centre) + np.float32(radius)


@helper
def _never_empty(start: Any, stop: Any, step: int) -> range:
    """Reading an empty stretch anyway is cheaper than a branch that the CPU cannot predict."""
    return range(start, start + max(stop - start, 1), step)


@helper
def _slots_between(grid: Grid, band: int, left: Any, right: Any) -> range:
    first_cell = band * (grid._cells_across + 1)
    start = np.int64(grid._starts[np.uint64(first_cell + left)])
    stop = np.int64(grid._starts[np.uint64(first_cell + right + 1)])
    return _never_empty(start, stop, lanes.WIDTH)


@helper
def bands_near(grid: Grid, y: float, radius: float) -> range:
    """The horizontal bands of cells within `radius` of height `y`."""
    top, bottom = _ends(y, radius)
    return range(_band(grid, top), _band(grid, bottom) + 1)


@helper
def slots_near(grid: Grid, band: int, x: float, radius: float) -> range:
    """The first slot of each sixteen candidates in a band, for `lanes.load`."""
    left, right = _ends(x, radius)
    return _slots_between(grid, band, _across(grid, left), _across(grid, right))


@helper
def _prefetch_slot(grid: Grid, slot: int) -> None:
    prefetch(grid.x, slot)
    prefetch(grid.y, slot)
    prefetch(grid.row, slot)
    prefetch(grid.kind, slot)


@helper
def look_ahead(grid: Grid, x: Array, y: Array, radius: float) -> None:
    """Announce searches around sixteen places. In a large grid they then wait for memory all at once."""
    if grid._room > _LARGE_TO_SEARCH:
        for lane in range(lanes.WIDTH):
            for band in bands_near(grid, y[lane], radius):
                prefetch(grid._starts, band * (grid._cells_across + 1) + _across(grid, x[lane] - radius))
        for lane in range(lanes.WIDTH):
            for band in bands_near(grid, y[lane], radius):
                first = slots_near(grid, band, x[lane], radius).start
                _prefetch_slot(grid, first)
                _prefetch_slot(grid, first + lanes.WIDTH - 1)


@helper
def _cells_along(positions: Array, margin: float, per_cell: float, cells: int) -> Any:
    """`_cell_along` for lanes, before the fraction is dropped."""
    cell = (positions + margin) * per_cell
    return np.minimum(np.where(cell > 0, cell, 0), cells - 1)


@helper
def boxes_near(grid: Grid, x: Array, y: Array, radius: float, boxes: Array) -> None:
    """Find the cells within `radius` of sixteen places at once, and `look_ahead`.

    `boxes` is a `lanes.scratch(64)`. From it, `bands_in` and `slots_in` give each place's candidates.
    """
    if len(boxes) < 4 * lanes.WIDTH:
        raise ValueError("boxes_near needs a scratch array of 64 values.")
    margin, columns = grid._margin, grid._cells_across
    lanes.store(boxes, _TOP, _cells_along(y - radius, margin, grid._per_height, grid._bands))
    lanes.store(boxes, _BOTTOM, _cells_along(y + radius, margin, grid._per_height, grid._bands))
    lanes.store(boxes, _LEFT, _cells_along(x - radius, margin, grid._per_width, columns))
    lanes.store(boxes, _RIGHT, _cells_along(x + radius, margin, grid._per_width, columns))
    look_ahead(grid, x, y, radius)


@helper
def _edge(boxes: Array, edge: int, lane: int) -> Any:
    return np.int64(np.int32(boxes[np.uint64(edge + lane)]))


@helper
def bands_in(boxes: Array, lane: int) -> range:
    """As `bands_near`, for one of the places that `boxes_near` was given."""
    return _never_empty(_edge(boxes, _TOP, lane), _edge(boxes, _BOTTOM, lane) + 1, 1)


@helper
def slots_in(grid: Grid, band: int, boxes: Array, lane: int) -> range:
    """As `slots_near`, for one of the places that `boxes_near` was given."""
    return _slots_between(grid, band, _edge(boxes, _LEFT, lane), _edge(boxes, _RIGHT, lane))


@kernel
def _fits(grid: Grid, things: int) -> bool:
    return things <= grid._room


@kernel
def _take_in(grid: Grid, things: int, x: Array, y: Array, kind: int) -> int:
    """Copy in a population. Returns how many things there are with it."""
    for row in range(len(x)):
        thing = np.uint64(things + row)
        grid._new_x[thing], grid._new_y[thing] = x[row], y[row]
        grid._new_row[thing], grid._new_kind[thing] = row, kind
    return things + len(x)


@helper
def _repeat_edges(grid: Grid, things: int, along: Array, across: Array, side: float) -> int:
    """Repeat the things near two opposite edges beyond the other one. Returns how many there are then."""
    near, far, image = np.float32(grid._margin), np.float32(side - grid._margin), np.uint64(things)
    for first in range(0, things, lanes.WIDTH):
        places = lanes.load(along, first)
        for lane in lanes.each(((places < near) | (places >= far)) & (lanes.index() < things - first)):
            real = np.uint64(first + lane)
            along[image] = along[real] + np.float32(side if along[real] < near else -side)
            across[image] = across[real]
            grid._new_row[image], grid._new_kind[image] = grid._new_row[real], grid._new_kind[real]
            image += np.uint64(1)
    return int(image)


@kernel
def _add_images(grid: Grid, things: int) -> int:
    things = _repeat_edges(grid, things, grid._new_x, grid._new_y, grid.width)
    return _repeat_edges(grid, things, grid._new_y, grid._new_x, grid.height)


@kernel
def _sort(grid: Grid, things: int) -> int:
    """A counting sort by cell. Returns the number of slots in use."""
    x, y, cells, targets, starts = grid._new_x, grid._new_y, grid._new_cell, grid._new_slot, grid._starts
    cells_per_band, slots = grid._cells_across + 1, 0
    for thing in range(things):
        cells[thing] = _band(grid, y[thing]) * np.int32(cells_per_band) + _across(grid, x[thing])
    for cell in range(len(starts)):
        starts[cell] = 0
    for thing in range(things):
        targets[thing] = starts[np.uint64(cells[thing])]  # So far, its place within its cell.
        starts[np.uint64(cells[thing])] += 1
    for band in range(grid._bands):
        for cell in range(np.uint64(band * cells_per_band), np.uint64((band + 1) * cells_per_band)):
            starts[cell], slots = slots, slots + starts[cell]
        _pad(grid, slots)
        slots += lanes.WIDTH
    for thing in range(things):
        targets[thing] += starts[np.uint64(cells[thing])]
    for thing in range(things):
        if things > _LARGE_TO_SORT:
            _prefetch_slot(grid, targets[np.uint64(min(thing + _LEAD, things - 1))])
        slot = np.uint64(targets[thing])
        grid.x[slot], grid.y[slot] = x[thing], y[thing]
        grid.row[slot], grid.kind[slot] = grid._new_row[thing], grid._new_kind[thing]
    return slots


@helper
def _pad(grid: Grid, first: int) -> None:
    lanes.store(grid.x, first, lanes.full(FAR))
    lanes.store(grid.y, first, lanes.full(FAR))
    for lane in range(lanes.WIDTH):
        grid.row[np.uint64(first + lane)] = -1
    for lane in range(lanes.WIDTH):
        grid.kind[np.uint64(first + lane)] = 0


@kernel
def _carry(rows: Array, kinds: Array, slots: int, kind: int, values: Array, carried: Array) -> None:
    for slot in range(slots):
        if kinds[slot] == kind:
            carried[slot] = values[np.uint64(rows[slot])] if rows[slot] >= 0 else 0
