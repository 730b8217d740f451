"""Hooks between senses and actions, and policies in a whole world."""

import numpy as np
import pytest
from support.controlled import Garden, each_species

import evolarium
from evolarium import envs, kit
from evolarium.arenas.signals import signals_of
from evolarium.engine.state import digest
from evolarium.engine.tick.planner import Planner
from evolarium.errors import InputError
from evolarium.worlds.origins import Origins
from evolarium.worlds.strangeworld import StrangeWorld


def started(world_type=Origins):
    return world_type(world_type.params_type(), 3).start()


@kit.kernel
def stand_still(animals):
    for row in range(len(animals)):
        animals.pace[row] = -1


def has_a_strong_link(genes):
    return genes[:, 8] > 0.5


def chase(senses):
    return np.column_stack([senses[:, 2] - senses[:, 5], np.full(len(senses), 1000)])


class Chased(StrangeWorld):
    name = "chased"

    def prepare(self):
        super().prepare()
        kit.use_policy(self, "carnivore", chase)


@each_species
def test_hooks_that_only_read_change_nothing_and_get_their_own_species(world, species):
    seen = []
    watched = started(world).control(species, before=seen.append, after=seen.append).run(20)
    assert digest(watched) == digest(started(world).run(20))
    assert len(seen) == 40 and all(members is watched.members(species) for members in seen)


@each_species
def test_a_policy_that_asks_the_brains_gives_the_same_world(world, species):
    driven, own = started(world), []
    _, actions = signals_of(driven, species)
    driven.control(species, after=lambda members: own.append(actions.read(driven, slice(None), len(members))))
    kit.use_policy(driven, species, lambda senses: own.pop())
    assert digest(driven.run(20)) == digest(started(world).run(20)) and not own


def test_kernels_stay_compiled(monkeypatch):
    world = started().control("animal", before=kit.blind("food_here"), after=stand_still).run(1)
    calls = []
    monkeypatch.setattr(Planner, "_call", lambda self, call: calls.append(call))
    animals = world.run(5).animals
    assert not calls and not animals.speed.any() and not animals.food_here.any() and animals.food_right.any()


def test_a_policy_drives_only_those_that_it_picks_and_within_the_limits():
    world, usual = started(), started().run(1)
    kit.use_policy(world, "animal", lambda senses: [[5, 0]] * len(senses), who=has_a_strong_link)
    animals, picked = world.run(1).animals, has_a_strong_link(usual.animals.genes)
    assert 0 < picked.mean() < 1 and (animals.pace[picked] == 1).all()
    assert np.array_equal(animals.pace[~picked], usual.animals.pace[~picked])


def test_a_later_knock_out_blinds_a_policy_too():
    world, seen = started(), []

    def smell(senses):
        seen.append(senses[:, 1].any())
        return senses[:, :2]

    kit.use_policy(world, "animal", smell)
    world.run(1).control("animal", before=kit.blind("food_here")).run(1)
    assert seen == [True, False]


def test_hooks_outlast_a_replacement_of_their_rule_and_run_once():
    seen = []
    world = started().control("animal", after=seen.append)
    usual = world.decide
    world.replace(decide=lambda world, animals: usual(animals)).run(1)
    world.replace(decide=lambda world, animals: None).run(1)
    assert len(seen) == 2


def test_a_policy_of_the_worlds_own_holds_in_saves_changes_and_environments(tmp_path):
    run = evolarium.make(Chased, seed=1).step(30)
    assert run.digest() != evolarium.make(StrangeWorld, seed=1).step(30).digest()
    run.save(tmp_path / "chased.evo")
    run.world.change({})
    assert len(run.world._controllers.own) == 1
    assert evolarium.load(tmp_path / "chased.evo").step(30).digest() == run.step(30).digest()
    env = envs.single(Chased, "carnivore")
    observation, _ = env.reset(seed=1)
    assert np.array_equal(env.own_action(), chase(observation[np.newaxis])[0])


def test_a_recorded_world_refuses_a_controller_that_its_replays_would_lack():
    with pytest.raises(InputError, match="`prepare` of a subclass"):
        evolarium.make("origins", seed=1).world.control("animal", after=stand_still)


class Unthinking(Garden):
    def step(self):
        self.perceive()


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: started().control("animals"), "animal"),
        (lambda: started().control("animal", after=3), "must be a function"),
        (lambda: started().control("animal", after=print, around="ponder"), "no method"),
        (lambda: started().control("animal", before=kit.blind("food_her")).run(1), "food_here"),
        (lambda: started().control("animal", before=kit.blind("energy")).run(1), "no scratch column"),
        (lambda: started(Unthinking).control("snail", after=print).run(1), "does not call self.decide"),
    ],
)
def test_a_mistake_with_a_hook_is_named(mistake, words):
    with pytest.raises(InputError, match=words):
        mistake()


@pytest.mark.parametrize(
    ("policy", "who", "words"),
    [
        (lambda senses: senses[:, :1], None, "must have the shape"),
        (lambda senses: senses * np.nan, None, "is NaN"),
        (lambda senses: senses, lambda genes: genes[:, 0], "a boolean for each snail"),
    ],
)
def test_a_mistake_in_a_policy_is_named(policy, who, words):
    world = started(Garden)
    kit.use_policy(world, "snail", policy, who=who)
    with pytest.raises(InputError, match=words):
        world.run(1)
