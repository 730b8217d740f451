"""What follows from an episode."""

from dataclasses import replace

import numpy as np
import pytest
from support.controlled import Garden

from evolarium import kit
from evolarium.arenas.arena import FIRST_ARENA_SEED
from evolarium.engine.state import digest
from evolarium.envs.game import Game, make_task

ARENA = kit.Arena(Garden, kit.Params(), FIRST_ARENA_SEED)
TOWARD, AWAY, STILL = np.array([[1.0, 0, 0, 1], [-1, 0, 0, -1], [0, 0, 0, 0]])
MEALS = kit.Episode(ticks=250, gain=lambda snails: snails.meals, unit="meals", places=30)


def crawl_to_the_leaf(snails):
    snails.go_x, snails.go_y = snails.leaf_x, snails.leaf_y


def assay_of(episode=MEALS, **details):
    return kit.episode_assay("grazing", "snail", replace(episode, **details))


@pytest.mark.parametrize("episode", [MEALS, replace(MEALS, gain=None)], ids=["meals", "survival"])
def test_the_score_is_the_mean_reward_of_players_who_do_as_their_brains_would(episode):
    genomes = np.tile([TOWARD, AWAY], (15, 1))
    game, total = Game(replace(make_task(ARENA, "snail"), episode=episode), 0, 30, genomes=genomes), 0
    for _ in range(250):
        total += game.step(game.takeover.own_actions())[0].sum()
    assert 0 < game.alive.sum() < 30
    assert assay_of(episode).score(genomes, ARENA) == pytest.approx(total / 30)


def test_a_script_and_a_knock_out_score_as_genomes_that_behave_alike():
    assay = assay_of(
        scripts={"crawling": crawl_to_the_leaf}, knockouts={"blind": kit.blind("leaf_x", "leaf_y")}
    )
    toward, still = (np.tile(genome, (assay.sample_size, 1)) for genome in (TOWARD, STILL))
    assert assay.yardsticks["crawling"](ARENA) == assay.score(toward, ARENA) > 2
    assert assay.knockouts["blind"](toward, ARENA) == assay.score(still, ARENA) < 1


def test_those_who_are_scored_are_those_who_are_shown():
    assay, sample = assay_of(scored=lambda genomes: genomes[genomes[:, 0] > 0]), np.array([AWAY, TOWARD])
    assert assay.score(sample, ARENA) == assay.score(sample[1:], ARENA) > 0
    assert (assay.show(sample, ARENA).snails.genes == TOWARD).all()
    assert assay.score(sample[:1], ARENA) == 0


def test_a_reusing_arena_stages_one_world_as_if_it_were_new():
    adapted, arena = [], ARENA.reusing(lambda world: adapted.append(world))
    for genome in (TOWARD, AWAY, TOWARD):
        genes = {"snail": genome[np.newaxis]}
        assert digest(arena.stage(genes).run(50)) == digest(ARENA.stage(genes).run(50))
    assert adapted == [arena.stage({})]


@pytest.mark.parametrize("spoil", [lambda world: world.replace(step=print), lambda world: world.change({})])
def test_a_world_whose_rules_were_changed_is_not_reused(spoil):
    make = kit.reused(lambda: Garden(kit.Params(), 1).start())
    first = make()
    spoil(first)
    assert first is not make() is make()


def test_a_reused_world_loses_the_hooks_of_its_last_score():
    make, seen = kit.reused(lambda: Garden(kit.Params(), 1).start()), []
    make().control("snail", after=seen.append).run(1)
    make().run(1)
    assert len(seen) == 1
