"""Then and now: the founders' genomes and today's, each in a copy of the same arena."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evolarium.arenas.arena import Arena
from evolarium.arenas.assays import Assay, shown
from evolarium.arrays import Array
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.evidence import phrases
from evolarium.evidence.sampling import (
    arena_of,
    founders_at_random,
    pool_samples,
    pool_size,
    sample_of,
    score_and_meet,
    score_pool,
)
from evolarium.plugins.user_errors import describe
from evolarium.runs.simulation import Simulation
from evolarium.viewer.interfaces import Background, Future
from evolarium.viewer.payloads.frames import plain

Scores = dict[str, Any]

_SHOWN = 100
_ROUND_TICKS = 1800


def _to_show(members: Organisms) -> Array:
    """Genomes of the living in a fixed, shuffled order; with none alive, of the last to die."""
    if not members:
        return members.gene_pool().genomes
    return members.inherited(np.random.Generator(np.random.Philox(0)).permutation(len(members))[:_SHOWN])


class ThenAndNow:
    """It reads the simulation once, and from then on leaves it alone. Its scores are those of a verdict."""

    def __init__(self, simulation: Simulation, species: str, background: Background) -> None:
        world, settings = simulation.world, simulation.settings
        members = world.members(species)
        at_start = type(world)(settings.params, settings.seed, threads=world.threads).start(settings.genes)
        founders = at_start.members(species)
        self._samples = _to_show(founders), _to_show(members)
        if not all(map(len, self._samples)):
            raise InputError(f"This run began with no {species}, so there are no founders to compare with.")
        self._species, self._arena, self._rounds = species, arena_of(world), 0
        self._assay = assay = next((a for a in world.assays if a.species == species and a.headline), None)
        self.worlds = self._stage()
        self._scoring: Future[Scores] | None = None
        self._description: dict[str, Any] = {
            "species": species,
            "tick": world.tick,
            "titles": [
                "The founders, from a gene file" if species in settings.genes else "The founders",
                f"At tick {world.tick:,}" if members else "The last to die",
            ],
            "assay": assay and assay.name,
            "unit": assay.unit if assay else "",
            "scored": [None, None],
            "against": "",
            "scores": [None, None],
            "error": None,
        }
        if assay:
            then = founders.inherited(founders_at_random(founders.id, world.seed, pool_size(assay)))
            now, count = sample_of(world, assay)[1], sum(map(len, pool_samples(assay, then)))
            self._description["scored"] = [
                f"a random {count:,} of the {len(founders):,} founders"
                if count < len(founders)
                else "the founders",
                phrases.who(type(world), assay, len(now), len(members)),
            ]
            self._scoring = background.in_worker(partial(_score, assay, then, now, self._arena))

    def _stage(self) -> list[World[Any]]:
        count = min(map(len, self._samples))
        arena = replace(self._arena, seed=self._arena.seed + self._rounds)
        self._rounds += 1
        return [shown(self._assay, self._species, genes[:count], arena) for genes in self._samples]

    def cancel(self) -> None:
        if self._scoring:
            self._scoring.cancel()

    def step(self) -> None:
        """Both start again with another seed after a while, or once both have lost the species."""
        is_empty = not any(world.species[self._species] for world in self.worlds)
        if is_empty or self.worlds[0].tick >= _ROUND_TICKS:
            self.worlds = self._stage()
        for world in self.worlds:
            world.run(1)

    def describe(self) -> dict[str, Any]:
        if self._scoring and self._scoring.done():
            error = self._scoring.exception()
            failure = error and {"error": f"The {self._description['assay']} assay failed. {describe(error)}"}
            self._description, self._scoring = self._description | (failure or self._scoring.result()), None
        return self._description


def _score(assay: Assay, then: Array, now: Array, arena: Arena) -> Scores:
    evolved, met = score_and_meet(assay, now, arena)
    return {
        "scores": plain([score_pool(assay, assay.score, then, arena), evolved]),
        "against": phrases.opponents(arena.world_type, assay, met, "the run's own living {}"),
    }
