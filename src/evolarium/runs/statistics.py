"""A row of a run's statistics."""

from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from evolarium.arrays import Array, as_array
from evolarium.engine.model.population import Population
from evolarium.engine.world import World
from evolarium.errors import unknown
from evolarium.kinds.accounts import classified
from evolarium.runs.allele_statistics import allele_statistics


def gene_column(species: str, gene: str) -> str:
    """The column with the mean of a named gene."""
    return f"{species}_gene_{gene}"


@cache
def _vital_columns(species: str) -> tuple[str, str, str]:
    """Every row shares these names, which makes it quicker to fill and to turn into columns."""
    return f"{species}_births", f"{species}_deaths", f"{species}_rescues"


def statistics_row(world: World[Any]) -> dict[str, float]:
    """Each species' number, its births, deaths and rescues so far, gene means and the world's measures."""
    row: dict[str, float] = {"tick": world.tick}
    if world.default_generations is not None:
        row["generation"] = world.generation
    for name, members in world.species.items():
        births, deaths, rescues = _vital_columns(name)
        row[name] = len(members)
        row[births], row[deaths], row[rescues] = members.births, members.deaths, members.rescues
    for name, value in world.measure().items():
        if name in row:
            raise ValueError(f"{type(world).__name__}.measure returns {name!r}, a column that every run has.")
        row[name] = float(value)
    for members in classified(world):
        row.setdefault(f"{members.name}_kinds", len(members.taxa.living))
    for name, members in world.species.items():
        if genes := members.genome.names:
            totals = members.inherited()[:, : len(genes)].sum(axis=0, dtype=np.float64)
            means = totals * (members.genome.unit / len(members) if len(members) else np.nan)
            row |= {gene_column(name, gene): mean for gene, mean in zip(genes, means.tolist(), strict=True)}
        row |= allele_statistics(members)
    return row


def as_columns(rows: list[dict[str, float]]) -> dict[str, Array]:
    if len(set(map(tuple, rows))) == 1:  # The usual case, in half the time.
        columns = zip(*(row.values() for row in rows), strict=True)
        return dict(zip(rows[0], map(as_array, columns), strict=True))
    names = dict.fromkeys(chain.from_iterable(rows))
    return {name: as_array([row.get(name, np.nan) for row in rows]) for name in names}


def population_named(world: World[Any], name: str) -> Population:
    """A species, or things such as food."""
    everything = {population.name: population for population in world.populations.values()}
    if name not in everything:
        raise unknown(f"species of {world.name}", str(name), everything)
    return everything[name]
