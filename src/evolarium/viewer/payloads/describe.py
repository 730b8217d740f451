"""A run, its parameters and an individual."""

import math
from itertools import cycle
from typing import Any

import numpy as np

from evolarium.arenas.signals import is_controllable
from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.engine.model.organisms import NOBODY
from evolarium.engine.model.params import Params, parameters
from evolarium.engine.world import World, default_switches, species_of, title_of
from evolarium.envs.game import playable_assays
from evolarium.genetics.diploid import diploid_part
from evolarium.kinds.accounts import classified
from evolarium.runs.simulation import Simulation
from evolarium.scene.layers import Sprites
from evolarium.scene.panels import Panel, Table
from evolarium.viewer.payloads.frames import plain

_SAFE_COLOURS = ("#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#f0e442", "#d55e00")
"""Okabe and Ito's."""
_MOST_YOUNG = 24
_MOST_GENES = 340
_MOST_NAMED_GENES = 12
_MOST_LOCI = 24


def describe_run(simulation: Simulation) -> dict[str, Any]:
    world = simulation.world
    safe = _safe_colours(world)
    return {
        "world": world.name,
        "title": title_of(type(world)),
        "description": world.description,
        "seed": simulation.seed,
        "has_food": type(world).drop_food is not World.drop_food,
        "has_assays": any(assay.headline for assay in world.assays),
        "species": [
            {
                "name": name,
                "plural": kind.plural,
                "colour": kind.colour,
                "safe_colour": safe[name],
                "genes": list(world.species[name].genome.names),
            }
            for name, kind in species_of(type(world)).items()
        ],
        "classified": [
            {"species": members.name, "census_every": members.census_every} for members in classified(world)
        ],
        "challenges": challenges_of(world),
        "keys": plain(world.keys),
    }


def challenges_of(world: World[Any]) -> list[dict[str, str | None]]:
    world_type = type(world)
    return [
        {"species": species, "assay": assay}
        for species in world.species
        if is_controllable(world_type, world.params, species)
        for assay in [one.name for one in playable_assays(world_type, species)] or [None]  # type: ignore[list-item]
    ]


def _safe_colours(world: World[Any]) -> dict[str, str]:
    """A species drawn in its own colour takes that layer's safe one, so that charts match the world."""
    drawn = {
        layer.colour: layer.safe_colour
        for layer in world.scene(default_switches(type(world))).layers
        if isinstance(layer, Sprites) and isinstance(layer.colour, str) and not layer.glow
    }
    kinds = zip(species_of(type(world)).items(), cycle(_SAFE_COLOURS))
    return {name: drawn.get(kind.colour) or spare for (name, kind), spare in kinds}


def describe_parameters(params: Params, defaults: Params) -> list[dict[str, Any]]:
    return [
        plain({**parameter._asdict(), "kind": parameter.kind.__name__, "default": default.value})
        for parameter, default in zip(parameters(params), parameters(defaults), strict=True)
    ]


def describe_individual(world: World[Any], identity: int) -> dict[str, Any] | None:
    """None for one that is not alive."""
    if (found := world.find(identity)) is None:
        return None
    members, row = found
    parents = dict.fromkeys(int(column[row]) for column in (members.parent, members.other_parent))
    energy = getattr(members, "energy", None)
    genome, genes = members.genome, members.inherited([row])[0]
    sample = genes[:: math.ceil(len(genes) / _MOST_GENES) or 1] / (max(-genome.low, genome.high) or 1)
    names = genome.names if len(genome.names) <= _MOST_NAMED_GENES else ()
    panels = [*world.inspect(members, row), *_alleles(genome, genes)]
    return {
        "id": identity,
        "species": members.name,
        "age": world.tick - int(members.born[row]),
        "energy": plain(energy[row]) if isinstance(energy, np.ndarray) and energy.ndim == 1 else None,
        "generation": int(members.generation[row]),
        "young": int(members.young[row]),
        "parents": [
            {"id": parent, "alive": members.row_of(parent) is not None}
            for parent in parents
            if parent != NOBODY
        ],
        "panels": [describe_panel(panel) for panel in panels],
        "genes": plain(sample.round(2)),
        "gene_count": _gene_count(genome),
        "named_genes": plain(zip(names, genes * genome.unit, strict=False)),
    }


def _gene_count(genome: Genome) -> int:
    """A diploid locus is one gene, though the genome holds both of its alleles, and their traits."""
    if not (part := diploid_part(genome)):
        return genome.length
    return genome.length - part.genome.length + len(part.genome.loci)


def _alleles(genome: Genome, genes: Array) -> list[Table]:
    """Both alleles at each locus of a diploid genome. They are text, since a table tints its numbers."""
    if not (part := diploid_part(genome)):
        return []
    loci = part.genome.loci
    rows = [
        [
            locus.name.replace("_", " "),
            *(locus.alleles[int(one)] if locus.alleles else f"{one:.3g}" for one in pair),
        ]
        for locus, pair in zip(loci[:_MOST_LOCI], part.alleles(genes).T, strict=False)
    ]
    title = "Alleles" if len(rows) == len(loci) else f"Alleles at the first {len(rows)} of {len(loci):,} loci"
    return [Table(title, ("Locus", "One", "The other"), rows)]


def describe_line(world: World[Any], identity: int) -> dict[str, Any]:
    """What can be said of anyone, alive or not: whether it has been born, and its newest living young."""
    young = np.concatenate(
        [
            kind.id[(kind.parent == identity) | (kind.other_parent == identity)]
            for kind in world.species.values()
        ]
    )
    newest = np.sort(young)[-_MOST_YOUNG:].tolist()
    return {"is_born": identity < world.next_id, "living_young": newest, "living_young_count": len(young)}


def describe_panel(panel: Panel) -> dict[str, Any]:
    """Tables of labels go as pairs, because a JavaScript object would put labels like "1" first."""
    described = plain(panel)
    return {
        name: list(value.items()) if isinstance(value, dict) else value for name, value in described.items()
    }
