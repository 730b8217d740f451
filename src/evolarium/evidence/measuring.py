"""Scores a case, in pieces that workers take in any order: first `pieces`, then `measure`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from evolarium.arenas.arena import Arena
from evolarium.arenas.assays import Assay, Search
from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.evidence.cases import Case, Circumstances, Flaw, Sample, SampleFacts
from evolarium.evidence.sampling import among_its_own, score_and_meet, score_of, score_pool
from evolarium.evidence.trials import (
    Rival,
    SideBySide,
    first_look,
    score_trial,
    settled_rivals,
    side_by_side,
    trial_count,
)
from evolarium.jobs.tasks import TaskRunner

_FEWEST_DROPS = 19
_SCORED_AT_ONCE = 20
_AVERAGED_AT_ONCE = 200
"""Drops in one piece. Averaging genes is far quicker than an assay."""


@dataclass(frozen=True)
class Scores:
    """One assay's results, or one named gene's means, in one run. With no `drops` there is no test."""

    name: str
    sample: SampleFacts
    evolved: float = math.nan
    founders: float = math.nan
    drops: Array = field(default_factory=lambda: np.empty(0))
    met: Mapping[str, bool] = field(default_factory=dict)
    """The residents that the assay asked for, each with whether it was there."""
    yardsticks: Mapping[str, float] = field(default_factory=dict)
    knockouts: Mapping[str, float] = field(default_factory=dict)
    side_by_side: SideBySide | None = None


class Measured(NamedTuple):
    """A case once it is scored. It holds no genomes, so it is small."""

    circumstances: Circumstances
    assays: Sequence[Scores]
    genes: Sequence[Scores]


class Piece(NamedTuple):
    part: Literal["search", "drops", "scores", "trial"]
    sample: int
    """Its place in the case."""
    runs: int
    """How many are tested together."""
    drops: range = range(0)
    number: int = 0
    """Of a search or a trial."""
    yardstick: str = ""
    """Whose search it is."""
    settled: frozenset[Rival] = frozenset()
    """The rivals that a trial leaves out."""


def tails(assays: Sequence[Assay]) -> int:
    """A two-sided test counts twice towards the drops that are needed."""
    return sum(2 if assay.higher_is_better is None else 1 for assay in assays)


def drops_needed(tests: int, runs: int, settings: int = 1) -> int:
    """Drops in each run, so that a p can reach 0.01 when corrected for so many tests in each setting."""
    in_all = math.ceil(100 * max(2, tests) / runs)
    return max(_FEWEST_DROPS, in_all - 1, math.ceil((100 * tests * settings) ** (1 / runs)) - 1)


def pieces(case: Case, runs: int = 1, settings: int = 1) -> list[Piece]:
    """For one of so many runs in each of so many settings."""
    # Among other runs, one that is extinct or short still counts.
    counted = {
        place: sample
        for place, sample in enumerate(case.samples)
        if sample.descent and (runs > 1 or not sample.facts.flaw)
    }
    assayed = {place: sample.assay for place, sample in counted.items() if sample.assay}
    genes = sum(sample.genome.length for sample in case.samples if not sample.assay)
    work = [
        Piece("search", place, runs, number=number, yardstick=name)
        for place, assay in assayed.items()
        for name, search in _searches(assay).items()
        for number in range(search.count)
    ]
    for place, sample in counted.items():
        tests, size = (
            (tails(case.assays), _SCORED_AT_ONCE) if sample.assay else (2 * genes, _AVERAGED_AT_ONCE)
        )
        drops = range(drops_needed(tests, runs, settings))
        work += [Piece("drops", place, runs, drops[start : start + size]) for start in drops[::size]]
    work += [Piece("scores", place, runs) for place in assayed]
    trials = range(trial_count(runs))
    return work + [Piece("trial", place, runs, number=trial) for place in assayed for trial in trials]


def _searches(assay: Assay) -> dict[str, Search]:
    return {name: one for name, one in assay.yardsticks.items() if isinstance(one, Search)}


def score_piece(case: Case, piece: Piece) -> Any:
    sample = case.samples[piece.sample]
    assay, arena = sample.assay and among_its_own(sample.assay), case.arena
    assert sample.descent
    if assay is None:
        return [_gene_means(sample.genome, genomes) for genomes in sample.descent.dropped(piece.drops)]
    if piece.part == "search":
        return _searches(assay)[piece.yardstick].find(arena.world_type, arena.params, piece.number)
    if piece.part == "scores":
        return _score_sample(assay, sample, arena)
    if piece.part == "trial":
        assert sample.trials
        return score_trial(assay, sample.trials, arena, piece.runs, piece.number, piece.settled)
    return [score_of(assay.score, genomes, arena) for genomes in sample.descent.dropped(piece.drops)]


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


def _gene_means(genome: Genome, genomes: Array | None) -> Array:
    if genomes is None or not len(genomes):
        return np.full(genome.length, np.nan)
    return np.asarray(genomes.mean(axis=0, dtype=np.float64) * genome.unit)


def measure(
    case: Case, work: Sequence[Piece], workers: TaskRunner, on_scored: Callable[[], object] = lambda: None
) -> Measured:
    """These pieces of a case as one result, whatever the order in which they are finished.

    They go out in three batches, since yardsticks need the searches, and late trials need the first look.
    """
    scored: dict[Piece, Any] = {}

    def score(case: Case, batch: Sequence[Piece]) -> None:
        for piece, scores in workers.results(partial(score_piece, case), batch):
            scored[piece] = scores
            on_scored()

    score(case, [piece for piece in work if piece.part in ("search", "drops")])
    samples = [_with_found(sample, place, scored) for place, sample in enumerate(case.samples)]
    case, rest = replace(case, samples=samples), [piece for piece in work if piece not in scored]
    score(case, [piece for piece in rest if piece.number < first_look(piece.runs)])
    late = [piece for piece in rest if piece not in scored]
    places = {piece.sample for piece in late}
    settled = {place: settled_rivals(_results(scored, place, "trial")) for place in places}
    score(case, [piece._replace(settled=settled[piece.sample]) for piece in late])
    return _assemble(case, scored)


def _results(scored: Mapping[Piece, Any], sample: int, part: str, yardstick: str = "") -> list[Any]:
    """Of one part of one sample's pieces, in their order."""
    own = [one for one in scored if (one.sample, one.part, one.yardstick) == (sample, part, yardstick)]
    return [scored[piece] for piece in sorted(own, key=lambda piece: (piece.number, piece.drops.start))]


