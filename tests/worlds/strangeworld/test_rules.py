"""Each rule on a scene built by hand."""

import math

import numpy as np
import pytest
from worlds.strangeworld.scenes import alive, driver, empty, put, put_food, started, value

from evolarium.worlds.strangeworld import StrangeParams, StrangeWorld, brain

AHEAD, ASIDE = 38 * math.cos(math.radians(35)), 38 * math.sin(math.radians(35))
SEEDS = range(40)


def test_food_appears_at_its_rate_all_over_the_world_and_stays_put_up_to_the_cap():
    world = empty({"food.rate": 1.5}).run(300)
    assert len(world.food) == pytest.approx(450, abs=30)
    cells, *_ = np.histogram2d(world.food.x, world.food.y, bins=3, range=[(0, 1920), (0, 1200)])
    assert cells.min() > 25
    before = world.food.x.copy()
    world.run(300)
    assert len(world.food) == 600
    assert list(world.food.x[: len(before)]) == list(before)


def test_each_species_eats_its_own_diet_alone():
    world = empty()
    herbivores = [put(world, world.herbivores, x, 100) for x in (100, 101)]
    put(world, world.carnivores, 500, 100)
    put_food(world, 500, 100)
    world.run(3)
    assert alive(world, *herbivores) == [True, True]
    assert len(world.food) == 1


def test_antennas_report_each_colour_by_nearness_to_their_centres_and_miss_their_own_body():
    world = empty()
    put(world, world.herbivores, 300, 300)
    put(world, world.carnivores, 300 + AHEAD, 300 + ASIDE)
    put_food(world, 300 + AHEAD, 300 + ASIDE + 10)
    put(world, world.herbivores, 300 + AHEAD, 300 - ASIDE - 30)
    world.sense()
    assert [column[0] for column in world.herbivores.readings()] == pytest.approx(
        [1000, 750, 0, 0, 0, 250], abs=0.01
    )


def test_readings_add_up_to_a_thousand_at_most():
    world = empty()
    put(world, world.herbivores, 300, 300)
    readings = []
    for _ in range(3):
        put_food(world, 300 + AHEAD, 300 + ASIDE + 24)
        world.sense()
        readings.append(world.herbivores.right_green[0])
    assert readings == pytest.approx([400, 800, 1000], abs=0.01)


@pytest.mark.parametrize(("walls", "reading"), [(False, 1000), (True, 0)])
def test_antennas_reach_round_a_torus_but_not_through_a_wall(walls, reading):
    world = empty({"field.walls": walls})
    put(world, world.herbivores, 1910, 1190)
    put_food(world, AHEAD - 10, ASIDE - 10)
    world.sense()
    assert world.herbivores.right_green[0] == pytest.approx(reading, abs=0.05)


def test_the_default_brain_has_261_weights_within_a_thousand():
    genes = started().herbivores.genes
    assert genes.shape == (400, 261)
    assert (genes.min(), genes.max()) == (-1000, 1000)


@pytest.mark.parametrize(
    ("weights", "divisor", "output"),
    [
        ((90, 0), "mean", 9 * 20),
        ((-90, 0), "mean", 9 * 20),
        ((100, -10), "mean", (2000 - 300) / 10),
        ((100, -10), "mean_abs", (2000 - 300) * 9 / 110),
        ((5, -5), "mean", -50),
        ((5, -1), "mean", 70),
        ((1, -5), "mean", 130),
        ((-999, 1000), "mean", 1000),
        ((-1000, 999), "mean", -1000),
    ],
)
def test_a_neuron_divides_by_the_guarded_mean_of_its_weights_and_clips(weights, divisor, output):
    network = StrangeParams().changed({"brain": {"hidden_layers": 0, "divisor": divisor}}).brain
    genome = np.zeros(18, np.int16)
    genome[:2] = weights
    inputs = np.array([20, 30, *[0] * 7])
    assert brain.activations(genome, inputs, network)[-1][0] == pytest.approx(output)


@pytest.mark.parametrize(("number", "column"), [(6, "health"), (7, "rotation"), (8, "displacement")])
def test_the_last_three_inputs_are_health_and_the_last_outputs(number, column):
    world = empty({"brain.hidden_layers": 0})
    genome = np.zeros((1, 18), np.int16)
    genome[0, number] = 900
    world.release(world.herbivores, genome, 1, **{"health": 1, column: 50})
    world.sense()
    world.think()
    assert (world.herbivores.rotation[0], world.herbivores.displacement[0]) == (450, 0)


