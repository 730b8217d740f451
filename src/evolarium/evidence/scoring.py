"""`assay`: gene files scored against one another, random genes and the yardsticks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from evolarium.arenas.arena import FIRST_ARENA_SEED, Arena
from evolarium.arenas.assays import Assay, Score
from evolarium.arrays import Array
from evolarium.engine.model.params import read_changes
from evolarium.engine.random import Random
from evolarium.engine.world import species_of
from evolarium.errors import InputError, shorten
from evolarium.evidence import phrases, requests
from evolarium.evidence.phrases import MARGINS, listed, with_margin
from evolarium.evidence.results import Document, mean, paragraph
from evolarium.evidence.sampling import (
    MAX_RESIDENTS,
    make_arena,
    pool_samples,
    pool_size,
    score_and_meet,
    score_of,
    score_pool,
)
from evolarium.evidence.time_shift import Dates, time_shift
from evolarium.evidence.trials import margin_of
from evolarium.kinds.accounts import living_kind
from evolarium.limits import MAX_SEED
from evolarium.runs.folder.reader import RunSource, is_run, simulation_of
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import Target, resolve
from evolarium.settings.genefiles import Genes, by_species, checked_genes, read_genes
from evolarium.settings.settings import Settings, whole_number
from evolarium.shell import expand_home

Entrant = str | Path | Mapping[str, Any] | Array
"""A gene file, genomes by species, or the genomes of a world's only assayed species."""
_RANDOM_POOLS = 20
"""So many that they stand for random genes at large."""
_ONE_GENOME = (
    "The score of one genome is that individual's, and others of its population may score very differently. "
    "`evolarium export RUN genes -o FILE.json` writes them all."
)


class _Row(NamedTuple):
    score: float | None
    margin: float | None
    label: str


def assay(
    target: Target | RunSource,
    genes: Iterable[Entrant] | Entrant = (),
    *,
    at: Dates | None = None,
    kinds: Iterable[str] | str = (),
    assays: requests.Assays = (),
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    seed: int | str | None = None,
) -> dict[str, Any]:
    """Score gene files in every assay of their species, beside random genes, yardsticks and knock-outs.

    In place of a file, give an array of genomes or `{species: array}`. `assays` keeps to some assays.
    The arena is the one that `verify` uses, or another for each `seed` above 0. Where an assay needs other
    species, they carry the genes of the files given. With a run and the ticks `at`, it scores the run by
    date instead; with a run and the names of `kinds`, it scores each one's living members as it would a file.
    The result is the JSON document of `evolarium assay`, and prints as its table.
    """
    arena_seed = FIRST_ARENA_SEED + whole_number("seed", seed or 0, 0, MAX_SEED)
    entrants, kinds = _entrants(genes), [kinds] if isinstance(kinds, str) else list(kinds)
    if kinds and (at is not None or preset or not is_run(target)):
        raise InputError("Kinds are scored as they are at the end of a run: assay RUN --kind NAME.")
    if at is not None:
        if entrants or preset or not is_run(target):
            raise InputError("Scores by date take a run, and no gene files or preset: assay RUN --at 0,5000.")
        return time_shift(simulation_of(cast(RunSource, target)), at, assays, params or {}, arena_seed)
    if kinds:
        settings, files = _living_kinds(simulation_of(cast(RunSource, target)), kinds, params or {})
    elif not entrants and is_run(target):
        raise InputError("Give the ticks at which to score the run, as in --at 0,5000.")
    else:
        settings = resolve(cast(Target, target), params=params, preset=preset)
        files = [] if entrants else [(str(path), found) for path, found in settings.gene_files]
    world_type = settings.world_type
    if not (chosen := requests.choose_assays(world_type, assays) if assays else world_type.assays):
        raise requests.no_assay(world_type)
    if not entrants and not files:
        raise InputError(
            "Name a gene file to score, with --genes. A run keeps its gene files in its genes/ folder."
        )
    files += [
        (str(entrant) if isinstance(entrant, str | PathLike) else f"array {number}", found)
        for number, entrant in enumerate(entrants, 1)
        for found in _read(entrant, settings, chosen)
    ]
    # Sorted by their content, so that the order in which files are named changes no score.
    pools = by_species(sorted((found for _, found in files), key=lambda found: found.genomes.tobytes()))
    residents = {name: _shuffled(pools[name])[:MAX_RESIDENTS] for name in pools}
    arena = replace(make_arena(world_type, settings.params, residents), seed=arena_seed)
    results = [(one, _compare(one, files, arena)) for one in chosen if one.species in pools]
    if not results:
        lack = "None of the assays named is" if assays else f"{world_type.name} has no assay"
        raise InputError(f"{lack} for {listed(list(pools))}.")
    text = "\n\n".join(
        f"{phrases.assay_title(world_type, one, result['against'] or '')}\n{_table(result)}"
        for one, result in results
    )
    has_one_genome = any(file["genomes"] == 1 for _, result in results for file in result["files"])
    legend = f"{MARGINS} {_ONE_GENOME}" if has_one_genome else MARGINS
    values = {"world": world_type.name, "assays": [result for _, result in results]}
    return Document(values, f"{text}\n\n{paragraph(legend)}")


def _living_kinds(
    simulation: Simulation, names: Sequence[str], changes: Mapping[str, Any]
) -> tuple[Settings, list[tuple[str, Genes]]]:
    """The run's settings as they now are, and each kind's genomes by its name."""
    world, found = simulation.world, []
    params = world.params.changed(read_changes(world.params, changes))
    for members, taxon in (living_kind(world, name) for name in names):
        genes = checked_genes(type(world), params, members.name, members.inherited(members.taxon == taxon))
        found.append((members.taxa.name(taxon), genes))
    return replace(simulation.settings, params=params), found


