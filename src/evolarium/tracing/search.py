"""Looks along a line for the changes at which the score moved. It only proposes, and proves nothing.

A few ancestors are scored, evenly spaced. Where two neighbours differ most, they meet more arenas until the
difference stands out from the noise, and then the one half way between them is scored. That ends at single
births. Last, each of a birth's changes is undone by itself, to find which of them it was.

A line with two parents often loses one useful gene about when it gains another, and its score stays level.
So it is searched a second time, with the genes that have been found held as they are at its end.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.gene_changes import GeneChange
from evolarium.engine.model.genome import Genome
from evolarium.tracing.line import Ancestor
from evolarium.tracing.scores import Scores

MOST_PROPOSED = 12
FIRST_ARENAS, MOST_ARENAS = 2, 8
BUDGET = 200
"""The calls of the assay after which no further ancestor is scored."""
_FIRST_SCORED = 25
_SECOND_BUDGET = 100
_SPANS_AT_ONCE = 4
_GROUPS = 6
"""A birth with more changes has them undone in so many groups first."""
_FAINT, _LIKELY, _CLEAR = 1.0, 2.0, 3.0
"""In standard errors: a difference that is worth more arenas, one that is proposed, and one beyond doubt."""
_POOLED_WEIGHT = 4
"""Two arenas say little of their own noise, so that of the whole line counts as so many more."""


class Proposal(NamedTuple):
    ancestor: Ancestor
    change: GeneChange
    size: float
    """What it seems to add to the score."""


class _Gap(NamedTuple):
    """A difference in score, over some arenas."""

    mean: float
    errors: float
    """Its size in standard errors."""
    arenas: int


def propose(ancestors: Sequence[Ancestor], genome: Genome, scores: Scores) -> list[Proposal]:
    """In the order of the line."""
    found = _Search(ancestors, scores, _FIRST_SCORED, BUDGET).proposals(genome)
    if found and any(one.other_parent is not None for one in ancestors):
        found += _hidden_by(found, ancestors, genome, scores)
    largest = sorted(found, key=lambda one: -abs(one.size))[:MOST_PROPOSED]
    return sorted(largest, key=lambda one: one.ancestor.id)


def _hidden_by(
    found: Sequence[Proposal], ancestors: Sequence[Ancestor], genome: Genome, scores: Scores
) -> list[Proposal]:
    """The changes behind whatever part of the line's whole rise or fall the genes `found` do not explain."""
    last = next(one.genes for one in reversed(ancestors) if one.changes)
    trend = scores.differences(last, ancestors[0].genes).mean()
    held = [one.change.place for one in found if one.size * trend > 0]

    def steadied(ancestor: Ancestor) -> Ancestor:
        from_last = [change for change in genome.changes(last, ancestor.genes) if change.place in held]
        others = tuple(change for change in ancestor.changes if change.place not in held)
        return replace(ancestor, genes=_undone(genome, ancestor.genes, from_last), changes=others)

    real = {one.id: one for one in ancestors}
    known = [(one.ancestor.id, one.change.place) for one in found]
    search = _Search([steadied(one) for one in ancestors], scores, 2, _SECOND_BUDGET)
    hidden = [
        one._replace(ancestor=real[one.ancestor.id])
        for one in search.proposals(genome)
        if (one.ancestor.id, one.change.place) not in known
    ]
    scores.fill((one.ancestor.genes, FIRST_ARENAS) for one in hidden)  # Each step is shown with its score.
    return hidden


class _Search:
    def __init__(self, ancestors: Sequence[Ancestor], scores: Scores, first_scored: int, budget: int) -> None:
        self._line = line = [ancestors[0], *(one for one in ancestors if one.changes)]
        self._scores, self._most_calls, self._variance = scores, scores.calls + budget, 0.0
        self._scored = {round(place) for place in np.linspace(0, len(line) - 1, first_scored).tolist()}
        scores.fill((line[place].genes, FIRST_ARENAS) for place in sorted(self._scored))

    def proposals(self, genome: Genome) -> list[Proposal]:
        return [one for place, gap in self._births() for one in self._causes(place, gap, genome)]

    def _births(self) -> list[tuple[int, _Gap]]:
        """The places in the line whose score seems to differ from their parent's."""
        while self._scores.calls < self._most_calls and (wanted := self._next_scores()):
            self._scored.update(place for place, _ in wanted)
            self._scores.fill((self._line[place].genes, arenas) for place, arenas in wanted)
        spans = self._spans().items()
        found = [(last, gap) for (first, last), gap in spans if last == first + 1 and gap.errors >= _LIKELY]
        return found[:MOST_PROPOSED]

    def _spans(self) -> dict[tuple[int, int], _Gap]:
        """Between neighbours among the scored, the largest difference first."""
        differences = {
            (first, last): self._scores.differences(self._line[last].genes, self._line[first].genes)
            for first, last in pairwise(sorted(self._scored))
        }
        freedom = sum(len(values) - 1 for values in differences.values())
        self._variance = math.fsum(map(_squares, differences.values())) / max(1, freedom)
        gaps = {span: self._gap(values) for span, values in differences.items()}
        return dict(sorted(gaps.items(), key=lambda item: -abs(item[1].mean)))

    def _gap(self, values: Array) -> _Gap:
        count, mean = len(values), float(values.mean())
        variance = (_squares(values) + _POOLED_WEIGHT * self._variance) / (count - 1 + _POOLED_WEIGHT)
        error = math.sqrt(variance / count)
        return _Gap(mean, abs(mean) / error if error else math.inf if mean else 0.0, count)

    def _next_scores(self) -> list[tuple[int, int]]:
        """Places in the line, each with the number of arenas that it should have met."""
        promising = [(span, gap) for span, gap in self._spans().items() if gap.errors >= _FAINT]
        jobs = []
        for (first, last), gap in promising[:MOST_PROPOSED]:
            if gap.errors < _CLEAR and gap.arenas < MOST_ARENAS:
                jobs.append([(first, 2 * gap.arenas), (last, 2 * gap.arenas)])
            elif gap.errors >= _LIKELY and last > first + 1:
                jobs.append([((first + last) // 2, gap.arenas)])
        return [wanted for job in jobs[:_SPANS_AT_ONCE] for wanted in job]

    def _causes(self, place: int, moved: _Gap, genome: Genome) -> list[Proposal]:
        """Of one birth's changes, the one that best explains its difference, and any that clearly count."""
        ancestor = self._line[place]

        def among(changes: Sequence[GeneChange], size: float) -> list[Proposal]:
            if len(changes) == 1:
                return [Proposal(ancestor, changes[0], size)]
            groups = [changes[start::_GROUPS] for start in range(min(_GROUPS, len(changes)))]
            without = [_undone(genome, ancestor.genes, group) for group in groups]
            self._scores.fill((genes, moved.arenas) for genes in without)
            gaps = [self._gap(self._scores.differences(ancestor.genes, genes)) for genes in without]
            best, *others = sorted(range(len(groups)), key=lambda group: -gaps[group].mean * moved.mean)
            clear = [group for group in others if gaps[group].errors >= _CLEAR]
            chosen = [best, *(clear if len(changes) <= _GROUPS else clear[:2])]
            return [one for group in chosen for one in among(groups[group], gaps[group].mean)]

        return among(ancestor.changes, moved.mean)


def _squares(values: Array) -> float:
    deviations = values - values.mean()
    return float((deviations * deviations).sum())


def _undone(genome: Genome, genes: Array, changes: Sequence[GeneChange]) -> Array:
    for change in changes:
        genes = genome.undo(genes, change)
    return genes