@pytest.mark.parametrize("rotation", [-1, 0, 1])
@pytest.mark.parametrize("displacement", [-1, 0, 1])
def test_an_animal_turns_for_free_then_moves_and_pays(rotation, displacement):
    world = empty()
    put(world, world.herbivores, 300, 300, rotation=rotation, displacement=displacement)
    animals = world.run(1).herbivores
    angle = math.radians(10 * rotation)
    assert (animals.heading_x[0], animals.heading_y[0]) == pytest.approx((math.cos(angle), math.sin(angle)))
    assert animals.x[0] == pytest.approx(300 + 10 * displacement * math.cos(angle))
    assert animals.y[0] == pytest.approx(300 + 10 * displacement * math.sin(angle))
    assert animals.health[0] == pytest.approx(600 - 1 - 1.2 * abs(displacement))


@pytest.mark.parametrize(("walls", "x", "distance"), [(False, 6, 10), (True, 1920, 4)])
def test_an_edge_leads_round_the_torus_or_stops_the_animal(walls, x, distance):
    world = empty({"field.walls": walls})
    put(world, world.herbivores, 1916, 300, displacement=1)
    animals = world.run(1).herbivores
    assert (animals.x[0], animals.health[0]) == pytest.approx((x, 599 - 0.12 * distance))


def test_an_animal_dies_at_zero_health_before_it_can_eat():
    world = empty()
    animal = put(world, world.herbivores, 300, 300, health=3)
    assert alive(world.run(2), animal) == [True]
    put_food(world, 300, 300)
    assert alive(world.run(1), animal) == [False]
    assert world.food_eaten == 0


@pytest.mark.parametrize(("gap", "eaten"), [(9.9, 1), (10.1, 0)])
def test_a_herbivore_eats_what_it_touches_after_its_move(gap, eaten):
    world = empty()
    animal = put(world, world.herbivores, 300, 300, displacement=1, health=100)
    put_food(world, 310 + gap, 300)
    world.run(1)
    assert len(world.food) == 1 - eaten
    assert value(world, animal, "health") == pytest.approx(97.8 + 400 * eaten)


@pytest.mark.parametrize(("gap", "eaten"), [(13.9, True), (14.1, False)])
def test_a_carnivore_catches_prey_that_runs_into_it_across_the_seam(gap, eaten):
    world = empty()
    hunter = put(world, world.carnivores, 1905, 300, displacement=1)
    prey = put(world, world.herbivores, 5 + gap, 300, degrees=180, displacement=1)
    assert alive(world.run(1), prey) == [not eaten]
    assert value(world, hunter, "health") == pytest.approx(147.8 + 70 * eaten)


def test_a_variant_that_carries_prey_far_has_it_caught_where_it_lands():
    class Windy(StrangeWorld):
        def move(self):
            self.herbivores.x += 300

    world = Windy(StrangeParams().changed({"food.rate": 0}), 1)
    prey, _ = put(world, world.herbivores, 100, 100), put(world, world.carnivores, 400, 100)
    assert world.run(1).herbivores_eaten == 1 and alive(world, prey) == [False]


def test_one_meal_a_tick_is_the_nearest_and_health_stops_at_a_thousand():
    world = empty()
    animal = put(world, world.herbivores, 300, 300, health=900)
    for x in (305, 298, 294):
        put_food(world, x, 300)
    assert sorted(world.run(1).food.x) == [294, 305]
    assert value(world, animal, "health") == 1000


def test_a_contested_meal_goes_to_one_rival_by_a_fair_draw():
    first_wins = 0
    for seed in SEEDS:
        world = empty(seed=seed)
        rivals = [put(world, world.herbivores, x, 300) for x in (299, 305)]
        put_food(world, 300, 300)
        world.run(1)
        meals = [value(world, rival, "meals") for rival in rivals]
        assert sorted(meals) == [0, 1]
        first_wins += meals[0]
    assert 10 <= first_wins <= 30


@pytest.mark.parametrize(
    ("ages", "changes", "survivors"),
    [
        ((50, 60), {}, [False, True]),
        ((60, 50), {}, [True, False]),
        ((60, 30), {}, [True, False]),
        ((60, 29), {}, [True, True]),
        ((20, 10), {}, [True, True]),
        ((60, 50), {"cannibalism.allowed": False}, [True, True]),
    ],
)
def test_the_older_carnivore_eats_the_younger_after_its_grace(ages, changes, survivors):
    world = empty(changes)
    pair = [put(world, world.carnivores, x, 300, age=age) for x, age in zip((300, 305), ages, strict=True)]
    assert alive(world.run(1), *pair) == survivors


def test_of_two_carnivores_of_one_age_a_fair_draw_leaves_one():
    first_wins = 0
    for seed in SEEDS:
        world = empty(seed=seed)
        pair = [put(world, world.carnivores, x, 300) for x in (300, 305)]
        survivors = alive(world.run(1), *pair)
        assert sum(survivors) == 1
        first_wins += survivors[0]
    assert 10 <= first_wins <= 30


