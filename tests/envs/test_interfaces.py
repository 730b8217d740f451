"""The environments keep the contracts of Gymnasium and PettingZoo, for every species that there is."""

import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test
from support.controlled import SPECIES, TASKS, each_species, each_task

from evolarium import envs
from evolarium.engine.state import digest


def test_every_species_has_a_task():
    assert {(world, species) for world, species, _ in TASKS} == set(SPECIES)


@each_task
@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized|not having a spec)")
def test_gymnasium_accepts_it(world, species, assay):
    check_env(envs.single(world, species, assay=assay, render_mode="rgb_array"))


@each_task
def test_pettingzoo_accepts_it(world, species, assay):
    with warnings.catch_warnings(action="error", category=UserWarning):
        parallel_api_test(envs.parallel(world, species, 5, assay=assay), num_cycles=150)
        parallel_seed_test(lambda: envs.parallel(world, species, 3, assay=assay), num_cycles=20)


def record(env, seed, steps, look=False):
    env.action_space.seed(0)
    seen = [env.reset(seed=seed)[0]]
    for step in range(steps):
        if look and step % 40 == 0:
            env.own_actions(), env._game.is_apart or env._game.scene()
        observations, rewards, *_ = env.step(env.action_space.sample())
        assert observations in env.observation_space
        seen += [observations, rewards]
    return np.concatenate([values.ravel() for values in seen])


@each_task
def test_the_same_seed_and_actions_give_the_same_episodes_whoever_looks(world, species, assay):
    env = envs.vector(world, species, 20, assay=assay)
    first = record(env, 1, 120)
    assert np.array_equal(first, record(env, 1, 120, look=True))
    assert not np.array_equal(first, record(env, 2, 120))


@each_species
def test_actions_act_and_drawing_does_not(world, species):
    def after(share, render_mode=None):
        env = envs.single(world, species, render_mode=render_mode)
        env.reset(seed=3)
        for _ in range(3):
            picture = env.render()
            env.step(share * env.action_space.high / 4)
        return digest(env.world), picture

    drawn, picture = after(1, "rgb_array")
    assert after(-1)[0] != after(1)[0] == drawn
    assert picture.dtype == np.uint8 and picture.shape[2] == 3 and picture.std() > 0


@each_species
def test_a_vector_draws_a_picture_for_each(world, species):
    env = envs.vector(world, species, 2, render_mode="rgb_array")
    env.reset(seed=[1, 2])
    assert [picture.shape[2] for picture in env.render()] == [3, 3]


def test_gymnasium_wrappers_count_the_episodes_of_a_vector():
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs.vector("gravitoids", count=32))
    env = gymnasium.wrappers.vector.NormalizeObservation(env)
    env.reset(seed=0)
    lengths = []
    for _ in range(200):
        *_, info = env.step(np.ones((32, 2)))
        if "episode" in info:
            assert np.array_equal(info["episode"]["r"], info["episode"]["l"])
            lengths += info["episode"]["l"][info["_episode"]].tolist()
    assert len(lengths) > 100 and min(lengths) > 10 and max(lengths) < 60


def test_a_copy_plays_the_same_episodes_after_a_reset():
    env = envs.vector("gravitoids", count=2)
    env.reset(seed=[None, None])
    assert np.array_equal(record(pickle.loads(pickle.dumps(env)), 1, 20), record(env, 1, 20))
