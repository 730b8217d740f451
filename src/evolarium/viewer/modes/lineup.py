"""Whom a person plays against in Can you beat evolution?, and what they truly are."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.evidence import phrases
from evolarium.evidence.sampling import at_random, founders_at_random, pool_size, sample_of
from evolarium.runs.simulation import Simulation

TEAM_SIZE = 5
_UNSCORED_SAMPLE = 100
"""How many take turns where no assay says who is scored."""


class Squad(NamedTuple):
    """Those who take turns to play for one side."""

    name: str
    called: str
    """What a sentence calls them: "the evolved"."""
    who: str
    genomes: Array

    def team(self, round_number: int) -> Array:
        """The next few, so that over some rounds all of them play."""
        size = min(TEAM_SIZE, len(self.genomes))
        return self.genomes[(round_number * size + np.arange(size)) % len(self.genomes)]


def todays_squad(simulation: Simulation, species: str, assay: Assay | None) -> Squad:
    """Those of the tick on show whom the assay scores."""
    world, members = simulation.world, simulation.world.members(species)
    if assay:
        sample = sample_of(world, assay)[1]
        named = assay if members.births else replace(assay, chosen="")  # There may be no champion yet.
        who = phrases.who(type(world), named, len(sample), len(members))
    else:
        plural = phrases.plural_of(type(world), species)
        rows = at_random(world, members, "sample", _UNSCORED_SAMPLE)
        sample = members.inherited(rows) if members else members.gene_pool().genomes
        who = f"the living {plural}" if members else f"the last {plural} to die"
    if not members.births:
        is_loaded = species in simulation.settings.genes and not members.born.any()
        name, called = ("Starting genes", "the starting genes") if is_loaded else ("Unbred", "the unbred")
    elif not world.params.selection:
        name, called = "Drifted", "the drifted"
    else:
        name, called = "Evolved", "the evolved"
    return _as_scored(Squad(name, called, f"{who} at tick {world.tick:,}", sample), species, assay)


def first_squad(simulation: Simulation, species: str, assay: Assay | None) -> Squad:
    """The founders, unless they came from a gene file and so may have evolved already."""
    settings = simulation.settings
    genes = {name: genomes for name, genomes in settings.genes.items() if name != species}
    start: World[Any] = type(simulation.world)(settings.params, settings.seed).start(genes)
    founders, count = start.members(species), pool_size(assay) if assay else _UNSCORED_SAMPLE
    sample = founders.inherited(founders_at_random(founders.id, settings.seed, count))
    if species in settings.genes:
        squad = Squad("Unevolved", "the unevolved", "the founders of a run with no gene file", sample)
    else:
        squad = Squad("Founders", "the founders", "this run's founders", sample)
    return _as_scored(squad, species, assay)


def _as_scored(squad: Squad, species: str, assay: Assay | None) -> Squad:
    """Cut down to those of a sample that the assay goes on to score."""
    if not len(squad.genomes):
        raise InputError(f"This run began with no {species}, so there is nobody to play against.")
    if not (assay and assay.episode):
        return squad
    episode = assay.episode
    genomes = episode.take_part(squad.genomes)
    if episode.rivals:
        genomes = episode.rivals(genomes)
    if len(genomes) == len(squad.genomes):
        return squad
    picked = episode.scored_name or "that the assay picks"
    return squad._replace(who=f"the {len(genomes)} {picked} of {squad.who}", genomes=genomes)
