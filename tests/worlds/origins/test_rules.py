"""Each rule on a scene made by hand, and the kernels against plain NumPy."""

import numpy as np
import pytest
from worlds.origins import reference

from evolarium import kit
from evolarium.worlds.origins import Origins, OriginsParams
from evolarium.worlds.origins.params import ACTIONS, HIDDEN, INPUTS, LINKS, SENSES, brain, genome

NEURONS = (*INPUTS, *range(HIDDEN), *ACTIONS)
STILL = [("always", "pace", -1)]
GRAZER, HUNTER = {"size": 0.6, "diet": 0}, {"size": 2, "diet": 1}


def land(height=0.0, seed=1, **changes):
    world = Origins(OriginsParams().changed({"land.regrowth": 0, **changes}), seed)
    world.land.height = height
    return world


def add(world, x=110, y=110, links=STILL, count=1, heading_x=1, heading_y=0, energy=None, **body):
    body = {"size": 1, "diet": 0.4, "gut": 0.5, "top_speed": 2, "sight": 40} | body
    genes = np.zeros(genome(world.params).length)
    wiring = [
        value for start, end, weight in links for value in (NEURONS.index(start), NEURONS.index(end), weight)
    ]
    genes[: LINKS + 1 + len(wiring)] = [*body.values(), len(links), *wiring]
    more = {} if energy is None else {"energy": energy}
    world.release(world.animals, [genes], count, x=x, y=y, heading_x=heading_x, heading_y=heading_y, **more)
    return world.animals


def test_the_land_has_two_plants_and_barren_places_and_regrows():
    world = land(**{"land.regrowth": 0.005})
    assert np.mean(world.land.flavour == 0) == pytest.approx(0.5, abs=0.03) and set(world.land.flavour) == {
        0,
        1,
    }
    assert 0.03 < np.mean(world.land.fertility == 0) < 0.2
    assert world.run(100).land.height == pytest.approx(world.land.fertility * (1 - 0.995**100), abs=1e-5)


def test_seasons_sweep_across_the_land():
    world = land(**{"land.regrowth": 0.1, "land.seasons": 0.5, "land.year": 4000})
    growth = [world.run(ticks).land.grid(world.land.height).sum(axis=0) for ticks in (1000, 2000)]
    assert growth[0][0] > 2 * growth[1][0] and growth[1][30] > 2 * growth[0][30]


def test_wild_land_comes_from_the_seed():
    one, again, other = (
        land(seed=seed, **{"land.layout": "wild", "land.plants": 3}).land for seed in (1, 1, 2)
    )
    assert np.array_equal(one.fertility, again.fertility) and not np.allclose(one.fertility, other.fertility)
    assert np.unique(one.flavour, return_counts=True)[1].tolist() == [680] * 3


def test_founders_share_a_body_and_have_four_links_each():
    animals = Origins(OriginsParams(), 1).start().animals
    assert np.unique(animals.genes[:, : LINKS + 1], axis=0).tolist() == [
        pytest.approx([1, 0.4, 0.5, 2, 40, 4])
    ]
    assert len(np.unique(animals.genes, axis=0)) == 500 and set(animals.energy) == {25}


def test_a_tick_matches_the_plain_reference():
    world = Origins(OriginsParams().changed({"scale": 0.1}), 2)
    animals, random = world.animals, np.random.default_rng(1)
    genomes = genome(world.params).draw(1, np.arange(150))
    genomes[:, :LINKS] = random.uniform([0.6, 0, 0, 1, 15], [2, 1, 1, 4, 80], (150, 5))
    world.release(animals, genomes, 150)
    world.land.height = random.uniform(0, 0.3, len(world.land))
    world.perceive()
    rows, animals.eating[::7] = range(len(animals)), 3

    def draws(purpose, number):
        return [kit.uniform(world.random.key(purpose), identity, number) for identity in animals.id]

    def require(expected):
        for row, columns in enumerate(expected):
            assert {name: getattr(animals, name)[row] for name in columns} == pytest.approx(columns, abs=1e-3)

    sensed = [reference.senses(world, row) for row in rows]
    assert sensed[0].keys() >= SENSES.keys()
    require(sensed)
    world.decide(animals)
    moved = [reference.moved(world, row, draw) for row, draw in enumerate(draws("wobble", 0))]
    world.move()
    require(moved)
    grazed = [{"energy": animals.energy[row] + reference.grazed(world, row)} for row in rows]
    world.graze()
    require(grazed)
    bites = [draw < reference.chance_of_a_bite(world, row) for row, draw in enumerate(draws("bites", 1))]
    world.bite()
    assert (animals.prey >= 0).tolist() == bites and sum(bites) > 3


def test_the_brain_reads_each_sense_in_the_declared_order():
    world = Origins(OriginsParams().changed({"mutation.split": 1, "mutation.add": 1}), 1).start().run(600)
    animals = world.animals
    world.perceive()
    senses = np.column_stack([np.ones(len(animals)), *(getattr(animals, name) for name in SENSES)])
    memory = animals.memory.copy()
    actions = brain(world.params).think(animals.genes[:, LINKS:], senses, memory)
    world.decide(animals)
    assert memory.any() and np.array_equal(memory, animals.memory)
    assert np.array_equal(actions, np.column_stack([animals.pace, animals.turn]))


def test_a_loop_remembers():
    world = land(0.1)
    animals = add(world, links=[("food here", 0, 1), (0, 0, 1), (0, "pace", 1)], diet=1)
    world.run(3).land.height = 0
    assert (
        world.run(20).animals.speed[0] == pytest.approx(2 * (0.5 + 0.5 * 0.3)) and animals.food_here[0] == 0
    )


