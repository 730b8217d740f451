"""What drives an animal in an arena in place of its brain, and what can be taken from it."""

from typing import NamedTuple

from evolarium import kit
from evolarium.worlds.origins.rules import Rules
from evolarium.worlds.origins.state import Animals

BLIND_TO_FOOD = kit.blind("food_here", "food_ahead", "food_right")
BLIND_TO_PREY = kit.blind("weaker_ahead", "weaker_right")
BLIND_TO_HUNTERS = kit.blind("stronger_ahead", "stronger_right")


class Script(NamedTuple):
    """A fixed pace, and a turn in proportion to three senses."""

    pace: float
    to_food: float = 0.0
    to_weaker: float = 0.0
    to_stronger: float = 0.0

    def for_rows(self, start: int, stop: int) -> kit.Hook:
        @kit.phase
        def obey(world: Rules, animals: Animals) -> kit.Calls:
            yield kit.call(_obey, animals, start, stop, *map(float, self))

        return obey


STRAIGHT, AMBLING = Script(0.0), Script(-0.4)
FORAGING, CHASING, FLEEING = Script(-0.4, to_food=8), Script(1.0, to_weaker=8), Script(1.0, to_stronger=-8)


@kit.kernel
def _obey(
    animals: Animals, start: int, stop: int, pace: float, to_food: float, to_weaker: float, to_stronger: float
) -> None:
    for row in range(start, min(stop, len(animals))):
        turn = to_food * animals.food_right[row] + to_weaker * animals.weaker_right[row]
        turn += to_stronger * animals.stronger_right[row]
        animals.pace[row], animals.turn[row] = pace, min(max(turn, -1.0), 1.0)


@kit.kernel
def silence_hidden_neurons(animals: Animals) -> None:
    for row in range(len(animals)):
        for neuron in range(animals.memory.shape[1]):
            animals.memory[row, neuron] = 0
