"""Then and now: earlier genomes and later ones, each in a copy of the same arena."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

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
from evolarium.tracing.line import Ancestor
from evolarium.tracing.trace import Subject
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


class Side(NamedTuple):
    title: str
    shown: Array
    scored: Array | None = None
    scored_name: str | None = None


class Sides(NamedTuple):
    """All that the two arenas take. It shares nothing with a run."""

    species: str
    tick: int
    arena: Arena
    assay: Assay | None
    then: Side
    now: Side
    note: str = ""


def founders_and_living(simulation: Simulation, species: str) -> Sides:
    """Their scores are those of a verdict."""
    world, settings = simulation.world, simulation.settings
    members = world.members(species)
    at_start = type(world)(settings.params, settings.seed, threads=world.threads).start(settings.genes)
    founders = at_start.members(species)
    then = Side(
        "The founders, from a gene file" if species in settings.genes else "The founders", _to_show(founders)
    )
    now = Side(f"At tick {world.tick:,}" if members else "The last to die", _to_show(members))
    if not (len(then.shown) and len(now.shown)):
        raise InputError(f"This run began with no {species}, so there are no founders to compare with.")
    assay = next((one for one in world.assays if one.species == species and one.headline), None)
    if assay:
        pool = founders.inherited(founders_at_random(founders.id, world.seed, pool_size(assay)))
        sample, count = sample_of(world, assay)[1], sum(map(len, pool_samples(assay, pool)))
        some = f"a random {count:,} of the {len(founders):,} founders"
        then = then._replace(scored=pool, scored_name=some if count < len(founders) else "the founders")
        now = now._replace(
            scored=sample, scored_name=phrases.who(type(world), assay, len(sample), len(members))
        )
    return Sides(species, world.tick, arena_of(world), assay, then, now)


def ancestor_and_descendant(subject: Subject, place: int) -> Sides:
    """Copies of one member of a line, and of its last."""
    ancestors, assay = subject.line.ancestors, subject.assay
    if place >= len(ancestors):
        raise InputError(f"That line has only {len(ancestors):,} members.")

    def side(name: str, one: Ancestor) -> Side:
        copies = np.tile(one.genes, (assay.sample_size if assay else _SHOWN, 1))
        title = f"{name} no. {one.id}, of tick {one.born:,}"
        return Side(title, copies[:_SHOWN], copies, "its copies, in one arena")

    sides = side("Ancestor", ancestors[place]), side("Descendant", ancestors[-1])
    return Sides(
        subject.line.species, subject.tick, subject.arena, assay, *sides, assay.note if assay else ""
    )


class ThenAndNow:
    def __init__(self, sides: Sides, background: Background) -> None:
        species, tick, arena, assay, then, now, note = sides
        self._species, self._arena, self._assay, self._rounds = species, arena, assay, 0
        self._samples = then.shown, now.shown
        self.worlds = self._stage()
        self._description: dict[str, Any] = {
            "species": species,
            "tick": tick,
            "titles": [then.title, now.title],
            "assay": assay and assay.name,
            "unit": assay.unit if assay else "",
            "scored": [then.scored_name, now.scored_name],
            "against": "",
            "note": note,
            "scores": [None, None],
            "error": None,
        }
        self._scoring: Future[Scores] | None = None
        if assay and then.scored is not None and now.scored is not None:
            self._scoring = background.in_worker(partial(_score, assay, then.scored, now.scored, arena))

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