def test_moving_and_what_everything_costs():
    world = land()
    animals = add(
        world, x=1199, links=[("always", "pace", 0.5), ("always", "turn", 3)], size=2, top_speed=4, energy=50
    )
    world.run(1)
    cost = 0.02 + 0.03 * 4**0.75 + 0.0002 * 40 + 0.0003 * 2 + 0.001 * 4 * 16 + 0.006 * 4 * 9
    assert animals.speed[0] == 3 and animals.energy[0] == pytest.approx(50 - cost)
    assert 0.3 <= np.arctan2(animals.heading_y[0], animals.heading_x[0]) <= 0.4
    assert animals.x[0] == pytest.approx(3 * animals.heading_x[0] - 1, abs=1e-3)


@pytest.mark.parametrize(("x", "plant", "digestion"), [(310, "clover", 1.3), (910, "heather", 0.7)])
def test_grazing(x, plant, digestion):
    world = land(0.5)
    animals = add(world, x=x, links=[], gut=0.2, size=1.5)
    taken = 0.5 * 0.12 * 1.5 * 0.6 / (1 + 1)
    assert world.run(1).land.height.min() == pytest.approx(0.5 - taken, abs=1e-4)
    assert getattr(animals, plant)[0] == pytest.approx(25 * taken * digestion * 0.6)


def test_a_crowd_shares_a_patch_evenly():
    world = land(0.5)
    animals = add(world, count=20, diet=0)
    assert world.run(1).land.height.min() == 0
    assert animals.clover == pytest.approx([25 * 0.5 / 20] * 20, rel=1e-3)


def test_a_kill_feeds_one_hunter_and_takes_time_to_eat():
    world = land()
    animals = add(world, count=2, energy=100, links=[], **HUNTER)
    add(world, x=119, energy=5, **GRAZER)
    assert world.run(1).kills == 1 and sorted(animals.eating) == [0, 40]
    assert sorted(animals.meat) == pytest.approx([0, 0.8 * (25 * 0.36 + 5)], abs=0.05)
    world.remove(animals, animals.eating == 0)
    for _ in range(40):
        add(world, x=animals.x[0], y=animals.y[0], **GRAZER)
        assert world.run(1).kills == 1 and animals.speed[0] == pytest.approx(0.3)
        world.remove(animals, [1])


@pytest.mark.parametrize(
    ("height", "x", "changes", "kills"),
    [(0.1, 120, {}, 1), (0.1, 121, {}, 0), (0.2, 120, {}, 0), (0.1, 120, {"bite.chance": 0}, 0)],
    ids=["in reach", "out of reach", "hidden", "no biting"],
)
def test_who_can_be_bitten(height, x, changes, kills):
    world = land(height, **changes)
    add(world, **HUNTER)
    add(world, x=x, **GRAZER)
    assert world.run(1).kills == kills


@pytest.mark.parametrize("crowd", [1, 6])
def test_the_chance_of_a_bite_falls_in_a_crowd(crowd):
    world = land(**{"scale": 9, "bite.chance": 0.1})
    x, y = np.mgrid[50:3600:100, 50:2000:100].reshape(2, -1)
    add(world, x=x, y=y, count=len(x), **HUNTER)
    add(world, x=x.repeat(crowd), y=y.repeat(crowd) + 3, count=crowd * len(x), **GRAZER)
    assert world.run(1).kills / len(x) == pytest.approx(0.1 * 2 * 2 / 0.6 / (1 + 0.3 * (crowd - 1)), abs=0.05)


def test_a_child_costs_its_parent():
    world = land(**{"mutation.rate": 1})
    animals = add(world, count=2, energy=[76, 75])
    assert (
        len(world.run(1).animals) == 3 and animals.parent[2] == animals.id[0] and animals.x[2] == animals.x[0]
    )
    mass = animals.size[2] ** 2
    assert mass != 1 and animals.energy[2] == pytest.approx(25 * mass)
    assert animals.energy[0] == pytest.approx(animals.energy[1] + 1 - 50 * mass)


def test_death_by_hunger_and_age_and_the_rescue_of_the_last():
    world = land(lifespan=10)
    animals = add(world, count=2, energy=[0.01, 20])
    assert len(world.run(9).animals) == 1 and not animals.rescues
    assert len(world.run(1).animals) == 20 and animals.rescues == 1


def test_an_empty_land_stays_empty_and_can_be_looked_at():
    world = land(founders=0, scale=0.01).start().run(250)
    assert not len(world.animals) and world.measure()["kinds"] == 0 and world.scene({}).layers


def test_the_order_of_rows_changes_nothing():
    source, ends = Origins(OriginsParams(), 1).start().run(3000), []
    for order in (np.arange(len(source.animals)), np.arange(len(source.animals))[::-1]):
        world = Origins(OriginsParams(), 1, sterile=True)
        world.land.height = 0.1
        columns = {
            name: getattr(source.animals, name)[order] for name in ("id", "x", "y", "heading_x", "heading_y")
        }
        world.release(world.animals, source.animals.inherited(order), len(order), **columns)
        animals = world.run(3).animals
        ends.append((world.kills, world.land.height.copy(), animals.energy[animals.id.argsort()]))
    (kills, heights, energies), other = ends
    assert kills == other[0] > 0
    assert heights == pytest.approx(other[1], abs=1e-5) and energies == pytest.approx(other[2], abs=1e-3)


def test_no_rule_reads_the_observer(monkeypatch):
    watched = Origins(OriginsParams(), 1).start().run(2000)
    monkeypatch.setattr(type(watched.animals), "census_every", 0)
    alone = Origins(OriginsParams(), 1).start().run(2000)
    assert not len(alone.animals.taxa) and np.array_equal(alone.animals.x, watched.animals.x)
