"""Each fast phase against the plain reference, in crowded worlds."""

import numpy as np
import pytest
from worlds.strangeworld import reference
from worlds.strangeworld.scenes import started

from evolarium.worlds.strangeworld import brain
from evolarium.worlds.strangeworld.state import CARNIVORE, FOOD, HERBIVORE

CROWDED = {
    "field": {"width": 330, "height": 250},
    "food": {"initial": 120, "rate": 20},
    "herbivore": {"founders": 90, "antenna_radius": 25, "antenna_angle": 70, "top_speed": 25, "radius": 4},
    "carnivore": {"founders": 150, "top_turn": 40, "radius": 9},
    "cannibalism.grace": 1,
}


@pytest.fixture(params=[(seed, walls) for seed in (1, 2, 3) for walls in (False, True)], ids=str)
def world(request):
    seed, walls = request.param
    world = started(seed, {**CROWDED, "field.walls": walls})
    world.tick = 3
    world.carnivores.born = np.arange(len(world.carnivores)) % 4
    world.selected = int(world.carnivores.id[2])
    return world


def test_antennas_match_the_reference(world):
    world.sense()
    for animals, _ in world.animals:
        expected = [reference.readings(world, animals, row) for row in range(len(animals))]
        np.testing.assert_allclose(np.transpose(animals.readings()), expected, atol=0.02)


@pytest.mark.parametrize("divisor", ["mean", "mean_abs"])
@pytest.mark.parametrize(("layers", "width"), [(3, 9), (0, 9), (1, 1), (8, 64)])
def test_brains_match_the_reference(divisor, layers, width):
    shape = {"divisor": divisor, "hidden_layers": layers, "width": width}
    world = started(
        4, {"brain": shape, "herbivore.founders": 19, "carnivore.founders": 0, "food.initial": 2000}
    )
    animals = world.herbivores
    animals.rotation, animals.displacement = np.random.default_rng(0).uniform(-1000, 1000, (2, len(animals)))
    world.sense()
    inputs = np.transpose([*animals.readings(), animals.health, animals.rotation, animals.displacement])
    world.think()
    # Plain Python is slow on the largest brain, so there it checks the ends of each block of lanes.
    for row in range(len(animals)) if width < 64 else (0, 15, 16, 18):
        genome = animals.genes[row]
        signals = brain.activations(genome, inputs[row], world.params.brain)
        assert list(signals[-1]) == [animals.rotation[row], animals.displacement[row]]
        # Layer by layer, since a small divisor magnifies the rounding of all the layers before it.
        for matrix, before, after in zip(animals.genome.matrices(genome), signals, signals[1:], strict=False):
            np.testing.assert_allclose(after, reference.layer(matrix, before, divisor), atol=0.5)


def test_moves_match_the_reference(world):
    world.sense()
    world.think()
    expected = [reference.moved(world, animals) for animals, _ in world.animals]
    world.move()
    for (animals, _), columns in zip(world.animals, expected, strict=True):
        found = [animals.x, animals.y, animals.heading_x, animals.heading_y, animals.health]
        np.testing.assert_allclose(found, columns, atol=1e-3)


def test_meals_match_the_reference(world):
    world.sense()
    world.think()
    world.move()
    expected = reference.meals(world)
    world.eat()
    kinds = {CARNIVORE: world.carnivores, FOOD: world.food, HERBIVORE: world.herbivores}
    found = {}
    for kind, things in kinds.items():
        eaters = world.herbivores if kind == FOOD else world.carnivores
        assert things.dead.sum() >= 3
        found |= dict(zip(eaters.id[things.eater[things.dead]], things.id[things.dead], strict=True))
    assert found == expected
    assert {identity for animals, _ in world.animals for identity in animals.id[animals.fed]} == set(expected)
    assert world.food_eaten + world.herbivores_eaten + world.carnivores_eaten == len(expected)


@pytest.mark.parametrize("seed", [1, 2])
def test_of_equally_near_meals_the_first_in_the_grid_is_chosen(seed):
    """Digests rest on this order, and so on the size of the grid's cells."""
    world = started(seed, {**CROWDED, "field.walls": True, "cannibalism.allowed": False})
    for things in (world.food, world.herbivores, world.carnivores):  # On a lattice, many distances tie.
        things.x, things.y = np.random.default_rng([seed, len(things)]).integers(14, 19, (2, len(things))) * 5
    world.herbivores.x += 2.5
    world.sense()
    world.eat()
    for eaters, meals in ((world.herbivores, world.food), (world.carnivores, world.herbivores)):
        squared = (meals.x - eaters.x[:, np.newaxis]) ** 2 + (meals.y - eaters.y[:, np.newaxis]) ** 2
        in_grid = np.lexsort((meals.x // 80, meals.y // 80))
        expected = in_grid[squared[:, in_grid].argmin(axis=1)]
        assert (expected != squared.argmin(axis=1)).any()
        assert eaters.target.tolist() == expected.tolist()
