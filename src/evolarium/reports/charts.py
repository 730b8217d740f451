"""The charts of a run's report: its statistics, and each verdict's scores."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.world import World, species_of
from evolarium.evidence.phrases import capitalised, figure
from evolarium.evidence.results import TestResult
from evolarium.plugins.registry import WorldType
from evolarium.reports.page import GREY, INK, PALETTE, chart, label, wrapped_label
from evolarium.runs.allele_statistics import allele_charts, allele_statistics
from evolarium.runs.chart_data import column_owners, leading_charts, rate_of, rate_unit, species_chart
from evolarium.runs.statistics import gene_column
from evolarium.scene.controls import Chart
from evolarium.storage.chunked_table import Columns

REAL, FOUNDERS, YARDSTICK, KNOCKED_OUT = "#00805c", "#e69f00", "#56b4e9", "#9bd3c0"
_BESIDE_SPECIES = (INK, "#7a5fc0", "#cc79a7", GREY)
_MOST_POINTS = 1000
_BAR_NAME_LETTERS = 20


class Plot(NamedTuple):
    title: str
    figure: dict[str, Any]
    height: int = 260


def history_plots(world: World[Any], stats: Columns) -> Iterator[Plot]:
    """Populations, the world's own charts, and each measure that those leave out."""
    world_type = type(world)
    species = species_of(world_type)
    charts = leading_charts(world_type, species_chart(world_type, "Population", unit="individuals"))
    charts += allele_charts(world)
    if world_type.default_generations is None:
        charts.insert(1, species_chart(world_type, "Births", "_births", running_total=True))
    rescues = {declared.plural: f"{name}_rescues" for name, declared in species.items()}
    if rescued := {plural: column for plural, column in rescues.items() if stats[column].any()}:
        charts.append(Chart("Rescues so far", rescued))
    if not world_type.charts:
        usual = {f"{name}{end}" for name in species for end in ("", "_births", "_deaths", "_rescues")}
        usual |= {column for members in world.species.values() for column in allele_statistics(members)}
        own = [name for name in stats if name not in {"tick", "generation", *usual} and "_gene_" not in name]
        charts += [Chart(capitalised(name.replace("_", " ")), {name: name}) for name in own]
    return (line_plot(world_type, one, stats) for one in charts if stats.keys() & one.lines.values())


def gene_plots(world_type: WorldType, species: str, genes: Sequence[str], stats: Columns) -> Iterator[Plot]:
    """A small chart of each gene's mean, since genes differ in their units and ranges."""
    for gene in genes:
        if (column := gene_column(species, gene)) in stats:
            declared = Chart(capitalised(gene.replace("_", " ")), {gene: column}, "mean")
            yield line_plot(world_type, declared, stats, from_zero=False)._replace(height=180)


def line_plot(world_type: WorldType, declared: Chart, stats: Columns, *, from_zero: bool = True) -> Plot:
    x_name = "generation" if "generation" in stats else "tick"
    x = stats[x_name]
    shown = np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS).astype(np.int64))
    lines = {name: column for name, column in declared.lines.items() if column in stats}
    species = species_of(world_type)
    owners = column_owners(species, lines.values())
    spare = cycle(_BESIDE_SPECIES if any(owners) else PALETTE)
    traces = [
        {
            "x": x[shown],
            "y": (rate_of(x, stats[column], x_name) if declared.running_total else stats[column])[shown],
            "name": label(name.replace("_", " ")),
            "mode": "lines" if len(x) > 2 else "lines+markers",
            "line": {"color": on_white(species[owner].colour) if owner else next(spare), "width": 1.8},
        }
        for (name, column), owner in zip(lines.items(), owners, strict=True)
    ]
    rate = rate_unit(x_name) if declared.running_total else ""
    layout: dict[str, Any] = {
        "hovermode": "x unified",
        "yaxis": {"rangemode": "tozero" if from_zero else "normal"},
    }
    return Plot(declared.title, chart(traces, x_name, f"{declared.unit} {rate}".strip(), **layout))


