"""Scores the last genomes of runs with different settings in one arena.

A score under each run's own settings would mix the treatment with what evolved.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evolarium.arenas.arena import FIRST_ARENA_SEED, Arena
from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.engine.model.params import Value, flat_values, read_changes
from evolarium.engine.world import species_of
from evolarium.errors import InputError, about
from evolarium.evidence.sampling import make_arena, score_of
from evolarium.jobs.tasks import Progress
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import WorldType, find_world
from evolarium.settings.settings import preset_changes
from evolarium.sweeps.grid import CASE, START_TICK, RunId
from evolarium.sweeps.plan import score_column
from evolarium.sweeps.results import Results

_RESIDENT_RUNS = 25


class CommonScores(NamedTuple):
    arena: dict[str, Value]
    """The arena's value of each parameter that was asked for, or that is not the same throughout the runs."""
    assays: dict[str, Assay]
    scores: dict[str, Array]
    """Laid out as the measures of `Results`."""


def world_of(results: Results) -> WorldType:
    """The sweep's world, if it is known and its rules are still those that ran."""
    world_type = find_world(results.description["world"])
    if results.folder.has_other_rules(world_type):
        raise InputError(
            f"The code or the rules of {world_type.name} have changed since the sweep was made. "
            "Use the version that ran, or sweep again into another folder."
        )
    return world_type


def common_scores(
    results: Results,
    settings: Sequence[int],
    columns: Sequence[str],
    changes: Mapping[str, Any],
    workers: Workers,
    progress: Progress | None,
) -> CommonScores:
    world_type = world_of(results)
    assays = {score_column(assay): assay for assay in world_type.assays if score_column(assay) in columns}
    compared = results.ok & np.isin(np.arange(results.grid.settings), settings)[:, None]
    if (compared & ~results.has_data).any():
        raise InputError(
            "Some runs were made by an older Evolarium, which kept none of their genomes. To make them anew, "
            "put keep_runs = true at the top of the sweep file and give `evolarium sweep` its command again."
        )
    runs = results.runs(compared)
    with about("The common arena"):
        arena, named = _arena(results, world_type, settings, changes)
    arena = replace(arena, residents=_pooled_residents(results, runs, arena))
    scores = {column: np.full(compared.shape, np.nan) for column in assays}
    scored = workers.results(partial(_score, assays, arena), _samples(results, runs, assays, arena))
    for done, ((run, _), by_column) in enumerate(scored, 1):
        for column, score in by_column.items():
            scores[column][results.place(run)] = score
        if progress:
            progress(done, len(runs))
    return CommonScores(named, assays, scores)


def _arena(
    results: Results, world_type: WorldType, settings: Sequence[int], changes: Mapping[str, Any]
) -> tuple[Arena, dict[str, Value]]:
    """What the settings start with in common. Where they differ, what the top of the file has."""
    description, defaults = results.description, world_type.params_type()
    top = flat_values(defaults) | preset_changes(world_type, description["preset"]) | description["params"]
    cases = {case["name"]: case for case in description.get("cases", ())}
    seen: dict[str, set[Value]] = {}
    scheduled = set()
    for setting in settings:
        values = results.grid.values(setting)
        if results.grid.start_ticks:
            del values[START_TICK]
        case = cases[values.pop(CASE)] if cases else {"set": {}}
        for key, value in (top | case["set"] | values).items():
            seen.setdefault(key, set()).add(value)
        scheduled |= {key for step in case.get("schedule", description["schedule"]) for key in step["set"]}
    shared = {key: value for key, (value, *others) in seen.items() if not others}
    asked = read_changes(defaults, changes)
    arena = make_arena(world_type, defaults.changed(top | shared | asked), {})
    arena = replace(arena, params=arena.params.changed(asked))
    named = (seen.keys() - shared.keys()) | scheduled | asked.keys()
    return arena, {key: value for key, value in flat_values(arena.params).items() if key in named}


def _genes_in(arena: Arena, species: str) -> int:
    return species_of(arena.world_type)[species].genome(arena.params).length


def _pooled_residents(results: Results, runs: Sequence[RunId], arena: Arena) -> dict[str, Array]:
    """Prey or predators for assays that have them, drawn from all the settings alike."""
    generator, found = np.random.Generator(np.random.Philox(0)), dict[str, list[Array]]()
    for number in generator.permutation(len(runs))[:_RESIDENT_RUNS]:
        for species, genomes in results.data(runs[number]).residents.items():
            if genomes.shape[1] == _genes_in(arena, species):
                found.setdefault(species, []).append(genomes)
    return {species: generator.permutation(np.concatenate(parts)) for species, parts in found.items()}


def _samples(
    results: Results, runs: Sequence[RunId], assays: Mapping[str, Assay], arena: Arena
) -> Iterator[tuple[RunId, dict[str, Array]]]:
    for run in runs:
        kept = results.data(run).samples
        samples = {column: kept[column] for column in assays if column in kept}
        for column, genomes in samples.items():
            species = assays[column].species
            if genomes.shape[1] != (genes := _genes_in(arena, species)):
                raise InputError(
                    f"With {results.grid.label(results.grid.values(run.setting))}, a {species} has "
                    f"{genomes.shape[1]:,} genes, and in the common arena {genes:,}. No one arena can score "
                    "genomes of different sizes: compare another measure."
                )
        yield run, samples


def _score(
    assays: Mapping[str, Assay], arena: Arena, task: tuple[RunId, Mapping[str, Array]]
) -> dict[str, float]:
    run, samples = task
    # With luck of its own for each seed, an interval over seeds holds over arenas too.
    own = replace(arena, seed=FIRST_ARENA_SEED + run.seed)
    return {column: score_of(assays[column].score, sample.copy(), own) for column, sample in samples.items()}
