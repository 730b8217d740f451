"""Every species that an outside controller can drive, in the installed worlds and in the example."""

import runpy
from importlib.metadata import entry_points

import pytest
from support.processes import EXAMPLES

from evolarium.engine.world import species_of
from evolarium.envs.game import playable_assays
from evolarium.plugins.registry import ENTRY_POINT_GROUP

Garden = runpy.run_path(str(EXAMPLES / "snails.py"))["Garden"]
"""Not loaded as a plug-in, which would make it known to every test."""
WORLDS = [entry.load() for entry in entry_points(group=ENTRY_POINT_GROUP)]
WORLDS.append(Garden)
SPECIES = [(world, species) for world in WORLDS for species in species_of(world)]
TASKS = [
    (world, species, assay.name) for world, species in SPECIES for assay in playable_assays(world, species)
]


def _label(value):
    return getattr(value, "name", value)


each_species = pytest.mark.parametrize(("world", "species"), SPECIES, ids=_label)
each_task = pytest.mark.parametrize(("world", "species", "assay"), TASKS, ids=_label)
