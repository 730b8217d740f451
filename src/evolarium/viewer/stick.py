"""Between a species' actions and a hand: a push to the right and down the screen, each from -1 to 1."""

from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.signals import Signals
from evolarium.engine.world import World, species_of
from evolarium.errors import unknown


class Stick:
    """By the species' `Steering`, or else on its first two actions. A creature that turns faces up."""

    def __init__(self, world: World[Any], actions: Signals) -> None:
        steering = species_of(type(world))[actions.species].steering
        names = (steering.sideways, steering.lengthways) if steering else actions.labels[:2]
        for name in set(names) - set(actions.labels):
            raise unknown(f"action of {actions.species} to steer by", name, actions.labels)
        self.turns = bool(steering and steering.turns)
        self._places = [actions.labels.index(name) for name in names]
        self._signs = np.array([1, -1 if self.turns else 1])[: len(names)]
        strength = (steering and steering.strength) or np.inf
        self._rest = np.clip(0, actions.low, actions.high)
        self._up, self._down = (
            np.nan_to_num(np.minimum(abs(bound - self._rest), strength), posinf=1)[self._places]
            for bound in (actions.high, actions.low)
        )

    def actions(self, right: float, down: float) -> Array:
        push, actions = self._signs * [right, down][: len(self._places)], self._rest.copy()
        actions[self._places] += push * np.where(push > 0, self._up, self._down)
        return actions  # type: ignore[no-any-return]

    def push(self, actions: Array) -> Array:
        """The way that some actions point on the screen, in their own units, or for a turn in its range's."""
        return self._signs * actions[self._places] / (np.maximum(self._up, 1e-9) if self.turns else 1)  # type: ignore[no-any-return]
