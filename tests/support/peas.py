"""A diploid world with named and continuous alleles, two of them linked. Each tick a quarter is replaced."""

import numpy as np

from evolarium import kit


class PeaParams(kit.Params):
    founders: int = kit.param(40, "Plants at the start", low=0, high=1000)
    mutation: float = kit.param(0.05, "Chance that an allele changes", low=0, high=1, live=True)
    distance: float = kit.param(20.0, "Between the linked loci", low=0, high=1000, live=True)


def genome(params):
    traits = {
        "colour": kit.Loci({"green": 0, "yellow": 1, "gold": 1}, dominance=1),
        "height": kit.Loci(kit.Trait(1, 8, by_factor=True), 3),
    }
    linked = {"height_2": params.distance, "colour": 0}
    alleles = kit.Diploid(traits, rate=params.mutation, chromosomes=[linked])
    return kit.Parts(noise=kit.RealGenes(2, nudge=0.5), alleles=alleles, named=kit.RealGenes(["luck"]))


class Peas(kit.Classified):
    census_every = 5


class Garden(kit.World[PeaParams]):
    name, sample_every = "peas", 1
    peas = kit.Species("pea", Peas, genome)
    assays = [kit.Assay("height", "pea", lambda genomes, arena: genomes[:, 2].mean())]

    def populate(self):
        self.found(self.peas, self.params.founders)

    def step(self):
        peas, order = self.peas, self.random.order("turn", self.peas.id)
        young = self.mate(peas, *kit.choose_mates(self.random, peas, order[: len(peas) // 4]))
        self.breed(
            peas, np.arange(young.start, young.stop)[:1]
        )  # A cutting, in the tick of its parent's birth.
        self.remove(peas, order[len(order) - (len(peas) - len(order)) :])

    def scene(self, switches):
        return kit.Scene(1, 1, [])
