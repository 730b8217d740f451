"""Trials, fitness and the making of a new generation."""

import numpy as np
import pytest
from worlds.gravitoids.scenes import INERT, empty, place, started

from evolarium.errors import InputError
from evolarium.worlds.gravitoids import GravitoidsParams
from evolarium.worlds.gravitoids.assays import finish_generations
from evolarium.worlds.gravitoids.breeding import group_sizes


def judged(fitness, survived, changes=None, seed=1):
    """A world whose generation has just ended with these results, and the old generation's ids and genes."""
    world = started(changes, seed)
    ids, genomes = world.ships.id.copy(), world.ships.inherited()
    world.ships.fitness[:], world.ships.survived[:], world.trial = fitness, survived, 10
    world.end_generation()
    return world, ids, dict(zip(ids, genomes, strict=True))


def test_a_new_generation_has_five_groups_that_do_not_overlap():
    # The five fittest also did worst in the last trial, and must not be counted twice.
    survived = np.arange(200) + 10
    survived[-5:] = 0
    world, old, old_genes = judged(np.arange(200), survived)
    ships = world.ships
    stayed = np.isin(ships.id, old)
    best, worst = np.isin(ships.id, old[-10:]), np.isin(ships.id, old[:10])
    offspring = ~stayed & (ships.parent >= 0)
    groups = [best, offspring, worst, stayed & ~best & ~worst, ~stayed & ~offspring]
    assert [group.sum() for group in groups] == [10, 100, 10, 10, 70]
    assert len(set(ships.id)) == len(ships) == 200
    assert {*ships.parent[offspring]} == {*ships.other_parent[offspring]} == {*old[-10:]}
    assert (ships.parent[offspring] != ships.other_parent[offspring]).all()
    assert (ships.inherited(stayed) == [old_genes[identity] for identity in ships.id[stayed]]).all()
    assert world.champion == old[-1] and not ships.fitness.any()


def test_ties_go_by_keyed_draw_and_not_by_row():
    champions = {judged(5, 5, seed=seed)[0].champion for seed in range(12)}
    assert len(champions) > 8


@pytest.mark.parametrize(
    ("ships", "sizes"),
    [
        (400, (20, 200, 20, 20)),
        (50, (3, 25, 3, 3)),
        (20, (1, 10, 1, 1)),
        (2, (1, 1, 0, 0)),
        (1, (1, 0, 0, 0)),
    ],
)
def test_groups_keep_their_proportions_best_first(ships, sizes):
    assert group_sizes(GravitoidsParams().changed({"ship.count": ships})) == sizes
    world = finish_generations(started({"ship.count": ships, "trial.cap": 30}), 1)
    assert (len(world.ships), world.ships.births) == (ships, sizes[1])


def test_groups_that_overfill_a_generation_are_refused():
    with pytest.raises(InputError, match="add up to 220"):
        GravitoidsParams().changed({"breeding.offspring": 190})


def children_and_parents(changes):
    world, _, genes = judged(np.arange(2000), 0, {"ship.count": 2000} | changes)
    ships = world.ships
    young = ships.parent >= 0
    parents = (
        [genes[identity] for identity in column[young]] for column in (ships.parent, ships.other_parent)
    )
    return ships.inherited(young), *map(np.array, parents)


def test_a_child_takes_each_gene_from_either_parent():
    child, first, second = children_and_parents({"mutation.rate": 0, "mutation.rescale_rate": 0})
    assert ((child == first) | (child == second)).all()
    assert np.mean(child == first) == pytest.approx(0.5, abs=0.02)


def test_a_few_genes_are_redrawn():
    child, first, second = children_and_parents({"mutation.rescale_rate": 0})
    assert np.mean((child != first) & (child != second)) == pytest.approx(0.03, abs=0.005)


def test_a_few_genes_are_made_stronger_or_weaker():
    child, first, second = children_and_parents({"mutation.rate": 0})
    assert np.mean((child != first) & (child != second)) == pytest.approx(0.1, abs=0.01)
    assert ((abs(child / first - 1) <= 0.5) | (abs(child / second - 1) <= 0.5)).all()
    assert abs(child).max() == 1


def test_the_next_trial_starts_when_no_ship_is_left():
    world = started({"trial.cap": 0}, genes=INERT)
    planets = world.planets.radius.tolist()
    world.advance(100_000)
    assert (world.trial, world.trial_tick) == (1, 0) and world.planets.radius.tolist() != planets
    assert world.ships.flying.all() and (world.ships.x == 400).all() and not world.ships.vx.any()
    assert (world.ships.fitness == world.tick).all()


def test_a_generation_is_ten_trials_and_fitness_is_their_sum():
    world = empty({"trial.cap": 50}, [INERT, INERT])
    place(world, 0, x=12.5, vx=-1)
    world.run(499)
    assert (world.generation, world.trial, world.ships.fitness.tolist()) == (0, 9, [459, 499])
    champion = world.ships.id[1]
    measures = world.run(1).measure()
    assert (world.generation, world.trial, world.champion) == (1, 0, champion)
    assert measures == {
        "champion_survival": 50,
        "mean_survival": 48,
        "share_at_cap": 0.95,
        "share_at_full_thrust": 0,
        "held_out_survival": 50,
        "held_out_at_cap": 1,
    }


def test_with_no_cap_a_stable_trial_goes_on_until_k():
    world = empty({"trial.cap": 0}).run(5000)
    assert (world.trial, world.trial_tick) == (0, 5000)
    world.act("k")
    world.run(1)
    assert (world.trial, world.flights_at_cap, world.ships.fitness[0], world.agent_steps) == (
        1,
        0,
        5000,
        5000,
    )


def test_a_killed_ship_is_out_for_this_trial_only():
    world = empty({"trial.cap": 10}, [INERT, INERT]).run(4)
    world.kill(world.ships, 1)
    assert world.run(8).ships.fitness.tolist() == [12, 6]


def test_released_ships_fly_at_once_and_the_next_generation_has_the_usual_size():
    world = started({"trial.cap": 40}).run(25)
    rows = world.release(world.ships, [INERT], 30)
    assert world.run(3).ships.survived[rows].tolist() == [3] * 30
    assert len(finish_generations(world, 1).ships) == 200


def test_lowering_the_cap_and_the_trials_takes_effect_at_once():
    world = empty({"trial.cap": 100}).run(350)
    world.change({"trial.cap": 10, "trial.count": 2})
    assert world.run(1).generation == 1
    assert world.measure()["champion_survival"] == 351 / 4
