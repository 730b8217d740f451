"""A run's statistics, thinned to what a chart can show."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.world import species_of
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import gene_column
from evolarium.scene.controls import Chart
from evolarium.storage.chunked_table import Columns, joined
from evolarium.viewer.frames import plain

MOST_ROWS = 500
RECENT_ROWS = 150
_RISE_TICKS = 100
_MOST_GENES_IN_A_CHART = 8
_GENES_IN_A_PART = 6


def _rows(columns: Columns, chosen: slice) -> Columns:
    return {name: values[chosen].copy() for name, values in columns.items()}


class Series:
    """Evenly spaced rows of the whole run, and all of the latest. Its size does not grow with the run."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._whole: Columns = {}
        self._recent: Columns = {}
        self._every, self._rows_seen, self._next_tick = 1, 0, 0

    def charts(self, *, recent: bool) -> list[dict[str, Any]]:
        columns = self._columns(recent)
        return [self._plot(chart, columns) for chart in self._declared()] if columns else []

    def outline(self) -> dict[str, Any]:
        """The first chart against ticks, for the timeline."""
        columns, first = self._columns(recent=False), next(self._declared())
        lines = self._plot(first, columns)["lines"] if columns else []
        return {"ticks": plain(columns.get("tick", ())), "lines": lines}

    def _columns(self, recent: bool) -> Columns:
        for part in self._simulation.history.parts("stats", self._next_tick):
            if count := len(part.get("tick", ())):
                kept = _rows(part, slice(-self._rows_seen % self._every, None, self._every))
                self._whole = joined([self._whole, kept] if self._whole else [kept])
                while len(self._whole["tick"]) > MOST_ROWS:
                    self._whole, self._every = _rows(self._whole, slice(None, None, 2)), 2 * self._every
                both = joined([self._recent, part]) if self._recent else part
                self._recent = _rows(both, slice(-RECENT_ROWS, None))
                self._rows_seen, self._next_tick = self._rows_seen + count, int(part["tick"][-1]) + 1
        if recent or not self._recent or self._whole["tick"][-1] == self._recent["tick"][-1]:
            return self._recent if recent else self._whole
        return joined([self._whole, _rows(self._recent, slice(-1, None))])

    def _declared(self) -> Iterator[Chart]:
        world = self._simulation.world
        plurals = {name: kind.plural for name, kind in species_of(type(world)).items()}

        def by_species(title: str, suffix: str, *, running_total: bool = False) -> Chart:
            lines = {plural: name + suffix for name, plural in plurals.items()}
            return Chart(title, lines, running_total=running_total)

        # Where generations replace one another whole, their size is the dullest chart.
        population = by_species("Population", "")
        is_generational = self._simulation.generation is not None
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

    def _plot(self, chart: Chart, columns: Columns) -> dict[str, Any]:
        x_label = "tick" if self._simulation.generation is None else "generation"
        x, per = columns[x_label], _RISE_TICKS if x_label == "tick" else 1
        present = {label: column for label, column in chart.lines.items() if column in columns}
        lines = [
            {
                "label": label,
                "species": species,
                "y": plain(np.round(_rise(x, y, per) if chart.running_total else y, 4)),
            }
            for (label, column), species in zip(present.items(), self._species(present), strict=True)
            for y in [columns[column]]
        ]
        rate = (f"per {per} ticks" if x_label == "tick" else "per generation") if chart.running_total else ""
        unit = f"{chart.unit} {rate}".strip()
        return {"title": chart.title, "unit": unit, "x_label": x_label, "x": plain(x), "lines": lines}

    def _species(self, lines: dict[str, str]) -> list[str | None]:
        """The species whose colour each line takes, where that tells the lines apart."""
        names = sorted(self._simulation.world.species, key=len, reverse=True)
        owners = [
            next((name for name in names if column.startswith(name)), None) for column in lines.values()
        ]
        named = [owner for owner in owners if owner]
        return owners if len(set(named)) == len(named) else [None] * len(owners)


def _rise(x: Array, totals: Array, per: int) -> Array:
    """The rise of a running total for each `per` of x, over a stretch of at least `per`."""
    earlier = np.maximum(0, np.searchsorted(x, x - per, side="right") - 1)
    span = np.where(x > x[earlier], x - x[earlier], np.nan)
    return np.asarray(per * (totals - totals[earlier]) / span)
