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
    x = kit.Column()
    y = kit.Column()
    vx = kit.Column()
    vy = kit.Column()
    radius = kit.Column()
    mass = kit.Column()
    free = kit.Column(np.bool_)


class Ships(kit.Organisms):
    """A whole generation. A ship that has crashed stays here, and flies again in the next trial."""

    genes_in_lanes = "too"

    x = kit.Column()
    y = kit.Column()
    vx = kit.Column()
    vy = kit.Column()
    thrust_x = kit.Column()
    thrust_y = kit.Column()
    flying = kit.Column(np.bool_)
    survived = kit.Column(np.int64)
    """Ticks flown in this trial."""
    fitness = kit.Column(np.int64)
    """Ticks flown in this generation."""
    full_thrust = kit.Column(np.int64)
    """How many of those were at full thrust, or nearly."""
    wish_x = kit.Column(scratch=True)
    """The thrust that it wishes for. Its real thrust follows with some delay."""
    wish_y = kit.Column(scratch=True)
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


def actions(params: GravitoidsParams) -> dict[str, tuple[float, float]]:
    return dict.fromkeys(("wish_x", "wish_y"), (-params.ship.max_thrust, params.ship.max_thrust))
