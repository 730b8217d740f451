"""The ancestry of a diploid species' living as a tskit tree sequence.

An individual is two nodes, one for what it has from each parent, and a locus is one unit of the sequence.
Nothing is stored for this: breakpoints follow from the keys, and mutations from the genomes.
"""

from typing import Any

import numpy as np

from evolarium.ancestry.inheritance import cohorts_of, real_genomes
from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome, Operator
from evolarium.engine.model.organisms import NOBODY, Organisms
from evolarium.errors import InputError, missing_extra
from evolarium.genetics.diploid import DiploidPart, Locus, diploid_part
from evolarium.kinds.classified import Classified
from evolarium.kinds.taxa import NONE
from evolarium.runs.past_genomes import unaccounted
from evolarium.runs.simulation import Simulation

_MOMENT = 2**-20
"""Of a tick: how much older a parent is made than a child that was born in the same tick."""


def _tskit() -> Any:
    try:
        import tskit
    except ImportError:
        raise missing_extra("A tree sequence", "trees") from None
    return tskit


def tree_sequence(simulation: Simulation, members: Organisms, lineage: Lineage) -> Any:
    """Simplified to the living, in the order of their rows, and to their founders. `lineage` has those."""
    tskit, living, part = _tskit(), lineage.rows_of(members.id), diploid_part(members.genome)
    assert part
    if not members:
        raise InputError(f"A tree sequence is of the living, and no {members.name} is alive.")
    if type(part.genome).cross is not Genome.cross:
        raise InputError(
            f"{type(part.genome).__name__} has a cross of its own, so its breakpoints are unknown."
        )
    genomes = real_genomes(lineage, simulation.world.seed)
    if not np.array_equal(genomes[living], members.inherited()):
        raise unaccounted(simulation.world, simulation.tick)
    order = np.concatenate(part.genome.chromosomes)
    alleles = part.alleles(genomes)[:, :, order].reshape(-1, len(order))
    sources = _source_nodes(lineage, simulation.world.seed, len(order))[:, order]
    samples = (2 * living[:, None] + [0, 1]).ravel()

    tables = tskit.TableCollection(sequence_length=len(order))
    flags = np.zeros(len(alleles), np.uint32)
    flags[samples] = tskit.NODE_IS_SAMPLE
    tables.nodes.set_columns(flags, _ages(lineage, simulation.tick).repeat(2))
    _add_edges(tables, sources)
    _add_sites(tables, part, alleles, sources)
    tables.sort()
    tables.build_index()
    tables.compute_mutation_parents()
    new_nodes = tables.simplify(samples.astype(np.int32), filter_sites=False, keep_input_roots=True)

    ids = np.empty(len(tables.nodes), np.int64)
    ids[new_nodes[new_nodes != tskit.NULL]] = lineage.id.repeat(2)[new_nodes != tskit.NULL]
    _label(tables, members, ids)
    tables.time_units, tables.metadata_schema = "ticks", tskit.MetadataSchema.permissive_json()
    world = simulation.world
    tables.metadata = {
        "world": world.name,
        "species": members.name,
        "seed": simulation.seed,
        "tick": world.tick,
    }
    return tables.tree_sequence()


def _source_nodes(lineage: Lineage, seed: int, loci: int) -> Array:
    """(nodes, loci): the parent's node from which each allele came, or -1."""
    sources = np.full((len(lineage), 2, loci), NOBODY, np.int32)
    for genome, operator, key, rows, _ in cohorts_of(lineage, seed):
        if operator is Operator.CROSSOVER:
            part = diploid_part(genome, key ^ 1)  # The key under which `inherit` crosses.
            assert part
            parents = np.column_stack([lineage.parent[rows], lineage.other_parent[rows]])
            sources[rows] = 2 * parents[:, :, None] + part.genome.strands(part.key, lineage.mating[rows])
        elif operator not in (Operator.FOUNDER, Operator.IMPORT):
            sources[rows] = 2 * lineage.parent[rows, None, None] + [[0], [1]]
    return sources.reshape(-1, loci)


