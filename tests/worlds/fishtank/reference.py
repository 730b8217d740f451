"""Sensing, swimming, biting and courting, one fish at a time, in float64 and with no grid."""

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank.state import INFANT, MATURE, strangers


def places(*populations):
    return np.concatenate([np.stack([some.x, some.y], axis=1) for some in populations]).astype(float)


def velocities(*populations):
    return np.concatenate([np.stack([some.vx, some.vy], axis=1) for some in populations]).astype(float)


def lengths(vectors):
    return np.linalg.norm(vectors, axis=-1)


def mean(vectors):
    return vectors.mean(axis=0) if len(vectors) else np.zeros(2)


def toward_nearest(offsets, sight):
    offsets = offsets[lengths(offsets) <= sight]
    nearest = offsets[lengths(offsets).argmin()] if len(offsets) else np.zeros(2)
    return nearest / max(lengths(nearest), 1e-9)


def menu(tank, shoal):
    return (shoal.prey.fish, shoal.prey.corpses) if shoal.prey else (tank.pellets,)


def seeks_food(shoal, row):
    return shoal.fish.energy[row] < shoal.traits.hungry_below and shoal.fish.busy[row] == 0


def urges(tank, shoal, row):
    fish, traits, params = shoal.fish, shoal.traits, tank.params
    here, none = places(fish)[row], np.zeros(2)
    company = list(tank.species.values()) if params.neighbours == "any" else [fish]
    others = np.concatenate([some.id for some in company]) != fish.id[row]
    offsets = places(*company)[others] - here
    gaps = lengths(offsets)
    near, close = gaps <= traits.flock_radius, (gaps > 0) & (gaps < traits.separation_radius)
    push = -(offsets[close].T / gaps[close] * (1 - gaps[close] / traits.separation_radius)).sum(axis=1)
    mates = (fish.stage == MATURE) & (fish.id != fish.id[row])
    felt = [
        mean(offsets[near]) / traits.flock_radius,
        push / max(1, lengths(push)),
        mean(velocities(*company)[others][near] - velocities(fish)[row]) / traits.top_speed,
        toward_nearest(places(*menu(tank, shoal)) - here, traits.food_sight) * seeks_food(shoal, row),
        toward_nearest(places(fish)[mates] - here, traits.mate_sight) * (fish.stage[row] == MATURE),
        -toward_nearest(places(shoal.predator.fish) - here, shoal.predator_sight) if shoal.predator else none,
    ]
    for name in strangers(fish.name) if params.neighbours == "genes" else ():
        offsets = places(tank.species[name]) - here
        felt.append(mean(offsets[lengths(offsets) <= params.stranger_sight]) / params.stranger_sight)
    return np.array(felt)


def swim(tank, shoal, row):
    """The new place, velocity and acceleration."""
    fish, traits, steering = shoal.fish, shoal.traits, tank.params.steering
    place, old, sides = places(fish)[row], velocities(fish)[row], np.array([tank.width, tank.height])
    total = fish.genes[row] / 16 @ urges(tank, shoal, row)
    noise = 2 * np.array(kit.uniform_pair(tank.random.key("steering"), fish.id[row], 0)) - 1
    wall = 3 * (np.maximum(0, 1 - place / 20) - np.maximum(0, 1 - (sides - place) / 20))
    wish = traits.top_acceleration * (total / max(4, lengths(total)) + steering.noise * noise + wall)
    acceleration = (np.array([fish.ax[row], fish.ay[row]]) + wish) / 2
    direct = steering.controls == "velocity"
    new = acceleration * traits.top_speed / traits.top_acceleration if direct else old + acceleration
    top = traits.top_speed * (0.7 if fish.stage[row] == INFANT else 1)
    new *= np.clip(lengths(new), 0.4 * top, top) / lengths(new)
    place = place + (new if direct else (old + new) / 2)
    new = np.where(place < 0, abs(new), np.where(place > sides, -abs(new), new))
    return np.where(place > sides, 2 * sides - place, abs(place)), new, acceleration


def bitten(tank, shoal):
    """The ids of the items that some fish bites, with no confusion."""
    fish, food = shoal.fish, menu(tank, shoal)
    ids, items = np.concatenate([some.id for some in food]), set()
    for row, here in enumerate(places(fish)):
        gaps = lengths(places(*food) - here)
        if seeks_food(shoal, row) and not fish.gone[row] and gaps.min() <= shoal.traits.bite_radius:
            items.add(ids[gaps.argmin()])
    return items


def courted(shoal, row):
    fish = shoal.fish
    able = (fish.stage == MATURE) & ~fish.gone
    gaps = np.where(able & (fish.id != fish.id[row]), lengths(places(fish) - places(fish)[row]), np.inf)
    return gaps.argmin() if able[row] and gaps.min() <= 2 * shoal.traits.bite_radius else -1


def schooling(fish):
    gaps = lengths(places(fish)[:, None] - places(fish))
    np.fill_diagonal(gaps, np.inf)
    headings = velocities(fish) / lengths(velocities(fish))[:, None]
    nearest = gaps.argsort(axis=1)[:, : min(3, len(fish) - 1)]
    return (headings[:, None] * headings[nearest]).sum(axis=2).mean(), gaps.min(axis=1).mean()
