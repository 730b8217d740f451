"""What an episode means: its rewards, its ends, its opponents, and its agreement with the assays."""

import dataclasses
import importlib.util
from functools import cache

import numpy as np
import pytest
from support.controlled import Garden, each_task
from support.processes import EXAMPLES

import evolarium
from evolarium import EvolariumError, InputError, envs, kit
from evolarium.engine.state import digest
from evolarium.worlds.gravitoids import Gravitoids
from evolarium.worlds.strangeworld import StrangeWorld


@cache
def evolved(world):
    simulation = evolarium.make(world, seed=1, params={"scale": 0.3}, threads=1)
    return simulation.step(generations=3) if world.default_generations else simulation.step(1000)


def play(env, policy, seed=0):
    observation, _ = env.reset(seed=seed)
    rewards, terminated, truncated = [], False, False
    while not (terminated or truncated):
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        rewards.append(reward)
    return rewards, terminated, truncated


@each_task
def test_actions_from_probe_give_exactly_the_episode_of_the_brain(world, species, assay):
    """The twin is the same arena with no takeover at all, and with its ticks compiled whole."""
    simulation = evolved(world)
    before, members = simulation.digest(), simulation.world.species[species]
    identity, genomes = int(members.id[0]), members.inherited([0])
    env = envs.single(world, species, assay=assay, genes={species: genomes})
    observation, _ = env.reset(seed=5)
    arena = dataclasses.replace(env._task.arena, seed=env.world.seed)
    twin = env._task.shared(genomes, arena)
    for _ in range(150):
        action = simulation.probe(identity, observation)
        assert action in env.action_space and np.array_equal(action, env.own_action())
        observation, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            break
    env._game.takeover.finish_tick(env.own_action()[np.newaxis])
    assert env.world.tick > 10 and digest(env.world) == digest(twin.run(env.world.tick))
    assert simulation.digest() == before


def test_death_is_termination():
    rewards, terminated, truncated = play(envs.single("gravitoids"), lambda _: [0, 2])
    assert (terminated, truncated) == (True, False) and 10 < len(rewards) == sum(rewards) < 40
    starving = envs.single("strangeworld", "herbivore", params={"herbivore.newborn_health": 20})
    assert play(starving, lambda _: [0, 0]) == ([0] * 19, True, False)
    assert play(envs.single(Garden), lambda smell: -smell)[1:] == (True, False)


def test_the_time_limit_is_truncation():
    env = envs.single("gravitoids", params={"trial.cap": 25, "planets.fewest": 0, "planets.most": 0})
    assert play(env, lambda _: [0, 0]) == ([1] * 25, False, True)
    with pytest.raises(EvolariumError, match="episode is over"):
        env.step([0, 0])


def test_the_reward_is_the_gain_in_the_assay():
    """Driving straight, as a policy and as the assay's own yardstick."""
    env = envs.vector("strangeworld", "herbivore", 256)
    env.reset(seed=0)
    meals = sum(env.step(np.tile([0, 1000], (256, 1)))[1].mean() for _ in range(1000))
    yardstick = StrangeWorld.assays[0].yardsticks["driving straight"](env._task.arena)
    assert meals == pytest.approx(yardstick, rel=0.1) and meals == pytest.approx(
        env.world.food_eaten / 256, rel=0.01
    )


@pytest.mark.parametrize(("world", "species"), [("strangeworld", "carnivore"), ("gravitoids", "ship")])
def test_those_kept_apart_cannot_affect_one_another(world, species):
    def others_see(first_action):
        env = envs.vector(world, species, 20)
        env.reset(seed=0)
        actions = np.tile(env.single_action_space.high / 2, (20, 1))
        actions[0] *= first_action
        assert env.is_apart
        return np.array([env.step(actions)[0] for _ in range(200)])

    one, other = others_see(1), others_see(0)
    assert np.array_equal(one[:, 1:], other[:, 1:]) and not np.array_equal(one[:, 0], other[:, 0])
    assert not np.array_equal(one[:, 1], one[:, 2])


def test_a_ship_kept_apart_flies_as_one_in_a_trial():
    apart, together = envs.vector("gravitoids", count=3), envs.single("gravitoids")
    assert np.array_equal(apart.reset(seed=4)[0][0], together.reset(seed=4)[0])
    for _ in range(30):
        assert np.array_equal(apart.step(np.full((3, 2), 0.01))[0][0], together.step([0.01, 0.01])[0])


def test_a_variant_is_played_by_its_own_rules():
    class Windy(Gravitoids):
        name = "windy"

        def accelerate(self):
            super().accelerate()
            self.ships.vx += len(self.planets)

    env = envs.vector(Windy, count=2)
    env.reset(seed=0)
    assert not env.is_apart and env.step(np.zeros((2, 2)))[0][0, env.senses.index("vx")] > 4


@pytest.mark.parametrize(
    ("world", "species", "options", "limit"),
    [
        (Garden, "snail", {}, 300),
        ("gravitoids", "ship", {"params": {"trial.cap": 60}}, 60),
        ("strangeworld", "herbivore", {"assay": "escaping"}, 1000),
    ],
)
def test_a_vector_restarts_each_in_the_step_after_its_end(world, species, options, limit):
    env = envs.vector(world, species, 64, **options)
    env.reset(seed=0)
    env.action_space.seed(0)
    ended, ages, deaths, truncations = np.zeros(64, bool), np.zeros(64), 0, 0
    for _ in range(2 * limit + 10):
        _, rewards, terminated, truncated, _ = env.step(env.action_space.sample())
        assert not (
            rewards[ended].any() or (terminated | truncated)[ended].any() or (terminated & truncated).any()
        )
        ages, ended = np.where(ended, 0, ages + 1), terminated | truncated
        assert ended[ages >= limit].all()
        deaths, truncations = deaths + terminated.sum(), truncations + truncated.sum()
    assert deaths > 5 and truncations > 5


