"""StrangeWorld's rules, written plainly: everyone against everyone, in float64, with no grid and no lanes."""

import numpy as np

from evolarium import kit


def distances(world, x, y, things):
    dx, dy = np.abs(things.x - np.float64(x)), np.abs(things.y - np.float64(y))
    if not world.field.walls:
        dx, dy = dx % world.field.width, dy % world.field.height
        dx, dy = np.minimum(dx, world.field.width - dx), np.minimum(dy, world.field.height - dy)
    return np.hypot(dx, dy)


def readings(world, animals, row):
    traits = world.traits(animals)
    heading = np.arctan2(float(animals.heading_y[row]), float(animals.heading_x[row]))
    channels = []
    for side in (1, -1):
        angle = heading + side * np.radians(traits.antenna_angle)
        x = animals.x[row] + traits.antenna_distance * np.cos(angle)
        y = animals.y[row] + traits.antenna_distance * np.sin(angle)
        for things in (world.carnivores, world.food, world.herbivores):
            nearness = np.maximum(0, 1 - distances(world, x, y, things) / traits.antenna_radius)
            channels.append(min(1000, 1000 * nearness[things.id != animals.id[row]].sum()))
    return channels


def layer(matrix, inputs, divisor):
    means = (np.abs(matrix) if divisor == "mean_abs" else matrix).mean(axis=1)
    means = np.where(np.abs(means) < 1, np.where(means < 0, -1, 1), means)
    return np.clip(matrix @ np.float64(inputs) / means, -1000, 1000)


def moved(world, animals):
    """Each animal's x, y, heading and health after it has acted on its outputs."""
    traits, size = world.traits(animals), np.array([[world.field.width], [world.field.height]])
    angle = np.arctan2(animals.heading_y, animals.heading_x, dtype=float)
    angle += np.radians(animals.rotation / 1000 * traits.top_turn)
    heading, before = np.array([np.cos(angle), np.sin(angle)]), np.array([animals.x, animals.y], float)
    after = before + animals.displacement / 1000 * traits.top_speed * heading
    if world.field.walls:
        after = np.clip(after, 0, size)
    health = np.maximum(0, animals.health - traits.move_cost * np.hypot(*(after - before)))
    return np.array([*(after if world.field.walls else after % size), *heading, health])


def meals(world):
    """The id of each animal that eats now, with the id of its meal."""
    params, key = world.params, np.uint64(world.random.key("meals"))
    carnivores, herbivores = world.carnivores, world.herbivores
    born = dict(zip(carnivores.id.tolist(), carnivores.born.tolist(), strict=True))

    def rank(carnivore):
        return born[carnivore], kit.uniform(key, carnivore, 1)

    def edible(eater, other):
        if other not in born:
            return other != world.selected
        grown = world.tick - born[other] > params.cannibalism.grace
        return other != world.selected and params.cannibalism.allowed and grown and rank(eater) < rank(other)

    rivals = {}
    diets = (
        (carnivores, [(carnivores, params.carnivore.radius), (herbivores, params.herbivore.radius)]),
        (herbivores, [(world.food, params.food.radius)]),
    )
    for animals, diet in diets:
        for eater, x, y in zip(animals.id.tolist(), animals.x, animals.y, strict=True):
            touched = [
                (distance, other)
                for things, radius in diet
                for distance, other in zip(distances(world, x, y, things), things.id.tolist(), strict=True)
                if distance < world.traits(animals).radius + radius and edible(eater, other)
            ]
            if touched:
                rivals.setdefault(min(touched)[1], []).append(eater)

    def winner(meal):
        uneaten = [eater for eater in rivals.get(meal, ()) if winner(eater) is None]
        return min(uneaten, key=lambda eater: kit.uniform(key, eater, 0), default=None)

    return {winner(meal): meal for meal in rivals if winner(meal) is not None}
