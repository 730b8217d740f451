"""Then and now: the founders' genomes and today's, each in a copy of the same arena."""

import threading
from dataclasses import replace
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.organisms import Organisms
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.runs.simulation import Simulation
from evolarium.studies.sampling import arena_of
from evolarium.viewer.frames import plain

_SHOWN = 100
_SCORED = 20
_ROUND_TICKS = 1800


def _sample(members: Organisms) -> Array:
    """Genomes of the living in a fixed, shuffled order; with none alive, of the last to die."""
    if not members:
        return members.gene_pool().genomes
    return members.inherited(np.random.Generator(np.random.Philox(0)).permutation(len(members))[:_SHOWN])


class Comparison:
    """It reads the simulation once, and from then on leaves it alone."""

    def __init__(self, simulation: Simulation, species: str) -> None:
        world, settings = simulation.world, simulation.settings
        today = _sample(world.members(species))
        at_start = type(world)(settings.params, settings.seed, threads=world.threads).start(settings.genes)
        founders = _sample(at_start.members(species))
        if not len(founders) or not len(today):
            raise InputError(f"This run began with no {species}, so there are no founders to compare with.")
        self._samples = (founders, today)
        self._species, self._tick = species, world.tick
        self._assay = next((a for a in world.assays if a.species == species and a.headline), None)
        self._arena = arena_of(world)
        self._rounds = 0
        self.worlds = self._stage()
        self._scores: list[float | None] = [None, None]
        if self._assay:
            threading.Thread(target=self._score, name="scores", daemon=True).start()

    def _stage(self) -> list[World[Any]]:
        count = min(map(len, self._samples))
        show = self._assay and self._assay.show
        arena = replace(self._arena, seed=self._arena.seed + self._rounds)
        self._rounds += 1
        return [
            show(genes[:count], arena) if show else arena.stage({self._species: genes[:count]})
            for genes in self._samples
        ]

    def _score(self) -> None:
        assert self._assay
        count = max(_SCORED, self._assay.sample_size)
        self._scores = [self._assay.score(genes[:count], self._arena) for genes in self._samples]

    def step(self) -> None:
        """Both start again with another seed after a while, or once both have lost the species."""
        is_empty = not any(world.species[self._species] for world in self.worlds)
        if is_empty or self.worlds[0].tick >= _ROUND_TICKS:
            self.worlds = self._stage()
        for world in self.worlds:
            world.run(1)

    def describe(self) -> dict[str, Any]:
        return {
            "species": self._species,
            "tick": self._tick,
            "assay": self._assay and self._assay.name,
            "unit": self._assay.unit if self._assay else "",
            "scores": plain(self._scores),
        }
