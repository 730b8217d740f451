"""How an animal of Origins senses, moves, grazes and bites: one at a time, in float64, with no grid."""

import numpy as np


def digestion(world, row, cell):
    misfit = abs(world.animals.gut[row] - world.land.flavour[cell]) * max(1, world.params.land.plants - 1)
    return 1.5 - np.minimum(misfit, 1)


def axes_of(animals, row):
    """Ahead, and to the right."""
    x, y = float(animals.heading_x[row]), float(animals.heading_y[row])
    return np.array([[x, y], [-y, x]])


def offsets_from(world, row):
    """Where every animal is, ahead and to the right of this one, the short way round."""
    animals, sides = world.animals, np.array([world.width, world.height])
    places = np.column_stack([animals.x, animals.y]).astype(float)
    return ((places - places[row] + sides / 2) % sides - sides / 2) @ axes_of(animals, row).T


def senses(world, row):
    """By column. `crowd` is no sense: it is how many of the weaker are near enough to confuse a bite."""
    animals, land = world.animals, world.land
    axes, sight, offsets = axes_of(animals, row), animals.sight[row], offsets_from(world, row)
    distances, jaws = np.hypot(*offsets.T), animals.diet * animals.size
    seen, lead = (distances <= sight) & (distances > 0), jaws[row] - jaws
    is_in_the_open = land.height[land.under(animals)] <= world.params.land.cover
    weaker, stronger, equals = (
        seen & (lead > 0.1) & is_in_the_open,
        seen & (lead < -0.1),
        seen & (abs(lead) <= 0.1),
    )

    sensed = {"energy_sense": np.clip(animals.energy[row] / (75 * animals.size[row] ** 2), 0, 1)}
    for name, chosen in (("weaker", weaker), ("stronger", stronger)):
        nearest = np.where(chosen, distances, np.inf).argmin()
        way = offsets[nearest] / distances[nearest] if chosen.any() else (0, 0)
        sensed[f"{name}_ahead"], sensed[f"{name}_right"] = way
    sensed["crowd"] = (weaker & (distances <= 30)).sum()

    count, headings = max(1, equals.sum()), np.column_stack([animals.heading_x, animals.heading_y])
    sensed["equals_ahead"], sensed["equals_right"] = offsets[equals].sum(axis=0) / count / sight
    sensed["equals_turn"] = (headings[equals] @ axes[1]).sum() / count

    # Under it, and at half its sight 45° to the left and to the right.
    probes = (animals.x[row], animals.y[row]) + np.array([[0, 0], [1, -1], [1, 1]]) @ axes * sight / 8**0.5
    cells = land.at(*probes.T)
    here, left, right = land.height[cells] * digestion(world, row, cells)
    total = here + left + right + 0.02
    sensed["food_here"] = here
    sensed["food_ahead"] = ((left + right) / 2 - here) / total
    sensed["food_right"] = (right - left) / total
    return sensed


def moved(world, row, draw):
    """Its columns after the move. `draw` is its random number, from 0 to 1."""
    animals = world.animals
    mass, top_speed = float(animals.size[row]) ** 2, float(animals.top_speed[row])
    angle = np.arctan2(animals.heading_y[row], animals.heading_x[row], dtype=float)
    angle += 0.35 * np.clip(animals.turn[row], -1, 1) + 0.05 * (2 * draw - 1)
    speed = top_speed * (1 + np.clip(animals.pace[row], -1, 1)) / 2 * (0.3 if animals.eating[row] else 1)
    links = animals.genes[row, 5]
    cost = 0.02 + 0.03 * mass**0.75 + 0.0002 * animals.sight[row] + 0.0003 * links
    cost += 0.001 * mass * top_speed**2 + 0.006 * mass * speed**2
    return {
        "x": (animals.x[row] + speed * np.cos(angle)) % world.width,
        "y": (animals.y[row] + speed * np.sin(angle)) % world.height,
        "heading_x": np.cos(angle),
        "heading_y": np.sin(angle),
        "speed": speed,
        "energy": animals.energy[row] - cost,
    }


def grazed(world, row):
    """The energy that it gains. If those on its patch want more than there is, each gets less."""
    animals, cells = world.animals, world.land.under(world.animals)
    wants = 0.12 * animals.size * (1 - animals.diet) / (1 + animals.speed)
    taken = world.land.height[cells[row]] * wants[row] / max(1, wants[cells == cells[row]].sum())
    return 25 * taken * digestion(world, row, cells[row]) * (1 - animals.diet[row])


def chance_of_a_bite(world, row):
    """At the nearest weaker animal that it sensed before it moved."""
    animals, prey, bite = world.animals, world.animals.prey[row], world.params.bite
    size, jaws = animals.size, animals.diet * animals.size
    if (
        prey < 0
        or animals.eating[row]
        or np.hypot(*offsets_from(world, row)[prey]) > 4 * (size[row] + size[prey])
    ):
        return 0
    edge = (jaws[row] - jaws[prey]) * size[row] / size[prey]
    return bite.chance * edge / (1 + bite.confusion * max(animals.crowd[row] - 1, 0))


def mating_weights(world, row):
    """With two parents: the logarithm of each animal's weight as this one's partner."""
    animals, params = world.animals, world.params.mating
    genes = dict(zip(animals.genome.names, animals.genes.T.astype(float), strict=False))
    looks = np.transpose(animals.traits(genes))
    unlikeness = np.linalg.norm(looks - looks[row], axis=1)
    is_in_range = (np.hypot(*offsets_from(world, row).T) <= params.radius) & (animals.id != animals.id[row])
    return np.where(is_in_range, -((params.strength * genes["choosiness"][row] * unlikeness) ** 2), -np.inf)
