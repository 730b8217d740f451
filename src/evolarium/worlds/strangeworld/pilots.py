"""What can drive a species in an arena, other than its brain as it is."""

from typing import Any, NamedTuple

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.strangeworld.params import LIMIT
from evolarium.worlds.strangeworld.rules import Rules
from evolarium.worlds.strangeworld.state import Animals


class Pilot(NamedTuple):
    is_blind: bool = False
    turn: int | None = None
    """A script drives at full speed. It turns toward its colour with 1, and away with -1."""
    colour: int = 0


BRAIN, BLINDED, STRAIGHT = Pilot(), Pilot(is_blind=True), Pilot(is_blind=True, turn=0)


def hand_over(world: Rules, animals: Animals, pilot: Pilot) -> Rules:
    """Let `pilot` drive one species. The other thinks as before."""
    usual: Any = world.think

    @kit.phase
    def think(world: Rules) -> kit.Calls:
        if pilot.is_blind:
            yield kit.call(_blind, animals)
        yield usual
        if pilot.turn is not None:
            yield kit.call(_steer, animals, pilot.colour, pilot.turn)

    return world if pilot == BRAIN else world.replace(think=think)


@kit.kernel
def _blind(animals: Animals) -> None:
    for row in range(len(animals)):
        animals.right_red[row] = animals.right_green[row] = animals.right_blue[row] = 0
        animals.left_red[row] = animals.left_green[row] = animals.left_blue[row] = 0


@kit.kernel
def _steer(animals: Animals, colour: int, turn: int) -> None:
    rights = animals.right_red, animals.right_green, animals.right_blue
    lefts = animals.left_red, animals.left_green, animals.left_blue
    for first in range(0, len(animals), lanes.WIDTH):
        right, left = lanes.load(rights[colour], first), lanes.load(lefts[colour], first)
        full = turn * LIMIT
        lanes.store(
            animals.rotation, first, np.where(right > left, full, 0) - np.where(right < left, full, 0)
        )
        lanes.store(animals.displacement, first, lanes.full(LIMIT))
