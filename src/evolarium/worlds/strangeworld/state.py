"""The columns of food and animals."""

import numpy as np

from evolarium import kit
from evolarium.worlds.strangeworld.params import LIMIT

RED, GREEN, BLUE = range(3)
CARNIVORE, FOOD, HERBIVORE = RED, GREEN, BLUE
"""A thing's kind in the grid is the colour that antennas see it in."""
NOTHING = -1
COLOURS = "#f5463d", "#35c75a", "#3d8bff"
"""How they are drawn."""

READINGS = "right_red", "right_green", "right_blue", "left_red", "left_green", "left_blue"
ACTIONS = dict.fromkeys(("rotation", "displacement"), (-LIMIT, LIMIT))
SENSES = dict.fromkeys((*READINGS, "health"), (0, LIMIT)) | ACTIONS
"""The brain's inputs, in order. The last two are what it decided a tick ago."""
STEERING = kit.Steering("rotation", "displacement", turns=True)


class Food(kit.Population):
    x = kit.Column(meaning="Position", unit="pixels")
    y = kit.Column(meaning="Position", unit="pixels")

    dead = kit.Column(np.bool_, scratch=True)
    eater = kit.Column(np.int32, scratch=True)


class Animals(kit.Organisms):
    """Herbivores or carnivores. The heading is a unit vector, y runs down, and positive turns go right."""

    genes_in_lanes = True

    x = kit.Column(meaning="Position", unit="pixels")
    y = kit.Column(meaning="Position", unit="pixels")
    heading_x = kit.Column(default=1, meaning="The way that it faces", unit="unit vector")
    heading_y = kit.Column(meaning="The way that it faces", unit="unit vector")
    health = kit.Column(meaning="It dies at 0", unit="points, up to 1000")
    rotation = kit.Column(meaning="The turn that it chose, to the right", unit="thousandths of the most")
    displacement = kit.Column(meaning="The move that it chose, forwards", unit="thousandths of the most")
    meals = kit.Column(np.int32, meaning="Meals in its life", unit="meals")

    right_red = kit.Column(scratch=True, meaning="Carnivores felt", unit="0 to 1000")
    right_green = kit.Column(scratch=True, meaning="Food felt", unit="0 to 1000")
    right_blue = kit.Column(scratch=True, meaning="Herbivores felt", unit="0 to 1000")
    left_red = kit.Column(scratch=True, meaning="Carnivores felt", unit="0 to 1000")
    left_green = kit.Column(scratch=True, meaning="Food felt", unit="0 to 1000")
    left_blue = kit.Column(scratch=True, meaning="Herbivores felt", unit="0 to 1000")

    target_kind = kit.Column(np.int8, NOTHING, scratch=True)
    target = kit.Column(np.int32, scratch=True)
    """The row of what the animal tries to eat, unless `target_kind` is NOTHING."""
    attackers = kit.Column(np.int32, scratch=True)
    dead = kit.Column(np.bool_, scratch=True)
    eater = kit.Column(np.int32, scratch=True)
    """Of an animal that has been caught, the row of the carnivore that gets it."""
    fed = kit.Column(np.bool_, scratch=True)
    due = kit.Column(np.int64, scratch=True)
    """Room to list the rows of those whose meal has earned a litter, or who are to be placed anew."""
    restarts = kit.Column(np.int32, scratch=True)
    """In an arena, how often it has died and started again."""

    def readings(self) -> tuple[kit.Array, ...]:
        """The six antenna columns, in the order of the brain's inputs."""
        return tuple(getattr(self, name) for name in READINGS)
