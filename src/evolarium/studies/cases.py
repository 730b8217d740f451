"""What a verdict needs of one run, copied out so that the run can go on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.assays import Arena, Assay
from evolarium.engine.genome import Genome
from evolarium.engine.organisms import NOBODY, Organisms
from evolarium.engine.params import Value
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.runs.events import Reseed, Select
from evolarium.runs.replay import state_at
from evolarium.runs.simulation import Simulation
from evolarium.studies.change import Pair, pairs_for
from evolarium.studies.genedrop import Descent
from evolarium.studies.sampling import arena_of, at_random, founder_genomes, pool_size, sample_of

GENE_SAMPLE = 500
"""The most individuals over which a named gene is averaged."""


class Flaw(Enum):
    """Why one run alone can give no verdict on a species."""

    ABSENT = auto()
    EXTINCT = auto()
    TOO_SHORT = auto()
    UNACCOUNTED = auto()
    """The births on record do not give the genomes that are there."""
    UNSCORED = auto()
    """The assay gave something other than a number."""


class Circumstances(NamedTuple):
    """What a reader should know of a run beside its verdict."""

    seed: int
    tick: int
    generation: int | None
    start_tick: int
    is_trimmed: bool
    """Whether the span starts where it does for want of older births."""
    params: Mapping[str, Value]
    interventions: Mapping[str, int]
    """The number of events of each kind."""
    rescues: Mapping[str, int]
    imported: Sequence[str]
    """The species whose founders came from gene files."""
    stopped_by: str | None
    rule_changes: Sequence[int]


class Origin(NamedTuple):
    """Where a sample comes from, which says what its verdict can see."""

    size: int
    living: int
    has_newcomers: bool = False
    """Whether some were released among others, and so keep their group's genes in every drop."""
    largest_share: float = 0.0
    """Of any one founder in the sample's genes."""


@dataclass(frozen=True)
class Sample:
    """Some members of a species in one run."""

    flaw: Flaw | None
    origin: Origin
    genomes: Array
    founders: Array | None = None
    descent: Descent | None = None
    """None where there is nothing to score."""


class Subject(NamedTuple):
    assay: Assay
    sample: Sample
    pairs: Sequence[Pair] = ()


class GeneSubject(NamedTuple):
    """A species whose named genes are tested."""

    species: str
    genome: Genome
    sample: Sample


@dataclass(frozen=True)
class Case:
    circumstances: Circumstances
    arena: Arena
    subjects: Sequence[Subject]
    genes: Sequence[GeneSubject] = ()


def take_case(
    simulation: Simulation, assays: Sequence[Assay], *, since: int = 0, per_gene: bool = False
) -> Case:
    """It shares nothing with the simulation, and changes nothing in it."""
    if since and since >= simulation.tick:
        raise InputError(
            f"The run ends at tick {simulation.tick:,}, so there is nothing to test since tick {since:,}."
        )
    world = simulation.world
    named = [members for members in world.species.values() if per_gene and members.genome.names]
    samples = [sample_of(world, assay) for assay in assays]
    gene_samples = [_gene_sample(world, members) for members in named]
    sampled = np.concatenate([np.empty(0, np.int64), *(ids for ids, _ in samples + gene_samples)])
    pedigree, then = simulation.pedigree(ancestors_of=sampled), None
    is_trimmed = pedigree.start_tick > since
    if since > pedigree.start_tick:
        then = state_at(simulation, since).world
        pedigree = pedigree.since(then)
    elif pedigree.start_tick and any(assay.choose for assay in assays):
        then = state_at(simulation, pedigree.start_tick).world
    species = {assay.species for assay in assays} | {members.name for members in named}
    lineages = {name: Lineage.of(pedigree, type(world), name) for name in species}
    subjects = []
    for assay, (ids, genomes) in zip(assays, samples, strict=True):
        lineage = lineages[assay.species]
        sample = _sample(world, lineage, ids, genomes, pool_size(assay))
        pairs = pairs_for(assay, lineage, genomes, world, then) if sample.descent else ()
        subjects.append(Subject(assay, sample, pairs))
    genes = [
        GeneSubject(members.name, members.genome, _sample(world, lineages[members.name], *taken, GENE_SAMPLE))
        for members, taken in zip(named, gene_samples, strict=True)
    ]
    return Case(_circumstances(simulation, pedigree.start_tick, is_trimmed), arena_of(world), subjects, genes)


def _gene_sample(world: World[Any], members: Organisms) -> tuple[Array, Array]:
    if not members:
        return members.gene_pool().id, members.gene_pool().genomes.copy()
    rows = at_random(world, members, "genes", GENE_SAMPLE)
    return members.id[rows], members.inherited(rows)


def _sample(world: World[Any], lineage: Lineage, ids: Array, genomes: Array, founders: int) -> Sample:
    living = world.members(lineage.species).id
    if not len(ids):
        return Sample(Flaw.ABSENT, Origin(0, len(living)), genomes)
    descent = Descent(lineage, ids, world.seed)
    if not np.array_equal(descent.real(), genomes):
        return Sample(Flaw.UNACCOUNTED, Origin(len(ids), len(living)), genomes)
    still_the_first = np.count_nonzero(np.isin(living, lineage.id[lineage.first_members()]))
    flaw = Flaw.EXTINCT if not len(living) else Flaw.TOO_SHORT if 2 * still_the_first > len(living) else None
    parentless = np.count_nonzero(lineage.parent == NOBODY)
    has_newcomers = any(len(group) < parentless for group in lineage.given_together())
    origin = Origin(len(ids), len(living), has_newcomers, descent.largest_share())
    return Sample(flaw, origin, genomes, founder_genomes(lineage, world.seed, founders), descent)


def _circumstances(simulation: Simulation, start_tick: int, is_trimmed: bool) -> Circumstances:
    meddling = [
        event.kind
        for event in simulation.events
        if not isinstance(event, Reseed) and not (isinstance(event, Select) and event.id is None)
    ]
    return Circumstances(
        seed=simulation.seed,
        tick=simulation.tick,
        generation=simulation.generation,
        start_tick=start_tick,
        is_trimmed=is_trimmed,
        params=simulation.params,
        interventions=Counter(meddling),
        rescues={name: members.rescues for name, members in simulation.world.species.items()},
        imported=list(simulation.settings.genes),
        stopped_by=simulation.stopped_by,
        rule_changes=list(simulation.rule_changes),
    )
