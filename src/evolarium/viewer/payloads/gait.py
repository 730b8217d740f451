"""What the rules make of the actions of a creature that turns. They are tried on a copy of it, alone."""

from typing import Any

import numpy as np

from evolarium.arenas.takeover import Takeover
from evolarium.arrays import Array
from evolarium.engine.state import capture, restore
from evolarium.engine.world import World, default_switches
from evolarium.scene.layers import Sprites
from evolarium.viewer.payloads.joystick import Joystick, sizes_of

_LEVELS = 100
"""Actions are rounded to so many steps each way, which is finer than a picture shows and saves tries."""


class Gait:
    """`world` holds that creature alone, away from any edge, and is run on."""

    def __init__(self, world: World[Any], species: str) -> None:
        self._world, self._members = world, world.members(species)
        self._takeover = Takeover(world, species, self._members.id.copy())
        self._start = {name: values.copy() for name, values in capture(world).items()}
        joystick = Joystick(world, self._takeover.actions)
        self._steps = sizes_of(self._takeover.actions) / _LEVELS
        ahead = joystick.actions(0, -1)
        _, self._straight_on = self._try(ahead)
        self._known: dict[bytes, tuple[float, float]] = {}
        self.top_turn = abs(self.turn_and_speed(joystick.actions(1, -1))[0])
        self.top_speed = abs(self.turn_and_speed(ahead)[1])

    def turn_and_speed(self, actions: Array) -> tuple[float, float]:
        """In one tick: the radians that it turns to the right, and how far it moves ahead."""
        actions = self._steps * np.round(actions / self._steps)
        if (key := actions.tobytes()) not in self._known:
            move, facing = self._try(actions)
            # Every try meets the same random numbers, so a wobble is in both and cancels.
            turn = float(np.angle(facing * self._straight_on.conjugate()))
            is_backwards = (move * facing.conjugate()).real < 0
            self._known[key] = turn, -abs(move) if is_backwards else abs(move)
        return self._known[key]

    def _try(self, actions: Array) -> tuple[complex, complex]:
        """Its move in one tick, and the way that it then faces."""
        restore(self._world, self._start)
        self._world.take_logs()
        before = self._place()
        self._takeover.run_to_decision()
        self._takeover.finish_tick(actions[np.newaxis])
        if not self._members:  # It does not live to move.
            return 0j, 0j
        return self._place() - before, heading_of(self._world, self._takeover.ids[0])

    def _place(self) -> complex:
        members: Any = self._members
        return complex(members.x[0], members.y[0])


def heading_of(world: World[Any], identity: int) -> complex:
    """The way that an individual is drawn facing, as a unit vector, or 0 where it is drawn facing no way."""
    for layer in world.scene(default_switches(type(world))).layers:
        if isinstance(layer, Sprites) and layer.ids is not None and layer.facing is not None:
            for row in (layer.ids == identity).nonzero()[0]:
                facing = complex(layer.facing[0][row], layer.facing[1][row])
                return facing / abs(facing) if facing else 0j
    return 0j
