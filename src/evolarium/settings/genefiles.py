"""Gene files: genomes as JSON, of one species or of several."""

import contextlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome, checked_genomes
from evolarium.engine.model.params import Params
from evolarium.engine.model.typed_values import read_number
from evolarium.engine.world import species_of
from evolarium.errors import InputError, about, shorten, unknown
from evolarium.plugins.registry import WorldType
from evolarium.settings.gene_tables import parse_gene_table
from evolarium.settings.parsing import parse_typed_json
from evolarium.storage.reading import MAX_BYTES, MAX_TEXT_BYTES, read_typed_text, require_file

FORMAT, VERSION = "evolarium-genes", 1
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet")


@dataclass(frozen=True)
class Genes:
    species: str
    genomes: Array


def gene_file_text(world: str, species: str, genomes: Array, **origin: int | str) -> str:
    """`origin`, such as run, seed and tick, is for people and is not read back."""
    heading = {"format": FORMAT, "version": VERSION, "world": world, "species": species, **origin}
    fields = "".join(f"  {json.dumps(name)}: {json.dumps(value)},\n" for name, value in heading.items())
    rows = ",\n".join("    " + json.dumps(genome) for genome in genomes.tolist())
    return f'{{\n{fields}  "genomes": [\n{rows}\n  ]\n}}\n'


def joint_gene_file_text(world: str, genomes: Mapping[str, Array], **origin: int) -> str:
    """A gene file for several species, whose `genomes` is a table by species."""
    heading = {"format": FORMAT, "version": VERSION, "world": world, **origin}
    return json.dumps(heading | {"genomes": {name: rows.tolist() for name, rows in genomes.items()}}) + "\n"


def parse_genes(text: str, world_type: WorldType, params: Params) -> list[Genes]:
    """The genes in a gene file's or a table's text, checked against a world with these parameters."""
    if text.lstrip().startswith("{") or FORMAT in text.lower():
        return _parse_gene_file(text, world_type, params)
    pools = parse_gene_table(text, world_type, params)
    return [checked_genes(world_type, params, species, rows) for species, rows in pools.items()]


def _parse_gene_file(text: str, world_type: WorldType, params: Params) -> list[Genes]:
    document = parse_typed_json(text)
    if not isinstance(document, dict) or _name(document.get("format")) != FORMAT:
        raise InputError("It is not a gene file. A run keeps its gene files in its genes/ folder.")
    version = read_number("version", document.get("version"))
    if version is not None and version > VERSION:
        raise InputError(
            f"It has gene file format {version:g}, and this Evolarium reads up to {VERSION}. "
            "Upgrade Evolarium to open it."
        )
    if version != VERSION:
        raise InputError(f'Its "version" must be {VERSION}, not {shorten(document.get("version"))}.')
    if not document.get("world"):
        raise InputError(f'It names no world. Add a line such as "world": "{world_type.name}",')
    kin = [_name(base.name) for base in world_type.__mro__ if hasattr(base, "name")]
    if _name(document["world"]) not in kin:  # A variant takes the genes of the worlds that it is built on.
        raise InputError(f"These genes are for {shorten(document['world'])}, not {world_type.name!r}.")
    genomes = document.get("genomes")
    pools = genomes if isinstance(genomes, dict) and genomes else {_name(document.get("species")): genomes}
    proper = {name.lower(): name for name in species_of(world_type)}
    return [checked_genes(world_type, params, proper.get(name, name), rows) for name, rows in pools.items()]


def _name(given: object) -> str:
    return str(given).strip().lower()


def checked_genes(world_type: WorldType, params: Params, species: Any, genomes: Any) -> Genes:
    known = species_of(world_type)
    if not isinstance(species, str) or species not in known:
        raise unknown(f"species of {world_type.name}", str(species), known)
    expected = known[species].genome(params)
    if isinstance(genomes, list) and all(isinstance(genome, list) for genome in genomes):
        numbered = enumerate(genomes, 1)
        genomes = [
            _read_genome(f"Genome {number} of {species}", given, expected) for number, given in numbered
        ]
    return Genes(species, expected.reconciled(checked_genomes(expected, genomes, species), species))


def _read_genome(name: str, given: list[Any], expected: Genome) -> list[Any]:
    if len(given) != expected.length:
        may_be_split = np.issubdtype(expected.dtype, np.floating) and int in map(type, given)
        hint = " Write decimals with a point." if may_be_split and len(given) > expected.length else ""
        raise InputError(f"{name} has {len(given)} genes, and these settings need {expected.length}.{hint}")
    if set(map(type, given)) <= {int, float}:
        return given
    numbers = [read_number(name, gene) for gene in given]
    if None in numbers:
        raise InputError(f"{name} has {shorten(given[numbers.index(None)])} where a number belongs.")
    return numbers


def read_genes(path: Path, world_type: WorldType, params: Params) -> list[Genes]:
    with about(path):
        if path.suffix.lower() in _WORKBOOKS:
            raise InputError("Genes are read from JSON or CSV. Save this table as CSV.")
        text = read_typed_text(path, MAX_BYTES if _is_exported(path) else MAX_TEXT_BYTES)
        parse = _parse_gene_file if path.suffix.lower() == ".json" else parse_genes
        return parse(text, world_type, params)


def _is_exported(path: Path) -> bool:
    """Large brains make a longer file than anyone would type."""
    require_file(path, MAX_BYTES)
    with contextlib.suppress(OSError), path.open("rb") as file:
        return bool(re.search(rb'"format": "evolarium-genes"|id,species,', file.read(64)))
    return False


def by_species(files: Iterable[Genes]) -> dict[str, Array]:
    return {species: np.concatenate(parts) for species, parts in _grouped(files).items()}


def in_equal_shares(files: Iterable[Genes]) -> dict[str, Array]:
    """By species, a genome from each file in turn, so that however many founders there are, each file has
    its share. A shorter file starts over."""
    pools = {}
    for species, parts in _grouped(files).items():
        turns = np.arange(max(map(len, parts)))
        side_by_side = np.stack([part[turns % len(part)] for part in parts], axis=1)
        pools[species] = np.concatenate(side_by_side)
    return pools


def _grouped(files: Iterable[Genes]) -> dict[str, list[Array]]:
    pools: dict[str, list[Array]] = {}
    for genes in files:
        pools.setdefault(genes.species, []).append(genes.genomes)
    return pools
