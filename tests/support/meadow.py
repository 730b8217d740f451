"""A quick world with births, deaths and food, for tests of runs. It serves as a plug-in file too."""

from typing import Literal

import numpy as np
from pydantic import model_validator

from evolarium import kit


class Grass(kit.Group):
    rate: float = kit.param(1.5, "Tufts a tick", low=0, high=2000, live=True)
    kind: Literal["short", "tall"] = kit.param("short", "What grows")


class MeadowParams(kit.Params):
    founders: int = kit.param(30, "Voles at the start", low=0, high=100_000)
    fewest: int = kit.param(0, "No deaths below this many", low=0, high=10**6, live=True)
    most: int = kit.param(40, "No births above this many", low=0, high=10**6, live=True)
    grass: Grass = Grass()

    @model_validator(mode="after")
    def _in_order(self):
        if self.fewest > self.most:
            raise ValueError("fewest cannot be above most.")
        return self


class Voles(kit.Organisms):
    energy = kit.Column(default=1)


class Meadow(kit.World[MeadowParams]):
    name = "meadow"
    default_ticks = 100
    sample_every = 5
    presets = {"lush": kit.Preset("More grass.", {"grass.rate": 4})}
    keys = (kit.Action("f", "Feed all"),)

    voles = kit.Species("vole", Voles, kit.RealGenes(["boldness", "size"], nudge=0.5))
    tufts = kit.Things(kit.Population)

    def populate(self):
        self.found(self.voles, round(self.params.founders * self.params.scale))

    def step(self):
        voles, params = self.voles, self.params
        voles.energy += params.grass.rate + len(self.tufts)
        self.remove(self.tufts, np.ones(len(self.tufts), bool))
        self.add(self.tufts, self.random.round("grass", params.grass.rate))
        if len(voles) > params.fewest:
            self.remove(voles, self.random.chance("death", voles.id, 0.1) & (voles.id != self.selected))
        if len(voles) <= params.most:
            self.breed(voles, self.random.chance("birth", voles.id, 0.3))

    def act(self, key):
        self.voles.energy += 1

    def measure(self):
        return {"energy": float(self.voles.energy.sum())}

    def scene(self, switches):
        return kit.Scene(10, 10, [])


class Seasons(Meadow):
    name = "seasons"
    default_generations = 12

    def step(self):
        super().step()
        self.generation += self.tick % 7 == 0