def _with_found(sample: Sample, place: int, scored: Mapping[Piece, Any]) -> Sample:
    """The sample, with yardsticks that need not search again."""
    if not sample.assay:
        return sample
    yardsticks = dict(sample.assay.yardsticks)
    for name, search in _searches(sample.assay).items():
        if found := _results(scored, place, "search", name):
            yardsticks[name] = partial(search.score_found, found)
    return replace(sample, assay=replace(sample.assay, yardsticks=yardsticks))


def _assemble(case: Case, scored: Mapping[Piece, Any]) -> Measured:
    assays, genes = [], []
    for place, sample in enumerate(case.samples):
        drops = np.array([drop for some in _results(scored, place, "drops") for drop in some])
        if sample.assay:
            trials, beside = _results(scored, place, "trial"), _results(scored, place, "scores")
            scores = Scores(
                sample.assay.name,
                sample.facts,
                drops=drops,
                side_by_side=side_by_side(trials) if trials else None,
                **(beside[0] if beside else {}),
            )
            assays.append(_if_all_are_numbers(scores))
        else:
            genes += _gene_scores(sample, drops)
    return Measured(case.circumstances, assays, genes)


def _if_all_are_numbers(scores: Scores) -> Scores:
    """Otherwise none of them counts, and the sample has that flaw."""
    leads = scores.side_by_side.leads if scores.side_by_side else ()
    if len(scores.drops) and not np.isfinite([scores.evolved, *scores.drops, *leads]).all():
        return Scores(scores.name, replace(scores.sample, flaw=Flaw.UNSCORED))
    return scores


def _gene_scores(sample: Sample, drops: Array) -> list[Scores]:
    """`drops` has each drop's mean of every gene."""
    genome = sample.genome
    evolved, founders = _gene_means(genome, sample.genomes), _gene_means(genome, sample.founders)
    by_gene = drops.reshape(len(drops), genome.length).T
    return [
        Scores(name, sample.facts, evolved[gene], founders[gene], by_gene[gene])
        for gene, name in enumerate(genome.names)
    ]
