"""Tests the proposed changes, in arenas that had no part in proposing them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.significance import SIGNIFICANCE, Estimate, Interval, holm, reaching_zero
from evolarium.tracing.scores import Scores
from evolarium.tracing.search import Proposal

ARENAS = 12


class Effect(NamedTuple):
    """How one genome's score differs from another's, over all arenas."""

    score: float
    other_score: float
    size: float
    interval: Interval
    """95%. It leaves out 0 just where the effect is shown."""
    p_adjusted: float
    is_constant: bool
    """Whether every arena gave the same difference."""

    @property
    def is_shown(self) -> bool:
        return self.p_adjusted <= SIGNIFICANCE


class Step(NamedTuple):
    proposal: Proposal
    effect: Effect
    """The ancestor with the change, against the same without."""
    undone: Effect
    """The last of the line with the change undone, against itself."""
    can_be_undone: bool
    """False where later changes have left nothing of it."""


def tested(proposals: Sequence[Proposal], last: Array, genome: Genome, scores: Scores) -> list[Step]:
    then = [(one.ancestor.genes, genome.undo(one.ancestor.genes, one.change)) for one in proposals]
    now = [(genome.undo(last, one.change), last) for one in proposals]
    scores.fill((genes, ARENAS) for pair in then + now for genes in pair)
    can_be_undone = [not np.array_equal(*pair) for pair in now]
    return list(map(Step, proposals, _effects(then, scores), _effects(now, scores), can_be_undone))


def _effects(pairs: Sequence[tuple[Array, Array]], scores: Scores) -> list[Effect]:
    """Corrected together."""
    differences = [scores.differences(*pair) for pair in pairs]
    estimates = [Estimate.of([values.tolist()]) for values in differences]
    corrected = holm([estimate.p() for estimate in estimates])
    effects = []
    for pair, values, estimate, p in zip(pairs, differences, estimates, corrected, strict=True):
        score, other_score = (float(scores.of(genes).mean()) for genes in pair)
        interval = estimate.interval() if p <= SIGNIFICANCE else reaching_zero(estimate.interval())
        is_constant = bool(np.allclose(values, estimate.mean, rtol=1e-5, atol=0))
        effects.append(Effect(score, other_score, estimate.mean, interval, p, is_constant))
    return effects
