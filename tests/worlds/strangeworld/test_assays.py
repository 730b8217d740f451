"""The assays, against scripted genomes and against the world's own rules; and how claims are judged."""

import numpy as np
import pytest
from worlds.strangeworld.scenes import driver, started

from evolarium import kit
from evolarium.worlds.strangeworld import StrangeParams, StrangeWorld, arenas
from evolarium.worlds.strangeworld.assays import (
    BLINDING,
    DRIVING_STRAIGHT,
    ESCAPING,
    FORAGING,
    HUNTING,
    SCRIPTED_STEERING,
    WILD_HUNTING,
)
from evolarium.worlds.strangeworld.claims import CLAIMS, Foraging, Hunting
from evolarium.worlds.strangeworld.state import BLUE, GREEN

PARAMS = StrangeParams()
STRAIGHT, STILL = (driver(PARAMS, displacement=sign)[np.newaxis] for sign in (1, 0))


def arena(number=0, world_type=StrangeWorld, **residents):
    return kit.Arena(world_type, PARAMS, 2**53 + number, residents)


def seeker(colour):
    """A network that drives at full speed and turns toward one colour."""
    genome = STRAIGHT[0].copy()
    first, *middle, output = PARAMS.genome(PARAMS.herbivore).matrices(genome)
    first[2, [colour, 3 + colour]] = 1000, -1000
    for matrix in middle:
        matrix[2, 2] = 1000
    output[0] = 0
    output[0, 2] = 1000
    return genome[np.newaxis]


@pytest.mark.parametrize(("assay", "colour"), [(FORAGING, GREEN), (HUNTING, BLUE), (WILD_HUNTING, BLUE)])
def test_networks_that_copy_the_scripts_score_as_the_yardsticks_and_blinding_takes_the_gain(assay, colour):
    straight, steering = (assay.yardsticks[name](arena()) for name in (DRIVING_STRAIGHT, SCRIPTED_STEERING))
    assert steering > 1.5 * straight > 0
    # Such a network falters when its health is all but gone, and the script does not.
    network_straight = assay.score(STRAIGHT, arena())
    assert network_straight == pytest.approx(straight, rel=0.05)
    assert assay.score(seeker(colour), arena()) == pytest.approx(steering, rel=0.05)
    assert assay.knockouts[BLINDING](seeker(colour), arena()) == network_straight


def test_an_animal_senses_its_targets_in_their_own_colour_alone():
    assert FORAGING.score(seeker(BLUE), arena()) == FORAGING.score(STRAIGHT, arena())
    assert HUNTING.score(seeker(GREEN), arena()) == HUNTING.score(STRAIGHT, arena())


@pytest.mark.parametrize(("assay", "colour"), [(FORAGING, GREEN), (HUNTING, BLUE)])
def test_trials_in_lanes_agree_with_one_animal_under_the_worlds_own_rules(assay, colour):
    meals = []
    for number in range(10):
        world = assay.show(seeker(colour), arena(number))
        animals = world.species[assay.species]
        world.remove(animals, range(1, len(animals)))
        meals.append(world.run(arenas.TICKS).species[assay.species].meals[0])
    assert np.mean(meals) == pytest.approx(assay.score(seeker(colour), arena()), rel=0.12)


@pytest.mark.parametrize("copies", [1, 2, 42])
def test_a_samples_score_is_the_mean_over_its_genomes_whatever_its_size(copies):
    sample = np.concatenate([seeker(GREEN), STILL, STILL] * copies)
    expected = (FORAGING.score(seeker(GREEN), arena()) + 2 * FORAGING.score(STILL, arena())) / 3
    assert FORAGING.score(sample, arena()) == pytest.approx(expected, rel=0.05)


def test_a_score_depends_on_the_arenas_seed_and_on_nothing_else():
    sample = started().herbivores.inherited(range(20))
    assert (
        FORAGING.score(sample, arena()) == FORAGING.score(sample, arena()) != FORAGING.score(sample, arena(1))
    )


