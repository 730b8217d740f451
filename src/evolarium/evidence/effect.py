"""How far a population is from chance inheritance, in an interval that agrees with its verdict.

The gene drop allows for drift, in one sample and one arena. The trials allow for the luck of samples and
arenas. `selected` takes both, and the interval spans what either leaves open.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evolarium.significance import (
    SIGNIFICANCE,
    Estimate,
    GeneDrop,
    Interval,
    drop_interval,
    mean_interval,
    reaching_zero,
    spanning,
)

_UNTESTED_TAIL = 0.01
"""A one-sided test spends its whole 1 in 20 on one end of the interval, so the other end is generous."""


class Effect(NamedTuple):
    """The evidence of some runs that are tested together. Each sequence has an entry for each run."""

    drops: Sequence[GeneDrop]
    leads: Sequence[Sequence[float]]
    """The real score minus a dropped one, in each trial."""
    higher_is_better: bool | None
    resamples: int

    @property
    def size(self) -> float:
        return float(np.mean([drop.real - drop.neutral.mean() for drop in self.drops]))

    @property
    def direction(self) -> int:
        """1 where `selected` would mean a higher score than by chance, and otherwise -1."""
        is_up = self.size >= 0 if self.higher_is_better is None else self.higher_is_better
        return 1 if is_up else -1

    def p_in_trials(self) -> float:
        """Whether the lead is more than the luck of one sample in one arena."""
        estimate = Estimate.of(self.leads)
        return estimate.p() if self._is_ahead((estimate.mean, self.size)) else 1.0

    def interval(self, is_selected: bool) -> tuple[Interval, bool]:
        """The 95% interval, and whether it holds for other runs like these too."""
        below, above = {
            True: (SIGNIFICANCE, _UNTESTED_TAIL),
            False: (_UNTESTED_TAIL, SIGNIFICANCE),
            None: (SIGNIFICANCE / 2, SIGNIFICANCE / 2),
        }[self.higher_is_better]
        parts = [drop_interval(self.drops, below, above, self.resamples), Estimate.of(self.leads).interval()]
        interval, is_general = spanning([*parts, (self.size, self.size)]), False
        if len(self.leads) > 1:
            over_runs = mean_interval([float(np.mean(leads)) for leads in self.leads])
            # A few runs can each show selection, and still differ too much to speak for others.
            is_general = not is_selected or self._is_ahead(over_runs)
            interval = spanning([interval, over_runs]) if is_general else interval
        if self._is_ahead(interval) and not is_selected:  # The correction for other tests took it away.
            interval = reaching_zero(interval)
        return interval, is_general

    def _is_ahead(self, leads: Sequence[float]) -> bool:
        return all(lead * self.direction > 0 for lead in leads)
