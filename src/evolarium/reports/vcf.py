"""A diploid population's genotypes in the Variant Call Format, version 4.3."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.organisms import GenePool, Organisms
from evolarium.errors import InputError
from evolarium.genetics.diploid import Locus, diploid_part
from evolarium.kinds.classified import Classified
from evolarium.kinds.taxa import NONE

_COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
_FIELDS = (
    '##INFO=<ID=TRAIT,Number=1,Type=String,Description="The trait that the locus affects">',
    '##INFO=<ID=ALLELE,Number=R,Type=String,Description="The name or value that each allele has in the run">',
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype, phased by parent">',
)


def one_diploid(chosen: Sequence[Organisms], suffix: str) -> Organisms:
    """The species that a file of alleles is to hold."""
    found = [members for members in chosen if diploid_part(members.genome)]
    if not found:
        raise InputError(
            f"A {suffix} file holds pairs of alleles, and the genome of "
            f"{' or '.join(members.name for members in chosen)} is not a kit.Diploid in this run. "
            "Export it as .csv."
        )
    if len(found) > 1:
        names = ", ".join(members.name for members in found)
        raise InputError(f"A {suffix} file holds one species. Choose with --species from: {names}.")
    return found[0]


def vcf_lines(members: Organisms, pool: GenePool, source: str) -> Iterator[str]:
    """A record for each locus, at its rank on its chromosome, and a sample for each individual."""
    part = diploid_part(members.genome)
    assert part
    genome, alleles = part.genome, part.alleles(pool.genomes)
    samples = [f"{members.name}_{identity}" for identity in pool.id.tolist()]
    yield from ("##fileformat=VCFv4.3", f"##source={source}")
    for number, loci in enumerate(genome.chromosomes, 1):
        yield f"##contig=<ID={number},length={len(loci)}>"
    yield from _FIELDS
    if isinstance(members, Classified):
        kinds = dict(zip(members.id.tolist(), members.taxon.tolist(), strict=True))
        for sample, identity in zip(samples, pool.id.tolist(), strict=True):
            if (taxon := kinds.get(identity, NONE)) != NONE:
                yield f'##SAMPLE=<ID={sample},Kind="{members.taxa.name(taxon)}">'
    yield "\t".join([*_COLUMNS, *samples])
    for number, loci in enumerate(genome.chromosomes, 1):
        for position, locus in enumerate(loci.tolist(), 1):
            yield "\t".join([str(number), str(position), *_record(genome.loci[locus], alleles[:, :, locus])])


def _record(locus: Locus, pairs: Array) -> list[str]:
    """From ID on. Named alleles come in their own order, and others by falling frequency."""
    if locus.alleles:
        stored, numbers = np.arange(len(locus.alleles)), pairs.astype(np.int64)
    else:
        stored, numbers, copies = np.unique(pairs, return_inverse=True, return_counts=True)
        order = np.argsort(-copies, kind="stable")
        stored, numbers = stored[order], np.argsort(order)[numbers].reshape(pairs.shape)
    reference, *others = _spellings(len(stored))
    info = f"TRAIT={locus.trait};ALLELE={','.join(map(locus.allele_name, stored.tolist()))}"
    genotypes = [f"{first}|{second}" for first, second in numbers.tolist()]
    return [locus.name, reference, ",".join(others) or ".", ".", "PASS", info, "GT", *genotypes]


def _spellings(count: int) -> list[str]:
    """VCF knows an allele by its bases, so each gets some that stand for nothing."""
    length = max(1, math.ceil((count - 1).bit_length() / 2))
    return ["".join(bases) for bases in islice(product("ACGT", repeat=length), count)]
