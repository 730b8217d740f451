"""A sweep's page: means over seeds with their intervals, and heat maps."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import tomlkit
from scipy import stats

from evolarium.arrays import Array
from evolarium.reports.page import PALETTE, chart, label, render
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.grid import shown
from evolarium.sweeps.results import Results

_MOST_CHARTED, _MOST_HEAT_MAPS, _MOST_ROWS, _MOST_LABELLED_CELLS = 24, 3, 1000, 100
_COUNTERS = ("_births", "_deaths", "_rescues")


class Estimate(NamedTuple):
    """Means, and half the width of their 95% intervals by Student's t. NaN where there is none."""

    mean: Array
    margin: Array


def _mean(values: Array, axes: int | tuple[int, ...]) -> Array:
    present = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.sum(values, axes, where=present) / present.sum(axes)  # type: ignore[no-any-return]


def over_seeds(values: Array) -> Estimate:
    """Along the last axis, leaving NaN out."""
    mean, count = _mean(values, -1), np.isfinite(values).sum(-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        error = np.sqrt(_mean((values - mean[..., None]) ** 2, -1) / (count - 1))
    return Estimate(mean, error * stats.t.ppf(0.975, count - 1))


class _Grid:
    """Each measure as an array with an axis for each varied key, and a last one for the seeds."""

    def __init__(self, results: Results) -> None:
        self.vary = results.grid.axes
        self.keys = list(self.vary)
        shape = (*results.grid.shape, -1)
        self.ok = results.ok.reshape(shape)
        self.measures = {name: values.reshape(shape) for name, values in results.measures.items()}

    def estimate(self, measure: str, keys: Sequence[str]) -> Estimate:
        """By these keys. Each seed is first averaged over the others, so that the seed stays the unit."""
        others = tuple(axis for axis, key in enumerate(self.keys) if key not in keys)
        return over_seeds(_mean(self.measures[measure], others))

    def ticks(self, key: str) -> list[str]:
        return [label(shown(value)) for value in self.vary[key]]


def _lines(grid: _Grid, measure: str, key: str, by: str | None) -> dict[str, Any]:
    values = grid.vary[key]
    mean, margin = (np.reshape(part, (len(values), -1)) for part in grid.estimate(measure, (key, by or key)))
    is_numeric = not isinstance(values[0], bool | str)
    order = np.argsort(values) if is_numeric else np.arange(len(values))
    traces = [
        {
            "name": f"{label(by)} = {name}" if by else label(measure),
            "x": np.array(values if is_numeric else grid.ticks(key))[order],
            "y": mean[order, line],
            "error_y": {"array": np.nan_to_num(margin[order, line]), "thickness": 1.2, "width": 4},
            "mode": "lines+markers" if is_numeric else "markers",
            "marker": {"color": PALETTE[line], "size": 7},
        }
        for line, name in enumerate(grid.ticks(by) if by else [""])
    ]
    return chart(
        traces,
        key,
        measure.replace("_", " "),
        xaxis={"title": {"text": label(key)}},
        scattermode="group",
        scattergap=0.88,
    )


def _heat_map(grid: _Grid, measure: str, across: str, up: str) -> dict[str, Any]:
    means = grid.estimate(measure, (across, up)).mean.T
    trace = {
        "type": "heatmap",
        "x": grid.ticks(across),
        "y": grid.ticks(up),
        "z": means,
        "colorscale": "Viridis",
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "texttemplate": "%{z:,.4~r}" if means.size <= _MOST_LABELLED_CELLS else "",
        "hoverongaps": False,
        "xgap": 2,
        "ygap": 2,
    }
    xaxis, yaxis = (
        {"type": "category", "showgrid": False, "title": {"text": label(k)}} for k in (across, up)
    )
    return chart([trace], xaxis=xaxis, yaxis=yaxis)


def _figures(grid: _Grid, measure: str) -> list[dict[str, Any]]:
    keys = [key for key in grid.keys if len(grid.vary[key]) > 1]
    if len(keys) == 2 and len(grid.vary[keys[1]]) <= len(PALETTE):
        lines = [_lines(grid, measure, keys[0], keys[1])]
    else:
        lines = [_lines(grid, measure, key, None) for key in keys]
    pairs = itertools.islice(itertools.combinations(keys, 2), _MOST_HEAT_MAPS)
    return lines + [_heat_map(grid, measure, *pair) for pair in pairs]


def _sweep_file(description: dict[str, Any]) -> str:
    top = {key: description[key] for key in ("world", "ticks", "generations", "seeds") if key in description}
    tables = {
        "vary": dict(description["vary"]),
        "params": description["params"],
        "schedule": description["schedule"],
    }
    return tomlkit.dumps(top | {name: table for name, table in tables.items() if table})


def sweep_page(folder: SweepFolder) -> str:
    results = Results(folder)
    results.require_some()
    description, grid = results.description, _Grid(results)
    scores = [name for name in description["scores"] if name in grid.measures]
    rest = sorted(grid.measures, key=lambda name: (name.endswith(_COUNTERS), "_gene_" in name))
    clock = "tick" if "ticks" in description else "generation"
    measures = [name for name in dict.fromkeys(scores + rest) if name != clock]
    varying = [name for name in measures if len(np.unique(grid.measures[name][grid.ok])) > 1]
    estimates = [grid.estimate(name, grid.keys) for name in measures]
    cells = itertools.islice(np.ndindex(grid.ok.shape[:-1]), _MOST_ROWS)
    rows = [
        {
            "settings": [shown(values[at]) for values, at in zip(grid.vary.values(), cell, strict=True)],
            "runs": int(grid.ok[cell].sum()),
            "estimates": [
                [float(v[cell]) if np.isfinite(v[cell]) else None for v in both] for both in estimates
            ],
        }
        for cell in cells
    ]
    return render(
        "sweep.html",
        plan=description,
        keys=grid.keys,
        total=grid.ok.size,
        finished=int(results.finished.sum()),
        settings=grid.ok.size // len(description["seeds"]),
        failures=Counter(filter(None, results.texts["reason"].ravel())).most_common(),
        charted={name: figures for name in varying[:_MOST_CHARTED] if (figures := _figures(grid, name))},
        scores=scores,
        species=[name for name in measures if name + _COUNTERS[0] in measures],
        measures=measures,
        rows=rows,
        sweep_file=_sweep_file(description),
    )
