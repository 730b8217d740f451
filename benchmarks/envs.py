"""Times the environments beside `simple_tag` of the package mpe2, and beside the yardstick.

Each case is stepped with random actions that were drawn beforehand, resets included, on one thread. The
cases take turns, and a figure is the median of the rounds, in agent-steps a second. A miss exits with 1.
The angelfish are a known miss: two thirds of their time is the tank's tick, whose prey are not counted.
"""

import statistics
import sys
import time
from collections.abc import Callable

from mpe2 import simple_tag_v4
from yardstick import run_yardstick

from evolarium import envs

AGENTS, BATCH, ROUNDS, DRAWN = 32, 1024, 5, 64
TARGETS = ("parallel", "simple_tag", 50), ("vector", "Y", 0.5)
TASKS = [
    ("strangeworld", "herbivore", "foraging"),
    ("strangeworld", "carnivore", "hunting"),
    ("strangeworld", "carnivore", "wild-hunting"),
    ("strangeworld", "herbivore", "escaping"),
    ("gravitoids", "ship", "survival"),
    ("fishtank", "tetra", "foraging"),
    ("fishtank", "angelfish", "hunting"),
    ("origins", "animal", "grazing"),
]
Case = Callable[[], int]
"""Plays for a while, and gives the agent-steps that it made."""


def parallel_case(env, steps: int) -> Case:
    for number, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(number)
    drawn = [{agent: env.action_space(agent).sample() for agent in env.possible_agents} for _ in range(DRAWN)]

    def play() -> int:
        env.reset(seed=0)
        made = 0
        for step in range(steps):
            if not env.agents:
                env.reset()
            made += len(env.agents)
            env.step({agent: drawn[step % DRAWN][agent] for agent in env.agents})
        return made

    return play


def vector_case(env, steps: int) -> Case:
    env.action_space.seed(0)
    drawn = [env.action_space.sample() for _ in range(DRAWN)]

    def play() -> int:
        env.reset(seed=0)
        for step in range(steps):
            env.step(drawn[step % DRAWN])
        return steps * env.num_envs

    return play


def rate(case: Case) -> float:
    began = time.perf_counter()
    return case() / (time.perf_counter() - began)


if __name__ == "__main__":
    tag = parallel_case(
        simple_tag_v4.parallel_env(num_good=8, num_adversaries=24, continuous_actions=True), 25
    )
    cases = {"simple_tag": tag}
    for world, species, assay in TASKS:
        cases[world, species, assay, "parallel"] = parallel_case(
            envs.parallel(world, species, AGENTS, assay=assay), 1000
        )
        cases[world, species, assay, "vector"] = vector_case(
            envs.vector(world, species, BATCH, assay=assay), 1000
        )
    for case in cases.values():
        case()  # It compiles.
    rounds = [
        {name: rate(case) for name, case in cases.items()} | {"Y": run_yardstick()[0]} for _ in range(ROUNDS)
    ]

    def median(name: object, unit: str | None = None) -> float:
        return statistics.median(rates[name] / rates.get(unit, 1) for rates in rounds)

    print(f"Agent-steps a second: simple_tag {median('simple_tag'):,.0f}, Y {median('Y'):,.0f}")
    print(f"| Task | `parallel`, {AGENTS} | Times `simple_tag` | `vector`, {BATCH:,} | Y |")
    print("|---|--:|--:|--:|--:|")
    for task in TASKS:
        herd, batch = (*task, "parallel"), (*task, "vector")
        print(
            f"| {', '.join(task)} | {median(herd):,.0f} | {median(herd, 'simple_tag'):.0f} "
            f"| {median(batch):,.0f} | {median(batch, 'Y'):.2f} |"
        )
    sys.exit(any(median((*task, kind), unit) < least for task in TASKS for kind, unit, least in TARGETS))
