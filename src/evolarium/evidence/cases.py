"""A case is what a verdict needs of one run, copied out so that the run can go on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.pedigree import Pedigree
from evolarium.arenas.arena import Arena
from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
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
    first_seed: int
    """That of the run which it is a replay of, or else its own."""
    start_tick: int
    has_real_start: bool
    """Whether chance starts from the real genes of `start_tick`."""
    is_trimmed: bool
    """Whether the span starts where it does for want of older births."""
    params: Mapping[str, Value]
    interventions: Mapping[str, int]
    """The number of events of each type."""
    rescues: Mapping[str, int]
    imported: Sequence[str]
    """The species whose founders came from gene files."""
    stopped_by: str | None
    stopped_at: int | None
    """Where the run itself ends, if this is a copy that has run on."""
    rule_changes: Sequence[int]


@dataclass(frozen=True)
class SampleFacts:
    """Who was sampled, which says what a verdict on them can see."""

    species: str
    flaw: Flaw | None
    size: int
    living: int
    has_newcomers: bool = False
    """Whether some were released among others, and so keep their group's genes in every drop."""
    largest_share: float = 0.0
    """Of any one founder in the sample's genes."""
    has_linked_genes: bool = False


@dataclass(frozen=True)
class Sample:
    """Some members of a species, to be scored in an assay or, with none, to be tested gene by gene."""

    facts: SampleFacts
    assay: Assay | None
    genome: Genome
    genomes: Array
    founders: Array | None = None
    descent: Descent | None = None
    """None where there is nothing to score."""
    trials: Trials | None = None


@dataclass(frozen=True)
class Case:
    circumstances: Circumstances
    arena: Arena
    samples: Sequence[Sample]

    @property
    def assays(self) -> list[Assay]:
        return [sample.assay for sample in self.samples if sample.assay]


def take_case(
    simulation: Simulation,
    assays: Sequence[Assay],
    *,
    since: int = 0,
    per_gene: bool = False,
    keeps_founders: bool = False,
) -> Case:
    """It shares nothing with the simulation, and changes nothing in it.

    With `keeps_founders`, chance starts from the real genes of tick 0, as from those of any later tick.
    """
    if since and since >= simulation.tick:
        raise InputError(
            f"The test goes up to tick {simulation.tick:,}, so there is nothing to test since tick {since:,}."
        )
    tested = run_on(simulation) if may_be_lucky(simulation) else simulation
    case = _case(tested or simulation, simulation, assays, since, per_gene, keeps_founders)
    if tested is None:
        return replace(case, samples=[_stuck(sample) for sample in case.samples])
    return case


def _case(
    simulation: Simulation,
    original: Simulation,
    assays: Sequence[Assay],
    since: int,
    per_gene: bool,
    keeps_founders: bool,
) -> Case:
    """`simulation` is `original`, or a copy of it that has run on."""
    world = simulation.world
    named = [members for members in world.species.values() if per_gene and members.genome.names]
    for_assays = [sample_of(world, assay) for assay in assays]
    for_trials = [trial_ids(world, assay, ids) for assay, (ids, _) in zip(assays, for_assays, strict=True)]
    for_genes = [_gene_sample(world, members) for members in named]
    everybody = [np.empty(0, np.int64), *for_trials, *(ids for ids, _ in for_assays + for_genes)]
    pedigree, then = simulation.pedigree(ancestors_of=np.concatenate(everybody, axis=None)), None
    is_trimmed = pedigree.start_tick > since
    if since > pedigree.start_tick or (keeps_founders and not pedigree.roots):
        then = state_at(simulation, since).world
        pedigree = pedigree.since(then)
    elif pedigree.start_tick and any(assay.choose for assay in assays):
        then = state_at(simulation, pedigree.start_tick).world
    species = {assay.species for assay in assays} | {members.name for members in named}
    lineages = {name: Lineage.of(pedigree, type(world), name) for name in species}

    samples = []
    for assay, (ids, genomes), in_trials in zip(assays, for_assays, for_trials, strict=True):
        lineage = lineages[assay.species]
        sample = _sample(world, original.world, lineage, assay, ids, genomes)
        trials = make_trials(assay, lineage, in_trials, world.seed, then) if sample.descent else None
        samples.append(replace(sample, trials=trials))
    for members, (ids, genomes) in zip(named, for_genes, strict=True):
        samples.append(_sample(world, original.world, lineages[members.name], None, ids, genomes))
    return Case(_circumstances(simulation, original, pedigree, is_trimmed), arena_of(world), samples)


def _stuck(sample: Sample) -> Sample:
    return Sample(replace(sample.facts, flaw=Flaw.STUCK), sample.assay, sample.genome, sample.genomes)


def _gene_sample(world: World[Any], members: Organisms) -> tuple[Array, Array]:
    if not members:
        return members.gene_pool().id, members.gene_pool().genomes.copy()
    rows = at_random(world, members, "genes", GENE_SAMPLE)
    return members.id[rows], members.inherited(rows)


def _sample(
    world: World[Any], original: World[Any], lineage: Lineage, assay: Assay | None, ids: Array, genomes: Array
) -> Sample:
    species = lineage.species
    genome, living = world.members(species).genome, world.members(species).id
    if not len(ids):
        return Sample(SampleFacts(species, Flaw.ABSENT, 0, len(living)), assay, genome, genomes)
    descent = Descent(lineage, ids, world.seed)
    if not np.array_equal(descent.real(), genomes):
        return Sample(SampleFacts(species, Flaw.UNACCOUNTED, len(ids), len(living)), assay, genome, genomes)
    flaw = None
    if not len(living) and not original.members(species):  # Dying out in a copy that ran on is no flaw.
        flaw = Flaw.EXTINCT
    elif 2 * np.count_nonzero(np.isin(living, lineage.id[lineage.first_members()])) > len(living):
        flaw = Flaw.TOO_SHORT
    parentless = np.count_nonzero(lineage.parent == NOBODY)
    has_newcomers = any(len(group) < parentless for group in lineage.given_together())
    share = descent.largest_share()
    facts = SampleFacts(species, flaw, len(ids), len(living), has_newcomers, share, genome.has_linked_genes)
    founders = founder_genomes(lineage, world.seed, pool_size(assay) if assay else GENE_SAMPLE)
    return Sample(facts, assay, genome, genomes, founders, descent)


def _circumstances(
    simulation: Simulation, original: Simulation, pedigree: Pedigree, is_trimmed: bool
) -> Circumstances:
    return Circumstances(
        seed=simulation.seed,
        tick=simulation.tick,
        generation=simulation.generation,
        first_seed=simulation.settings.seed,
        start_tick=pedigree.start_tick,
        has_real_start=bool(pedigree.roots),
        is_trimmed=is_trimmed,
        params=simulation.params,
        interventions=Counter(event.kind for event in interventions(simulation)),
        rescues={name: members.rescues for name, members in simulation.world.species.items()},
        imported=list(simulation.settings.genes),
        stopped_by=original.stopped_by if original.tick == simulation.tick else None,
        stopped_at=original.tick if original.tick < simulation.tick else None,
        rule_changes=list(simulation.rule_changes),
    )
