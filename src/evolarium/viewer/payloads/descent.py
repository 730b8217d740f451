"""Ancestors, designs and distributions, as `static/descent/types.d.ts` declares them."""

from typing import Any

import numpy as np

from evolarium.arenas.arena import Arena
from evolarium.arrays import Array
from evolarium.engine.model.organisms import Organisms
from evolarium.runs.distributions import Distribution
from evolarium.scene.panels import Circuit, Wiring
from evolarium.tracing import document
from evolarium.tracing.choice import named_genes, role_of
from evolarium.tracing.histograms import humps_svg, map_svg
from evolarium.tracing.picture import line_picture, portraits_of
from evolarium.tracing.portraits import panels, portraits, staged
from evolarium.tracing.trace import Findings, Subject
from evolarium.viewer.payloads.describe import describe_panel
from evolarium.viewer.payloads.frames import plain

_MOST_PORTRAITS = 160
_USUAL_WIDTH = 1000


def describe_ancestors(subject: Subject, safe: bool) -> dict[str, Any]:
    """In a long line, only some have a portrait. The others' come with `describe_ancestor`."""
    count = len(subject.line.ancestors)
    places = list(range(count))
    if count > _MOST_PORTRAITS:
        x = line_picture(subject, None, _USUAL_WIDTH).x
        places = np.unique(
            np.searchsorted(x, np.linspace(x[0], x[-1], _MOST_PORTRAITS)).clip(max=count - 1)
        ).tolist()
    drawn = dict(zip(places, portraits_of(subject, places), strict=True))
    reach = max(portrait.reach for portrait in drawn.values())
    ancestors = [document.ancestor(subject, place, None) for place in range(count)]
    for place, ancestor in enumerate(ancestors):
        del ancestor["genome"], ancestor["score"]
        ancestor["genes"] = list(ancestor["genes"].items())
        ancestor["portrait"] = drawn[place].picture(reach, safe) if place in drawn else None
    world_type, species = subject.arena.world_type, subject.line.species
    return {
        "id": ancestors[-1]["id"],
        "species": species,
        "who": subject.who,
        "reaches_founder": subject.line.cut_short is None,
        "assay": subject.assay and subject.assay.name,
        "assays": [assay.name for assay in world_type.assays if assay.species == species],
        "reach": reach,
        "ancestors": ancestors,
    }


def describe_ancestor(subject: Subject, place: int, reach: float, safe: bool) -> dict[str, Any]:
    """Of the inspector's panels, only a brain's wiring is true of the ancestor itself."""
    shown = panels(subject.arena, subject.line.species, subject.line.ancestors[place].genes)
    return {
        "portrait": portraits_of(subject, [place])[0].picture(reach, safe),
        "panels": [describe_panel(panel) for panel in shown if isinstance(panel, Wiring | Circuit)],
    }


def describe_findings(subject: Subject, findings: Findings) -> dict[str, Any]:
    return {
        "title": subject.assay and document.assay_title(subject, findings, subject.assay),
        "conclusion": document.conclusion(subject, findings),
        "steps": document.steps(subject, findings),
        "notes": document.notes(subject, findings),
    }


def describe_specimen(members: Organisms, identity: int, genes: Array) -> dict[str, Any]:
    """A genome to start a design from."""
    genome, named = members.genome, named_genes(members.genome, genes)
    lows, highs = (ends * genome.unit for ends in genome.gene_ranges())
    ranges = zip(named.items(), lows, highs, strict=False)
    return {
        "id": identity,
        "species": members.name,
        "genome": genes.tolist(),
        "genes": [
            plain({"name": name, "value": value, "low": low, "high": high})
            for (name, value), low, high in ranges
        ],
    }


def describe_design(
    arena: Arena, species: str, original: Array, designed: Array, safe: bool
) -> dict[str, Any]:
    """Both portraits are on one scale, with room for the design to grow."""
    both = np.stack([original, designed])
    drawn, members = portraits(arena, species, both), staged(arena, species, both)[0].members(species)
    reach = max(1.25 * drawn[0].reach, drawn[1].reach)
    return {
        "portraits": [portrait.picture(reach, safe) for portrait in drawn],
        "roles": [role_of(members, genes).name for genes in both],
        "genes": list(named_genes(members.genome, designed).items()),
    }


def describe_distribution(spreads: list[Distribution], gene: str | None, width: int) -> dict[str, Any]:
    """By default, of the gene in which the living differ most."""
    named = [spread for spread in spreads if spread.gene == gene]
    spread = named[0] if named else max(spreads, key=_variance)
    return {"gene": spread.gene, "humps": humps_svg(spread, width), "map": map_svg(spread, width)}


def _variance(spread: Distribution) -> float:
    counts, places = spread.counts[-1], np.linspace(0, 1, spread.counts.shape[1])
    shares = counts / max(1, counts.sum())
    offsets = places - (shares * places).sum()
    return float((shares * offsets * offsets).sum())
