"""A trace in two halves: what is copied out of a run, and the scoring, which needs no run."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evolarium.arenas.arena import FIRST_ARENA_SEED, Arena
from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.engine.random import make_key
from evolarium.evidence.sampling import arena_of
from evolarium.jobs.tasks import Progress, TaskRunner
from evolarium.kinds.classified import Classified
from evolarium.kinds.taxa import NONE
from evolarium.limits import MAX_SEED
from evolarium.runs.simulation import Simulation
from evolarium.tracing import effects, search
from evolarium.tracing.choice import Choice, named_assay, role_of, usual_assay
from evolarium.tracing.line import Line, line_of
from evolarium.tracing.scores import Scores, UnscoredError

_USUAL_CALLS = 400


@dataclass(frozen=True)
class Subject:
    """A line, with all that it takes to score it and to tell of it."""

    line: Line
    who: str
    seed: int
    tick: int
    genome: Genome
    arena: Arena
    assay: Assay | None
    has_selection: bool
    kinds: list[str | None]
    """For each ancestor, like the next two."""
    roles: list[str]
    traits: Array
    """(ancestors, any): what tells them apart, scaled so that a plain difference is about 1."""


class Findings(NamedTuple):
    scores: list[float | None]
    """For each ancestor that the search scored."""
    steps: list[effects.Step]
    met: dict[str, bool]
    """The other species that the assay asks for, each with whether the run has any."""
    is_scored: bool = True


def subject_of(simulation: Simulation, choice: Choice, assay: str | Assay | None = None) -> Subject:
    """It shares nothing with the simulation."""
    world, line = simulation.world, line_of(simulation, choice.id)
    members, ancestors = world.members(line.species), line.ancestors
    genome, genomes = members.genome, np.array([one.genes for one in ancestors])
    if isinstance(members, Classified):
        kinds = [None if one.taxon == NONE else members.taxa.name(one.taxon) for one in ancestors]
        traits = members.traits_of(genomes[:, : len(genome.names)].T * np.float64(genome.unit)).T
    else:
        spans = np.ptp(genome.gene_ranges(), axis=0)
        kinds, traits = [None] * len(ancestors), 4 * (genomes / np.where(spans > 0, spans, 1))
    if assay is None:
        chosen = usual_assay(type(world), members, genomes[-1])
    else:
        chosen = named_assay(type(world), line.species, assay)
    return Subject(
        line=line,
        who=choice.who,
        seed=simulation.seed,
        tick=simulation.tick,
        genome=genome,
        arena=arena_of(world),
        assay=chosen,
        has_selection=world.params.selection,
        kinds=kinds,
        roles=[role_of(members, genes).name for genes in genomes],
        traits=traits,
    )


def findings_of(subject: Subject, workers: TaskRunner, progress: Progress | None = None) -> Findings:
    ancestors, assay = subject.line.ancestors, subject.assay
    nothing = Findings([None] * len(ancestors), [], {}, is_scored=False)
    if assay is None:
        return nothing
    calls = itertools.count(1)

    def report() -> None:
        if progress:  # How many it takes is known only at the end.
            done = next(calls)
            progress(done, max(_USUAL_CALLS, done + done // 10))

    # The search and the tests have no arena in common, and neither has one with any other line.
    generator = np.random.Generator(np.random.Philox(make_key(subject.seed, ancestors[-1].id, "trace")))
    drawn = generator.integers(1, MAX_SEED, search.MOST_ARENAS + effects.ARENAS, np.int64).tolist()
    seeds = [FIRST_ARENA_SEED + number for number in drawn]
    searched, fresh = (
        Scores(assay, subject.arena, own, workers, report)
        for own in (seeds[: search.MOST_ARENAS], seeds[search.MOST_ARENAS :])
    )
    try:
        proposals = search.propose(ancestors, subject.genome, searched)
        steps = effects.tested(proposals, ancestors[-1].genes, subject.genome, fresh)
    except UnscoredError:
        return nothing
    scores = [float(values.mean()) if len(values := searched.of(one.genes)) else None for one in ancestors]
    return Findings(scores, steps, searched.met)
