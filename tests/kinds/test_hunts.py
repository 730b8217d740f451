"""Who eats whom, and what a kind ate, against Origins itself."""

from collections import Counter

import pytest
from support.snails import Shore

import evolarium
from evolarium import kit
from evolarium.engine.state import digest
from evolarium.kinds.accounts import account
from evolarium.kinds.hunts import watch_kills
from evolarium.runs.events import Reseed
from evolarium.viewer.library.showcase import Showcase
from evolarium.worlds.origins import Origins


@pytest.mark.parametrize("is_reseeded", [False, True])
def test_the_kills_that_are_told_are_those_that_then_happen(is_reseeded):
    world = evolarium.make(Origins, seed=2, genes=Showcase(Origins).genes(None).files).step(250).world
    if is_reseeded:
        Reseed(seed=9).apply(world)
    animals, before, kills_before = world.animals, digest(world), world.kills
    kills = watch_kills(world, animals)
    assert digest(world) == before

    happened, usual_die = Counter(), world.die

    def die(world):
        for prey in animals.dead.nonzero()[0]:
            happened[animals.taxon[animals.killer[prey]], animals.taxon[prey]] += 1
        usual_die()

    world.replace(die=die).run(kills.ticks)
    assert kills.counts == happened and happened.total() == world.kills - kills_before > 20
    (hunter, prey), most = happened.most_common(1)[0]
    assert animals.role_of(hunter).name == "hunter" and "grazer" in animals.role_of(prey).name
    assert kills.prey_of(hunter)[0] == (prey, most) and kills.hunters_of(prey)[0] == (hunter, most)


def test_a_world_that_notes_no_kills_is_not_run():
    class Still(Shore):
        def step(self):
            raise AssertionError

    world = Still(kit.Params(), 1).start()
    assert not watch_kills(world, world.snails).counts


def test_a_founding_kind_that_changed_has_the_food_of_its_last_members():
    world = evolarium.make(Origins, seed=3, params={"land.plants": 1, "bite.chance": 0}).world
    animals = world.animals
    while account(animals, 0)["fate"] == "living":
        world.run(animals.census_every)
    founders = account(animals, 0)
    assert founders["fate"] == "succeeded" and founders["genes"]["diet"] == pytest.approx(0.4)
    last_members = animals.taxon == len(animals.taxa) - 1
    eaten = {food: getattr(animals, food)[last_members].sum() for food in animals.meals}
    shares = {food: amount / sum(eaten.values()) for food, amount in eaten.items()}
    assert founders["meals"] == pytest.approx(shares, abs=1e-5)
