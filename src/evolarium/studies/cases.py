"""What a verdict needs of one run, copied out so that the run can go on, and the scoring of it."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.family import Family
from evolarium.ancestry.pedigree import Pedigree
from evolarium.arrays import Array
from evolarium.engine.assays import Arena, Assay, Score
from evolarium.engine.world import World
from evolarium.runs.events import Reseed, Select
from evolarium.runs.simulation import Simulation
from evolarium.studies.genedrop import Descent
from evolarium.studies.sampling import arena_of, founder_genomes, sample_of

_POOL = 60
"""An assay of small samples scores several, or a whole pool's figure would be one individual's luck."""
_DROPS_AT_ONCE = 20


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
    selection: bool
    interventions: Mapping[str, int]
    """The number of events of each kind."""
    rescues: Mapping[str, int]
    imported: Sequence[str]
    """The species whose founders came from gene files."""


@dataclass(frozen=True)
class Subject:
    """One assay's samples in one run."""

    assay: Assay
    flaw: Flaw | None
    genomes: Array
    founders: Array | None = None
    descent: Descent | None = None
    """None where there is nothing to score."""


@dataclass(frozen=True)
class Case:
    circumstances: Circumstances
    arena: Arena
    subjects: Sequence[Subject]


@dataclass
class Scores:
    """One assay's results in one run. With no `drops`, nothing was scored."""

    flaw: Flaw | None
    evolved: float = math.nan
    founders: float = math.nan
    drops: list[float] = field(default_factory=list)
    yardsticks: dict[str, float] = field(default_factory=dict)
    knockouts: dict[str, float] = field(default_factory=dict)


class Measured(NamedTuple):
    circumstances: Circumstances
    scores: Sequence[Scores]


class Piece(NamedTuple):
    """Some of a subject's drops or, with None, all its other scores."""

    subject: int
    drops: range | None


def take_case(simulation: Simulation, assays: Sequence[Assay]) -> Case:
    """It shares nothing with the simulation, and changes nothing in it."""
    world = simulation.world
    samples = [sample_of(world, assay) for assay in assays]
    pedigree = simulation.pedigree(
        ancestors_of=np.concatenate([np.empty(0, np.int64), *(ids for ids, _ in samples)])
    )
    meddling = [
        event.kind
        for event in simulation.events
        if not isinstance(event, Reseed) and not (isinstance(event, Select) and event.id is None)
    ]
    circumstances = Circumstances(
        seed=simulation.seed,
        tick=simulation.tick,
        generation=simulation.generation,
        start_tick=pedigree.start_tick,
        selection=world.params.selection,
        interventions=Counter(meddling),
        rescues={name: members.rescues for name, members in world.species.items()},
        imported=list(simulation.settings.genes),
    )
    subjects = [
        _subject(world, pedigree, assay, *sample) for assay, sample in zip(assays, samples, strict=True)
    ]
    return Case(circumstances, arena_of(world), subjects)


def _subject(world: World[Any], pedigree: Pedigree, assay: Assay, ids: Array, genomes: Array) -> Subject:
    if not len(ids):
        return Subject(assay, Flaw.ABSENT, genomes)
    family = Family.of(pedigree, type(world), assay.species)
    descent = Descent(family, ids, world.seed)
    if not np.array_equal(descent.real(), genomes):
        return Subject(assay, Flaw.UNACCOUNTED, genomes)
    living = world.members(assay.species).id
    still_the_first = np.count_nonzero(np.isin(living, family.id[family.first_members()]))
    flaw = Flaw.EXTINCT if not len(living) else Flaw.TOO_SHORT if 2 * still_the_first > len(living) else None
    return Subject(assay, flaw, genomes, founder_genomes(family, world.seed, pool_size(assay)), descent)


def pool_size(assay: Assay) -> int:
    """How many genomes `score_pool` reads."""
    return assay.sample_size * max(1, _POOL // assay.sample_size)


def pieces(case: Case, drops: int, *, pooled: bool) -> Iterator[Piece]:
    """The work of scoring a case. Among other runs, one that is extinct or short still counts."""
    for number, subject in enumerate(case.subjects):
        if subject.descent and (pooled or not subject.flaw):
            yield Piece(number, None)
            for start in range(0, drops, _DROPS_AT_ONCE):
                yield Piece(number, range(start, min(start + _DROPS_AT_ONCE, drops)))


def score_pool(assay: Assay, score: Score, genomes: Array, arena: Arena) -> float:
    """The mean score of the first few whole samples in `genomes`."""
    size, count = assay.sample_size, min(len(genomes), pool_size(assay))
    starts = range(0, max(1, count - size + 1), size)
    return float(np.mean([score(genomes[start : start + size].copy(), arena) for start in starts]))


def score_sample(assay: Assay, genomes: Array, founders: Array, arena: Arena) -> Scores:
    """A sample's score, and those to set beside it."""
    return Scores(
        flaw=None,
        evolved=float(assay.score(genomes.copy(), arena)),
        founders=score_pool(assay, assay.score, founders, arena),
        yardsticks={name: float(yardstick(arena)) for name, yardstick in assay.yardsticks.items()},
        knockouts={name: float(without(genomes.copy(), arena)) for name, without in assay.knockouts.items()},
    )


def score_piece(case: Case, piece: Piece) -> Scores:
    subject = case.subjects[piece.subject]
    assert subject.descent and subject.founders is not None
    if piece.drops is None:
        return score_sample(subject.assay, subject.genomes, subject.founders, case.arena)
    dropped = subject.descent.dropped(piece.drops)
    return Scores(None, drops=[float(subject.assay.score(genomes, case.arena)) for genomes in dropped])


def assemble(case: Case, scored: Mapping[Piece, Scores]) -> Measured:
    """The scored pieces of a case as one result, whatever the order in which they were finished."""
    results = []
    for number, subject in enumerate(case.subjects):
        scores = scored.get(Piece(number, None), Scores(None))
        parts = {piece.drops.start: piece for piece in scored if piece.subject == number and piece.drops}
        scores.drops = [drop for start in sorted(parts) for drop in scored[parts[start]].drops]
        scores.flaw = subject.flaw
        if scores.drops and not np.isfinite([scores.evolved, *scores.drops]).all():
            scores = Scores(Flaw.UNSCORED)
        results.append(scores)
    return Measured(case.circumstances, results)
