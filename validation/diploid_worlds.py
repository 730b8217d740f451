"""Small worlds for which population genetics has answers. In the first, each tick is a generation."""

import numpy as np

from evolarium import kit

ALLELES = {"a": 0, "A": 1}


class PlantParams(kit.Params):
    size: int = kit.param(100, "Plants in each generation", low=2, high=100_000)
    loci: int = kit.param(1, "Loci of each trait", low=1, high=1000)
    start: float = kit.param(0.5, "The founders' frequency of a, for height", low=0, high=1)
    against_a: float = kit.param(0.0, "Loss of fitness with a alone", low=0, high=1, live=True)
    against_both: float = kit.param(0.0, "Loss of fitness with as much a as A", low=0, high=1, live=True)
    against_big_a: float = kit.param(0.0, "Loss of fitness with A alone", low=0, high=1, live=True)
    dominance: float = kit.param(0.5, "Of A", low=0, high=1)
    mutation: float = kit.param(0.0, "Chance that an allele changes", low=0, high=1)
    spacing: float = kit.param(-1.0, "Centimorgans between neighbouring loci; under 0 for no linkage")


def genome(params: PlantParams) -> kit.Diploid:
    """Only `height` has any effect. With linkage, its loci alternate with those of `idle`."""
    loci = kit.Loci(ALLELES, params.loci, dominance=params.dominance, start={"a": params.start})
    traits = {"height": loci, "idle": kit.Loci(ALLELES, params.loci)}
    names = np.reshape([locus.name for locus in kit.Diploid(traits).loci], (2, -1)).T.ravel().tolist()
    chromosome = {name: number * params.spacing for number, name in enumerate(names) if params.spacing >= 0}
    return kit.Diploid(traits, rate=params.mutation, chromosomes=[chromosome])


class Meadow(kit.World[PlantParams]):
    """Wright and Fisher's population: both parents are drawn by fitness, and may be the same."""

    name, default_ticks, sample_every = "diploid-wright-fisher", 30, 1
    plants = kit.Species("plant", kit.Organisms, genome)
    assays = [
        kit.Assay("height", "plant", lambda genomes, arena: float(genomes[:, 0].mean())),
        kit.Assay("idle", "plant", lambda genomes, arena: float(genomes[:, 1].mean()), headline=False),
    ]

    def populate(self) -> None:
        self.found(self.plants, self.params.size)

    def step(self) -> None:
        plants, params = self.plants, self.params
        losses = params.against_a, params.against_both, params.against_big_a
        shares = np.cumsum(1 - np.interp(plants.genes[:, 0], [0, 0.5, 1], losses))
        parents = shares.searchsorted(
            self.random.uniform("parents", params.size, 0, shares[-1], each=2), "right"
        )
        self.mate(plants, *parents.T)
        self.remove(plants, np.arange(len(shares)))

    def scene(self, switches: object) -> kit.Scene:
        return kit.Scene(1, 1, [])


class CloneParams(kit.Params):
    competition: float = kit.param(0.4, "Width of competition, where that of the resource is 1", low=0.05)


class Clones(kit.Classified):
    census_every = 50

    def traits(self, genes):
        return [genes["beak"] / 0.5]


class Branching(kit.World[CloneParams]):
    """Dieckmann and Doebeli's asexual population, which starts to one side of the resource's peak."""

    name = "branching"
    CAPACITY, TURNOVER, BEAKS = 500, 0.5, np.linspace(-3, 3, 301)
    birds = kit.Species(
        "bird", Clones, kit.Traits({"beak": kit.Trait(-3, 3, start=-1, step=0.05)}, rate=0.02)
    )

    def prepare(self) -> None:
        overlap = np.exp(-0.5 * ((self.BEAKS[:, None] - self.BEAKS) / self.params.competition) ** 2)
        self.pressure = overlap / (self.CAPACITY * np.exp(-0.5 * self.BEAKS[:, None] ** 2))

    def populate(self) -> None:
        self.found(self.birds, self.CAPACITY // 2)

    def step(self) -> None:
        birds = self.birds
        places = np.rint((birds.genes[:, 0] + 3) * 50).astype(np.int64)
        crowding = (self.pressure @ np.bincount(places, minlength=len(self.BEAKS)))[places]
        dying = np.flatnonzero(self.random.chance("death", birds.id, self.TURNOVER * crowding))
        self.breed(birds, self.random.chance("birth", birds.id, self.TURNOVER))
        self.remove(birds, dying)

    def scene(self, switches: object) -> kit.Scene:
        return kit.Scene(1, 1, [])
