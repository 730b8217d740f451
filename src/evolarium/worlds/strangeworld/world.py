"""StrangeWorld as the rest of Evolarium meets it: the rules, with their look, measures and evidence."""

import math
from collections.abc import Mapping, Sequence

from evolarium import kit
from evolarium.worlds.strangeworld import body, scene
from evolarium.worlds.strangeworld.assays import ASSAYS
from evolarium.worlds.strangeworld.claims import CLAIMS
from evolarium.worlds.strangeworld.milestones import MILESTONES
from evolarium.worlds.strangeworld.presets import PRESETS
from evolarium.worlds.strangeworld.rules import Rules
from evolarium.worlds.strangeworld.state import Animals


class StrangeWorld(Rules):
    name = "strangeworld"
    title = "StrangeWorld"
    description = (
        "Blue herbivores and red carnivores start with random neural brains, and whoever eats, breeds. "
        "Watch aimless spinning give way to herbivores that sweep the field and swerve toward food."
    )
    default_ticks = 4000
    selection_matters = True  # The selected animal cannot die.
    presets = PRESETS
    assays = ASSAYS
    claims = CLAIMS
    milestones = MILESTONES
    keys = scene.KEYS
    charts = scene.CHARTS

    measure_meanings = {
        "food": ("Food that lies uneaten", "items"),
        "food_eaten": ("Food eaten since the start", "items"),
        "herbivores_eaten": ("Herbivores eaten since the start", "individuals"),
        "carnivores_eaten": ("Carnivores eaten by others since the start", "individuals"),
        "<species>_speed": ("The mean speed of the living, forwards or backwards", "pixels a tick"),
        "<species>_health": ("The mean health of the living", "points, up to 1000"),
        "<species>_generation": ("The mean number of births between the living and their founders", "births"),
    }

    def measure(self) -> dict[str, float]:
        measures: dict[str, float] = {
            "food": len(self.food),
            "food_eaten": self.food_eaten,
            "herbivores_eaten": self.herbivores_eaten,
            "carnivores_eaten": self.carnivores_eaten,
        }
        for animals, traits in self.animals:
            speed, health, generation = body.means(animals, traits) if len(animals) else (math.nan,) * 3
            measures[f"{animals.name}_speed"] = speed
            measures[f"{animals.name}_health"] = health
            measures[f"{animals.name}_generation"] = generation
        return measures

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        return scene.draw(self, switches)

    def sensed(self, animals: Animals, senses: Mapping[str, kit.Array]) -> kit.Scene:
        return scene.draw_senses(senses, self.traits(animals))

    def inspect(self, animals: Animals, row: int) -> Sequence[kit.Panel]:
        self.sense()  # It writes to scratch columns alone.
        return scene.panels(animals, row, self.traits(animals), self.params)
