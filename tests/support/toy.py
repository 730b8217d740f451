"""The least world with genes and things, for scenes built by hand."""

import numpy as np

from evolarium import kit


class ToyParams(kit.Params):
    nudge: float = kit.param(1.0, "Chance of a mutation in each gene", low=0, high=1, live=True)
    genes: int = kit.param(6, "Genes", low=1, high=300, live=True)


class Dots(kit.Population):
    x = kit.Column()
    y = kit.Column()


class Bugs(kit.Organisms):
    energy = kit.Column(default=10)
    awake = kit.Column(bool, True)
    memory = kit.Column(np.int16, -3, width=3)
    note = kit.Column(np.float64, scratch=True)


class Toy(kit.World[ToyParams]):
    name = "toy"
    dots = kit.Things(Dots)
    bugs = kit.Species("bug", Bugs, lambda params: kit.RealGenes(params.genes, nudge=params.nudge))
    score = kit.State(0.0)
    trail = kit.State(np.zeros(2))

    def populate(self):
        self.found(self.bugs, 5)


class LaneBugs(Bugs):
    genes_in_lanes = True


class LaneToy(Toy):
    name = "lane-toy"
    bugs = kit.Species("bug", LaneBugs, lambda params: kit.RealGenes(params.genes, nudge=params.nudge))