def on_white(colour: str) -> str:
    """A colour chosen for a dark scene, darkened as far as a white page needs."""
    channels = np.array(list(bytes.fromhex(colour.removeprefix("#"))[:3]), float)
    lightness = float(channels @ [0.3, 0.59, 0.11])
    return "#" + bytes((channels * min(1, 150 / max(1, lightness))).astype(np.uint8)).hex()


def chance_plot(test: TestResult) -> Plot:
    """The real score against the scores of all the drops."""
    drops, real = np.array(test["by_run"][0]["drops"]), test["by_run"][0]["evolved"]
    counts, edges = np.histogram(drops, _bin_edges(drops, real))
    bars = {
        "type": "bar",
        "x": (edges[:-1] + edges[1:]) / 2,
        "y": counts,
        "width": np.diff(edges) * 0.9,
        "marker": {"color": GREY},
        "name": "chance inheritance",
    }
    mark = {
        "x": [real, real],
        "y": [0, 1.05 * counts.max()],
        "mode": "lines",
        "line": {"color": REAL, "width": 3},
        "name": f"this run: {figure(real)}",
        "hoverinfo": "name",
    }
    margin = (edges[-1] - edges[0]) / 20
    x_axis = {"range": [edges[0] - margin, edges[-1] + margin], "zeroline": False}
    return Plot("Against chance", chart([bars, mark], test["unit"], "tries", xaxis=x_axis))


def _bin_edges(drops: Array, real: float) -> Array:
    low, high = min(drops.min(), real), max(drops.max(), real)
    return np.linspace(low, high, 41) if high > low else low + np.linspace(-0.5, 0.5, 42)


def yardstick_plot(title: str, unit: str, scores: Mapping[str, Any], founders_name: str) -> Plot:
    """`scores` has a test's `evolved`, `founders`, `yardsticks`, `knockouts` and perhaps the rest of it."""
    # Two bars are one sample in one arena, and can differ by luck.
    notes = {
        (one["type"], one["name"]): " (no difference shown)"
        for one in scores.get("comparisons", ())
        if one["verdict"] == "not shown"
    }
    bars: Sequence[tuple[str, float | None, str]] = [
        ("this run", scores["evolved"], REAL),
        *(
            (f"… with {name}" + notes.get(("knockout", name), ""), value, KNOCKED_OUT)
            for name, value in scores["knockouts"].items()
        ),
        *([("chance inheritance", scores["neutral"], GREY)] if "neutral" in scores else []),
        (founders_name, scores["founders"], FOUNDERS),
        *(
            (name + notes.get(("yardstick", name), ""), value, YARDSTICK)
            for name, value in scores["yardsticks"].items()
        ),
    ]
    names, values, colours = zip(*bars, strict=True)
    known = [0.0, *(value for value in values if value is not None and np.isfinite(value))]
    room = 0.3 * (max(known) - min(known)) or 1
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "marker": {"color": colours},
        "hoverinfo": "skip",
    }
    # To the right of each bar, where the figure of a negative one cannot run into its name.
    figures = {
        "x": [value if value is not None and value > 0 else 0 for value in values],
        "y": list(range(len(names))),
        "mode": "text",
        "text": [" " + figure(value, scores["evolved"]) for value in values],
        "textposition": "middle right",
        "textfont": {"color": INK},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    labels = [wrapped_label(name, _BAR_NAME_LETTERS) for name in names]
    x_axis = {"range": [min(known), max(known) + room]}
    y_axis = {"tickvals": figures["y"], "ticktext": labels, "ticklabelstandoff": 6}
    y_axis |= {"range": [len(names) - 0.5, -0.5], "showgrid": False, "zeroline": False}
    drawn = chart([trace, figures], unit, xaxis=x_axis, yaxis=y_axis, bargap=0.35, showlegend=False)
    label_lines = max(2, 1 + max(text.count("<br>") for text in labels))
    title_lines = 1 + drawn["layout"]["xaxis"]["title"]["text"].count("<br>")
    return Plot(title, drawn, 55 + 16 * title_lines + 17 * label_lines * len(names))