def test_agents_leave_as_they_die():
    env = envs.parallel(Garden, count=2)
    seen, _ = env.reset(seed=0)
    ends = {}
    while env.agents:
        actions = {"snail_0": -seen.get("snail_0", np.zeros(2)), "snail_1": seen["snail_1"]}
        seen, _, terminated, truncated, _ = env.step(actions)
        ends |= {agent: (terminated[agent], truncated[agent]) for agent in seen}
    assert ends == {"snail_0": (True, False), "snail_1": (False, True)}


def test_genes_for_another_species_bring_it_into_the_arena():
    simulation = evolved(StrangeWorld)
    assert envs.single("strangeworld", "carnivore").assay == "hunting"
    env = envs.parallel("strangeworld", "carnivore", genes=simulation)
    env.reset(seed=0)
    prey = {genome.tobytes() for genome in simulation.world.herbivores.inherited()}
    assert env.assay == "wild-hunting" and {genome.tobytes() for genome in env.world.herbivores.genes} <= prey
    hunters = np.full((1, 6), 64)
    tank = envs.single("fishtank", "tetra", genes={"angelfish": hunters})
    tank.reset(seed=0)
    assert len(tank.world.angelfish) and (tank.world.angelfish.genes == hunters).all()


def test_a_controller_is_no_stronger_than_a_brain():
    ship = envs.single("gravitoids", params={"ship.thrust_change": 100})
    ship.reset(seed=0)
    ship.step([2, 2])
    assert np.hypot(ship.world.ships.thrust_x, ship.world.ships.thrust_y) == pytest.approx(2)
    animal = envs.single("strangeworld", "herbivore")
    animal.reset(seed=0)
    assert animal.step([-1e300, 5000])[0][-2:].tolist() == [-1000, 1000]


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ([0, np.nan], "action wish_y of ship is NaN"),
        ([np.inf, 0], "action wish_x of ship is infinite"),
        ([0, 0, 0], r"shape \(2,\), not \(3,\): wish_x, wish_y"),
        ([[0, 0]], r"not \(1, 2\)"),
        (None, "must be numbers, not None"),
        (["1", "2"], "must be numbers"),
        ([1, [2]], "must be numbers"),
    ],
)
def test_a_bad_action_is_refused_by_name_and_costs_nothing(action, words):
    env = envs.single("gravitoids")
    env.reset(seed=0)
    before = digest(env.world)
    with pytest.raises(InputError, match=words):
        env.step(action)
    assert digest(env.world) == before and env.step([0, 0])[1] == 1


def test_a_bad_action_among_many_is_refused_with_whose_it_is():
    many, herd = envs.vector("gravitoids", count=2), envs.parallel("gravitoids", count=2)
    many.reset(), herd.reset()
    for env, actions, words in [
        (many, [[0, 0], [np.nan, 0]], "wish_x of ship in row 1 is NaN"),
        (many, [0, 0], r"shape \(2, 2\), not \(2,\)"),
        (herd, {"ship_0": [0, 0], "ship_1": [0, np.nan]}, "wish_y of ship_1 is NaN"),
        (herd, {"ship_0": [0], "ship_1": [0, 0]}, "actions of ship_0 must have the shape"),
        (herd, {"ship_0": [0, 0]}, "ship_1 is alive, and has no action"),
        (herd, {"ship_2": [0, 0]}, "Unknown agent 'ship_2'"),
        (herd, [[0, 0], [0, 0]], "dict by agent"),
    ]:
        with pytest.raises(InputError, match=words):
            env.step(actions)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"target": "strangeworld"}, "species='herbivore' or species='carnivore'"),
        ({"target": "gravitoids", "species": "shp"}, "Did you mean 'ship'"),
        ({"target": "gravitoids", "count": 0}, "count must be a whole number"),
        ({"target": "gravitoids", "render_mode": "human"}, "HumanRendering"),
        ({"target": "fishtank", "species": "tetra", "assay": "schooling"}, "Choose from: foraging"),
        ({"target": EXAMPLES / "wolf_sheep.py", "species": "sheep"}, "declares no senses and actions"),
    ],
)
def test_a_bad_request_names_the_way_out(arguments, words):
    with pytest.raises(InputError, match=words):
        envs.vector(**arguments)


def test_a_step_before_a_reset_says_so():
    with pytest.raises(EvolariumError, match=r"Call reset\(\) first"):
        envs.single("gravitoids").step([0, 0])


def test_a_world_with_no_episode_rewards_staying_alive():
    class Bare(Garden):
        name, assays = "bare", [kit.Assay("none", "snail", lambda genomes, arena: 0)]

    rewards, terminated, _ = play(envs.single(Bare), lambda smell: -smell)
    assert terminated and set(rewards) == {1}


def test_a_world_that_never_decides_is_told():
    class Idle(Garden):
        name = "idle"

        def step(self):
            pass

    with pytest.raises(InputError, match=r"does not call self\.decide for snail"):
        play(envs.single(Idle), lambda smell: smell)


def test_a_missing_extra_gets_a_command(monkeypatch):
    monkeypatch.setattr(
        envs, "find_spec", lambda name: name != "pettingzoo" and importlib.util.find_spec(name)
    )
    with pytest.raises(InputError, match=r'extra "envs".*install.*"gymnasium>=[\d.]+" "pettingzoo>='):
        envs.parallel("gravitoids")
