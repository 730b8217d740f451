"""What a claim's experiment works with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.pedigree import pedigree_of
from evolarium.arrays import Array
from evolarium.engine.assays import Arena, Assay
from evolarium.engine.world import World
from evolarium.errors import EvolariumError
from evolarium.evidence.genedrop import Descent
from evolarium.evidence.sampling import arena_of, sample_of
from evolarium.plugins.registry import WorldType
from evolarium.settings.settings import make_settings
from evolarium.significance import GeneDrop


@dataclass
class SeedLab:
    """The `kit.Lab` for one seed. `params` go on top of the preset."""

    world_type: WorldType
    seed: int
    preset: str | None = None
    params: Mapping[str, Any] | None = None

    def start(self, changes: Mapping[str, Any] | None = None) -> Any:
        settings = make_settings(self.world_type, seed=self.seed, preset=self.preset, params=self.params)
        return self.world_type(settings.params.changed(changes or {}), self.seed).start()

    def arena(self, world: World[Any]) -> Arena:
        return arena_of(world)

    def sample(self, world: World[Any], assay: Assay) -> Array:
        return sample_of(world, assay)[1]

    def gene_drop(self, world: World[Any], assay: Assay, drops: int = 19) -> GeneDrop:
        ids, genomes = sample_of(world, assay)
        if not len(ids):  # A species that never had a member ties with chance.
            return GeneDrop(0.0, np.zeros(drops))
        descent = Descent(Lineage.of(pedigree_of(world), type(world), assay.species), ids, world.seed)
        if not np.array_equal(descent.real(), genomes):
            raise EvolariumError(
                f"The births of {world.name} do not account for its genes. "
                "An experiment must not change mutation in mid-run before a gene drop."
            )
        arena = arena_of(world)
        neutral = [assay.score(dropped, arena) for dropped in descent.dropped(range(drops))]
        return GeneDrop(float(assay.score(genomes, arena)), np.array(neutral, float))
