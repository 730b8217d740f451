"""Gene files: one species' genomes as JSON."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evolarium.engine.arrays import Array
from evolarium.engine.errors import InputError, shorten, unknown
from evolarium.engine.genome import checked_genomes
from evolarium.engine.params import Params
from evolarium.engine.registry import WorldType
from evolarium.engine.world import species_of
from evolarium.runs.files import about, parse_json, read_text

FORMAT, VERSION = "evolarium-genes", 1


@dataclass(frozen=True)
class Genes:
    species: str
    genomes: Array


def gene_file_text(world: str, species: str, genomes: Array, **origin: int) -> str:
    """`origin`, such as seed and tick, is for people and is not read back."""
    heading = {"format": FORMAT, "version": VERSION, "world": world, "species": species, **origin}
    fields = "".join(f"  {json.dumps(name)}: {json.dumps(value)},\n" for name, value in heading.items())
    rows = ",\n".join("    " + json.dumps(genome) for genome in genomes.tolist())
    return f'{{\n{fields}  "genomes": [\n{rows}\n  ]\n}}\n'


def parse_genes(text: str, world_type: WorldType, params: Params) -> Genes:
    """The genes in a gene file's text, checked against a world with these parameters."""
    document = parse_json(text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("It is not a gene file. A run keeps its gene files in its genes/ folder.")
    if document.get("version") != VERSION:
        raise InputError(
            f"It has gene file format {shorten(document.get('version'))}, and this Evolarium reads "
            f"up to {VERSION}. Upgrade Evolarium to open it."
        )
    if document.get("world") != world_type.name:
        raise InputError(f"These genes are for {shorten(document.get('world'))}, not {world_type.name!r}.")
    return checked_genes(world_type, params, document.get("species"), document.get("genomes"))


def checked_genes(world_type: WorldType, params: Params, species: Any, genomes: Any) -> Genes:
    known = species_of(world_type)
    if not isinstance(species, str) or species not in known:
        raise unknown(f"species of {world_type.name}", str(species), known)
    return Genes(species, checked_genomes(known[species].genome(params), genomes, species))


def read_genes(path: Path, world_type: WorldType, params: Params) -> Genes:
    with about(path):
        return parse_genes(read_text(path), world_type, params)


def by_species(files: Iterable[Genes]) -> dict[str, Array]:
    pools: dict[str, list[Array]] = {}
    for genes in files:
        pools.setdefault(genes.species, []).append(genes.genomes)
    return {species: np.concatenate(parts) for species, parts in pools.items()}
