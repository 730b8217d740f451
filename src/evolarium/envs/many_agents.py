"""The PettingZoo environment: several individuals in one arena."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium.spaces import Box
from gymnasium.utils.seeding import np_random

from evolarium.arrays import Array
from evolarium.envs.base import RENDERING, Played, space_of
from evolarium.envs.game import Task
from evolarium.errors import InputError, shorten, unknown

ByAgent = dict[str, Any]


class ParallelEnv(Played, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """Agents are named "carnivore_0" and so on. One that has died leaves `agents` until the next reset."""

    def __init__(self, task: Task, count: int, render_mode: str | None) -> None:
        super().__init__(task, count, render_mode)
        self.metadata = RENDERING | {"name": f"{task.arena.world_type.name}_{task.species}"}
        self.possible_agents = [f"{task.species}_{place}" for place in range(count)]
        self.agents: list[str] = []
        self.observation_spaces = {agent: space_of(task.senses) for agent in self.possible_agents}
        self.action_spaces = {agent: space_of(task.actions) for agent in self.possible_agents}
        self.state_space = Box(np.tile(task.senses.low, count), np.tile(task.senses.high, count))
        self.np_random, _ = np_random()

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self.np_random, _ = np_random(seed)
        observations = self._begin(self.np_random).observations.copy()
        self.agents = list(self.possible_agents)
        return dict(zip(self.agents, observations, strict=True)), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        game, agents = self._game, self.agents
        if not agents:
            return {}, {}, {}, {}, {}
        places = game.alive.nonzero()[0]
        given = np.zeros((self._count, len(self.actions)))
        given[places] = self._stacked(actions)
        rewards, died = game.step(given)
        died, is_late = died[places], game.steps >= self.ticks
        self.agents = (
            [] if is_late else [self.possible_agents[place] for place in game.alive.nonzero()[0].tolist()]
        )
        return (
            dict(zip(agents, game.observations[places], strict=True)),
            dict(zip(agents, rewards[places].tolist(), strict=True)),
            dict(zip(agents, died.tolist(), strict=True)),
            dict(zip(agents, (~died & is_late).tolist(), strict=True)),
            {agent: {} for agent in agents},
        )

    def _stacked(self, actions: Mapping[str, Any]) -> Array:
        """The living agents' actions. Those of the dead are ignored."""
        if not isinstance(actions, Mapping):
            raise InputError(f"Give actions as a dict by agent, not {shorten(actions)}.")
        if strangers := actions.keys() - self.action_spaces.keys():
            raise unknown("agent", min(map(str, strangers)), self.possible_agents)
        signals = self._task.actions
        try:
            return signals.checked([actions.get(agent) for agent in self.agents], (len(self.agents),))
        except InputError:  # Again one by one, to say whose it is.
            for agent in self.agents:
                if agent not in actions:
                    raise InputError(f"{agent} is alive, and has no action.") from None
                signals.checked(actions[agent], (), agent)
            raise

    def state(self) -> Array:
        """All observations end to end, in the order of `possible_agents`. The dead keep their last."""
        return self._game.observations.flatten()

    def own_actions(self) -> ByAgent:
        """What each living agent's own brain would do now."""
        actions = dict(zip(self.possible_agents, self._game.takeover.own_actions(), strict=True))
        return {agent: actions[agent] for agent in self.agents}

    def render(self) -> Array | None:
        return self._picture()
