"""Tanks built by hand."""

import numpy as np

from evolarium.worlds.fishtank import FishTank, TankParams
from evolarium.worlds.fishtank.state import ADULT, MATURE, SPECIES, with_weights

QUIET = {"tank.width": 600, "tank.height": 600, "food.rate": 0, "steering.noise": 0} | {
    f"{name}.floor": 0 for name in SPECIES
}


def started(seed=1, changes=None, **options):
    return FishTank(TankParams().changed(changes or {}), seed, **options).start()


def empty(changes=None, seed=1):
    """No fish, no falling food, no noise and no rescue."""
    return FishTank(TankParams().changed(QUIET | (changes or {})), seed)


def put(tank, species, x=300, y=300, weights=None, **columns):
    """Add one hungry adult that swims along x, with all other weights at zero. Gives its row."""
    fish = tank.species[species]
    genes = with_weights(fish.genome, np.zeros((1, fish.genome.length), np.int8), weights or {})
    speed = tank.shoals[species].traits.top_speed / 2
    values = {"x": x, "y": y, "vx": speed, "vy": 0, "energy": 50, "stage": ADULT, "longevity": 1}
    return tank.release(fish, genes, 1, **(values | columns)).start


def put_mature(tank, species, x=300, y=300, weights=None, **columns):
    return put(tank, species, x, y, weights, **({"energy": 90, "stage": MATURE} | columns))


def put_pellet(tank, x, y):
    return tank.add(tank.pellets, 1, x=x, y=y, since=tank.tick).start


def put_corpse(tank, species, x, y):
    tank.kill(tank.species[species], put(tank, species, x, y))


def urges(tank, species):
    """What each fish senses now: (fish, genes, 2)."""
    shoal = tank.shoals[species]
    tank.locate()
    tank.sense(shoal)
    return shoal.fish.urges.reshape(len(shoal.fish), -1, 2)[:, : shoal.fish.genome.length].copy()
