"""The settings and seeds of a sweep, and the order in which they are run."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from evolarium.engine.model.params import Value

CASE, START_TICK = "case", "start_tick"


class RunId(NamedTuple):
    setting: int
    seed: int


class Grid(NamedTuple):
    """Settings are numbered with the case changing slowest, then the start, and the last key fastest."""

    cases: Sequence[str]
    vary: Mapping[str, Sequence[Value]]
    seeds: Sequence[int]
    start_ticks: Sequence[int] = ()
    """Those of a run from which replays start."""

    @classmethod
    def of(cls, description: Mapping[str, Any]) -> Self:
        cases = [case["name"] for case in description.get("cases", ())]
        start_ticks = description.get("start", {}).get("ticks", ())
        return cls(cases, dict(description["vary"]), description["seeds"], start_ticks)

    @property
    def axes(self) -> dict[str, Sequence[Value]]:
        """The values of `case` and of `start_tick`, if it has them, and of each varied key."""
        own: dict[str, Sequence[Value]] = {CASE: self.cases, START_TICK: self.start_ticks}
        return {**{key: values for key, values in own.items() if values}, **self.vary}

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))

    @property
    def settings(self) -> int:
        return math.prod(self.shape)

    @property
    def runs(self) -> int:
        return self.settings * len(self.seeds)

    def values(self, setting: int) -> dict[str, Value]:
        positions = np.unravel_index(setting, self.shape) if self.shape else ()
        return {key: values[int(at)] for (key, values), at in zip(self.axes.items(), positions, strict=True)}

    def label(self, values: Mapping[str, Value]) -> str:
        """As in "famine, mutation.rate = 0.01"."""
        return ", ".join(
            shown(value) if self.cases and key == CASE else f"{key} = {shown(value)}"
            for key, value in values.items()
        )

    def fair_order(self) -> Iterator[RunId]:
        """Seed by seed, each with its settings shuffled, so that any beginning is a fair sample."""
        for seed in self.seeds:
            for setting in random.Random(seed).sample(range(self.settings), self.settings):
                yield RunId(setting, seed)


def shown(value: Value) -> str:
    """A value as a sweep file has it."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)
