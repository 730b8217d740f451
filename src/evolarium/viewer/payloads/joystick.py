"""Between a species' actions and a hand: a push to the right and down the screen, each from -1 to 1."""

from typing import Any

import numpy as np

from evolarium.arenas.signals import Signals
from evolarium.arrays import Array
from evolarium.engine.world import World, species_of
from evolarium.errors import unknown


class Joystick:
    """By the species' `Steering`, or else on its first two actions. A creature that turns faces up."""

    def __init__(self, world: World[Any], actions: Signals) -> None:
        steering = species_of(type(world))[actions.species].steering
        names = (steering.sideways, steering.lengthways) if steering else actions.labels[:2]
        if strangers := set(names) - set(actions.labels):
            raise unknown(f"action of {actions.species} to steer by", min(strangers), actions.labels)
        self.turns = bool(steering and steering.turns)
        self.places = [actions.labels.index(name) for name in names]
        """Where the two actions stand among all."""
        self._full = (steering and steering.full) or float(sizes_of(actions)[self.places].max())
        self._is_capped = bool(steering and steering.full)
        self._signs = np.array([1, -1 if self.turns else 1])[: len(names)]
        strength = (steering and steering.strength) or np.inf
        self._rest = np.clip(0, actions.low, actions.high)
        self._up, self._down = (
            np.nan_to_num(np.minimum(abs(bound - self._rest), strength), posinf=1)[self.places]
            for bound in (actions.high, actions.low)
        )

    def actions(self, right: float, down: float) -> Array:
        push, actions = self._signs * [right, down][: len(self.places)], self._rest.copy()
        actions[self.places] += push * np.where(push > 0, self._up, self._down)
        return actions  # type: ignore[no-any-return]

    def push(self, actions: Array) -> Array:
        """Of a creature that does not turn: how it steers along x and y, as a share of full steering."""
        push = actions[self.places] / self._full
        return push / max(1, np.hypot(*push)) if self._is_capped else push


def sizes_of(signals: Signals) -> Array:
    """The furthest from 0 that each can be, or 1 where it has no bound."""
    return np.nan_to_num(np.maximum(-signals.low, signals.high).clip(1e-9), posinf=1)  # type: ignore[no-any-return]
