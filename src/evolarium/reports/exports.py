"""`export`: a run's statistics, lineage, genes or tracks, for other programs."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evolarium.engine.model.organisms import Organisms
from evolarium.errors import InputError, unknown
from evolarium.evidence.ranking import Ranking, best_of, ranking_assays
from evolarium.evidence.requests import Assays
from evolarium.jobs.tasks import Progress
from evolarium.jobs.workers import Workers
from evolarium.limits import MAX_POPULATION
from evolarium.reports import phylogeny
from evolarium.reports.destinations import checked_destination
from evolarium.reports.distributions import distributions_table
from evolarium.reports.gene_export import write_genes
from evolarium.reports.kinds import sweep_taxa_table, taxa_table
from evolarium.reports.tracks import tracks
from evolarium.reports.tree_sequence import tree_sequence
from evolarium.reports.vcf import one_diploid
from evolarium.runs.folder.reader import RunSource, simulation_of
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import whole_number
from evolarium.shell import expand_home
from evolarium.storage.files import writing
from evolarium.storage.tables import SUFFIXES, write_table
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.long_table import long_table
from evolarium.sweeps.results import Results

_FORMATS = {
    "stats": SUFFIXES,
    "lineage": (*SUFFIXES, ".nwk", ".trees"),
    "genes": (*SUFFIXES, ".vcf"),
    "tracks": SUFFIXES,
    "taxa": SUFFIXES,
    "distributions": SUFFIXES,
}
_APPLIES_TO = {
    "survivors": "a lineage",
    "living_inf": "a lineage",
    "genes": "a lineage",
    "best": "genes",
    "assay": "genes",
    "from_tick": "tracks",
    "ticks": "tracks",
}


def export(
    run: RunSource,
    what: str,
    path: str | Path,
    *,
    species: str | None = None,
    survivors: bool = False,
    living_inf: bool = False,
    genes: bool = False,
    best: int | str | None = None,
    assay: Assays = (),
    from_tick: int | str | None = None,
    ticks: int | str | None = None,
    workers: int | str | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write a run's `"stats"`, `"lineage"`, `"genes"`, `"distributions"`, `"tracks"` or `"taxa"` to `path`.

    `run` is a simulation, a run's folder or a saved file; a sweep's folder gives its runs' stats or taxa.
    `species` keeps to one species. `survivors` prunes a lineage to the living and their ancestors,
    `living_inf` gives the living an infinite `destruction_time`, and `genes` adds everybody's genes.
    `best` keeps to so many genomes of each species, best first in `assay` or in its headline assay.
    A diploid species' genes can go to a `.vcf`, and its lineage to a tskit `.trees`.
    Tracks cover `ticks` from `from_tick` on.
    """
    what = str(what).strip().lower()
    if what not in _FORMATS:
        raise unknown("export", what, _FORMATS)
    path = checked_destination(path, _FORMATS[what], f"An export of {what}")
    given = {
        "survivors": survivors or None,
        "living_inf": living_inf or None,
        "genes": genes or None,
        "best": best,
        "assay": assay or None,
        "from_tick": from_tick,
        "ticks": ticks,
    }
    _check_options(what, path, given)
    if species is not None and what == "stats":
        raise InputError("species does not apply to statistics, which have columns for every species.")
    if isinstance(run, str | Path) and (sweep := SweepFolder(expand_home(run))).is_sweep:
        if what not in ("stats", "taxa"):
            raise InputError(
                f"A sweep has stats and taxa. For {what}, name one of the runs that it has kept."
            )
        results = Results(sweep)
        write_table(long_table(results) if what == "stats" else sweep_taxa_table(results, species), path)
        return path
    simulation = simulation_of(run)
    if what in ("stats", "tracks"):
        table = simulation.stats() if what == "stats" else tracks(simulation, species, from_tick, ticks)
        write_table(table, path)
        return path
    if what == "taxa":
        write_table(taxa_table(simulation.world, species), path)
        return path
    if what == "distributions":
        write_table(distributions_table(simulation, species), path)
        return path
    world, chosen = simulation.world, _chosen_species(simulation, species, what)
    if path.suffix.lower() in (".vcf", ".trees"):
        chosen = [one_diploid(chosen, path.suffix.lower())]
        species = chosen[0].name
    if what == "lineage":
        _write_lineage(simulation, chosen, survivors, living_inf, genes, path)
    elif best is None:
        write_genes(simulation, {members.name: Ranking(members.gene_pool()) for members in chosen}, path)
    else:
        count, assays = whole_number("best", best, 1, MAX_POPULATION), ranking_assays(world, assay, species)
        with Workers(workers, joins_in=True) as pool:
            ranked = {one.species: best_of(world, one, count, pool, progress) for one in assays}
        write_genes(simulation, ranked, path)
    return path


def _check_options(what: str, path: Path, given: Mapping[str, Any]) -> None:
    for option, value in given.items():
        if value is not None and _APPLIES_TO[option].removeprefix("a ") != what:
            raise InputError(f"{option} applies to {_APPLIES_TO[option]} alone.")
    if given["assay"] and given["best"] is None:
        raise InputError("An assay ranks the best genomes. Say how many, as in --best 10.")
    if given["genes"] and path.suffix.lower() == ".nwk":
        raise InputError("Newick cannot hold genes. Export the lineage as .csv, .parquet or .json.")
    if given["genes"] and path.suffix.lower() == ".trees":
        raise InputError("A tree sequence has the alleles already. Leave out --genes.")
    if given["living_inf"] and path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"A {path.suffix} file cannot hold inf. Export the lineage as .csv or .parquet.")


def _chosen_species(simulation: Simulation, species: str | None, what: str) -> list[Organisms]:
    world = simulation.world
    if not world.species:
        raise InputError(f"{world.name} has no species, and so no {what}.")
    return list(world.species.values()) if species is None else [world.members(species)]


def _write_lineage(
    simulation: Simulation,
    chosen: Sequence[Organisms],
    survivors: bool,
    living_inf: bool,
    genes: bool,
    path: Path,
) -> None:
    species, log = [members.name for members in chosen], logging.getLogger("evolarium")
    is_tree_sequence = path.suffix.lower() == ".trees"
    if survivors or is_tree_sequence:
        lineages, whole_since = phylogeny.surviving_lineages(simulation, species), 0
    else:
        lineages, whole_since = phylogeny.full_lineages(simulation, species)
    if start := lineages[0].start_tick:
        log.warning(
            f"Births before tick {start:,} are no longer on record, "
            "so the lineage starts with those alive then."
        )
    if whole_since > start:
        log.warning(
            f"Lines that died out before tick {whole_since:,} are no longer on record. The lineage has "
            f"everybody who has lived since then, and their ancestors back to tick {start:,}."
        )
    if is_tree_sequence:
        trees = tree_sequence(simulation, chosen[0], lineages[0])
        with writing(path) as file:
            trees.dump(file)
    elif path.suffix.lower() == ".nwk":
        parts = phylogeny.newick_parts(lineages)
        with writing(path) as file:
            file.writelines(part.encode() for part in parts)
    else:
        genes_of = simulation.genomes if genes else None
        write_table(phylogeny.alife_table(lineages, living_inf=living_inf, genes_of=genes_of), path)