@pytest.mark.parametrize("assay", StrangeWorld.assays, ids=lambda assay: assay.name)
def test_a_species_with_no_members_scores_nothing(assay):
    assert assay.score(STILL[:0], arena()) == 0


def test_the_wild_holds_the_runs_prey_in_fixed_numbers_under_a_variants_rules():
    class Variant(StrangeWorld):
        def grow_food(self):
            self.remove(self.food, self.food.id >= 0)

    world = WILD_HUNTING.show(STRAIGHT, arena(0, Variant, herbivore=STILL)).run(200)
    assert (world.herbivores.genes == STILL).all()
    assert (len(world.herbivores), len(world.carnivores), len(world.food)) == (300, 64, 0)
    assert world.herbivores_eaten > 0 == world.carnivores_eaten


class Lazy(StrangeWorld):
    def think(self):
        for animals, _ in self.animals:
            animals.rotation = animals.displacement = 0


class Numb(StrangeWorld):
    def sense(self):
        super().sense()
        for column in self.herbivores.readings():
            column[:] = 0


def test_a_variant_that_never_moves_scores_about_no_meals_and_its_yardsticks_still_drive():
    assert FORAGING.score(seeker(GREEN), arena(0, Lazy)) < 0.2
    assert FORAGING.yardsticks[SCRIPTED_STEERING](arena(0, Lazy)) > 50


def test_a_variant_with_senses_of_its_own_is_scored_with_them():
    numb = FORAGING.score(seeker(GREEN), arena(0, Numb))
    assert numb == FORAGING.score(STRAIGHT, arena(0, Numb))
    assert numb == pytest.approx(FORAGING.score(STRAIGHT, arena()), rel=0.25)


def test_prey_that_turn_from_hunters_last_longer_and_idle_hunters_catch_few():
    hunters = arena(carnivore=seeker(BLUE))
    straight, fleeing = (ESCAPING.yardsticks[name](hunters) for name in (DRIVING_STRAIGHT, SCRIPTED_STEERING))
    assert fleeing > 1.3 * straight
    assert ESCAPING.score(STILL, arena(carnivore=STILL)) > 2 * ESCAPING.score(STILL, hunters)


def test_herbivores_learn_to_forage_and_do_not_without_selection():
    def score(changes):
        worlds = (started(seed, changes).run(3000) for seed in (1, 2, 3))
        return np.mean([FORAGING.score(world.herbivores.inherited(range(32)), arena()) for world in worlds])

    assert score({}) > 2 * score({"selection": False})


def foraging(evolved, founders=5, blinded=5, neutral=5):
    return Foraging(founders, blinded, kit.GeneDrop(evolved, np.full(19, neutral)))


@pytest.mark.parametrize(
    ("statement", "holds", "fails"),
    [
        ("Herbivores learn", foraging(10), [foraging(9), foraging(10, neutral=11)]),
        ("Herbivores rely", foraging(10), [foraging(9), foraging(0, blinded=0)]),
        ("Carnivores learn", Hunting(27, 20, 20, 0, 0), [Hunting(25, 9, 20, 0, 0), Hunting(0, 0, 0, 0, 0)]),
        (
            "Carnivores rely",
            Hunting(27, 20, 20, 0, 0),
            [Hunting(25, 20, 20, 0, 0), Hunting(60, 27, 20, 0, 0)],
        ),
        ("The world never", Hunting(1, 1, 1, 0, 4), [Hunting(1, 1, 1, 1, 0)]),
    ],
)
def test_each_claim_is_judged_by_its_threshold(statement, holds, fails):
    claim = next(claim for claim in CLAIMS if claim.statement.startswith(statement))
    assert claim.judge([holds] * 3).reproduced
    assert not any(claim.judge([run] * 3).reproduced for run in fails)
