"""Each fast phase against the plain reference, in crowded tanks with fish of every stage."""

import numpy as np
import pytest
from worlds.fishtank import reference
from worlds.fishtank.scenes import started, urges

from evolarium.worlds.fishtank import life, measures
from evolarium.worlds.fishtank.state import INFANT, NONE, SPECIES

CROWDED = {
    "tank": {"width": 170, "height": 130},
    "tetra.founders": 150,
    "angelfish": {"founders": 70, "confusion": 0},
    "shark": {"founders": 30, "separation_radius": 70, "bite_radius": 6},
}


def crowded(seed, changes=None):
    tank = started(seed, CROWDED | (changes or {}))
    for x in (10, 60, 110, 160):
        tank.drop_food(x, 0.7 * x)
    tank.tick = 1
    for fish in tank.species.values():
        for row in range(8):
            tank.kill(fish, row)
        fish.stage[::7], fish.busy[::5] = INFANT, 3
        fish.ax = tank.random.uniform("ax", fish.id, -0.1, 0.1)
    return tank


@pytest.mark.parametrize("neighbours", ["own", "any", "genes"])
def test_urges_match_the_reference(neighbours):
    tank = crowded(1, {"neighbours": neighbours})
    for name, shoal in tank.shoals.items():
        expected = np.array([reference.urges(tank, shoal, row) for row in range(len(shoal.fish))])
        assert expected.any(axis=(0, 2)).sum() == shoal.fish.genome.length - (name == "shark")
        np.testing.assert_allclose(urges(tank, name), expected, atol=1e-4)


@pytest.mark.parametrize("controls", ["acceleration", "velocity"])
@pytest.mark.parametrize("species", SPECIES)
def test_swimming_matches_the_reference(species, controls):
    tank = crowded(2, {"steering.controls": controls, "neighbours": "genes"})
    shoal = tank.shoals[species]
    fish = shoal.fish
    with np.errstate(over="ignore"):
        expected = np.array([reference.swim(tank, shoal, row) for row in range(len(fish))])
    urges(tank, species)
    tank.swim(shoal)
    found = np.stack([fish.x, fish.y, fish.vx, fish.vy, fish.ax, fish.ay], axis=1)
    np.testing.assert_allclose(found, expected.reshape(-1, 6), atol=1e-3)


@pytest.mark.parametrize("changes", [{}, {"steering.keep_target": True}, {"tetra.food_sight": 1}], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_bites_and_courtships_go_by_the_places_after_the_move(seed, changes):
    tank = crowded(seed, changes)
    tank.locate()
    for shoal in tank.shoals.values():
        tank.sense(shoal)
        tank.swim(shoal)
    for shoal in reversed(tank.shoals.values()):
        expected = reference.bitten(tank, shoal)
        tank.feed(shoal)
        assert {item for food in reference.menu(tank, shoal) for item in food.id[food.gone]} == expected
        assert shoal.fish.meals.sum() == len(expected)
    assert tank.meals.sum() > 15
    for shoal in tank.shoals.values():
        expected = [reference.courted(shoal, row) for row in range(len(shoal.fish))]
        life.choose_mate(0, shoal.slots, shoal.fish, shoal.grid, shoal.traits)
        assert shoal.fish.choice.tolist() == expected
        tank.reproduce(shoal)
        assert (shoal.fish.choice == NONE).all() and (shoal.fish.winner == NONE).all()
    assert tank.tetras.births


@pytest.mark.parametrize("count", [2, 3, 4, 40, 600])
def test_polarisation_and_spacing_match_the_reference(count):
    tank = started(3, {"tetra.founders": count})
    found = measures.schooling(tank, tank.shoals["tetra"])
    np.testing.assert_allclose(found, reference.schooling(tank.tetras), atol=1e-4)
