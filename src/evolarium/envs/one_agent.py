"""The Gymnasium environments: one individual, and a batch of them."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from evolarium.arrays import Array
from evolarium.envs.base import RENDERING, Played, picture_of, space_of
from evolarium.envs.game import Task
from evolarium.errors import EvolariumError, InputError

_SMALL_PICTURE_WIDTH = 240


class SingleEnv(Played, gymnasium.Env[Array, Array]):
    metadata = RENDERING

    def __init__(self, task: Task, render_mode: str | None) -> None:
        super().__init__(task, 1, render_mode)
        self.observation_space, self.action_space = space_of(task.senses), space_of(task.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._begin(self.np_random).observations[0].copy(), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        game = self._game
        if not game.alive[0] or game.steps >= self.ticks:
            raise EvolariumError("This episode is over. Call reset() for another.")
        (reward,), (died,) = game.step(self._task.actions.checked(action, ())[np.newaxis])
        return (
            game.observations[0].copy(),
            float(reward),
            bool(died),
            not died and game.steps >= self.ticks,
            {},
        )

    def own_action(self) -> Array:
        """What the individual's own brain would do now."""
        return self._game.takeover.own_actions()[0]  # type: ignore[no-any-return]

    def render(self) -> Any:
        return self._picture()


class VectorEnv(Played, gymnasium.vector.VectorEnv[Array, Array, Array]):
    """All in one world. One whose episode has ended starts another in the next step, and ignores its action.

    Where they share an arena, that has the time limit, and is then set up anew for everyone.
    """

    metadata = RENDERING | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, task: Task, count: int, render_mode: str | None) -> None:
        super().__init__(task, count, render_mode)
        self.num_envs = count
        self.single_observation_space, self.single_action_space = (
            space_of(task.senses),
            space_of(task.actions),
        )
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._ended, self._ages = np.zeros(count, np.bool_), np.zeros(count, np.int64)

    @property
    def is_apart(self) -> bool:
        """Whether no individual can affect another."""
        return self._game.is_apart

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """All share one stream of random numbers, which a list of seeds sets together."""
        if options and "reset_mask" in options:
            raise InputError("reset_mask is not offered: each individual starts again by itself.")
        if seed is not None and np.ndim(seed):
            given = [one for one in seed if one is not None]  # type: ignore[union-attr]
            seed = int(np.random.SeedSequence(given).generate_state(1)[0]) if given else None
        super().reset(seed=seed)  # type: ignore[arg-type]
        self._ended[:] = self._ages[:] = 0
        return self._begin(self.np_random, apart=True).observations.copy(), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        game, fresh = self._game, self._ended
        actions = self._task.actions.checked(actions, (self._count,))
        if fresh.all() or (not game.is_apart and game.steps >= self.ticks):
            # Whoever was restarted in the old arena's last step has one step there, as an episode must.
            rewards, died = (np.zeros(self._count), ~fresh) if fresh.all() else game.step(actions)
            rewards, died, truncated = rewards * ~fresh, died & ~fresh, ~died & ~fresh
            first = self._begin(self.np_random, apart=True).observations
            observations = np.where(fresh[:, np.newaxis], first, game.observations)
            self._ages[:] = 0
        else:
            restarted = fresh.nonzero()[0]
            rewards, died = game.step(actions, restarted)
            self._ages += 1
            self._ages[restarted] = 0
            is_late = self._ages >= self.ticks if game.is_apart else ~fresh & (game.steps >= self.ticks)
            observations, truncated = game.observations.copy(), is_late & ~died
        self._ended = died | truncated
        return observations, rewards, died, truncated, {}

    def own_actions(self) -> Array:
        """What each individual's own brain would do now."""
        return self._game.takeover.own_actions()

    def render(self) -> Any:
        """Each one's senses where they are kept apart, and otherwise the arena that they share."""
        if not self.render_mode:
            return None
        scenes = [self._game.sensed(place) for place in range(self._count)] if self.is_apart else []
        pictures = tuple(picture_of(scene, _SMALL_PICTURE_WIDTH) for scene in scenes if scene)
        return pictures or (self._picture(),) * self._count
