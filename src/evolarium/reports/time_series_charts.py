"""Charts of a sweep's time series: a mean over seeds for each setting, in a band."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from evolarium.arrays import Array
from evolarium.reports.charts import Plot
from evolarium.reports.page import PALETTE, chart, label
from evolarium.sweeps.grid import RunId
from evolarium.sweeps.results import Results

_MOST_POINTS, _MOST_PANELS = 150, 4


class Band(NamedTuple):
    """One statistic of one setting, with half the width of its 95% interval."""

    x: Array
    mean: Array
    margin: Array
    is_complete: Array
    """Where every run has a value."""


def bands_of(results: Results, runs: Sequence[RunId], clock: str) -> dict[str, Band]:
    """Holds one run at a time. The longest has the sparsest rows, and the others have those too."""
    longest = results.data(max(runs, key=lambda run: results.measures[clock][results.place(run)])).stats
    times, names = np.unique(longest[clock]), list(longest)
    x = np.union1d(times[:: len(times) // _MOST_POINTS + 1], times[-1:])
    count, mean, squares = np.zeros((3, len(names), len(x)))
    for run in runs:
        series = results.data(run).stats
        rows = np.searchsorted(series[clock], x).clip(max=len(series[clock]) - 1)
        values = np.array([series[name][rows] if name in series else x * np.nan for name in names], float)
        present = np.isfinite(values) & (series[clock][rows] == x)
        count += present
        step = np.where(present, values, mean) - mean
        mean += step / np.maximum(count, 1)
        squares += step * (np.where(present, values, mean) - mean)
    with np.errstate(invalid="ignore", divide="ignore"):
        margin = np.sqrt(squares / (count - 1) / count) * stats.t.ppf(0.975, count - 1)
    mean[count == 0] = np.nan
    return {name: Band(x, mean[row], margin[row], count[row] == len(runs)) for row, name in enumerate(names)}


def _spread(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


class TimeSeriesCharts:
    """All settings in one chart if the colours suffice. Otherwise the first key gets the colours."""

    def __init__(self, results: Results) -> None:
        grid = results.grid
        self._clock = "generation" if "generation" in results.statistics else "tick"
        keys = [key for key, values in grid.axes.items() if len(values) > 1]
        coloured = keys if grid.settings <= len(PALETTE) else keys[:1]
        lines = grid.settings if coloured == keys else len(grid.axes[keys[0]])
        numbers = np.arange(grid.settings).reshape(lines, -1)
        chosen = numbers[np.ix_(_spread(lines, len(PALETTE)), _spread(numbers.shape[1], _MOST_PANELS))]
        self._panels: dict[str, list[tuple[str, str, dict[str, Band]]]] = {}
        for (line, _), setting in np.ndenumerate(chosen):
            values = grid.values(setting)
            name = grid.label({key: values[key] for key in coloured})
            panel = grid.label({key: values[key] for key in keys if key not in coloured})
            seeds = np.compress(results.has_data[setting], grid.seeds).tolist()
            if runs := [RunId(int(setting), seed) for seed in seeds]:
                bands = bands_of(results, runs, self._clock)
                self._panels.setdefault(panel, []).append((name, PALETTE[line], bands))
        self.note = ""
        if older := int(np.sum(results.ok & ~results.has_data)):
            self.note += f"An older Evolarium made {older:,} of the runs, and kept no time course of them. "
        if chosen.size < grid.settings:
            self.note += (
                f"Charts over time show {chosen.size} of the {grid.settings:,} settings, evenly spread. "
                "`evolarium export SWEEP stats` gives them all."
            )

    def of(self, name: str) -> list[Plot]:
        """No chart for a statistic that never changes. Charts of one statistic share their scale."""
        bands = [found[name] for lines in self._panels.values() for _, _, found in lines if name in found]
        means = np.concatenate([[], *(band.mean for band in bands)])
        if name == self._clock or len(np.unique(means[np.isfinite(means)])) < 2:
            return []
        margins = np.nan_to_num(np.concatenate([band.margin for band in bands]))
        low, high = np.nanmin(means - margins), np.nanmax(means + margins)
        yaxis = {"range": [low - (high - low) / 25, high + (high - low) / 25]}
        plots = []
        for panel, lines in self._panels.items():
            shown = [(text, colour, found[name]) for text, colour, found in lines if name in found]
            traces = [_band(*line) for line in shown] + [trace for line in shown for trace in _means(*line)]
            figure = chart(traces, self._clock, name.replace("_", " "), yaxis=yaxis, hovermode="x unified")
            plots.append(Plot("Over time" + (f", with {panel}" if panel else ""), figure))
        return plots


def _band(name: str, colour: str, band: Band) -> Mapping[str, Any]:
    """An outline for each stretch that has an interval, with gaps between them."""
    known = np.flatnonzero(np.isfinite(band.margin))
    x, y = [], []
    for rows in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
        x += [*band.x[rows], *band.x[rows][::-1], None]
        y += [*(band.mean + band.margin)[rows], *(band.mean - band.margin)[rows][::-1], None]
    style = {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "mode": "lines", "line": {"width": 0}}
    return {"x": x, "y": y, "legendgroup": label(name), "showlegend": False, "hoverinfo": "skip"} | style


def _means(name: str, colour: str, band: Band) -> list[Mapping[str, Any]]:
    line = {"x": band.x, "name": label(name), "legendgroup": label(name), "mode": "lines"}
    solid = {"line": {"color": colour, "width": 1.8}, "showlegend": bool(name)}
    if band.is_complete.all():
        return [line | solid | {"y": band.mean}]
    dotted = {"y": band.mean, "line": {"color": colour, "width": 1.4, "dash": "dot"}, "showlegend": False}
    complete = {"y": np.where(band.is_complete, band.mean, np.nan), "hoverinfo": "skip"}
    return [line | dotted, line | solid | complete]