def test_an_animal_that_is_eaten_does_not_eat_all_down_a_chain():
    world = empty()
    places = {100: 303, 200: 291, 300: 278}
    chain = [put(world, world.carnivores, x, 300, age=age) for age, x in places.items()]
    prey = put(world, world.herbivores, 314, 300)
    put_food(world, 322, 300)
    assert alive(world.run(1), *chain, prey) == [True, False, True, False]
    assert world.food_eaten == 0


def test_a_herbivore_has_two_young_beside_it_at_every_meal():
    world = empty()
    parent = put(world, world.herbivores, 300, 300)
    put_food(world, 300, 300)
    animals = world.run(1).herbivores
    young = animals.parent == parent
    assert np.hypot(animals.x[young] - 300, animals.y[young] - 300) == pytest.approx([20, 20], abs=1e-3)
    assert list(animals.health[young]) == [600, 600]
    assert len(set(animals.heading_x)) == 3


def test_a_carnivore_has_three_young_at_every_tenth_victim():
    world = empty({"carnivore.birth_distance": 100})
    put(world, world.carnivores, 300, 300)
    births = []
    for _ in range(21):
        put(world, world.herbivores, 300, 300)
        births.append(world.run(1).carnivores.births)
        world.remove(world.herbivores, world.herbivores.id >= 0)
    assert births == [0] * 9 + [3] * 10 + [6] * 2
    assert world.carnivores.health[-1] == 149


@pytest.mark.parametrize(("mutability", "rate"), [(0, 0), (1, 0.01), (5, 0.05)])
def test_young_get_the_parents_network_mutated_at_their_species_rate(mutability, rate):
    world = empty({"carnivore.mutability": mutability})
    for animals, expected in ((world.carnivores, rate), (world.herbivores, 0.01)):
        put(world, animals, 300, 300)
        world.breed(animals, np.zeros(400, int))
        assert np.mean(animals.genes[1:] != animals.genes[0]) == pytest.approx(expected, rel=0.15)


def test_a_species_that_dies_out_comes_back_as_three_copies_of_its_last_member():
    world = empty()
    put(world, world.carnivores, 300, 300, health=1)
    put(world, world.carnivores, 900, 300, health=2, rotation=1)
    assert world.run(1).carnivores.rescues == 0
    animals = world.run(1).carnivores
    assert animals.rescues == 1
    assert animals.genes.tolist() == [driver(world.params, rotation=1).tolist()] * 3
    assert list(animals.health) == [150] * 3
    assert (len(world.herbivores), world.herbivores.rescues) == (0, 0)


def test_founders_carry_given_genes_and_a_living_genome_goes_to_the_gene_file():
    genome = driver(StrangeParams(), 1, 1)
    world = StrangeWorld(StrangeParams(), 1).start({"herbivore": genome[np.newaxis]})
    assert (world.herbivores.genes == genome).all()
    (specimen,) = world.specimens(world.carnivores)
    assert (world.carnivores.genes == specimen).all(axis=1).sum() == 1


@pytest.mark.parametrize("species", ["herbivore", "carnivore"])
def test_the_selected_animal_neither_starves_nor_is_eaten_until_it_is_let_go(species):
    world = empty()
    world.selected = animal = put(world, world.species[species], 300, 300, health=2)
    put(world, world.carnivores, 300, 300, age=500)
    assert value(world.run(10), animal, "health") == 0
    world.selected = -1
    assert alive(world.run(1), animal) == [False]


def test_select_k_deselect_kills_and_k_alone_does_nothing():
    world = empty()
    victim, bystander = (put(world, world.herbivores, x, 300) for x in (300, 600))
    world.act("k")
    assert list(world.herbivores.health) == [600, 600]
    world.selected = victim
    world.act("k")
    assert value(world, victim, "health") == 0
    world.selected = -1
    assert alive(world.run(1), victim, bystander) == [False, True]


def test_a_person_kills_at_once_anyone_but_the_selected():
    world = empty()
    world.selected, other = (put(world, world.herbivores, x, 300) for x in (300, 600))
    world.kill(world.herbivores, 1)
    world.kill(world.herbivores, 0)
    assert alive(world, world.selected, other) == [True, False]


@pytest.mark.parametrize("walls", [False, True])
def test_dropped_food_lands_near_the_spot_and_inside_the_world(walls):
    world = empty({"field.walls": walls})
    world.drop_food(0, 600)
    food = world.food
    assert len(food) == 12
    assert food.x.min() >= 0 and food.x.max() <= 1920
    assert np.hypot(np.minimum(food.x, 1920 - food.x), food.y - 600).max() < 100
