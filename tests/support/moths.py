"""A quick world that uses every operator, for tests of evidence. Birds eat pale moths."""

from dataclasses import replace

import numpy as np

from evolarium import kit


class MothParams(kit.Params):
    founders: int = kit.param(60, "Moths at the start", low=0, high=100_000)
    sexual: bool = kit.param(True, "Whether moths also mate")
    birds: float = kit.param(0.15, "Risk to the palest moth, in a tick", low=0, high=1, live=True)
    frost: float = kit.param(0.1, "Risk to every moth, in a tick", low=0, high=1, live=True)
    mutation: float = kit.param(0.3, "Chance that a gene shifts", low=0, high=1, live=True)
    soot: float = kit.param(0.0, "What every mutation adds to darkness", low=0, high=1)
    rescue: bool = kit.param(False, "Whether a small population is topped up", live=True)
    note: str = kit.param("", "Any text")


class Moths(kit.Organisms):
    x = kit.Column()
    y = kit.Column()


class SootyGenes(kit.RealGenes):
    def __init__(self, params):
        super().__init__(["darkness", "size"], 0, 1, nudge=params.mutation)
        self.soot = params.soot

    def mutate(self, genomes, key, ids):
        super().mutate(genomes, key, ids)
        genomes[:, 0] = np.minimum(1, genomes[:, 0] + self.soot)


def darkness(genomes, arena):
    return genomes[:, 0].mean()


CAMOUFLAGE = kit.Assay(
    "camouflage",
    "moth",
    darkness,
    unit="darkness",
    yardsticks={"white": lambda arena: 0.0, "ink": lambda arena: 2.0},
    knockouts={"wings bleached": lambda genomes, arena: 0.125},
)
PALLOR = kit.Assay(
    "pallor", "moth", lambda *given: 1 - darkness(*given), higher_is_better=False, headline=False
)


def _darken(lab):
    return lab.gene_drop(lab.start().run(60), CAMOUFLAGE)


def _are_selected(drops):
    return kit.Finding(kit.pooled_p(drops) <= 0.05, f"Darkness {np.mean([d.real for d in drops]):.3f}.")


DARKENING = kit.Claim("Moths darken.", "The gene drop gives p ≤ 0.05.", _darken, _are_selected)


class MothWood(kit.World[MothParams]):
    name = "moths"
    default_ticks = 60
    sample_every = 5
    presets = {
        "safe": kit.Preset("No birds.", {"birds": 0, "mutation": 0}),
        "mild": kit.Preset("Less frost.", {"frost": 0.05}),
    }
    assays = (CAMOUFLAGE, PALLOR)
    claims = (replace(DARKENING, preset="safe"), DARKENING)

    moths = kit.Species("moth", Moths, SootyGenes)

    def populate(self):
        self.found(self.moths, self.params.founders)

    def settle(self, kind, rows):
        kind.x[rows] = self.random.uniform("x", kind.id[rows], 0, 50)
        kind.y[rows] = self.random.uniform("y", kind.id[rows], 0, 100)

    def step(self):
        moths, params = self.moths, self.params
        moths.x += 0.1 * moths.genes[:, 0]
        risk = params.frost + params.birds * (1 - moths.genes[:, 0])
        self.remove(moths, self.random.chance("death", moths.id, risk))
        if params.rescue and len(moths) < 5:
            self.rescue(moths, 5)
        parents = self.random.order("parents", moths.id)[: max(0, params.founders - len(moths))]
        if params.sexual and self.tick % 4 < 2:
            first = parents[::2] if self.tick % 4 else parents
            self.mate(moths, first, np.roll(first, 1), twins=bool(self.tick % 4))
        else:
            self.breed(moths, parents, mutate=self.tick % 4 != 2)

    def measure(self):
        return {"=cmd()": -1.5, "spread": float(np.ptp(self.moths.x)) if self.moths else np.nan}

    def scene(self, switches):
        return kit.Scene(100, 100, [kit.Sprites(self.moths.x, self.moths.y, size=1, ids=self.moths.id)])
