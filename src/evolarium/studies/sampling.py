"""Who is assayed, and in what arena."""

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from evolarium.ancestry.family import Family
from evolarium.arrays import Array
from evolarium.engine.assays import FIRST_ARENA_SEED, Arena, Assay
from evolarium.engine.organisms import Organisms
from evolarium.engine.params import Params
from evolarium.engine.random import Random
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.plugins.registry import WorldType
from evolarium.studies.genedrop import Descent

MAX_RESIDENTS = 500


def make_arena(world_type: WorldType, params: Params, residents: Mapping[str, Array]) -> Arena:
    params = params.changed({"selection": True})
    with contextlib.suppress(InputError):  # Some settings are allowed only at the run's own scale.
        params = params.changed({"scale": 1})
    return Arena(world_type, params, FIRST_ARENA_SEED, residents)


def arena_of(world: World[Any]) -> Arena:
    """The arena for genomes from `world` as it is now."""
    residents = {
        name: members.inherited(_at_random(world, members, "residents", MAX_RESIDENTS))
        for name, members in world.species.items()
        if members
    }
    return make_arena(type(world), world.params, residents)


def sample_of(world: World[Any], assay: Assay) -> tuple[Array, Array]:
    """The ids and inherited genomes that `assay` scores: of the living or, with none, of the last to die."""
    members = world.members(assay.species)
    if not members:
        last = members.gene_pool()
        return last.id[: assay.sample_size], last.genomes[: assay.sample_size].copy()
    if assay.choose:
        rows = members._rows(assay.choose(world))
    else:
        rows = _at_random(world, members, "sample", assay.sample_size)
    return members.id[rows], members.inherited(rows)


def founder_genomes(family: Family, seed: int, count: int) -> Array:
    """The real genomes of up to `count` of a family's first members, picked at random."""
    ids = family.id[family.first_members()]
    return Descent(family, ids[Random(seed).order("founders", ids)[:count]], seed).real()


def _at_random(world: World[Any], members: Organisms, purpose: str, count: int) -> Array:
    random = Random(world.seed, lambda: world.tick)
    return np.ascontiguousarray(random.order(f"assay {purpose}", members.id)[:count])
