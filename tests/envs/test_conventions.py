"""What Gymnasium's and PettingZoo's own tools expect: ids, batches, states and frames for a video."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test
from support.controlled import TASKS, Garden, each_species

from evolarium import envs

IDS = [name for name, spec in gymnasium.registry.items() if spec.namespace == "evolarium" and spec.kwargs]


def test_every_built_in_task_has_an_id():
    registered = [tuple(gymnasium.spec(name).kwargs.values()) for name in IDS]
    built_in = [(world.name, species, assay) for world, species, assay in TASKS if world is not Garden]
    assert sorted(registered) == sorted(built_in)


@pytest.mark.parametrize("name", IDS)
def test_make_vec_gives_independent_copies(name):
    many, one = gymnasium.make_vec(name, num_envs=2), gymnasium.make(name)
    assert many.single_observation_space == one.observation_space
    many.reset(seed=1)
    assert many.step(many.action_space.sample())[0] in many.observation_space
    assert isinstance(many, gymnasium.vector.SyncVectorEnv) or many.is_apart


def test_an_id_gives_the_same_episode_as_the_function():
    made = gymnasium.make("evolarium/World-v0", target=Garden, render_mode="rgb_array_list")
    plain = envs.single(Garden)
    assert np.array_equal(made.reset(seed=4)[0], plain.reset(seed=4)[0])
    action = plain.own_action()
    assert np.array_equal(made.step(action)[0], plain.step(action)[0])
    assert len(made.render()) == 2


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoo_makes_both_kinds():
    name = "evolarium/StrangeWorld-Hunting-v0"
    assert pettingzoo.make("parallel", name, count=2).possible_agents == ["carnivore_0", "carnivore_1"]
    api_test(pettingzoo.make("aec", name, count=2), num_cycles=20)


@each_species
def test_the_state_is_everybodys_observations(world, species):
    env = envs.parallel(world, species, 3)
    env.reset(seed=1)
    observations, *_ = env.step(env.own_actions())
    assert np.array_equal(env.state(), np.concatenate(list(observations.values())))
    assert env.state() in env.state_space


@each_species
def test_frames_have_even_sides_that_do_not_change(world, species):
    one = envs.single(world, species, render_mode="rgb_array")
    many = envs.vector(world, species, 2, render_mode="rgb_array")
    for env, frame in ((one, one.render), (many, lambda: many.render()[0])):
        shapes = set()
        for seed in (1, 2):
            env.reset(seed=seed)
            shapes.add(frame().shape)
        [(height, width, _)] = shapes
        assert height % 2 == width % 2 == 0


def test_rounding_carries_no_sense_out_of_its_space():
    env = envs.vector("origins", count=64, assay="hunting")
    env.reset(seed=1)
    env.action_space.seed(1)
    assert all(env.step(env.action_space.sample())[0] in env.observation_space for _ in range(400))
