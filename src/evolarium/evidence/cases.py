"""What a verdict needs of one run, copied out so that the run can go on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.assays import Arena, Assay
from evolarium.engine.model.genome import Genome
from evolarium.engine.model.organisms import NOBODY, Organisms
from evolarium.engine.model.params import Value
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.evidence.genedrop import Descent
from evolarium.evidence.sampling import arena_of, at_random, founder_genomes, pool_size, sample_of
from evolarium.evidence.stop_rules import may_be_lucky, run_on
from evolarium.evidence.trials import Trials, make_trials, trial_ids
from evolarium.runs.interventions import interventions
from evolarium.runs.replay import state_at
from evolarium.runs.simulation import Simulation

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
    STUCK = auto()
    """It stopped at what may be a lucky moment, and its rules fail when it is taken further."""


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
    stopped_at: int | None
    """Where the run itself ends, if this is a copy that has run on."""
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
    trials: Trials | None = None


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
    simulation: Simulation,
    assays: Sequence[Assay],
    *,
    since: int = 0,
    per_gene: bool = False,
    paused_on: str | None = None,
) -> Case:
    """It shares nothing with the simulation, and changes nothing in it.

    `paused_on` is the column of statistics whose value made a viewer pause at this tick.
    """
    if since and since >= simulation.tick:
        raise InputError(
            f"The test goes up to tick {simulation.tick:,}, so there is nothing to test since tick {since:,}."
        )
    tested = run_on(simulation) if may_be_lucky(simulation, paused_on) else simulation
    case = _case(tested or simulation, simulation, assays, since, per_gene)
    return case if tested else _stuck(case)


def _case(
    simulation: Simulation, original: Simulation, assays: Sequence[Assay], since: int, per_gene: bool
) -> Case:
    """`simulation` is `original`, or a copy of it that has run on."""
    world = simulation.world
    named = [members for members in world.species.values() if per_gene and members.genome.names]
    samples = [sample_of(world, assay) for assay in assays]
    further = [trial_ids(world, assay, ids) for assay, (ids, _) in zip(assays, samples, strict=True)]
    gene_samples = [_gene_sample(world, members) for members in named]
    sampled = [np.empty(0, np.int64), *further, *(ids for ids, _ in samples + gene_samples)]
    pedigree, then = simulation.pedigree(ancestors_of=np.concatenate(sampled, axis=None)), None
    is_trimmed = pedigree.start_tick > since
    if since > pedigree.start_tick:
        then = state_at(simulation, since).world
        pedigree = pedigree.since(then)
    elif pedigree.start_tick and any(assay.choose for assay in assays):
        then = state_at(simulation, pedigree.start_tick).world
    species = {assay.species for assay in assays} | {members.name for members in named}
    lineages = {name: Lineage.of(pedigree, type(world), name) for name in species}

    def sample(species: str, taken: tuple[Array, Array], founders: int) -> Sample:
        found = _sample(world, lineages[species], *taken, founders)
        has_died_since = found.flaw is Flaw.EXTINCT and len(original.world.members(species))
        return replace(found, flaw=None) if has_died_since else found

    subjects = []
    for assay, taken, ids in zip(assays, samples, further, strict=True):
        own = sample(assay.species, taken, pool_size(assay))
        trials = make_trials(assay, lineages[assay.species], ids, world.seed, then) if own.descent else None
        subjects.append(Subject(assay, own, trials))
    genes = [
        GeneSubject(members.name, members.genome, sample(members.name, taken, GENE_SAMPLE))
        for members, taken in zip(named, gene_samples, strict=True)
    ]
    circumstances = _circumstances(simulation, original, pedigree.start_tick, is_trimmed)
    return Case(circumstances, arena_of(world), subjects, genes)


def _stuck(case: Case) -> Case:
    def untestable(sample: Sample) -> Sample:
        return Sample(Flaw.STUCK, sample.origin, sample.genomes)

    subjects = [Subject(assay, untestable(sample)) for assay, sample, _ in case.subjects]
    genes = [subject._replace(sample=untestable(subject.sample)) for subject in case.genes]
    return replace(case, subjects=subjects, genes=genes)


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


def _circumstances(
    simulation: Simulation, original: Simulation, start_tick: int, is_trimmed: bool
) -> Circumstances:
    return Circumstances(
        seed=simulation.seed,
        tick=simulation.tick,
        generation=simulation.generation,
        start_tick=start_tick,
        is_trimmed=is_trimmed,
        params=simulation.params,
        interventions=Counter(event.kind for event in interventions(simulation)),
        rescues={name: members.rescues for name, members in simulation.world.species.items()},
        imported=list(simulation.settings.genes),
        stopped_by=original.stopped_by if original.tick == simulation.tick else None,
        stopped_at=original.tick if original.tick < simulation.tick else None,
        rule_changes=list(simulation.rule_changes),
    )
