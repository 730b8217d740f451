"""A run's statistics, thinned to what a chart can show."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.world import species_of
from evolarium.runs.allele_statistics import allele_charts
from evolarium.runs.chart_data import column_owners, leading_charts, rate_of, rate_unit, species_chart
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import as_columns, gene_column, statistics_row
from evolarium.scene.controls import Chart
from evolarium.storage.chunked_table import Columns, joined
from evolarium.viewer.payloads.frames import plain
from evolarium.viewer.payloads.marks import interventions_in_words, marks

MOST_ROWS = 500
RECENT_ROWS = 150
_MOST_GENES_IN_A_CHART = 8
_GENES_IN_A_PART = 6


def x_column(simulation: Simulation) -> str:
    return "tick" if simulation.generation is None else "generation"


def _rate_column(simulation: Simulation, total: str) -> str:
    return f"{total} {rate_unit(x_column(simulation))}".replace(" ", "_")


def running_totals(simulation: Simulation) -> dict[str, str]:
    """The columns that charts show as rates, by the name of the rate's column."""
    totals = (
        total for chart in _declared(simulation) if chart.running_total for total in chart.lines.values()
    )
    return {_rate_column(simulation, total): total for total in totals}


def with_rates(simulation: Simulation, columns: Columns) -> Columns:
    """Rates come from unthinned rows, so that a tick has the same rate in every span and in the CSV."""
    x = x_column(simulation)
    totals = {rate: total for rate, total in running_totals(simulation).items() if total in columns}
    return {**columns, **{rate: rate_of(columns[x], columns[total], x) for rate, total in totals.items()}}


def _declared(simulation: Simulation) -> Iterator[Chart]:
    world, world_type = simulation.world, type(simulation.world)
    plurals = {name: species.plural for name, species in species_of(world_type).items()}
    yield from leading_charts(world_type, species_chart(world_type, "Population"))
    yield from allele_charts(world)
    yield species_chart(world_type, "Births", "_births", running_total=True)
    yield species_chart(world_type, "Deaths", "_deaths", running_total=True)
    yield species_chart(world_type, "Rescues so far", "_rescues")
    for name, members in world.species.items():
        genes = members.genome.names
        size = len(genes) if 0 < len(genes) <= _MOST_GENES_IN_A_CHART else _GENES_IN_A_PART
        for first in range(0, len(genes), size):
            lines = {gene: gene_column(name, gene) for gene in genes[first : first + size]}
            part = f", {first + 1} to {first + len(lines)}" if size < len(genes) else ""
            yield Chart(f"Genes of the {plurals[name]}{part}", lines, "mean")


def _plotted(simulation: Simulation) -> Iterator[Chart]:
    """The declared charts, with rates in place of running totals."""
    for chart in _declared(simulation):
        if chart.running_total:
            lines = {label: _rate_column(simulation, total) for label, total in chart.lines.items()}
            yield Chart(chart.title, lines, f"{chart.unit} {rate_unit(x_column(simulation))}".strip())
        else:
            yield chart


def line_names(simulation: Simulation) -> dict[str, str]:
    """Each line of each chart in words, by its column."""
    return {
        column: f"{chart.title}: {label.replace('_', ' ')}"
        for chart in _plotted(simulation)
        for label, column in chart.lines.items()
    }


def _rows(columns: Columns, chosen: slice | Array) -> Columns:
    return {name: values[chosen].copy() for name, values in columns.items()}


