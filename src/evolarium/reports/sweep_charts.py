"""Charts of where a sweep's runs ended: means over seeds with their intervals, heat maps, and pairs."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from evolarium.arrays import Array
from evolarium.reports.page import GREY, INK, PALETTE, chart, label
from evolarium.sweeps.grid import START_TICK, Grid, shown
from evolarium.sweeps.results import Results

_MOST_HEAT_MAPS, _MOST_LABELLED_CELLS, _MOST_PAIRS = 3, 100, 100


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


class Cube:
    """Each measure as an array with an axis for each varied key, and a last one for the seeds."""

    def __init__(self, results: Results) -> None:
        self.vary = results.grid.axes
        self.keys = list(self.vary)
        shape = (*results.grid.shape, -1)
        self.measures = {name: values.reshape(shape) for name, values in results.measures.items()}

    def estimate(self, measure: str, keys: Sequence[str]) -> Estimate:
        """By these keys. Each seed is first averaged over the others, so that the seed stays the unit."""
        others = tuple(axis for axis, key in enumerate(self.keys) if key not in keys)
        return over_seeds(_mean(self.measures[measure], others))

    def ticks(self, key: str) -> list[str]:
        return [label(shown(value)) for value in self.vary[key]]


def _lines(cube: Cube, measure: str, key: str, by: str | None) -> dict[str, Any]:
    values = cube.vary[key]
    mean, margin = (np.reshape(part, (len(values), -1)) for part in cube.estimate(measure, (key, by or key)))
    is_numeric = not isinstance(values[0], bool | str)
    order = np.argsort(values) if is_numeric else np.arange(len(values))
    traces = [
        {
            "name": f"{label(by)} = {name}" if by else label(measure),
            "x": np.array(values if is_numeric else cube.ticks(key))[order],
            "y": mean[order, line],
            "error_y": {"array": np.nan_to_num(margin[order, line]), "thickness": 1.2, "width": 4},
            "mode": "lines+markers" if is_numeric else "markers",
            "marker": {"color": PALETTE[line], "size": 7},
        }
        for line, name in enumerate(cube.ticks(by) if by else [""])
    ]
    xaxis = {"title": {"text": label(key)}, "zeroline": False} | ({} if is_numeric else {"type": "category"})
    return chart(
        traces,
        key,
        f"{measure.replace('_', ' ')} at the end",
        xaxis=xaxis,
        **({} if is_numeric else {"scattermode": "group", "scattergap": 0.88}),
    )


def _heat_map(cube: Cube, measure: str, across: str, up: str) -> dict[str, Any]:
    means = cube.estimate(measure, (across, up)).mean.T
    trace = {
        "type": "heatmap",
        "x": cube.ticks(across),
        "y": cube.ticks(up),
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


def end_charts(cube: Cube, measure: str) -> list[dict[str, Any]]:
    keys = [key for key in cube.keys if len(cube.vary[key]) > 1]
    if len(keys) == 2 and len(cube.vary[keys[1]]) <= len(PALETTE):
        lines = [_lines(cube, measure, keys[0], keys[1])]
    else:
        lines = [_lines(cube, measure, key, None) for key in keys]
    pairs = itertools.islice(itertools.combinations(keys, 2), _MOST_HEAT_MAPS)
    return lines + [_heat_map(cube, measure, *pair) for pair in pairs]


def pairs_chart(key: str, comparisons: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One measure's comparisons, with a line for each seed across the values of `key`."""
    places: dict[Any, int] = {}
    by_seed: dict[int, dict[int, float]] = {}
    for one in comparisons:
        for side in "ab":
            place = places.setdefault(one[side], len(places))
            for pair in one["by_seed"][:_MOST_PAIRS]:
                by_seed.setdefault(pair["seed"], {})[place] = pair[side]
    traces = [
        {
            "name": f"seed {seed}",
            "x": sorted(values),
            "y": [values[place] for place in sorted(values)],
            "mode": "lines+markers",
            "line": {"color": GREY, "width": 1},
            "marker": {"color": INK, "size": 6},
        }
        for seed, values in by_seed.items()
    ]
    xaxis = {
        "title": {"text": label(key)},
        "tickvals": list(places.values()),
        "ticktext": [label(shown(level)) for level in places],
        "range": [-0.4, len(places) - 0.6],
        "zeroline": False,
    }
    return chart(traces, y=comparisons[0]["measure"].replace("_", " "), xaxis=xaxis, showlegend=False)


def shares_chart(grid: Grid, shares: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The share of replays by starting tick, with a line for each combination of the other keys."""
    lines: dict[str, list[Mapping[str, Any]]] = {}
    for share in shares:
        others = {key: value for key, value in share["setting"].items() if key != START_TICK}
        lines.setdefault(grid.label(others), []).append(share)
    traces = [
        {
            "name": label(name),
            "x": [one[START_TICK] for one in line],
            "y": [one["share"] for one in line],
            "error_y": {
                "array": [one["interval"][1] - one["share"] for one in line],
                "arrayminus": [one["share"] - one["interval"][0] for one in line],
                "thickness": 1.2,
                "width": 4,
            },
            "mode": "lines+markers",
            "marker": {"color": colour, "size": 7},
        }
        for (name, line), colour in zip(lines.items(), PALETTE, strict=False)
    ]
    yaxis = {"range": [-0.03, 1.03], "tickformat": ".0%"}
    return chart(traces, "starting tick", "share of the replays", yaxis=yaxis, showlegend=len(lines) > 1)
