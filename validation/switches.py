"""A Wright-Fisher world in which it is known which mutations matter. Each tick is a generation.

Founders have 0 in every gene, and a mutation draws a gene anew. The first few genes are switches: each
is on above `ON`, and then adds 1 to the score. No other change of any gene does anything.
"""

import numpy as np

from evolarium import kit

ON = 0.8


class SwitchParams(kit.Params):
    size: int = kit.param(60, "Cells in each generation", low=2, high=100_000)
    switches: int = kit.param(3, "Genes that count", low=0, high=20)
    idle: int = kit.param(30, "Genes that do not", low=1, high=1000)
    advantage: float = kit.param(1.0, "Extra young for each switch that is on", low=0, live=True)
    mutation: float = kit.param(0.02, "Chance that a gene is drawn anew", low=0, high=1, live=True)
    sexual: bool = kit.param(False, "Whether a cell has two parents")
    noise: float = kit.param(0.25, "Spread of a genome's luck in an arena", low=0)
    skewed: bool = kit.param(False, "Whether that luck is mostly small, and now and then very good")


class Genes(kit.RealGenes):
    def __init__(self, params: SwitchParams) -> None:
        names = [f"switch_{number}" for number in range(params.switches)]
        super().__init__(
            names + [f"idle_{number}" for number in range(params.idle)], 0, 1, redraw=params.mutation
        )

    def draw(self, key: int, ids: kit.Array) -> kit.Array:
        return np.zeros((len(ids), self.length))


def switches_on(genomes: kit.Array, params: SwitchParams) -> kit.Array:
    return (genomes[..., : params.switches] > ON).sum(axis=-1)  # type: ignore[no-any-return]


def fitness(genomes: kit.Array, arena: kit.Arena) -> float:
    """Any change at all gives new luck, as it does where animals move about. Each arena has its own too."""
    random, params = kit.Random(arena.seed), arena.params
    luck = random.normal("luck", np.array([hash(tuple(genomes[0].tolist())) % 2**62]))[0]
    luck = np.exp(luck) / 2 if params.skewed else luck
    return float(switches_on(genomes, params).mean() + params.noise * (luck + random.normal("arena", 1)[0]))


class Switches(kit.World[SwitchParams]):
    name = "switches"
    default_ticks = 200
    sample_every = 5
    cells = kit.Species("cell", kit.Organisms, Genes)
    assays = [kit.Assay("fitness", "cell", fitness, sample_size=4)]

    def populate(self) -> None:
        self.found(self.cells, self.params.size)

    def step(self) -> None:
        cells, params = self.cells, self.params
        shares = np.cumsum(1 + params.advantage * switches_on(cells.genes, params))
        first, second = (
            np.searchsorted(shares, self.random.uniform(role, params.size) * shares[-1])
            for role in ("one", "other")
        )
        if params.sexual:
            self.mate(cells, first, second)
        else:
            self.breed(cells, first)
        self.remove(cells, np.arange(len(shares)))

    def measure(self) -> dict[str, float]:
        return {"switches_on": float(switches_on(self.cells.genes, self.params).mean())}

    def scene(self, switches: object) -> kit.Scene:
        return kit.Scene(1, 1, [])
