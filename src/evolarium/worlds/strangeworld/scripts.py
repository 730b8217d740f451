"""What drives an animal in an arena in place of its brain, and what can be taken from it."""

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.strangeworld.params import LIMIT
from evolarium.worlds.strangeworld.rules import Rules
from evolarium.worlds.strangeworld.state import READINGS, RED, Animals

DECIDED_IN = "think"
"""Hooks go around this rule, since a variant's own `think` need not call `decide`."""
BLINDED = kit.blind(*READINGS)


def steering(colour: int, turn: int) -> kit.Hook:
    """It drives at full speed, and turns toward its colour with a `turn` of 1, and away with -1."""

    @kit.phase
    def steer(world: Rules, animals: Animals) -> kit.Calls:
        yield kit.call(_steer, animals, colour, turn)

    return steer


STRAIGHT = steering(RED, turn=0)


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
