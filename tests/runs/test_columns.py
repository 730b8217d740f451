"""Every column has a definition, and a named gene one scale."""

import numpy as np
import pyarrow.parquet as pq
import pytest
from support.moths import MothWood
from support.runs import start

import evolarium
from evolarium.engine.world import species_of
from evolarium.plugins.registry import world_names
from evolarium.runs.columns import population_definitions


@pytest.mark.parametrize("world", world_names())
def test_every_column_is_defined(world):
    simulation = start(world)
    populations = {population.name: population for population in simulation.world.populations.values()}
    for table in (simulation.stats(), *map(simulation.population, populations)):
        assert [field.name for field in table.schema if not field.metadata] == []
    assert all(field.metadata[b"unit"] for field in simulation.stats().schema)
    for name, species in species_of(type(simulation.world)).items():
        declared = {*species.senses(simulation.world.params), *species.actions(simulation.world.params)}
        assert {one for one in declared if "." not in one} <= set(population_definitions(populations[name]))


def test_definitions_reach_parquet_and_are_optional():
    world = type(
        "Defined", (MothWood,), {"name": "defined", "measure_meanings": {"spread": ("How wide", "mm")}}
    )
    schema = pq.read_schema(evolarium.export(start(world), "stats", "stats.parquet"))
    assert schema.field("spread").metadata == {b"meaning": b"How wide", b"unit": b"mm"}
    assert schema.field("moth_gene_size").metadata and not schema.field("=cmd()").metadata


def test_a_named_gene_has_one_scale():
    simulation = start("fishtank")
    tetras = simulation.population("tetra")
    exported = pq.read_table(evolarium.export(simulation, "genes", "genes.parquet", species="tetra"))
    assert tetras["gene_food"].to_pylist() == exported["gene_food"].to_pylist()
    assert np.mean(tetras["gene_food"]) == pytest.approx(simulation.stats()["tetra_gene_food"][0].as_py())
    assert [genes[3] / 16 for genes in tetras["genes"].to_pylist()] == tetras["gene_food"].to_pylist()
