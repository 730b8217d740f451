"""Start evolved gives a varied population that suits the preset."""

import numpy as np
import pytest

from evolarium.engine.world import species_of
from evolarium.errors import InputError
from evolarium.evidence.sampling import arena_of
from evolarium.plugins.registry import find_world
from evolarium.runs.simulation import Simulation
from evolarium.viewer.library.gallery import settings_to_start
from evolarium.viewer.library.showcase import Showcase
from evolarium.worlds.gravitoids.assays import SURVIVAL

WORLDS = ("strangeworld", "gravitoids", "fishtank")


def start(world, how, preset):
    return settings_to_start(world, how, preset, 1, {})


@pytest.mark.parametrize("world", WORLDS)
def test_every_preset_has_varied_genes_for_each_species_that_it_founds(world):
    for preset in (None, *find_world(world).presets):
        genes = start(world, "evolved", preset).genes
        assert len(genes) == (1 if preset == "no-predators" else len(species_of(find_world(world))))
        assert all(len(np.unique(genomes, axis=0)) >= 5 for genomes in genes.values())


@pytest.mark.parametrize("preset", ["original", "compass"])
def test_evolved_ships_outlast_random_ones_under_their_preset_and_fly_apart(preset):
    evolved, random = (
        Simulation.start(start("gravitoids", how, preset), 1).world for how in ("evolved", "anew")
    )
    good, poor = (SURVIVAL.score(world.ships.inherited()[:5], arena_of(world)) for world in (evolved, random))
    assert good > 3 * poor
    ships = evolved.run(100).ships
    assert len({(round(x / 5), round(y / 5)) for x, y in zip(ships.x, ships.y, strict=True)}) >= 5


def test_a_preset_falls_back_on_the_genes_of_the_defaults_only_where_they_fit(tmp_path, monkeypatch):
    showcase = Showcase(find_world("fishtank"))
    showcase.folder = tmp_path
    (tmp_path / "tetra.json").touch()
    assert showcase.genes("scattered").files == [tmp_path / "tetra.json"]
    assert showcase.genes("shelter") is None
    monkeypatch.setattr("evolarium.viewer.library.gallery.Showcase", lambda _: showcase)
    with pytest.raises(InputError, match="suit the preset shelter"):
        start("fishtank", "evolved", "shelter")
