"""Land as a grid of square cells, with a row of state for each."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.model.population import Population
from evolarium.engine.space.space import Space, checked_points
from evolarium.errors import InputError

_FLOAT32_ROUNDING = 2.0**-24


class Patches(Population):
    """A population with one row for each cell of the land. Subclass it, and declare it with `Things`.

    Call `cover` in `prepare`. Cells are numbered row by row from the top left, and so is their `id`.
    """

    across = down = 0
    _per_width = _per_height = 0.0
    _wrap = False

    def cover(self, space: Space, size: float = 1.0) -> None:
        """Divide a space into cells as near to `size` wide and high as fills it. Values are kept."""
        if not 0 < size < math.inf:
            raise ValueError(f"A cell needs a positive size, not {size}.")
        shape = max(1, round(space.height / size)), max(1, round(space.width / size))
        if len(self) and shape != (self.down, self.across):
            raise InputError(f"The number of cells of {self.name} cannot change in mid-run.")
        self.down, self.across = shape
        self._per_width, self._per_height = float(self.across / space.width), float(self.down / space.height)
        self._wrap = space.wrap
        if not len(self):
            self._append(self.across * self.down, 0)
        self._attach()

    def centres(self) -> tuple[Array, Array]:
        """The x and y of the middle of each cell."""
        row, column = np.divmod(np.arange(len(self)), self.across or 1)
        return (column + 0.5) / self._per_width, (row + 0.5) / self._per_height

    def under(self, things: Any) -> Array:
        """The cell under each of some things with `x` and `y`."""
        return self.at(things.x, things.y)

    def at(self, x: Array, y: Array) -> Array:
        """The cell under each point. Round a torus there is always one; past a wall it is the nearest."""
        if not len(self):
            raise ValueError(f"{self.name} has no cells yet. Call its `cover` in `prepare`.")
        x, y = checked_points(x, y)
        cells = np.empty(len(x), np.int64)
        _fill_cells(self, x, y, cells)
        return cells

    def grid(self, values: Array) -> Array:
        """A view of a value for each cell as (rows, columns), for `Raster` or for `np.roll`."""
        return values.reshape(self.down, self.across, *values.shape[1:])

    def _kernel_fields(self) -> dict[str, Any]:
        layout = ("across", "down", "_per_width", "_per_height", "_wrap")
        return super()._kernel_fields() | {name: getattr(self, name) for name in layout}

    def _room_for(self, length: int) -> int:
        return length

    def _require_changeable(self) -> None:
        raise TypeError(f"{self.name} has a row for each cell, so none can be added or removed.")

    def _restore(self, state: Mapping[str, Array]) -> None:
        self._restore_columns(state)


@helper
def _cell_along(position: float, cells: int, wrap: bool) -> int:
    # The float32 nearest to a border counts as on it, and so is in the cell that starts there.
    position += abs(position) * _FLOAT32_ROUNDING
    if wrap and not 0 <= position < cells:
        position -= cells * np.floor(position / cells)
    # In an order that sends a NaN to cell 0 too.
    return np.int32(min(max(0.0, position), cells - 1.0))  # type: ignore[return-value]


@helper
def cell_at(land: Patches, x: float, y: float) -> int:
    """The cell under a point, in a kernel."""
    row = _cell_along(np.float64(y) * land._per_height, land.down, land._wrap)
    return row * land.across + _cell_along(np.float64(x) * land._per_width, land.across, land._wrap)


@kernel
def _fill_cells(land: Patches, x: Array, y: Array, cells: Array) -> None:
    for row in range(len(cells)):
        cells[row] = cell_at(land, x[row], y[row])
