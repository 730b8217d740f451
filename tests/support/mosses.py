"""A plain world with two parents and one copy of each gene, which the first release could run too."""

import numpy as np

from evolarium import kit


class Mosses(kit.Classified):
    census_every = 10


class Wall(kit.World[kit.Params]):
    name = "wall"
    mosses = kit.Species("moss", Mosses, kit.RealGenes(["green", "soft"], nudge=0.1), plural="mosses")

    def populate(self):
        self.found(self.mosses, 100)

    def step(self):
        order = self.random.order("pairs", self.mosses.id)
        self.mate(self.mosses, order[:5], order[5:10])
        self.remove(self.mosses, np.argsort(self.mosses.id)[:5])

    def scene(self, switches):
        return kit.Scene(1, 1, [])