def _entrants(genes: Any) -> list[Any]:
    if isinstance(genes, str | PathLike | Mapping) or not isinstance(genes, Iterable):
        return [genes]
    if isinstance(genes, np.ndarray) and genes.dtype.kind not in "UO":
        return [genes]
    given = list(genes)
    is_one_pool = any(np.isscalar(one) and not isinstance(one, str) for one in given) or (
        given and all(isinstance(one, list | tuple) for one in given)
    )
    return [given] if is_one_pool else given


def _read(entrant: Any, settings: Settings, assays: Sequence[Assay]) -> list[Genes]:
    world_type, params = settings.world_type, settings.params
    if isinstance(entrant, str | PathLike):
        return read_genes(expand_home(Path(entrant)), world_type, params)
    if not isinstance(entrant, Mapping):
        if not isinstance(entrant, np.ndarray | list | tuple):
            raise InputError(f"Give gene files or arrays of genomes to score, not {shorten(entrant)}.")
        first, *others = dict.fromkeys(one.species for one in assays)
        if others:
            raise InputError(f"Say which species these genomes are of, as in {{{first!r}: genomes}}.")
        is_one_genome = np.isscalar(next(iter(np.atleast_1d(np.asarray(entrant, object))), None))
        entrant = {first: [entrant] if is_one_genome else entrant}
    return [checked_genes(world_type, params, species, genomes) for species, genomes in entrant.items()]


def _shuffled(genomes: Array) -> Array:
    """A file may list its genomes by age or by family, and only the first few are scored."""
    return genomes[Random(FIRST_ARENA_SEED).order("gene file", len(genomes))]


def _compare(assay: Assay, files: Sequence[tuple[str, Genes]], arena: Arena) -> dict[str, Any]:
    def scored(score: Score, genomes: Array) -> float | None:
        return mean([score_pool(assay, score, _shuffled(genomes), arena)])

    def margin(value: float | None, score: Score, genomes: Array) -> float | None:
        return margin_of(value, score, genomes, assay.sample_size, arena)

    def entry(name: str, genomes: Array) -> dict[str, Any]:
        score = scored(assay.score, genomes)
        knockouts = {label: scored(without, genomes) for label, without in assay.knockouts.items()}
        return {
            "file": name,
            "genomes": len(genomes),
            "genomes_scored": sum(map(len, pool_samples(assay, genomes))),
            "score": score,
            "margin": margin(score, assay.score, genomes),
            "knockouts": knockouts,
            "knockout_margins": {
                label: margin(knockouts[label], without, genomes)
                for label, without in assay.knockouts.items()
            },
        }

    own = [(name, found.genomes) for name, found in files if found.species == assay.species]
    met = score_and_meet(assay, pool_samples(assay, own[0][1])[0], arena)[1]
    opponents = listed(sorted({name for name, found in files if found.species in met}))
    whose = "the {} of " + opponents.replace("{", "{{").replace("}", "}}")
    genome = species_of(arena.world_type)[assay.species].genome(arena.params)
    draw = partial(genome.draw, Random(arena.seed).key("founders"))
    founders = scored(assay.score, draw(np.arange(pool_size(assay))))
    yardsticks = {name: mean([score_of(one, arena)]) for name, one in assay.yardsticks.items()}
    many_founders = draw(np.arange(_RANDOM_POOLS * pool_size(assay)))
    return {
        "species": assay.species,
        "assay": assay.name,
        "unit": assay.unit,
        "higher_is_better": assay.higher_is_better,
        "against": phrases.opponents(arena.world_type, assay, met, whose) or None,
        "files": [entry(name, genomes) for name, genomes in own],
        "founders": founders,
        "founders_margin": margin(founders, assay.score, many_founders),
        "yardsticks": yardsticks,
        "yardstick_margins": {
            name: margin(yardsticks[name], _whatever_the_genes(one), many_founders)
            for name, one in assay.yardsticks.items()
        },
    }


def _whatever_the_genes(yardstick: Callable[[Arena], float]) -> Score:
    return lambda genomes, arena: yardstick(arena)


def _table(result: Mapping[str, Any]) -> str:
    """Best first, with each file's knock-outs under it."""

    def label(file: Mapping[str, Any]) -> str:
        if file["genomes"] == 1:
            return f"{file['file']} (one genome)"
        part = f" (a random {file['genomes_scored']:,} of its {file['genomes']:,} genomes)"
        return f"{file['file']}{part if file['genomes_scored'] < file['genomes'] else ''}"

    def knocked_out(file: Mapping[str, Any]) -> list[_Row]:
        margins = file["knockout_margins"]
        return [_Row(score, margins[name], f"  with {name}") for name, score in file["knockouts"].items()]

    entries = [
        [_Row(file["score"], file["margin"], label(file)), *knocked_out(file)] for file in result["files"]
    ]
    entries.append([_Row(result["founders"], result["founders_margin"], "(random genes)")])
    margins = result["yardstick_margins"]
    entries += [[_Row(score, margins[name], f"({name})")] for name, score in result["yardsticks"].items()]
    sign = 1 if result["higher_is_better"] is False else -1
    entries.sort(key=lambda rows: np.inf if rows[0].score is None else sign * rows[0].score)
    scale = max(abs(rows[0].score or 0) for rows in entries)
    return "\n".join(
        f"  {with_margin(row.score, row.margin, scale):>14}  {row.label}" for rows in entries for row in rows
    )
