"""The distributions of named genes, for `export distributions` and for a run's report."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evolarium.errors import InputError
from evolarium.runs.distributions import Distribution, distributions
from evolarium.runs.simulation import Simulation
from evolarium.tracing.histograms import humps_svg, map_svg

_WIDTH, _MOST_UNFOLDED = 430, 6


class Spread(NamedTuple):
    gene: str
    humps: str
    map: str


def _with_named_genes(simulation: Simulation) -> list[str]:
    return [name for name, members in simulation.world.species.items() if members.genome.names]


def distributions_table(simulation: Simulation, species: str | None) -> pa.Table:
    world, named = simulation.world, _with_named_genes(simulation)
    chosen = named if species is None else [name for name in named if name == world.members(species).name]
    if not chosen:
        raise InputError(
            f"No gene{f' of {species}' if species else ''} in {world.name} has a name, and only named genes "
            "have distributions. `export lineage --genes` gives every gene of everybody."
        )
    past = simulation.past_genomes()
    tables = [_rows(name, spread) for name in chosen for spread in distributions(past, name)]
    return pa.concat_tables(tables).sort_by("tick")


def _rows(species: str, spread: Distribution) -> pa.Table:
    dates, bins = spread.counts.shape
    return pa.table(
        {
            "tick": np.repeat(np.array(spread.ticks, np.int64), bins),
            "species": pa.repeat(species, dates * bins),
            "gene": pa.repeat(spread.gene, dates * bins),
            "low": np.tile(spread.edges[:-1], dates),
            "high": np.tile(spread.edges[1:], dates),
            "count": spread.counts.ravel(),
        }
    )


def spread_sections(simulation: Simulation) -> Iterator[tuple[str, list[Spread], bool]]:
    """Each species with its pictures, and whether they are few enough to stand open."""
    past = simulation.past_genomes()
    for species in _with_named_genes(simulation):
        found = [one for one in distributions(past, species) if one.counts.any()]
        if pictures := [Spread(one.gene, humps_svg(one, _WIDTH), map_svg(one, _WIDTH)) for one in found]:
            yield species, pictures, len(pictures) <= _MOST_UNFOLDED
