"""A haploid Wright-Fisher population, for which theory has exact answers. Each tick is a generation.

A cell's expected young go as 1 + advantage × the mean of its genes but the last, which is idle.
"""

import numpy as np

from evolarium import kit


class CellParams(kit.Params):
    size: int = kit.param(100, "Cells in each generation", low=2, high=100_000)
    advantage: float = kit.param(0.0, "Extra young of a cell whose genes are all 1", low=-0.9, live=True)
    genes: int = kit.param(1, "Genes that count", low=1, high=100)
    mutation: float = kit.param(0.0, "Chance that a gene is drawn anew", low=0, high=1, live=True)
    sexual: bool = kit.param(False, "Whether a cell has two parents")
    noise: float = kit.param(0.0, "Spread of an arena's luck in the quality assay", low=0)


def genome(params: CellParams) -> kit.RealGenes:
    names = [*(f"gene_{number}" for number in range(params.genes)), "idle"]
    return kit.RealGenes(names, 0, 1, redraw=params.mutation)


def quality(genomes: kit.Array, arena: kit.Arena) -> float:
    """The luck depends on the genomes too, as it does where animals move about."""
    fingerprint = np.array([hash(tuple(genomes.ravel().tolist())) % 2**62])
    luck = kit.Random(arena.seed).normal("luck", fingerprint, 0, arena.params.noise)[0]
    return float(genomes[:, :-1].mean() + luck)


class WrightFisher(kit.World[CellParams]):
    name = "wright-fisher"
    default_ticks = 30
    cells = kit.Species("cell", kit.Organisms, genome)
    assays = [
        kit.Assay("quality", "cell", quality),
        kit.Assay("level", "cell", quality, higher_is_better=None, headline=False),
    ]

    def populate(self) -> None:
        self.found(self.cells, self.params.size)

    def step(self) -> None:
        cells, size = self.cells, self.params.size
        shares = np.cumsum(1 + self.params.advantage * cells.genes[:, :-1].mean(axis=1))
        first, second = (
            np.searchsorted(shares, self.random.uniform(role, size) * shares[-1]) for role in ("one", "other")
        )
        if self.params.sexual:
            self.mate(cells, first, second)
        else:
            self.breed(cells, first)
        self.remove(cells, np.arange(len(shares)))

    def scene(self, switches: object) -> kit.Scene:
        return kit.Scene(1, 1, [])
