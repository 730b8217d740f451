"""Pause when: a condition on a line of a chart, checked at each new row of statistics."""

from collections import deque
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from evolarium.errors import unknown
from evolarium.runs.chart_data import rate_of
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import statistics_row
from evolarium.settings.conditions import Condition
from evolarium.viewer.payloads.charts import RECENT_ROWS, Series, running_totals, x_column


class PauseCondition(BaseModel):
    """As the page sets it, and a bookmark keeps it."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    column: str
    side: Literal["above", "below"]
    number: float

    def holds(self, value: float) -> bool:
        comparison = ">" if self.side == "above" else "<"
        return Condition(self.column, comparison, self.number).holds({self.column: value})


class ConditionWatcher:
    def __init__(self, condition: PauseCondition, simulation: Simulation, series: Series) -> None:
        names = series.line_names()
        if condition.column not in names:
            raise unknown("line of a chart", condition.column, names)
        self.condition, self._simulation = condition, simulation
        self._name, self._x = names[condition.column], x_column(simulation)
        self._total = running_totals(simulation).get(condition.column)
        self.column = self._total or condition.column
        """Of the statistics, where a rate is a running total."""
        rows = series.rows_up_to(simulation.tick)
        earlier = zip(rows[self._x], rows[self._total], strict=True) if self._total else ()
        self._totals = deque(earlier, maxlen=RECENT_ROWS)
        self._generation = simulation.generation

    def check(self) -> str | None:
        """After each stride: what has come true, if anything has."""
        simulation, world = self._simulation, self._simulation.world
        if simulation.generation is None:
            if world.tick % world.sample_every:
                return None
        elif simulation.generation == self._generation:
            return None
        self._generation = simulation.generation
        row = statistics_row(world)
        if self._total:
            self._totals.append((row[self._x], row[self._total]))
            x, totals = np.array(self._totals).T
            value = float(rate_of(x, totals, self._x)[-1])
        else:
            value = row[self.condition.column]
        if not self.condition.holds(value):
            return None
        side, number = self.condition.side, self.condition.number
        return f"“{self._name}” is {value:,.6g} at tick {world.tick:,}, which is {side} {number:,.12g}."
