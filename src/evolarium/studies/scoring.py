"""`assay`: gene files scored against one another, random genes and the yardsticks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.assays import FIRST_ARENA_SEED, Arena, Assay
from evolarium.engine.random import Random
from evolarium.engine.world import species_of
from evolarium.errors import InputError
from evolarium.limits import MAX_SEED
from evolarium.settings.config import Target, resolve
from evolarium.settings.genefiles import by_species, read_genes
from evolarium.settings.settings import whole_number
from evolarium.storage.files import expand_home
from evolarium.studies import requests
from evolarium.studies.cases import pool_size, score_pool
from evolarium.studies.results import Document
from evolarium.studies.sampling import MAX_RESIDENTS, make_arena
from evolarium.studies.sentences import capitalised, figure, listed, plural_of
from evolarium.studies.verdicts import mean


def assay(
    target: Target,
    genes: Iterable[str | Path] | str | Path,
    *,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    seed: int | str | None = None,
) -> dict[str, Any]:
    """Score gene files in every assay of their species, beside random genes, yardsticks and knock-outs.

    The arena is the one that `verify` uses, or another for each `seed` above 0. Where an assay needs other
    species, they carry the genes of the files given. The result is the JSON document of `evolarium assay`,
    and prints as its table.
    """
    settings = resolve(target, params=params, preset=preset)
    world_type, paths = settings.world_type, [genes] if isinstance(genes, str | Path) else list(genes)
    if not world_type.assays:
        raise requests.no_assay(world_type)
    if not paths:
        raise InputError("Name a gene file to score. A run keeps its gene files in its genes/ folder.")
    files = [
        (str(path), found)
        for path in paths
        for found in read_genes(expand_home(path), world_type, settings.params)
    ]
    pools = by_species(found for _, found in files)
    arena = make_arena(
        world_type, settings.params, {name: _shuffled(pools[name])[:MAX_RESIDENTS] for name in pools}
    )
    arena = replace(arena, seed=FIRST_ARENA_SEED + whole_number("seed", seed or 0, 0, MAX_SEED))
    results = [
        _compare(one, [(name, found.genomes) for name, found in files if found.species == one.species], arena)
        for one in world_type.assays
        if one.species in pools
    ]
    if not results:
        raise InputError(f"{world_type.name} has no assay for {listed(list(pools))}.")
    text = "\n\n".join(_table(plural_of(world_type, result["species"]), result) for result in results)
    return Document({"world": world_type.name, "assays": results}, text)


def _shuffled(genomes: Array) -> Array:
    """A file may list its genomes by age or by family, and only the first few are scored."""
    return genomes[Random(FIRST_ARENA_SEED).order("gene file", len(genomes))]


def _compare(assay: Assay, files: Sequence[tuple[str, Array]], arena: Arena) -> dict[str, Any]:
    def scored(score: Any, genomes: Array) -> float | None:
        return mean([score_pool(assay, score, _shuffled(genomes), arena)])

    genome = species_of(arena.world_type)[assay.species].genome(arena.params)
    founders = genome.draw(Random(arena.seed).key("founders"), np.arange(pool_size(assay)))
    return {
        "species": assay.species,
        "assay": assay.name,
        "unit": assay.unit,
        "higher_is_better": assay.higher_is_better,
        "files": [
            {
                "file": name,
                "genomes": len(genomes),
                "score": scored(assay.score, genomes),
                "knockouts": {label: scored(without, genomes) for label, without in assay.knockouts.items()},
            }
            for name, genomes in files
        ],
        "founders": scored(assay.score, founders),
        "yardsticks": {name: mean([yardstick(arena)]) for name, yardstick in assay.yardsticks.items()},
    }


def _table(plural: str, result: Mapping[str, Any]) -> str:
    """Best first, with each file's knock-outs under it."""
    entries = [(file["score"], file["file"], file["knockouts"]) for file in result["files"]]
    entries.append((result["founders"], "(random genes)", {}))
    entries += [(score, f"({name})", {}) for name, score in result["yardsticks"].items()]
    sign = -1 if result["higher_is_better"] else 1
    entries.sort(key=lambda entry: np.inf if entry[0] is None else sign * entry[0])
    scale = max(abs(score or 0) for score, _, _ in entries)
    direction = "" if result["higher_is_better"] else ", lower is better"
    lines = [f"{capitalised(plural)}, {result['assay']} ({result['unit']}{direction})"]
    for score, name, knockouts in entries:
        lines.append(f"  {figure(score, scale):>8}  {name}")
        lines += [f"  {figure(value, scale):>8}    with {label}" for label, value in knockouts.items()]
    return "\n".join(lines)
