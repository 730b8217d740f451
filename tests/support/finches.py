"""A Wright-Fisher world for tests of sweeps, quick and with known answers. It serves as a plug-in file."""

import numpy as np

from evolarium import kit


class FinchParams(kit.Params):
    advantage: float = kit.param(0.0, "How much a deep beak helps to breed", low=0, high=100, live=True)
    bounty: float = kit.param(1.0, "Seeds for each unit of beak, in the assay alone", low=0, high=100)
    weather: int = kit.param(0, "Changes the luck of a run, and nothing else", low=0, high=1000)
    doomed: int = kit.param(-1, "The run with this seed dies out", low=-1, high=1000)
    broken: int = kit.param(-1, "Runs with a seed up to this raise an error", low=-1, high=1000)
    songs: int = kit.param(1, "Genes beside the beak's", low=1, high=5)


def genome(params):
    return kit.RealGenes(["beak", *(f"song{n}" for n in range(params.songs))], 0, 1, nudge=0.2, nudge_by=0.1)


def cracking(genomes, arena):
    return arena.params.bounty * float(genomes[:, 0].mean())


class Finches(kit.World[FinchParams]):
    name = "finches"
    default_ticks = 12
    sample_every = 2
    presets = {"drought": kit.Preset("Hard seeds.", {"advantage": 5, "bounty": 3})}
    assays = [
        kit.Assay("cracking", "finch", cracking, unit="seeds"),
        kit.Assay("singing", "finch", lambda genomes, arena: genomes[:, 1].mean(), headline=False),
    ]

    finches = kit.Species("finch", kit.Organisms, genome, plural="finches")

    def populate(self):
        self.found(self.finches, 20)

    def step(self):
        finches, params, count = self.finches, self.params, len(self.finches)
        assert self.seed > params.broken, "a storm"
        if count and self.seed != params.doomed:
            shares = np.cumsum(1 + params.advantage * finches.genes[:, 0].astype(float) ** 2)
            draws = self.random.uniform(f"parents {params.weather}", finches.id, 0, 1) * shares[-1]
            self.breed(finches, np.searchsorted(shares, draws).clip(0, count - 1))
        self.remove(finches, np.arange(count))

    def scene(self, switches):
        return kit.Scene(10, 10, [])
