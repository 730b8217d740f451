"""Origins as the rest of Evolarium meets it: the rules, with their look, measures and evidence."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evolarium import kit
from evolarium.worlds.origins import roles, scene, speciation
from evolarium.worlds.origins.assays import ASSAYS, specialisation
from evolarium.worlds.origins.claims import CLAIMS
from evolarium.worlds.origins.milestones import MILESTONES
from evolarium.worlds.origins.params import LINKS
from evolarium.worlds.origins.presets import PRESETS
from evolarium.worlds.origins.rules import Rules
from evolarium.worlds.origins.state import Animals

SPECIMENS = 250
WATERED_RADIUS = 50.0
MEASURES = {
    "kinds": ("Living kinds at the last census", "kinds"),
    "clover_grazers": ("Animals with a diet under 0.3 and a gut under 0.25", "animals"),
    "heather_grazers": ("Animals with a diet under 0.3 and a gut over 0.75", "animals"),
    "other_grazers": ("Animals with a diet under 0.3 and a gut from 0.25 to 0.75", "animals"),
    "omnivores": ("Animals with a diet from 0.3 to 0.7", "animals"),
    "hunters": ("Animals with a diet over 0.7", "animals"),
    "specialisation": ("Mean of the greater of diet and (1 − diet) × abs(2 gut − 1)", "from 0 to 1"),
    "kills": ("Kills so far", "kills"),
    "grazer_top_speed": ("Mean top speed of those with a diet under 0.3", "px per tick"),
    "hunter_top_speed": ("Mean top speed of those with a diet over 0.7", "px per tick"),
    "links": ("Mean number of links in a brain", "links"),
    "hunters_crossing": (
        "With two parents only: the share of hunters' matings in 1,000 ticks that were with a diet under 0.5",
        "from 0 to 1",
    ),
}


class Origins(Rules):
    name = "origins"
    title = "Origins"
    description = (
        "One kind of omnivore starts out, and its body, its diet and the wiring of its brain all evolve. "
        "Watch it branch into grazers and the hunters that chase them, as the tree of life grows."
    )
    default_ticks = 40_000
    sample_every = 50
    presets = PRESETS
    assays = ASSAYS
    claims = (*CLAIMS, *speciation.CLAIMS)
    keys = scene.KEYS
    charts = scene.CHARTS
    milestones = MILESTONES
    measure_meanings = MEASURES

    def measure(self) -> dict[str, float]:
        animals = self.animals
        diet, gut = animals.diet, animals.gut
        measures = {
            "kinds": len(animals.taxa.living),
            **roles.plain_count(diet, gut),
            "specialisation": specialisation(diet, gut) if len(animals) else math.nan,
            "kills": self.kills,
            "grazer_top_speed": _mean(animals.top_speed[diet < roles.MOST_GRAZER_DIET]),
            "hunter_top_speed": _mean(animals.top_speed[diet > roles.LEAST_HUNTER_DIET]),
            "links": _mean(animals.genes[:, LINKS]),
        }
        if self.params.mating.sexual:
            matings, crossing = speciation.hunters_matings(self)
            measures["hunters_crossing"] = crossing / matings if matings else math.nan
        return measures

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        return scene.draw(self, switches)

    def sensed(self, animals: Animals, senses: Mapping[str, kit.Array]) -> kit.Scene:
        return scene.draw_senses(senses)

    def inspect(self, animals: Animals, row: int) -> Sequence[kit.Panel]:
        self.perceive()  # It writes to scratch columns alone.
        return scene.panels(self, row)

    def specimens(self, animals: Animals) -> kit.Array:
        """Enough to bring back the whole food web."""
        if not animals:
            return super().specimens(animals)
        return animals.inherited(self.random.order("specimen", animals.id)[:SPECIMENS])

    def drop_food(self, x: float, y: float) -> None:
        """Plants shoot up around the place."""
        east, south = self.land.centres()
        self.land.height[(east - x) ** 2 + (south - y) ** 2 <= WATERED_RADIUS**2] = 1


def _mean(values: kit.Array) -> float:
    return float(values.mean(dtype=np.float64)) if len(values) else math.nan
