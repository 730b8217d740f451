"""Each rule, in a tank built by hand."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from worlds.fishtank.scenes import empty, put, put_corpse, put_mature, put_pellet, started, urges

from evolarium.worlds.fishtank.state import ADULT, COHESION, FLEE, FOOD, INFANT, MATE, MATURE, SPECIES

PREY = {"tetra": "plant", "angelfish": "tetra", "shark": "angelfish"}
NO_COST = {f"{name}.metabolism": 0 for name in SPECIES}


def put_item(tank, item, x, y):
    return put_pellet(tank, x, y) if item == "plant" else put(tank, item, x, y, energy=100, cooldown=99)


def speed(fish):
    return np.hypot(fish.vx, fish.vy)


# The food chain


@pytest.mark.parametrize(("species", "item"), list(product(SPECIES, ("plant", *SPECIES))))
def test_a_fish_seeks_and_eats_its_own_food_alone(species, item):
    tank = empty(NO_COST)
    put(tank, species, energy=20)
    put_item(tank, item, 300, 302)
    eats = PREY[species] == item
    assert urges(tank, species)[0, FOOD].tolist() == [0, eats]
    tank.run(1)
    assert tank.species[species].energy[0] == 20 + eats * tank.shoals[species].traits.meal
    assert sum(map(len, tank.populations.values())) == 2 - eats  # An eaten fish leaves no corpse.


@pytest.mark.parametrize(("species", "other"), list(product(SPECIES, SPECIES)))
def test_a_fish_flees_its_own_predator_alone(species, other):
    tank = empty()
    put(tank, species)
    put(tank, other, 300, 320)
    assert urges(tank, species)[0, FLEE].tolist() == [0, -(PREY[other] == species)]


def test_a_fish_flees_the_nearest_living_predator_in_sight():
    tank = empty()
    put(tank, "tetra")
    put_corpse(tank, "angelfish", 305, 300)
    put(tank, "angelfish", 300, 326)
    assert not urges(tank, "tetra")[0, FLEE].any()
    put(tank, "angelfish", 300, 280)
    put(tank, "angelfish", 285, 300)
    assert urges(tank, "tetra")[0, FLEE].tolist() == [1, 0]


@pytest.mark.parametrize("state", [{"energy": 80, "cooldown": 9}, {"busy": 1}], ids=["full", "handling"])
def test_a_full_or_busy_fish_neither_seeks_nor_bites(state):
    tank = empty()
    put(tank, "tetra", **state)
    put_pellet(tank, 301, 300)
    assert not urges(tank, "tetra")[0, FOOD].any()
    assert len(tank.run(1).pellets) == 1


def test_handling_spaces_the_meals_and_energy_stops_at_100():
    tank = empty({**NO_COST, "tetra.bite_radius": 50, "tetra.meal": 30, "tetra.hungry_below": 100})
    put(tank, "tetra")
    for _ in range(5):
        put_pellet(tank, 310, 300)
    assert tank.run(20).tetras.meals[0] == 1
    assert tank.run(1).tetras.meals[0] == 2
    assert tank.tetras.energy[0] == 100


def test_sharks_eat_first():
    tank = empty()
    for species in SPECIES:
        put(tank, species)
    assert [len(fish) for fish in tank.run(1).species.values()] == [1, 0, 1]


def test_a_contested_meal_goes_to_one_fish_by_chance():
    winners = Counter()
    for seed in range(90):
        tank = empty(seed=seed)
        for y in (299, 300, 302):
            put(tank, "tetra", 300, y)
        put_pellet(tank, 301, 300)
        assert tank.run(1).tetras.meals.sum() == 1
        winners[tank.tetras.meals.argmax()] += 1
    assert min(winners[row] for row in range(3)) >= 18


@pytest.mark.parametrize(("crowd", "corpse", "chance"), [(1, False, 1), (4, False, 0.25), (4, True, 1)])
def test_a_crowd_confuses_a_bite_at_the_living(crowd, corpse, chance):
    tank, places = empty(), list(product(range(50, 560, 40), repeat=2))
    for x, y in places:
        put(tank, "angelfish", x, y)
        (put_corpse if corpse else put)(tank, "tetra", x + 1, y)
        for other in range(crowd - 1):
            put(tank, "tetra", x + other, y + 10)
    hunters = tank.run(1).angelfish
    assert hunters.meals.mean() == pytest.approx(chance, abs=0 if chance == 1 else 0.1)
    assert (hunters.busy == np.where(hunters.meals, 59, 49)).all()


@pytest.mark.parametrize("keep", [False, True])
def test_a_fish_may_keep_to_its_target_until_that_is_gone(keep):
    tank = empty({"steering.keep_target": keep})
    put(tank, "angelfish")
    put(tank, "tetra", 300, 335)
    tank.run(5)
    put(tank, "tetra", 305, 290)
    assert (urges(tank, "angelfish")[0, FOOD, 1] > 0) == keep
    tank.kill(tank.tetras, 0)
    assert (urges(tank.run(1), "angelfish")[0, FOOD, 1] > 0) == keep  # Dead is not yet gone.
    tank.remove(tank.dead_tetras, [0])
    assert urges(tank, "angelfish")[0, FOOD, 1] < 0


# Food


@pytest.mark.parametrize(("layout", "low", "high"), [("clumps", 30, 1000), ("scattered", 0.7, 1.4)])
def test_food_falls_at_its_rate_in_clumps_or_evenly(layout, low, high):
    tank = empty({"food.rate": 12, "food.layout": layout, "food.lifetime": 5000}).run(2000)
    assert len(tank.pellets) == pytest.approx(24_000, rel=0.25)
    counts = np.histogram2d(tank.pellets.x, tank.pellets.y, 15, [[0, 600], [0, 600]])[0]
    assert counts.sum() == len(tank.pellets)
    assert low < counts.var() / counts.mean() < high


def test_pellets_last_their_lifetime_and_no_longer():
    tank = empty()
    put_pellet(tank, 10, 10)
    put_pellet(tank.run(1), 20, 30)
    assert len(tank.run(328).pellets) == 2
    assert (tank.run(1).pellets.x.tolist(), tank.pellets.y.tolist()) == ([20], [30])
    assert not tank.run(1).pellets


# The four states


def test_an_infant_is_slower_and_cannot_mate():
    tank = empty()
    for y in (300, 301):
        put(tank, "tetra", 300, y, vx=9, energy=100, stage=INFANT, growth=0)
    put(tank, "tetra", 100, 100, vx=9)
    assert speed(tank.run(3).tetras) == pytest.approx([1.05, 1.05, 1.5])
    assert tank.tetras.stage.tolist() == [INFANT, INFANT, ADULT]


@pytest.mark.parametrize(("energy", "ticks"), [(10, 250), (50, 150), (65, 131)])
def test_an_infant_grows_up_faster_when_well_fed(energy, ticks):
    tank = empty(NO_COST)
    put(tank, "tetra", energy=energy, stage=INFANT, growth=0)
    assert tank.run(ticks - 1).tetras.stage[0] == INFANT
    assert tank.run(2).tetras.stage[0] == ADULT


def test_maturity_needs_energy_and_a_finished_cooldown_and_lapses():
    tank = empty({"tetra.metabolism": 1, "tetra.crowding": 10_000})
    put(tank, "tetra", energy=75.5, cooldown=3)
    stages = [tank.run(1).tetras.stage[0] for _ in range(7)]
    assert stages == [ADULT, ADULT, MATURE, MATURE, MATURE, ADULT, ADULT]


@pytest.mark.parametrize(
    "end", [{"energy": 0.01}, {"born": -1499, "longevity": 0.75}], ids=["starved", "old"]
)
def test_the_dead_lie_still_for_a_while_and_then_are_gone(end):
    tank = empty()
    put(tank, "tetra", **end)
    identity, corpses = tank.tetras.id[0], tank.run(1).dead_tetras
    assert (len(tank.tetras), corpses.id.tolist()) == (0, [identity])
    tank.run(99)
    assert (corpses.x.tolist(), corpses.y.tolist()) == ([300.75], [300])
    assert not tank.run(1).dead_tetras


@pytest.mark.parametrize(("species", "dead"), list(product(SPECIES, SPECIES)))
def test_a_corpse_is_a_full_meal_for_its_predator_and_nobodys_neighbour(species, dead):
    tank = empty(NO_COST)
    put(tank, species, energy=20)
    put_corpse(tank, dead, 301, 300)
    assert not urges(tank, species)[0, COHESION].any()
    eats = PREY[species] == dead
    assert tank.run(1).species[species].energy[0] == 20 + eats * tank.shoals[species].traits.meal
    assert len(tank.shoals[dead].corpses) == 1 - eats


@pytest.mark.parametrize(("scale", "cost"), [(1, 1 + 4), (4, 1 + 1 / 4)])
def test_crowding_raises_the_cost_of_living(scale, cost):
    tank = empty({"scale": scale, "tetra.metabolism": 1, "tetra.crowding": 2})
    for x in range(100, 500, 100):
        put(tank, "tetra", x)
    assert tank.run(1).tetras.energy == pytest.approx(50 - cost)


# Steering


@pytest.mark.parametrize(
    ("byte", "weight"), [(0x00, 0), (0x01, 0.0625), (0x18, 1.5), (0xE8, -1.5), (0xFF, -0.0625)]
)
def test_a_byte_is_a_signed_weight_in_4_4_fixed_point(byte, weight):
    tank = empty()
    genes = np.zeros((1, 6), np.uint8)
    genes[0, FOOD] = byte
    tank.release(tank.tetras, genes.view(np.int8), 1, x=300, y=300, energy=50)
    put_pellet(tank, 300, 320)
    assert tank.inspect(tank.tetras, 0)[-1].rows[FOOD] == ("food", f"{byte >> 4:04b}.{byte & 15:04b}", weight)
    assert tank.run(1).tetras.ay[0] == pytest.approx(0.3 * weight / 4 / 2)


def test_steering_is_capped_smoothed_and_integrated_to_second_order():
    tank = empty()
    put(tank, "tetra", weights={"food": 7.9375}, ax=0.1)
    put_pellet(tank, 320, 300)
    fish = tank.run(1).tetras
    assert (fish.ax[0], fish.vx[0], fish.x[0]) == pytest.approx((0.2, 0.95, 300.85))


def test_steering_may_set_the_velocity_directly():
    tank = empty({"steering.controls": "velocity"})
    put(tank, "tetra", weights={"food": 4})
    put_pellet(tank, 280, 300)
    fish = tank.run(1).tetras
    assert (fish.vx[0], fish.x[0]) == pytest.approx((-0.75, 299.25))


def test_nobody_stands_still():
    tank = empty()
    put(tank, "tetra", vx=0.1, ax=-0.2)
    assert speed(tank.run(1).tetras) == pytest.approx([0.6])


def test_walls_push_a_fish_with_no_genes_and_reflect_it():
    tank = empty()
    put(tank, "tetra", 10, 300)
    put(tank, "tetra", 300, 599.9, vx=0, vy=1.5)
    fish = tank.run(1).tetras
    assert fish.ax[0] == pytest.approx(3 * 0.3 * 0.5 / 2)
    assert fish.vy[1] < 0
    assert 598 < fish.y[1] < 599.9


# Mating


def test_only_mature_fish_of_one_species_seek_each_other():
    tank = empty()
    put_mature(tank, "tetra")
    put(tank, "tetra", 301, 300)
    put_mature(tank, "shark", 299, 300)
    put_mature(tank, "tetra", 300, 330)
    assert urges(tank, "tetra")[:, MATE].tolist() == [[0, 1], [0, 0], [0, -1]]
    assert not tank.run(1).tetras.births


def test_a_mating_gives_two_infants_and_costs_both_parents():
    tank = empty(NO_COST)
    for y in (300, 302, 305):
        put_mature(tank, "tetra", 300, y)
    fish = tank.run(1).tetras
    parents = fish.young[:3] > 0
    assert (len(fish), parents.sum()) == (5, 2)
    assert fish.energy.tolist() == [*np.where(parents, 60, 90), 30, 30]
    assert fish.stage.tolist() == [*np.where(parents, ADULT, MATURE), INFANT, INFANT]
    assert (fish.cooldown[:3] == 99 * parents).all()
    assert sorted(fish.y[3:]) == sorted(fish.y[:3][parents])


def broods(mutation_rate):
    """The twins of 400 pairs, in which one parent has every byte at 1 and the other at 2."""
    tank = empty({"mutation.rate": mutation_rate})
    for x, y in product(range(50, 550, 25), repeat=2):
        for byte in (1, 2):
            put_mature(tank, "tetra", x, y + byte, dict.fromkeys(tank.tetras.genome.names, byte / 16))
    return tank.run(1).tetras.genes[800:].reshape(400, 2, 6).astype(int)


def test_a_crossover_joins_a_head_and_a_tail_in_complementary_twins():
    twins = broods(0)
    assert (twins.sum(axis=1) == 3).all()
    switches = np.diff(twins[:, 0]) != 0
    assert (switches.sum(axis=1) == 1).all()
    assert switches.sum(axis=0).min() > 50


def test_a_mutation_copies_each_parent_with_one_byte_replaced():
    twins = broods(1)
    parents = np.median(twins, axis=2, keepdims=True)
    assert (np.sort(parents[:, :, 0]) == [1, 2]).all()
    changed = twins != parents
    assert changed.sum(axis=2).max() == 1
    assert changed.sum(axis=(0, 1)).min() > 90
    assert twins.min() < -120 < 120 < twins.max()


def test_a_mating_mutates_at_the_given_rate():
    assert (broods(0.2).sum(axis=1) != 3).any(axis=1).mean() == pytest.approx(0.2, abs=0.06)


# Newcomers


def test_founders_are_adults_with_random_signed_bytes():
    fish = started().tetras
    assert (fish.stage == np.where(fish.energy >= 70, MATURE, ADULT)).all()
    assert 50 <= fish.energy.min() < fish.energy.max() <= 90
    assert 0.75 <= fish.longevity.min() < 0.8 < 1.2 < fish.longevity.max() <= 1.25
    assert (fish.genes.min(), fish.genes.max()) == (-128, 127)


@pytest.mark.parametrize("alive", [True, False])
def test_a_rescue_restores_the_floor_from_the_gene_pool_and_is_counted(alive):
    tank = empty({"shark.floor": 4})
    put(tank, "shark", weights={"mate": 3}, energy=50 if alive else 0)
    sharks = tank.run(1).sharks
    assert (len(sharks), sharks.rescues) == (4, 1)
    assert (sharks.genes[:, MATE] == 48).all()
    assert (sharks.stage != INFANT).all()
    assert len(set(sharks.x)) == 4


@pytest.mark.parametrize("enabled", [False, True])
def test_the_tank_may_be_topped_up_from_the_living(enabled):
    tank = empty({"top_up.enabled": enabled, "top_up.rate": 2.5, "mating.energy": 100})
    put(tank, "tetra", weights={"flee": 2})
    fish = tank.run(20).tetras
    assert (len(fish), fish.rescues) == (1 + 20 * enabled, 0)
    assert (fish.genes[:, FLEE] == 32).all()
    assert (fish.stage == ADULT).all()
