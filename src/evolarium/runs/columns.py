"""Statistics and populations as Arrow tables, with what each column means and its unit."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.population import Population
from evolarium.engine.world import World
from evolarium.genetics.diploid import diploid_part
from evolarium.runs.allele_statistics import allele_column

if TYPE_CHECKING:
    import pyarrow as pa

SPECIES, GENE = "<species>", "<name>"
"""In the name of a definition, these stand for each species and for each of its named genes."""


class Definition(NamedTuple):
    meaning: str
    unit: str = ""


STATISTICS = {
    "tick": Definition("Ticks since the start", "ticks"),
    "generation": Definition("Finished generations, in a world that has them", "generations"),
    SPECIES: Definition("The number alive", "individuals"),
    f"{SPECIES}_births": Definition(
        "Births so far: the rescued too, but no founders or releases", "individuals"
    ),
    f"{SPECIES}_deaths": Definition("Deaths since the start", "individuals"),
    f"{SPECIES}_rescues": Definition("Times that the world has topped the species up", "rescues"),
    f"{SPECIES}_kinds": Definition("Living kinds at the last census, where they are tracked", "kinds"),
    f"{SPECIES}_gene_{GENE}": Definition("The mean of an inherited gene over the living", "the gene's own"),
}
_ALLELE = allele_column(SPECIES, "<locus>", "<allele>")
OF_DIPLOIDS = {
    _ALLELE: Definition("A named allele's share of all copies of its locus in the living", "from 0 to 1"),
    f"{SPECIES}_heterozygosity_observed": Definition(
        "The share of loci at which an individual's two alleles differ", "from 0 to 1"
    ),
    f"{SPECIES}_heterozygosity_expected": Definition(
        "The chance that two copies of a locus differ, drawn from all the living without replacement",
        "from 0 to 1",
    ),
    f"{SPECIES}_fst": Definition(
        "F_ST between the living kinds, over all loci; empty with fewer than two kinds", "up to 1"
    ),
}
GENES = {
    "genes": Definition("The whole inherited genome, as a gene file holds it", "as stored"),
    f"gene_{GENE}": Definition("One inherited gene, on the scale of the statistics", "the gene's own"),
}


def statistics_definitions(world: World[Any]) -> dict[str, Definition]:
    """By column. A world need not define its own measures."""
    patterns = (
        STATISTICS | OF_DIPLOIDS | {name: Definition(*told) for name, told in world.measure_meanings.items()}
    )
    for_each_species = {
        pattern.replace(SPECIES, species).replace(GENE, gene): definition
        for pattern, definition in patterns.items()
        for species, members in world.species.items()
        for gene in members.genome.names or [GENE]
    }
    for_each_allele = {
        allele_column(species, locus.name, allele): OF_DIPLOIDS[_ALLELE]
        for species, members in world.species.items()
        if (part := diploid_part(members.genome))
        for locus in part.genome.loci
        for allele in locus.alleles
    }
    return for_each_species | for_each_allele | patterns


def population_definitions(population: Population) -> dict[str, Definition]:
    """By column, with those that last for one tick."""
    own = {
        name: Definition(one.meaning, one.unit) for name, one in population._columns.items() if one.meaning
    }
    if not isinstance(population, Organisms):
        return own
    named = {f"gene_{gene}": GENES[f"gene_{GENE}"] for gene in population.genome.names}
    return {"genes": GENES["genes"], **named, **own}


def with_definitions(table: "pa.Table", definitions: Mapping[str, Definition]) -> "pa.Table":
    """Each field carries its `meaning` and `unit` as metadata, which Parquet keeps."""
    import pyarrow as pa

    fields = [
        field.with_metadata(definitions[field.name]._asdict()) if field.name in definitions else field
        for field in table.schema
    ]
    return pa.Table.from_arrays(table.columns, schema=pa.schema(fields))


def population_table(population: Population) -> Any:
    """A copy of the saved columns, the inherited genes as lists, and each named gene on its own scale."""
    import pyarrow as pa

    columns = Population._state(population)
    if isinstance(population, Organisms):
        genome, columns["genes"] = population.genome, population.inherited()
        for place, name in enumerate(genome.names):
            columns.setdefault(f"gene_{name}", columns["genes"][:, place].astype(np.float64) * genome.unit)

    def arrow(values: Array) -> Any:
        flat = pa.array(values.flatten())
        return flat if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])

    table = pa.table({name: arrow(values) for name, values in columns.items()})
    return with_definitions(table, population_definitions(population))
