"""The living members of a species that score best, each scored alone."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evolarium.arenas.arena import Arena
from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.engine.model.organisms import GenePool
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.evidence import requests
from evolarium.evidence.sampling import arena_of, further_arena, score_of
from evolarium.jobs.tasks import Progress, TaskRunner

_GENOMES_AT_ONCE = 20


class Ranking(NamedTuple):
    pool: GenePool
    scores: Array | None = None
    """None where they are in no order."""
    held_out_scores: Array | None = None
    """In another arena. Luck in the first helped to pick the best, so their `scores` flatter them."""


def ranking_assays(world: World[Any], asked: requests.Assays, species: str | None) -> list[Assay]:
    """One for each species to be ranked: the one named, or else its headline assay."""
    chosen = requests.choose_assays(type(world), asked)
    if not chosen:
        raise requests.no_assay(type(world))
    own = [assay for assay in chosen if species in (None, assay.species)]
    if not own:
        names = ", ".join(assay.name for assay in world.assays if assay.species == species)
        advice = f" Name one with --assay: {names}." if names else ""
        raise InputError(f"No {'such' if asked else 'headline'} assay is for the species {species}.{advice}")
    for assay in own:
        if len(rivals := [one.name for one in own if one.species == assay.species]) > 1:
            raise InputError(f"Genomes are ranked by one assay. Name it with --assay: {', '.join(rivals)}.")
        if assay.higher_is_better is None:
            raise InputError(f"In the {assay.name} assay neither way is better, so no genome is best.")
    return own


def best_of(
    world: World[Any], assay: Assay, count: int, workers: TaskRunner, progress: Progress | None = None
) -> Ranking:
    """Best first, in the arena of `verify`. Ties go by id, and a score that is no number comes last."""
    pool = world.members(assay.species).gene_pool()
    arena = arena_of(world)
    scores = _scores_alone(assay, pool.genomes, arena, workers, progress)
    best = np.lexsort((pool.id, -scores if assay.higher_is_better else scores))[:count]
    held_out = _scores_alone(assay, pool.genomes[best], further_arena(arena, arena.seed + 1), workers)
    return Ranking(GenePool(*(column[best] for column in pool)), scores[best], held_out)


def _scores_alone(
    assay: Assay, genomes: Array, arena: Arena, workers: TaskRunner, progress: Progress | None = None
) -> Array:
    distinct, places = np.unique(genomes, axis=0, return_inverse=True)
    starts, scores = range(0, len(distinct), _GENOMES_AT_ONCE), np.empty(len(distinct))
    tasks = ((start, distinct[start : start + _GENOMES_AT_ONCE]) for start in starts)
    scored = workers.results(partial(_score_each, assay, arena), tasks)
    for done, ((start, some), found) in enumerate(scored, 1):
        scores[start : start + len(some)] = found
        if progress:
            progress(done, len(starts))
    return scores[places.ravel()]


def _score_each(assay: Assay, arena: Arena, task: tuple[int, Array]) -> list[float]:
    return [score_of(assay.score, genome[np.newaxis].copy(), arena) for genome in task[1]]
