"""Small universes built by hand."""

import numpy as np

from evolarium.worlds.gravitoids import Gravitoids, GravitoidsParams
from evolarium.worlds.gravitoids.state import GENE_NAMES


def genome(**genes):
    assert set(genes) <= set(GENE_NAMES)
    return np.array([genes.get(name, 0.0) for name in GENE_NAMES], float)


INERT = genome()
FLEES_NEAREST = genome(distance_b=-1, distance_c=1, strength_c=1, share=1)
CAREFUL = genome(distance_b=-1, distance_c=0.5, closing_b=0.6, strength_b=0.9, strength_c=0.03, share=0.3)


def started(changes=None, seed=1, genes=None, **options):
    world = Gravitoids(GravitoidsParams().changed(changes or {}), seed, **options)
    return world.start(None if genes is None else {"ship": np.atleast_2d(genes)})


def empty(changes=None, genes=INERT):
    """No planets, and a ship at the centre for each genome."""
    genes = np.atleast_2d(genes)
    bare = {"planets.fewest": 0, "planets.most": 0, "ship.count": len(genes)}
    return started(bare | (changes or {}), genes=genes)


def put_planet(world, x, y, radius=20.0, mass=0.0, vx=0.0, vy=0.0, free=False):
    return world.add(world.planets, 1, x=x, y=y, vx=vx, vy=vy, radius=radius, mass=mass, free=free).start


def place(world, row, **columns):
    for name, value in columns.items():
        getattr(world.ships, name)[row] = value


def layer(world, label, switches=None):
    (found,) = [layer for layer in world.scene(switches or {}).layers if layer.label == label]
    return found