def _ages(lineage: Lineage, now: int) -> Array:
    """The ticks since each was born."""
    ages = (now - lineage.tick).astype(np.float64)
    parents = np.concatenate([lineage.parent, lineage.other_parent])
    young = np.tile(np.arange(len(lineage)), 2)
    parents, young = parents[parents != NOBODY], young[parents != NOBODY]
    while (too_young := ages[parents] <= ages[young]).any():
        np.maximum.at(ages, parents[too_young], ages[young[too_young]] + _MOMENT)
    return ages


def _add_edges(tables: Any, sources: Array) -> None:
    """One for each stretch of loci that came from the same node."""
    changes = np.diff(sources, prepend=NOBODY - 1, append=NOBODY - 1) != 0
    (children, lefts), (_, lasts) = np.nonzero(changes[:, :-1]), np.nonzero(changes[:, 1:])
    parents = sources[children, lefts]
    real = parents != NOBODY
    tables.edges.set_columns(lefts[real], lasts[real] + 1, parents[real], children[real].astype(np.int32))


def _add_sites(tables: Any, part: DiploidPart, alleles: Array, sources: Array) -> None:
    """The founders' commonest allele is the ancestral one, and a founder with another has a mutation."""
    tskit, genome = _tskit(), part.genome
    is_root, is_sample = sources[:, 0] == NOBODY, tables.nodes.flags > 0
    tables.sites.metadata_schema = tskit.MetadataSchema.permissive_json()
    places = [
        (number, genome.loci[locus]) for number, loci in enumerate(genome.chromosomes, 1) for locus in loci
    ]
    for site, (chromosome, locus) in enumerate(places):
        own = alleles[:, site]
        founders, copies = np.unique(own[is_root], return_counts=True)
        ancestral = founders[copies.argmax()]
        facts = {"locus": locus.name, "trait": locus.trait, "chromosome": chromosome}
        tables.sites.add_row(site, locus.allele_name(ancestral), metadata=facts)
        # A living founder gets one in any case, or tskit would take it for missing data.
        is_new = np.where(is_root, is_sample | (own != ancestral), own != own[sources[:, site]])
        _add_mutations(tables, site, locus, np.flatnonzero(is_new), own[is_new])


def _add_mutations(tables: Any, site: int, locus: Locus, nodes: Array, alleles: Array) -> None:
    states, offsets = _tskit().pack_strings([locus.allele_name(allele) for allele in alleles])
    tables.mutations.append_columns(
        site=np.full(len(nodes), site, np.int32),
        node=nodes.astype(np.int32),
        time=tables.nodes.time[nodes],
        derived_state=states,
        derived_state_offset=offsets,
    )


def _label(tables: Any, members: Organisms, ids: Array) -> None:
    """Each node gets its owner's id. The living, whose nodes come first, are individuals in populations."""
    tskit, count = _tskit(), len(members)
    for table in (tables.nodes, tables.individuals, tables.populations):
        table.metadata_schema = tskit.MetadataSchema.permissive_json()
    names, populations = [members.name], np.zeros(count, np.int64)
    if isinstance(members, Classified):
        kinds, populations = np.unique(members.taxon, return_inverse=True)
        names = ["not yet counted" if kind == NONE else members.taxa.name(kind) for kind in kinds.tolist()]
    for name in names:
        tables.populations.add_row({"name": name})
    for identity in members.id.tolist():
        tables.individuals.add_row(metadata={"id": identity})
    rest = np.full(len(ids) - 2 * count, tskit.NULL)
    tables.nodes.individual = np.concatenate([np.arange(count).repeat(2), rest]).astype(np.int32)
    tables.nodes.population = np.concatenate([populations.repeat(2), rest]).astype(np.int32)
    tables.nodes.packset_metadata([b'{"id":%d}' % identity for identity in ids.tolist()])
