"""Scores a case, in pieces that workers can take in any order."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.assays import Arena, Assay
from evolarium.evidence.cases import Case, Circumstances, Flaw, GeneSubject, Origin, Sample
from evolarium.evidence.sampling import score_and_meet, score_of, score_pool
from evolarium.evidence.trials import SideBySide, score_side_by_side

_DROPS_AT_ONCE = {"drops": 20, "genes": 200}
_FEWEST_DROPS = 19


@dataclass(frozen=True)
class Scores:
    """One assay's results in one run. With no `drops`, there is no test."""

    flaw: Flaw | None
    origin: Origin
    evolved: float = math.nan
    founders: float = math.nan
    met: Mapping[str, bool] = field(default_factory=dict)
    """The residents that the assay asked for, each with whether it was there."""
    yardsticks: Mapping[str, float] = field(default_factory=dict)
    knockouts: Mapping[str, float] = field(default_factory=dict)
    drops: Sequence[float] = ()
    side_by_side: SideBySide | None = None


class GeneMeans(NamedTuple):
    """One species' named genes in one run. With no `drops`, there is no test."""

    species: str
    names: Sequence[str]
    flaw: Flaw | None
    origin: Origin
    evolved: Array
    founders: Array
    drops: Array
    """(drops, genes)"""


class Measured(NamedTuple):
    circumstances: Circumstances
    scores: Sequence[Scores]
    genes: Sequence[GeneMeans] = ()


class Effort(NamedTuple):
    """How much to score in each of some runs that are tested together."""

    runs: int
    drops: int
    gene_drops: int = 0


class Piece(NamedTuple):
    kind: Literal["trials", "scores", "drops", "genes"]
    subject: int
    drops: range = range(0)


def tails(assays: Sequence[Assay]) -> int:
    """A two-sided test counts twice towards the drops that are needed."""
    return sum(1 + (assay.higher_is_better is None) for assay in assays)


def drops_needed(tests: int, runs: int, settings: int = 1) -> int:
    """Drops in each run, so that a p can reach 0.01 when corrected for so many tests in each setting."""
    in_all = math.ceil(100 * max(2, tests) / runs)
    return max(_FEWEST_DROPS, in_all - 1, math.ceil((100 * tests * settings) ** (1 / runs)) - 1)


def pieces(case: Case, effort: Effort) -> Iterator[Piece]:
    """The slowest first. Among other runs, one that is extinct or short still counts."""

    def counts(sample: Sample) -> bool:
        return bool(sample.descent) and (effort.runs > 1 or not sample.flaw)

    def batches(kind: Literal["drops", "genes"], subject: int, drops: int) -> Iterator[Piece]:
        size = _DROPS_AT_ONCE[kind]
        return (Piece(kind, subject, range(drops)[start : start + size]) for start in range(0, drops, size))

    subjects = [number for number, subject in enumerate(case.subjects) if counts(subject.sample)]
    yield from (Piece("trials", number) for number in subjects if effort.drops)
    yield from (Piece("scores", number) for number in subjects)
    for number in subjects:
        yield from batches("drops", number, effort.drops)
    for number, subject in enumerate(case.genes):
        if counts(subject.sample):
            yield from batches("genes", number, effort.gene_drops)


def score_piece(case: Case, effort: Effort, piece: Piece) -> Any:
    if piece.kind == "genes":
        subject = case.genes[piece.subject]
        assert subject.sample.descent
        return [_gene_means(subject, genomes) for genomes in subject.sample.descent.dropped(piece.drops)]
    assay, sample, trials = case.subjects[piece.subject]
    if piece.kind == "scores":
        return _score_sample(assay, sample, case.arena)
    assert sample.descent and trials
    if piece.kind == "trials":
        return score_side_by_side(assay, trials, case.arena, effort.runs)
    return [score_of(assay.score, genomes, case.arena) for genomes in sample.descent.dropped(piece.drops)]


def _score_sample(assay: Assay, sample: Sample, arena: Arena) -> dict[str, Any]:
    """A sample's score, and those to set beside it."""
    assert sample.founders is not None
    evolved, met = score_and_meet(assay, sample.genomes, arena)
    return {
        "evolved": evolved,
        "met": met,
        "founders": score_pool(assay, assay.score, sample.founders, arena),
        "yardsticks": {name: score_of(yardstick, arena) for name, yardstick in assay.yardsticks.items()},
        "knockouts": {
            name: score_of(without, sample.genomes.copy(), arena) for name, without in assay.knockouts.items()
        },
    }


def _gene_means(subject: GeneSubject, genomes: Array | None) -> Array:
    if genomes is None or not len(genomes):
        return np.full(subject.genome.length, np.nan)
    return np.asarray(genomes.mean(axis=0, dtype=np.float64) * subject.genome.unit)


def assemble(case: Case, scored: Mapping[Piece, Any]) -> Measured:
    """The scored pieces of a case as one result, whatever the order in which they were finished."""

    def drops(kind: str, number: int) -> list[Any]:
        own = sorted((piece for piece in scored if piece[:2] == (kind, number)), key=lambda p: p.drops.start)
        return [drop for piece in own for drop in scored[piece]]

    results = []
    for number, (_, sample, _) in enumerate(case.subjects):
        scores = Scores(
            sample.flaw,
            sample.origin,
            drops=drops("drops", number),
            side_by_side=scored.get(Piece("trials", number)),
            **scored.get(Piece("scores", number), {}),
        )
        leads = scores.side_by_side.leads if scores.side_by_side else ()
        is_unscored = scores.drops and not np.isfinite([scores.evolved, *scores.drops, *leads]).all()
        results.append(Scores(Flaw.UNSCORED, sample.origin) if is_unscored else scores)
    genes = [
        GeneMeans(
            subject.species,
            subject.genome.names,
            subject.sample.flaw,
            subject.sample.origin,
            _gene_means(subject, subject.sample.genomes),
            _gene_means(subject, subject.sample.founders),
            np.array(drops("genes", number)),
        )
        for number, subject in enumerate(case.genes)
    ]
    return Measured(case.circumstances, results, genes)


def measure(effort: Effort, case: Case) -> Measured:
    """A whole case, in this process."""
    return assemble(case, {piece: score_piece(case, effort, piece) for piece in pieces(case, effort)})
