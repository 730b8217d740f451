"""`export`: a run's statistics, lineage or genes, for other programs."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from evolarium.engine.organisms import Organisms
from evolarium.errors import InputError, unknown
from evolarium.reports import lineage
from evolarium.reports.destinations import checked_destination
from evolarium.runs.simulation import Simulation
from evolarium.settings.genefiles import gene_file_text, joint_gene_file_text
from evolarium.storage.files import expand_home, write_text, writing
from evolarium.storage.tables import SUFFIXES, write_table
from evolarium.studies.requests import Run, simulation_of
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.long_table import long_table
from evolarium.sweeps.results import Results

_FORMATS = {"stats": SUFFIXES, "lineage": (*SUFFIXES, ".nwk"), "genes": SUFFIXES}


def export(
    run: Run, what: str, path: str | Path, *, species: str | None = None, survivors: bool = False
) -> Path:
    """Write a run's `"stats"`, `"lineage"` or `"genes"` to `path`, whose extension says in which format.

    `run` is a simulation, a run's folder or a saved file. `species` keeps to one species, and `survivors`
    prunes a lineage to the living and their ancestors. A sweep's folder gives the stats of all its runs.
    """
    what = str(what).strip().lower()
    if what not in _FORMATS:
        raise unknown("export", what, _FORMATS)
    path = checked_destination(path, _FORMATS[what], f"An export of {what}")
    if survivors and what != "lineage":
        raise InputError("survivors applies to a lineage alone.")
    if species is not None and what == "stats":
        raise InputError(
            "species applies to a lineage or to genes. Statistics have columns for every species."
        )
    if isinstance(run, str | Path) and (sweep := SweepFolder(expand_home(run))).is_sweep:
        if what != "stats":
            raise InputError(f"A sweep exports its stats. For {what}, name one of the runs that it has kept.")
        write_table(long_table(Results(sweep)), path)
        return path
    simulation = simulation_of(run)
    world = simulation.world
    kinds = list(world.species.values()) if species is None else [world.members(species)]
    if what == "stats":
        write_table(simulation.stats(), path)
    elif not kinds:
        raise InputError(f"{world.name} has no species, and so no {what}.")
    elif what == "genes":
        _write_genes(simulation, kinds, path)
    else:
        _write_lineage(lineage.lineages(simulation, [kind.name for kind in kinds], survivors=survivors), path)
    return path


def _write_lineage(lineages: Sequence[lineage.Lineage], path: Path) -> None:
    if start := lineages[0].family.start_tick:
        logging.getLogger("evolarium").warning(
            f"Older births are no longer on record, so the lineage starts with those alive at tick {start:,}."
        )
    if path.suffix.lower() == ".nwk":
        parts = lineage.newick_parts(lineages)
        with writing(path) as file:
            file.writelines(part.encode() for part in parts)
    else:
        write_table(lineage.alife_table(lineages), path)


def _write_genes(simulation: Simulation, kinds: Sequence[Organisms], path: Path) -> None:
    """Of the living or, where a species has died out, of its last members."""
    present = [kind for kind in kinds if len(kind.gene_pool().id)]
    if not present:
        raise InputError(f"This run has never had a {' or '.join(kind.name for kind in kinds)}.")
    if path.suffix.lower() != ".json":
        write_table(pa.concat_tables(map(_gene_table, present), promote_options="default"), path)
        return
    name, origin = simulation.world.name, {"seed": simulation.seed, "tick": simulation.tick}
    pools = {kind.name: kind.gene_pool().genomes for kind in present}
    if len(present) == 1:
        write_text(path, gene_file_text(name, present[0].name, pools[present[0].name], **origin))
    else:
        write_text(path, joint_gene_file_text(name, pools, **origin))


def _gene_table(kind: Organisms) -> "pa.Table":
    pool, genome = kind.gene_pool(), kind.genome
    values = np.ascontiguousarray(pool.genomes.T, np.float64) * genome.unit
    names = (*genome.names, *range(len(genome.names), genome.length))
    return pa.table(
        {"id": pool.id, "species": pa.repeat(kind.name, len(pool.id)), "generation": pool.generation}
        | {f"gene_{name}": column for name, column in zip(names, values, strict=True)}
    )
