"""CMA-ES learns to steer a herbivore, and is scored beside the founders, the evolved and the scripts.

pip install ".[envs]" cma
python examples/train.py
"""

import argparse
import warnings

import numpy as np

import evolarium
from evolarium import envs

with warnings.catch_warnings(action="ignore"):  # It misses Matplotlib, which only its plots need.
    import cma

WORLD, SPECIES, ASSAY = "strangeworld", "herbivore", "foraging"
CANDIDATES, TRIALS = 24, 32


def scores(env, policies, seed):
    """Each policy is a matrix from senses to actions, and drives an equal share of the animals.

    As in the assay, those that starve start again, and the score is all that they eat in the time.
    """
    sense_scale, action_scale = env.single_observation_space.high, env.single_action_space.high
    weights = np.reshape(policies, (len(policies), len(env.senses) + 1, len(env.actions))).astype(np.float32)
    senses, _ = env.reset(seed=seed)
    meals = np.zeros(env.num_envs)
    for _ in range(env.ticks):
        inputs = (senses / sense_scale).reshape(len(policies), -1, len(env.senses))
        actions = action_scale * np.tanh(inputs @ weights[:, 1:] + weights[:, :1])
        senses, rewards, *_ = env.step(actions.reshape(env.num_envs, -1))
        meals += rewards
    return meals.reshape(len(policies), -1).mean(axis=1)


def train(iterations, seed):
    env = envs.vector(WORLD, SPECIES, count=CANDIDATES * TRIALS, assay=ASSAY)
    start = np.zeros((len(env.senses) + 1) * len(env.actions))
    learner = cma.CMAEvolutionStrategy(start, 1, {"popsize": CANDIDATES, "seed": seed, "verbose": -9})
    for iteration in range(1, iterations + 1):
        policies = learner.ask()
        meals = scores(env, policies, seed=seed * iterations + iteration)
        learner.tell(policies, -meals)
        if iteration % 10 == 0:
            print(f"Iteration {iteration}: the candidates average {meals.mean():.1f} meals", flush=True)
    return learner.result.xfavorite


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--iterations", type=int, default=150, help="of CMA-ES")
    parser.add_argument("--ticks", type=int, default=20_000, help="of evolution")
    parser.add_argument("--seed", type=int, default=1, help="1 or more")
    options = parser.parse_args()

    policy = train(options.iterations, options.seed)
    unseen = envs.vector(WORLD, SPECIES, count=1024, assay=ASSAY)
    table = {"learnt by CMA-ES": scores(unseen, [policy], seed=0)[0]}

    run = evolarium.make(WORLD, seed=options.seed)
    founders = run.world.members(SPECIES).inherited()
    evolved = run.step(options.ticks).world.members(SPECIES).inherited()
    (result,) = evolarium.assay(WORLD, [{SPECIES: founders}, {SPECIES: evolved}], assays=[ASSAY])["assays"]
    table["founders"], table["evolved"] = (entrant["score"] for entrant in result["files"])
    table |= result["yardsticks"]

    print(f"\n{result['unit'].capitalize()}:")
    for name, score in sorted(table.items(), key=lambda row: -row[1]):
        print(f"{score:8.1f}  {name}")
