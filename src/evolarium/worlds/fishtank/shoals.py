"""Each species with its grid, its food and its predator, as the rules take it."""

from dataclasses import dataclass
from typing import Any

from evolarium import kit
from evolarium.worlds.fishtank.params import STANDARD_AREA, Traits
from evolarium.worlds.fishtank.state import GAPS, VISIBLE, Corpses, Edible, Fish

_SMALLEST_CELL = 10.0


@dataclass(eq=False)
class Shoal:
    """One species with all that its rules need."""

    fish: Fish
    corpses: Corpses
    grid: kit.Grid
    """The living (kind 0) and the dead (kind 1), as they were at the start of the tick."""
    traits: Traits
    """Its parameters, cut to what all species have, so that one compiled kernel serves them all."""
    crowding: float
    floor: int
    company: kit.Grid
    """Those it flocks with."""
    menu: tuple[kit.Grid, Edible, Edible]
    """The grid of its food, and the populations of that grid's two kinds."""
    predator_sight: float
    confusion: float
    miss_ticks: int
    prey: "Shoal | None"
    predator: "Shoal | None" = None
    slots: int = 0
    """How many slots of the grid are in use. An empty tank's grid is left as it was, with none."""
    food_slots: int = 0
    """Above 0 if the grid of its food holds anything."""


def make_grid(tank: Any, radius: float, carry: tuple[str, ...] = ()) -> kit.Grid:
    """All grids have the same arrays, so that each kernel compiles once."""
    reach, blank = max(radius, _SMALLEST_CELL), (*VISIBLE, *GAPS)[len(carry) :]
    return kit.Grid(tank.width, tank.height, reach, cell=(reach / 2, 2 * reach), carry=carry, blank=blank)


def make_shoal(tank: Any, fish: Fish, corpses: Corpses, prey: Shoal | None) -> Shoal:
    settings: Traits = getattr(tank.params, fish.name)
    grid = make_grid(tank, settings.flock_radius)
    return Shoal(
        fish,
        corpses,
        grid,
        traits=Traits(**{field: getattr(settings, field) for field in Traits.model_fields}),
        crowding=settings.crowding * tank.width * tank.height / STANDARD_AREA,
        floor=tank.scaled(settings.floor) if settings.founders else 0,
        company=tank.mixed_grid if tank.params.neighbours == "any" else grid,
        menu=(prey.grid, prey.fish, prey.corpses) if prey else (tank.pellet_grid, tank.pellets, tank.pellets),
        predator_sight=getattr(settings, "predator_sight", 0.0),
        confusion=getattr(settings, "confusion", 0.0),
        miss_ticks=getattr(settings, "miss_ticks", 0),
        prey=prey,
    )
