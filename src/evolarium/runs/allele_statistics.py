"""The statistics that a diploid species has, and their charts."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from evolarium.engine.model.organisms import Organisms
from evolarium.engine.world import World, species_of
from evolarium.genetics.diploid import Diploid, diploid_part
from evolarium.genetics.diversity import allele_frequencies, diversity
from evolarium.genetics.parts import Parts
from evolarium.kinds.classified import Classified
from evolarium.scene.controls import Chart

_MOST_LINES = 8


def allele_column(species: str, locus: str, allele: str) -> str:
    """The column with the frequency of a named allele."""
    return f"{species}_allele_{locus}_{allele}"


@cache
def _may_be_diploid(genome_type: type) -> bool:
    """Quicker than `diploid_part`, since each row of statistics asks it of every species."""
    return issubclass(genome_type, Diploid | Parts)


def allele_statistics(members: Organisms) -> dict[str, float]:
    """By column, of what the living pass on. A species that is not diploid has none."""
    if not _may_be_diploid(type(members.genome)) or not (part := diploid_part(members.genome)):
        return {}
    alleles, name = part.alleles(members.inherited()), members.name
    kinds = members.taxon if isinstance(members, Classified) else None
    observed, expected, fst = diversity(alleles, kinds)
    row = {f"{name}_heterozygosity_observed": observed, f"{name}_heterozygosity_expected": expected}
    if kinds is not None:
        row[f"{name}_fst"] = fst
    frequencies = allele_frequencies(alleles, part.genome.loci)
    return row | {allele_column(name, *allele): share for allele, share in frequencies.items()}


def allele_charts(world: World[Any]) -> Iterator[Chart]:
    """A trait with too many alleles for one chart has none."""
    for name, members in world.species.items():
        if not (part := diploid_part(members.genome)):
            continue
        of_whom = f" of the {species_of(type(world))[name].plural}" if len(world.species) > 1 else ""
        for trait in part.genome.names:
            loci = [locus for locus in part.genome.loci if locus.trait == trait]
            # Among several loci, each one's first allele is left out: it has what the others leave.
            lines = {
                f"{allele} at {locus.name}" if len(loci) > 1 else allele: allele_column(
                    name, locus.name, allele
                )
                for locus in loci
                for allele in (locus.alleles[1:] if len(loci) > 1 else locus.alleles)
            }
            if 0 < len(lines) <= _MOST_LINES:
                yield Chart(f"Alleles for {trait.replace('_', ' ')}{of_whom}", lines, "frequency")
        lines = {way.capitalize(): f"{name}_heterozygosity_{way}" for way in ("observed", "expected")}
        yield Chart(f"Heterozygosity{of_whom}", lines, "from 0 to 1")
        if isinstance(members, Classified):
            yield Chart(f"Difference between kinds{of_whom}", {"FST": f"{name}_fst"}, "up to 1")