class Series:
    """Evenly spaced rows of the whole run, and all of the latest. Its size does not grow with the run."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._whole: Columns = {}
        self._recent: Columns = {}
        self._every, self._rows_seen, self._next_tick = 1, 0, 0

    def charts(self, *, recent: bool, shown: Simulation | None = None) -> list[dict[str, Any]]:
        """Each line has its value at the moment on show. The `recent` rows end there."""
        lately = self._lately(shown or self._simulation)
        if not lately:
            return []
        columns = lately if recent else self._all()
        return [self._plot(chart, columns, lately) for chart in _plotted(self._simulation)]

    def marked_charts(self, shown: Simulation, *, recent: bool) -> dict[str, Any]:
        """The charts, with the places of the tick on show and of each intervention."""
        charts = self.charts(recent=recent, shown=shown)
        placed = [mark | {"x": self.place(mark["tick"])} for mark in self._marks()]
        return {"charts": charts, "tick": shown.tick, "x": self.place(shown.tick), "marks": placed}

    def outline(self) -> dict[str, Any]:
        """The first chart against ticks, for the timeline."""
        columns, first = self._all(), next(_plotted(self._simulation))
        lines = self._plot(first, columns, columns)["lines"] if columns else []
        return {"ticks": plain(columns.get("tick", ())), "lines": lines, "marks": self._marks()}

    def _marks(self) -> list[dict[str, Any]]:
        return marks(interventions_in_words(self._simulation))

    def place(self, tick: int) -> float:
        """Where a tick lies on the charts' axis. In a generational world, at the last one finished."""
        if self._simulation.generation is None or not self._whole:
            return tick
        known = joined([_rows(self._whole, self._whole["tick"] < self._recent["tick"][0]), self._recent])
        return int(np.interp(tick, known["tick"], known["generation"]))

    def line_names(self) -> dict[str, str]:
        self._catch_up()
        return {
            column: name for column, name in line_names(self._simulation).items() if column in self._recent
        }

    def rows_up_to(self, tick: int) -> Columns:
        """The latest recorded rows, as of a tick."""
        self._catch_up()
        if not self._recent or tick >= self._recent["tick"][-1]:
            return self._recent
        # Twice as many are read, so that the first to be kept have the rows that their rates need.
        first = int(np.searchsorted(self._whole["tick"], tick)) - 2 * RECENT_ROWS // self._every - 2
        parts = []
        for part in self._simulation.history.parts("stats", int(self._whole["tick"][max(0, first)])):
            parts.append(_rows(part, part["tick"] <= tick))
            if part["tick"][-1] >= tick:
                break
        return _rows(with_rates(self._simulation, joined(parts)), slice(-RECENT_ROWS, None))

    def _lately(self, shown: Simulation) -> Columns:
        """Ending in the world as it is, which may be between two rows, or changed since the last."""
        rows = self.rows_up_to(shown.tick)
        if shown.generation is not None or not shown.is_whole:
            return rows
        earlier = [_rows(rows, rows["tick"] < shown.tick)] if rows else []
        both = with_rates(shown, joined([*earlier, as_columns([statistics_row(shown.world)])]))
        return joined([*earlier, _rows(both, slice(-1, None))])

    def _all(self) -> Columns:
        last = _rows(self._lately(self._simulation), slice(-1, None))
        if not self._whole or not last:
            return last
        return joined([_rows(self._whole, self._whole["tick"] < last["tick"][0]), last])

    def _catch_up(self) -> None:
        for part in self._simulation.history.parts("stats", self._next_tick):
            if count := len(part.get("tick", ())):
                before = [self._recent] if self._recent else []
                new = _rows(with_rates(self._simulation, joined([*before, part])), slice(-count, None))
                kept = _rows(new, slice(-self._rows_seen % self._every, None, self._every))
                self._whole = joined([self._whole, kept] if self._whole else [kept])
                while len(self._whole["tick"]) > MOST_ROWS:
                    self._whole, self._every = _rows(self._whole, slice(None, None, 2)), 2 * self._every
                self._recent = _rows(joined([*before, new]), slice(-RECENT_ROWS, None))
                self._rows_seen, self._next_tick = self._rows_seen + count, int(part["tick"][-1]) + 1

    def _plot(self, chart: Chart, columns: Columns, lately: Columns) -> dict[str, Any]:
        x_label = x_column(self._simulation)
        present = {label: column for label, column in chart.lines.items() if column in columns}
        owners = column_owners(self._simulation.world.species, present.values())
        lines = [
            {
                "label": label,
                "species": species,
                "y": plain(np.round(columns[column], 4)),
                "now": plain(lately[column][-1]),
            }
            for (label, column), species in zip(present.items(), owners, strict=True)
        ]
        x = plain(columns[x_label])
        return {"title": chart.title, "unit": chart.unit, "x_label": x_label, "x": x, "lines": lines}
