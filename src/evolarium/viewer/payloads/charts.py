"""A run's statistics, thinned to what a chart can show."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.world import species_of
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import as_columns, gene_column, statistics_row
from evolarium.scene.controls import Chart
from evolarium.storage.chunked_table import Columns, joined
from evolarium.viewer.payloads.frames import plain

MOST_ROWS = 500
RECENT_ROWS = 150
_RATE_TICKS = 100
_MOST_GENES_IN_A_CHART = 8
_GENES_IN_A_PART = 6


def x_column(simulation: Simulation) -> str:
    return "tick" if simulation.generation is None else "generation"


def _rate_unit(simulation: Simulation) -> str:
    return f"per {_RATE_TICKS} ticks" if simulation.generation is None else "per generation"


def _rate_column(simulation: Simulation, total: str) -> str:
    return f"{total} {_rate_unit(simulation)}".replace(" ", "_")


def rate_of(x: Array, totals: Array, x_name: str) -> Array:
    """The rise of a running total in 100 ticks or a generation, over a stretch at least that long."""
    per = _RATE_TICKS if x_name == "tick" else 1
    earlier = np.maximum(0, np.searchsorted(x, x - per, side="right") - 1)
    span = np.where(x > x[earlier], x - x[earlier], np.nan)
    return np.asarray(per * (totals - totals[earlier]) / span)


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
    world = simulation.world
    plurals = {name: kind.plural for name, kind in species_of(type(world)).items()}

    def by_species(title: str, suffix: str, *, running_total: bool = False) -> Chart:
        lines = {plural: name + suffix for name, plural in plurals.items()}
        return Chart(title, lines, running_total=running_total)

    # Where generations replace one another whole, their size is the dullest chart.
    population = by_species("Population", "")
    is_generational = simulation.generation is not None
    yield from (*world.charts, population) if is_generational else (population, *world.charts)
    yield by_species("Births", "_births", running_total=True)
    yield by_species("Deaths", "_deaths", running_total=True)
    yield by_species("Rescues so far", "_rescues")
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
            yield Chart(chart.title, lines, f"{chart.unit} {_rate_unit(simulation)}".strip())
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

    def outline(self) -> dict[str, Any]:
        """The first chart against ticks, for the timeline."""
        columns, first = self._all(), next(_plotted(self._simulation))
        lines = self._plot(first, columns, columns)["lines"] if columns else []
        return {"ticks": plain(columns.get("tick", ())), "lines": lines}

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
        lines = [
            {
                "label": label,
                "species": species,
                "y": plain(np.round(columns[column], 4)),
                "now": plain(lately[column][-1]),
            }
            for (label, column), species in zip(present.items(), self._species(present), strict=True)
        ]
        x = plain(columns[x_label])
        return {"title": chart.title, "unit": chart.unit, "x_label": x_label, "x": x, "lines": lines}

    def _species(self, lines: dict[str, str]) -> list[str | None]:
        """The species whose colour each line takes, where that tells the lines apart."""
        names = sorted(self._simulation.world.species, key=len, reverse=True)
        owners = [
            next((name for name in names if column.startswith(name)), None) for column in lines.values()
        ]
        named = [owner for owner in owners if owner]
        return owners if len(set(named)) == len(named) else [None] * len(owners)
