"""Scores for genomes, in tanks where nobody is born, starves or grows old."""

from functools import partial
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank.measures import schooling
from evolarium.worlds.fishtank.params import LONGEST_TIME
from evolarium.worlds.fishtank.state import SPECIES
from evolarium.worlds.fishtank.tank import Tank


def _stage(
    arena: kit.Arena, side: float, cast: dict[str, tuple[kit.Array, int]], changes: dict[str, Any]
) -> Tank:
    """A square tank with a number of adults of some species, which carry the given genomes in turn."""
    settings: dict[str, Any] = {"tank.width": side, "tank.height": side, "food.rate": 0}
    for name in SPECIES:
        count = cast[name][1] if name in cast else 0
        settings[name] = {"founders": count, "metabolism": 0, "lifespan": LONGEST_TIME}
    tank: Tank = arena.stage({name: genomes for name, (genomes, _) in cast.items()}, settings | changes)
    return tank


def _school(species: str, genomes: kit.Array, arena: kit.Arena) -> Tank:
    return _stage(arena, 300, {species: (genomes, 100)}, {})


def _polarisation(species: str, genomes: kit.Array, arena: kit.Arena) -> float:
    tank = _school(species, genomes, arena).run(200)
    return float(np.mean([schooling(tank.run(10), tank.shoals[species]).polarisation for _ in range(10)]))


ASSAYS = (
    kit.Assay(
        "schooling",
        "tetra",
        partial(_polarisation, "tetra"),
        unit="polarisation",
        sample_size=50,
        show=partial(_school, "tetra"),
    ),
)
