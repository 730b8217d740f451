"""The survival assay, its yardsticks, and the judges of the claims."""

import numpy as np
import pytest
from worlds.gravitoids.scenes import CAREFUL, INERT, empty, put_planet, started

from evolarium import kit
from evolarium.arenas.arena import FIRST_ARENA_SEED
from evolarium.worlds.gravitoids import Gravitoids, GravitoidsParams, arenas, sky
from evolarium.worlds.gravitoids.assays import SURVIVAL, finish_generations

ARENA = kit.Arena(Gravitoids, GravitoidsParams(), FIRST_ARENA_SEED)


def held_out_universes(seed, count):
    order, skies = arenas.held_out_skies(Gravitoids, GravitoidsParams(), seed, count)
    for place in np.argsort(order):
        planets = skies.tables[place // 16, :, :, place % 16]
        yield [
            dict(zip(sky.PLANET_COLUMNS, planet, strict=False)) for planet in planets if planet[sky.RADIUS]
        ]


def test_a_held_out_flight_lasts_exactly_as_long_as_a_trial_in_that_universe():
    expected = []
    for planets in held_out_universes(4, 32):
        world = empty(genes=CAREFUL)
        for planet in planets:
            put_planet(world, **planet)
        world.advance(10_000)
        expected.append(world.tick)
    assert arenas.survival_times(Gravitoids, GravitoidsParams(), 4, 32, CAREFUL).tolist() == expected
    assert len(set(expected)) > 10


def test_held_out_universes_are_not_those_of_the_trials():
    world, trained = started({"trial.cap": 1}), set()
    for _ in range(64):
        trained.add(float(world.planets.x[0]))
        world.run(1)
    assert not trained & {float(planets[0]["x"]) for planets in held_out_universes(world.seed, 64)}


def test_yardsticks_rank_as_their_skill_does():
    scores = {name: score(ARENA) for name, score in SURVIVAL.yardsticks.items()}
    assert scores["never thrust"] == SURVIVAL.score(INERT[None], ARENA)
    assert 2 * scores["never thrust"] < scores["flee nearest"] < scores["flee and brake"] / 2
    assert scores["random search"] > scores["flee nearest"]


class Adrift(Gravitoids):
    def decide(self, kind):
        kind.wish_x = kind.wish_y = 0


class Watchful(Gravitoids):
    """The usual rules, with one that looks at the planets."""

    def move(self):
        assert len(self.planets)
        super().move()


def test_a_variant_that_never_thrusts_scores_as_that_yardstick():
    adrift = kit.Arena(Adrift, GravitoidsParams(), FIRST_ARENA_SEED)
    assert SURVIVAL.score(CAREFUL[None], adrift) == SURVIVAL.yardsticks["never thrust"](ARENA)


def test_a_variant_that_looks_at_the_planets_flies_one_by_one_to_the_same_end():
    usual, own = (
        arenas.survival_times(kind, GravitoidsParams(), 4, 5, CAREFUL) for kind in (Gravitoids, Watchful)
    )
    assert usual.tolist() == own.tolist()


def test_evolution_finds_a_pilot_that_needs_its_senses():
    world = finish_generations(started(), 15)
    champion = world.specimens(world.ships)
    assert world.ships.id[SURVIVAL.choose(world)].tolist() == [world.champion]
    assert (champion == world.ships.inherited(SURVIVAL.choose(world))).all()
    score = SURVIVAL.score(champion, ARENA)
    assert score > 800
    assert SURVIVAL.knockouts["fear blind to motion"](champion, ARENA) < score / 2


def test_without_selection_inherited_genes_have_no_say_in_who_wins():
    changes = {"selection": False, "trial.cap": 200}
    inert, careful = (finish_generations(started(changes, genes=genes), 3) for genes in (INERT, CAREFUL))
    assert (inert.champion, inert.champion_survival) == (careful.champion, careful.champion_survival)
    assert (inert.specimens(inert.ships) != inert.ships.expressed(SURVIVAL.choose(inert))).all()


def test_the_assay_ends_even_where_trials_have_no_cap():
    arena = kit.Arena(Gravitoids, empty({"trial.cap": 0}).params, FIRST_ARENA_SEED)
    assert SURVIVAL.score(INERT[None], arena) == 1500


def test_the_shown_arena_has_one_trial_with_the_given_genes():
    world = SURVIVAL.show(np.array([INERT, CAREFUL]), ARENA)
    assert (world.run(1).ships.genes == [INERT, CAREFUL]).all()
    assert (len(world.run(1600).ships), world.universes) == (0, 1)


def history(**series):
    return {name: np.interp(range(100), [0, 7, 19, 40, 99], values) for name, values in series.items()}


@pytest.mark.parametrize(
    ("claim", "result", "holds"),
    [
        (0, history(mean_survival=[50, 60, 300, 500, 500], share_at_full_thrust=[0.8, 0.7, 0.2, 0, 0]), True),
        (
            0,
            history(mean_survival=[50, 400, 500, 500, 500], share_at_full_thrust=[0.8, 0.7, 0.2, 0, 0]),
            False,
        ),
        (0, history(mean_survival=[50, 60, 300, 500, 500], share_at_full_thrust=[0.1, 0, 0, 0, 0]), False),
        (1, history(held_out_survival=[100, 500, 800, 1000, 1010]), True),
        (1, history(held_out_survival=[100, 500, 800, 1000, 1400]), False),
        (1, history(held_out_survival=[100, 1000, 1000, 1000, 1000]), False),
        (2, (1200, 900, 1000), True),
        (2, (1200, 1150, 1000), False),
        (3, history(mean_survival=[2, 9, 300, 500, 500]), True),
        (3, history(mean_survival=[2, 60, 300, 500, 500]), False),
        (3, history(mean_survival=[2, 9, 12, 12, 500]), False),
    ],
)
def test_claims_can_go_either_way(claim, result, holds):
    assert Gravitoids.claims[claim].judge([result] * 5).reproduced is holds
