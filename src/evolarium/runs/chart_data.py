"""What the viewer's charts and a report's have in common."""

from collections.abc import Iterable

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.world import species_of
from evolarium.plugins.registry import WorldType
from evolarium.scene.controls import Chart

_RATE_TICKS = 100


def species_chart(
    world_type: WorldType, title: str, suffix: str = "", unit: str = "", *, running_total: bool = False
) -> Chart:
    """A line for each species, from the column of its name and `suffix`."""
    lines = {species.plural: name + suffix for name, species in species_of(world_type).items()}
    return Chart(title, lines, unit, running_total=running_total)


def leading_charts(world_type: WorldType, population: Chart) -> list[Chart]:
    """Where generations replace one another whole, their size is the dullest chart, and comes last."""
    if world_type.default_generations is None:
        return [population, *world_type.charts]
    return [*world_type.charts, population]


def rate_unit(x_name: str) -> str:
    return f"per {_RATE_TICKS} ticks" if x_name == "tick" else "per generation"


def rate_of(x: Array, totals: Array, x_name: str) -> Array:
    """The rise of a running total in 100 ticks or a generation, over a stretch at least that long."""
    per = _RATE_TICKS if x_name == "tick" else 1
    earlier = np.maximum(0, np.searchsorted(x, x - per, side="right") - 1)
    span = np.where(x > x[earlier], x - x[earlier], np.nan)
    return np.asarray(per * (totals - totals[earlier]) / span)


def column_owners(species: Iterable[str], columns: Iterable[str]) -> list[str | None]:
    """The species whose colour each column's line takes, where that tells the lines apart."""
    names = sorted(species, key=len, reverse=True)
    owners = [next((name for name in names if column.startswith(name)), None) for column in columns]
    named = [owner for owner in owners if owner]
    return owners if len(set(named)) == len(named) else [None] * len(owners)
