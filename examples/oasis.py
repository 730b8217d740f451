"""StrangeWorld with one rule changed: `evolarium watch examples/oasis.py`.

Food sprouts only in an oasis that wanders across the field. All other rules, the look and the assays are
inherited.
"""

import math

import numpy as np

from evolarium import kit
from evolarium.worlds.strangeworld import StrangeParams, StrangeWorld


class OasisPatch(kit.Group):
    spread: float = kit.param(
        150.0, "Standard deviation of the patch", low=0, high=1000, unit="px", live=True
    )
    lap: int = kit.param(3000, "Time for one circuit of the field", low=10, high=10**6, unit="ticks")


class OasisParams(StrangeParams):
    oasis: OasisPatch = OasisPatch()


class Oasis(StrangeWorld):
    name = "oasis"
    title = "Oasis"
    description = "Food grows in one wandering patch. Watch the herd follow it, and the hunters the herd."
    params_type = OasisParams
    claims = ()  # They are about the original's rules.

    params: OasisParams

    def grow_food(self) -> None:
        new = slice(len(self.food), None)
        super().grow_food()
        ids, oasis, field = self.food.id[new], self.params.oasis, self.field
        angle = 2 * math.pi * self.tick / oasis.lap
        x = self.random.normal("oasis x", ids, field.width * (0.5 + 0.3 * kit.cos(angle)), oasis.spread)
        y = self.random.normal("oasis y", ids, field.height * (0.5 + 0.3 * kit.sin(angle)), oasis.spread)
        self.food.x[new], self.food.y[new] = np.mod(x, field.width), np.mod(y, field.height)
