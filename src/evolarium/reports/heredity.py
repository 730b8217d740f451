"""The charts of a run's report that come from its pedigree: genes, founders' shares and family trees."""

from typing import Any

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.shares import FounderShares
from evolarium.arrays import Array
from evolarium.engine.model.organisms import NOBODY
from evolarium.engine.random import Random
from evolarium.engine.world import species_of
from evolarium.evidence.genedrop import Descent
from evolarium.evidence.phrases import capitalised
from evolarium.plugins.registry import WorldType
from evolarium.reports.charts import Plot, on_white
from evolarium.reports.page import PALETTE, chart, label
from evolarium.runs.simulation import Simulation

TREE_LEAVES = 40
GENOMES_A_MOMENT = 30
_MOMENTS = 80
_MOST_GENES_SHOWN = 400
_MOST_GENES_NAMED = 40


def gene_plot(simulation: Simulation, lineage: Lineage) -> Plot:
    """The mean of each gene over time, as a band of colour each."""
    world_type: WorldType = type(simulation.world)
    genome, species = lineage.epoch_genomes[-1], lineage.species
    title = capitalised(species_of(world_type)[species].plural)
    ticks = np.unique(np.linspace(lineage.start_tick, simulation.tick, _MOMENTS).round().astype(np.int64))
    means = _mean_genomes(lineage, ticks, simulation.world.seed)
    shown = np.unique(np.linspace(0, genome.length - 1, _MOST_GENES_SHOWN).astype(np.int64))
    bands = {
        "type": "heatmap",
        "x": ticks,
        "y": shown,
        "z": means.T[shown] * genome.unit,
        "zmin": genome.low * genome.unit,
        "zmax": genome.high * genome.unit,
        "colorscale": [[0, "#2166ac"], [0.5, "#f7f7f7"], [1, "#b2182b"]],
        "colorbar": {"thickness": 10, "outlinewidth": 0, "title": {"text": "Mean"}},
        "hovertemplate": "tick %{x}, gene %{y}: %{z}<extra></extra>",
    }
    y_axis: dict[str, Any] = {"autorange": "reversed", "zeroline": False, "showgrid": False}
    is_named = genome.length == len(genome.names) <= _MOST_GENES_NAMED
    if is_named:
        y_axis |= {"tickvals": shown, "ticktext": [label(name.replace("_", " ")) for name in genome.names]}
    figure = chart([bands], "tick", "" if is_named else "gene", yaxis=y_axis, xaxis={"zeroline": False})
    return Plot(title, figure, 80 + 15 * genome.length if is_named else 320)


def _mean_genomes(lineage: Lineage, ticks: Array, seed: int) -> Array:
    """(ticks, genes), from a random few of those alive at each tick. NaN while there are none."""
    samples = []
    for tick in ticks:
        alive = lineage.id[(lineage.tick <= tick) & ((lineage.died == NOBODY) | (lineage.died > tick))]
        samples.append(alive[Random(seed).order("gene history", alive)[:GENOMES_A_MOMENT]])
    genomes = Descent(lineage, np.concatenate(samples), seed).real()
    parts = np.split(genomes, np.cumsum([len(sample) for sample in samples])[:-1])
    return np.array([part.mean(axis=0) if len(part) else np.full(genomes.shape[1], np.nan) for part in parts])


def shares_plot(title: str, found: FounderShares) -> Plot:
    """A Muller plot of the founders' lines."""
    bands = [
        *zip((f"no. {founder}" for founder in found.founders), found.shares, PALETTE, strict=False),
        ("all others", 1 - found.shares.sum(axis=0), "#dfe3ea"),
    ]
    traces = [
        {
            "x": found.ticks,
            "y": np.nan_to_num(share),
            "name": name,
            "stackgroup": "founders",
            "mode": "lines",
            "fillcolor": colour,
            "line": {"width": 0.5, "color": "#ffffff"},
        }
        for name, share, colour in bands
    ]
    y_axis = {"range": [0, 1], "tickformat": ".0%"}
    return Plot(title, chart(traces, "tick", "share of the genes", yaxis=y_axis, showlegend=False), 280)


def tree_plot(title: str, lineage: Lineage, living: Array, now: int, colour: str) -> Plot:
    """The lines that lead to a few of the living, in a species with one parent each."""
    leaves = living[Random(0).order("family tree", living)[:TREE_LEAVES]]
    tree = lineage.ancestors(lineage.rows_of(leaves))
    xs, ys = _branches(tree.parent.tolist(), tree.tick.tolist(), tree.rows_of(leaves).tolist(), now)
    trace = {"x": xs, "y": ys, "mode": "lines", "line": {"color": on_white(colour), "width": 1.3}}
    x_axis = {"range": [lineage.start_tick, max(now, lineage.start_tick + 1)], "zeroline": False}
    return Plot(title, chart([trace], "tick", xaxis=x_axis, yaxis={"visible": False}, hovermode=False), 280)


def _branches(
    parents: list[int], born: list[int], leaves: list[int], now: int
) -> tuple[list[Any], list[Any]]:
    """Points of a line for each leaf, back to where it parts from the line before it. None lifts the pen."""

    def line_of(row: int) -> list[int]:
        rows = [row]
        while parents[rows[-1]] != NOBODY:
            rows.append(parents[rows[-1]])
        return rows[::-1]

    # A line that goes on through a later child, or through the parent itself, is drawn first.
    lines = sorted(([*line_of(leaf), len(parents)] for leaf in leaves), reverse=True)
    heights: dict[int, int] = {}
    xs: list[Any] = []
    ys: list[Any] = []
    for height, (*line, _) in enumerate(lines):
        own = [row for row in line if row not in heights]
        heights |= dict.fromkeys(own, height)
        xs += [born[own[0]], born[own[0]], now, None]
        ys += [heights.get(parents[own[0]], height), height, height, None]
    return xs, ys
