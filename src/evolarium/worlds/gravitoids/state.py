"""What Gravitoids keeps: planets, ships, and the genes of a ship."""

import math
from typing import Final

import numpy as np

from evolarium import kit
from evolarium.worlds.gravitoids.params import GravitoidsParams

SHIP_BLUE: Final = "#4da3ff"

QUADRATICS: Final = (
    "distance",
    "mass",
    "direction",
    "closing",
    "size",
    "mobility",
    "wall",
    "turn",
    "strength",
)
DISTANCE, MASS, DIRECTION, CLOSING, SIZE, MOBILITY, WALL, TURN, STRENGTH = range(0, 3 * len(QUADRATICS), 3)
"""Where the a, b and c of each quadratic start in the genome."""
GENE_NAMES: Final = (*(f"{name}_{letter}" for name in QUADRATICS for letter in "abc"), "share")
GENES: Final = len(GENE_NAMES)
SHARE: Final = GENES - 1


def ship_genome(params: GravitoidsParams) -> kit.Genome:
    mutation = params.mutation
    return kit.RealGenes(
        GENE_NAMES, redraw=mutation.rate, rescale=mutation.rescale_rate, rescale_by=mutation.rescale_by
    )


class Planets(kit.Population):
    x = kit.Column(meaning="Position", unit="pixels")
    y = kit.Column(meaning="Position", unit="pixels")
    vx = kit.Column(meaning="Velocity", unit="pixels a tick")
    vy = kit.Column(meaning="Velocity", unit="pixels a tick")
    radius = kit.Column(meaning="Radius", unit="pixels")
    mass = kit.Column(meaning="Mass, which sets its pull", unit="mass units")
    free = kit.Column(np.bool_, meaning="Whether it moves, or is pinned")


class Ships(kit.Organisms):
    """A whole generation. A ship that has crashed stays here, and flies again in the next trial."""

    genes_in_lanes = "too"

    x = kit.Column(meaning="Position", unit="pixels")
    y = kit.Column(meaning="Position", unit="pixels")
    vx = kit.Column(meaning="Velocity", unit="pixels a tick")
    vy = kit.Column(meaning="Velocity", unit="pixels a tick")
    thrust_x = kit.Column(meaning="Thrust", unit="pixels a tick²")
    thrust_y = kit.Column(meaning="Thrust", unit="pixels a tick²")
    flying = kit.Column(np.bool_, meaning="Whether it is still in this trial")
    survived = kit.Column(np.int64, meaning="Time flown in this trial", unit="ticks")
    fitness = kit.Column(np.int64, meaning="Time flown in this generation", unit="ticks")
    full_thrust = kit.Column(
        np.int64, meaning="How much of that was at over 90% of full thrust", unit="ticks"
    )
    wish_x = kit.Column(
        scratch=True, meaning="While it flies, the thrust that it wishes for", unit="pixels a tick²"
    )
    wish_y = kit.Column(
        scratch=True, meaning="While it flies, the thrust that it wishes for", unit="pixels a tick²"
    )
    feared = kit.Column(scratch=True)
    """A planet's row; after the planets come the nearest horizontal wall and the nearest vertical one."""


_ANY: Final = (-math.inf, math.inf)
SENSES: Final = dict.fromkeys(
    ("x", "y", "vx", "vy", "planets.x", "planets.y", "planets.vx", "planets.vy"), _ANY
) | {
    "planets.radius": (0.0, math.inf),
    "planets.mass": (0.0, math.inf),
    "planets.free": (0.0, 1.0),
}
"""A ship sees every planet, and knows from its own place where the walls are."""
STEERING: Final = kit.Steering("wish_x", "wish_y", strength=0.5)


def actions(params: GravitoidsParams) -> dict[str, tuple[float, float]]:
    return dict.fromkeys(("wish_x", "wish_y"), (-params.ship.max_thrust, params.ship.max_thrust))
