"""Evolves the genes that Start evolved gives to each preset of each installed world.

python scripts/evolved_genes.py [WORLD...]
"""

import sys
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.world import World
from evolarium.evidence.ranking import best_of
from evolarium.jobs.workers import Workers
from evolarium.kinds.classified import Classified
from evolarium.plugins.registry import WorldType, find_world, world_names
from evolarium.runs.simulation import Simulation
from evolarium.settings.genefiles import gene_file_text
from evolarium.settings.settings import Length, default_length, make_settings
from evolarium.viewer.library.showcase import Showcase

SEED, GENOMES, DEFAULT_LENGTHS, FEWEST_TICKS = 1, 20, 3, 50_000


def varied(world: World[Any], species: str) -> Array:
    """Distinct genomes of the living, at random. A generation is full of untried ones, so there the best."""
    members = world.members(species)
    if isinstance(members, Classified):
        return world.specimens(members)  # Twenty would leave out the rarer kinds.
    if world.default_generations is None:
        genomes = members.inherited(world.random.order("showcase", members.id))
    else:
        assay = next(assay for assay in world.assays if assay.species == species and assay.headline)
        with Workers(1) as workers:
            genomes = best_of(world, assay, len(members), workers).pool.genomes
    _, firsts = np.unique(genomes, axis=0, return_index=True)
    return genomes[np.sort(firsts)[:GENOMES]]


def evolve(world_type: WorldType, preset: str | None) -> None:
    usual = default_length(world_type, preset)
    total = max(DEFAULT_LENGTHS * usual.total, FEWEST_TICKS if usual.unit == "ticks" else 0)
    simulation = Simulation.start(make_settings(world_type, seed=SEED, preset=preset), threads=1)
    world = simulation.run_to(Length(**{usual.unit: total})).world
    folder = Showcase(world_type).folder / (preset or "")
    folder.mkdir(parents=True, exist_ok=True)
    for species in (name for name, members in world.species.items() if members):
        text = gene_file_text(world.name, species, varied(world, species), seed=SEED, tick=world.tick)
        (folder / f"{species}.json").write_text(text)
    chosen = f" --preset {preset}" if preset else ""
    command = f"evolarium run {world.name}{chosen} --seed {SEED} --{usual.unit} {total}"
    (folder / "command.txt").write_text(command + "\n")
    print(command, flush=True)


if __name__ == "__main__":
    for world_type in map(find_world, sys.argv[1:] or world_names()):
        # A larger world asks nothing new of its animals, so it takes the genes of the defaults.
        others = [name for name, preset in world_type.presets.items() if set(preset.params) != {"scale"}]
        for preset in (None, *others):
            evolve(world_type, preset)
