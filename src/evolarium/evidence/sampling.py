"""Who is assayed, and in what arena."""

import contextlib
from collections import ChainMap
from collections.abc import Callable, ItemsView, Iterator, Mapping, ValuesView
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.arenas.arena import FIRST_ARENA_SEED, Arena
from evolarium.arenas.assays import Assay, Score
from evolarium.arrays import Array
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.params import Params
from evolarium.engine.model.returns import wrong_return
from evolarium.engine.random import Random
from evolarium.engine.world import World, species_of
from evolarium.errors import InputError
from evolarium.evidence.genedrop import Descent
from evolarium.plugins.registry import WorldType

MAX_RESIDENTS = 500
_POOL = 60
"""An assay of small samples scores several, or a whole pool's figure would be one individual's luck."""


def make_arena(world_type: WorldType, params: Params, residents: Mapping[str, Array]) -> Arena:
    params = params.changed({"selection": True})
    with contextlib.suppress(InputError):  # Some settings are allowed only at the run's own scale.
        params = params.changed({"scale": 1})
    return Arena(world_type, params, FIRST_ARENA_SEED, residents)


def further_arena(usual: Arena, seed: int) -> Arena:
    """With other luck. An assay may take only the first few residents, so they come in a new order too."""
    generator = np.random.Generator(np.random.Philox(seed))
    residents = {name: generator.permutation(genomes) for name, genomes in usual.residents.items()}
    return replace(usual, seed=seed, residents=residents)


def score_of(function: Callable[..., Any], *arguments: Any) -> float:
    """What an assay's score, yardstick or knock-out gives."""
    value = function(*arguments)
    try:
        return float(value)
    except (TypeError, ValueError):
        raise wrong_return(function, value, "one number") from None


def among_its_own(assay: Assay) -> Assay:
    """The assay, with the sample that it scores as the only residents of its species.

    The run's are relatives of the real sample but not of the dropped ones, which would bias a test.
    """
    knockouts = {name: partial(_among, assay.species, score) for name, score in assay.knockouts.items()}
    return replace(assay, score=partial(_among, assay.species, assay.score), knockouts=knockouts)


def _among(species: str, score: Score, genomes: Array, arena: Arena) -> float:
    residents: Any = arena.residents  # Not copied, since `Residents` notes which of them are read.
    return score_of(score, genomes, replace(arena, residents=ChainMap({species: genomes}, residents)))


def arena_of(world: World[Any]) -> Arena:
    """The arena for genomes from `world` as it is now."""
    residents = {
        name: members.inherited(at_random(world, members, "residents", MAX_RESIDENTS))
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
        rows = at_random(world, members, "sample", assay.sample_size)
    return members.id[rows], members.inherited(rows)


def founders_at_random(ids: Array, seed: int, count: int) -> Array:
    """The positions of up to `count` of the founders' `ids`."""
    return Random(seed).order("founders", ids)[:count]


def founder_genomes(lineage: Lineage, seed: int, count: int) -> Array:
    """The real genomes of up to `count` of a lineage's first members, picked at random."""
    ids = lineage.id[lineage.first_members()]
    return Descent(lineage, ids[founders_at_random(ids, seed, count)], seed).real()


def pool_size(assay: Assay) -> int:
    """How many genomes `score_pool` reads."""
    return assay.sample_size * max(1, _POOL // assay.sample_size)


def pool_samples(assay: Assay, genomes: Array) -> list[Array]:
    """The first few whole samples in `genomes`."""
    size, count = assay.sample_size, min(len(genomes), pool_size(assay))
    return [genomes[start : start + size].copy() for start in range(0, max(1, count - size + 1), size)]


def score_pool(assay: Assay, score: Score, genomes: Array, arena: Arena) -> float:
    return float(np.mean([score_of(score, sample, arena) for sample in pool_samples(assay, genomes)]))


class Residents(dict[str, Array]):
    """An arena's residents, which note the species that an assay asks for, so that it can be told."""

    def __init__(self, genomes: Mapping[str, Array]) -> None:
        super().__init__(genomes)
        self.asked: set[object] = set()

    def __contains__(self, species: object) -> bool:
        self.asked.add(species)
        return super().__contains__(species)

    def __getitem__(self, species: str) -> Array:
        self.asked.add(species)
        return super().__getitem__(species)

    def __iter__(self) -> Iterator[str]:  # With this, copying and unpacking go through `__getitem__`.
        return super().__iter__()

    def get(self, species: str, default: Any = None) -> Any:
        self.asked.add(species)
        return super().get(species, default)

    def items(self) -> Any:
        return ItemsView(self)

    def values(self) -> Any:
        return ValuesView(self)


def score_and_meet(assay: Assay, genomes: Array, arena: Arena) -> tuple[float, dict[str, bool]]:
    """A sample's score, and the other species that its assay asks for, each with whether it is there."""
    residents = Residents(arena.residents)
    score = score_of(assay.score, genomes.copy(), replace(arena, residents=residents))
    others = (name for name in species_of(arena.world_type) if name != assay.species)
    return score, {name: name in arena.residents for name in others if name in residents.asked}


def at_random(world: World[Any], members: Organisms, purpose: str, count: int) -> Array:
    random = Random(world._genes_seed, lambda: world.tick)
    return np.ascontiguousarray(random.order(f"assay {purpose}", members.id)[:count])
