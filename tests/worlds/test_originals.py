"""The preset `original` of the three first worlds, and the milestones that tell their stories."""

import math

import numpy as np
import pytest

import evolarium
from evolarium.plugins.registry import find_world
from evolarium.runs.story import Story, milestones_of
from evolarium.worlds.fishtank import FishTank, TankParams
from evolarium.worlds.fishtank.measures import tetras_by_sharks


@pytest.mark.parametrize("name", ["strangeworld", "gravitoids", "fishtank"])
def test_every_claim_of_the_defaults_is_also_tested_under_original(name):
    claims = find_world(name).claims
    usual, original = ([claim.statement for claim in claims if claim.preset == p] for p in (None, "original"))
    assert original == usual


def test_ships_start_by_killing_themselves_and_later_last():
    run = evolarium.make("gravitoids", preset="original", seed=1, threads=1).step(generations=20)
    generations = {reached.text: reached.generation for reached in milestones_of(run)}
    assert generations["The average flight is over within 15 ticks"] == 1
    assert generations["The best ship lasts 100 ticks a flight"] > 3


def told(world, **columns):
    """The milestones of 40 rows, in which a column given as a pair changes half way."""
    rows = {name: np.repeat(np.broadcast_to(value, 2), 20) for name, value in columns.items()}
    rows |= {name: np.cumsum(rows[name]) for name in rows if name.endswith("_eaten")}
    story = Story(find_world(world).milestones)
    return [reached.text for reached in story.read([rows | {"tick": 500 * np.arange(40)}])]


def test_more_meals_are_no_skill_when_there_is_more_to_eat():
    assert told("strangeworld", herbivore=100, food=(50, 125), food_eaten=(10, 25)) == []
    assert told("strangeworld", herbivore=(100, 250), food=50, food_eaten=(10, 25)) == []
    assert told("strangeworld", herbivore=100, food=50, food_eaten=(0, 0)) == []
    assert told("strangeworld", herbivore=100, food=(50, 20), food_eaten=10) == [
        "Herbivores find food twice as easily as at first"
    ]


def test_a_gene_that_the_founders_had_has_not_evolved():
    assert told("fishtank", tetra=500, tetra_gene_food=(6, 7)) == []
    assert told("fishtank", tetra=500, tetra_gene_food=(0, 7)) == [
        "Tetras have evolved a strong gene for seeking food"
    ]


def test_a_handful_of_tetras_is_no_school():
    assert told("fishtank", tetra=5, tetra_polarisation=0.9, tetra_gene_food=(0, 7)) == []
    assert told("fishtank", tetra=500, tetra_polarisation=0.9) == ["Tetras are schooling"]


def test_sheltering_takes_both_a_crowd_and_a_gene_for_it():
    assert told("fishtank", tetra=500, tetras_by_sharks=3) == []
    assert told("fishtank", tetra=500, tetras_by_sharks=1, tetra_gene_shark_cohesion=(0, 3)) == []
    assert len(told("fishtank", tetra=500, tetras_by_sharks=3, tetra_gene_shark_cohesion=(0, 3))) == 1


def test_the_density_round_sharks_is_a_multiple_of_the_whole_tanks():
    founders = {"tetra.founders": 4, "shark.founders": 2, "tank.width": 200, "tank.height": 100}
    tank = FishTank(TankParams().changed(founders), 1).start()
    tank.tetras.x[:], tank.tetras.y[:] = [10, 20, 30, 200], [10, 20, 30, 100]
    tank.sharks.x[:], tank.sharks.y[:] = [40, 110], [40, 10]
    assert tetras_by_sharks(tank) == (3 + 0) / 2 / (4 / 8)
    assert math.isnan(tetras_by_sharks(FishTank(TankParams().changed({"shark.founders": 0}), 1).start()))
