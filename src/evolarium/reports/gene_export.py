"""`export genes`: a gene file, or a table with a column for each gene."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.engine.model.organisms import Organisms
from evolarium.errors import InputError
from evolarium.evidence.phrases import listed, plural_of
from evolarium.evidence.ranking import Ranking
from evolarium.reports.vcf import vcf_lines
from evolarium.runs.simulation import Simulation
from evolarium.settings.gene_tables import gene_columns
from evolarium.settings.genefiles import gene_file_text, joint_gene_file_text
from evolarium.storage.files import write_text, writing
from evolarium.storage.tables import write_table


def write_genes(simulation: Simulation, by_species: Mapping[str, Ranking], path: Path) -> None:
    """Of the living or, where a species has died out, of its last members."""
    world, present = simulation.world, {name: one for name, one in by_species.items() if len(one.pool.id)}
    if not present:
        plurals = [plural_of(type(world), name) for name in by_species]
        raise InputError(f"This run has never had any {' or '.join(plurals)}.")
    if gone := listed([plural_of(type(world), name) for name in present if not world.members(name)]):
        logging.getLogger("evolarium").warning(f"The {gone} have died out, so these are the last to die.")
    if path.suffix.lower() == ".vcf":
        [(species, ranking)] = present.items()
        source = f"Evolarium {world.name}, seed {simulation.seed}, tick {simulation.tick}"
        with writing(path) as file:
            file.writelines(
                f"{line}\n".encode() for line in vcf_lines(world.members(species), ranking.pool, source)
            )
        return
    if path.suffix.lower() != ".json":
        tables = [_gene_table(world.members(name), one) for name, one in present.items()]
        write_table(pa.concat_tables(tables, promote_options="default"), path)
        return
    origin = {"seed": simulation.seed, "tick": simulation.tick}
    genomes = {name: one.pool.genomes for name, one in present.items()}
    if len(genomes) == 1:
        [species] = genomes
        write_text(path, gene_file_text(world.name, species, genomes[species], **origin))
    else:
        write_text(path, joint_gene_file_text(world.name, genomes, **origin))


def _gene_table(members: Organisms, ranking: Ranking) -> pa.Table:
    pool, scores, held_out = ranking
    return pa.table(
        {"id": pool.id, "species": pa.repeat(members.name, len(pool.id)), "generation": pool.generation}
        | ({} if scores is None else {"score": scores, "held_out_score": held_out})
        | gene_values(members.genome, pool.genomes)
    )


def gene_values(genome: Genome, genomes: Array) -> dict[str, Array]:
    """A column for each gene, on the scale of the statistics."""
    values = np.ascontiguousarray(genomes.T, np.float64) * genome.unit
    return dict(zip(gene_columns(genome), values, strict=True))
