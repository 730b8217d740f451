"""Whose line is traced, and in which assay."""

from typing import Any, NamedTuple

import numpy as np

from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.world import World
from evolarium.errors import InputError, unknown
from evolarium.evidence.phrases import listed
from evolarium.evidence.requests import choose_assays
from evolarium.kinds.accounts import require_classified
from evolarium.kinds.classified import Classified, Role
from evolarium.kinds.taxa import NONE
from evolarium.plugins.registry import WorldType
from evolarium.runs.replay import state_at
from evolarium.runs.simulation import Simulation


class Choice(NamedTuple):
    id: int
    who: str = ""
    """How it was chosen: "a typical living Calitum"."""


def typical_of_species(world: World[Any], species: str | None) -> Choice:
    """By default, of the first species with genes. With kinds, it is of the most numerous."""
    candidates = [world.members(species)] if species is not None else list(world.species.values())
    with_genes = [members for members in candidates if members.genome.length]
    if not with_genes:
        raise InputError(
            f"No {species or 'species'} in {world.name} has genes, so there is nothing to trace."
        )
    members = next((one for one in with_genes if one), with_genes[0])
    if isinstance(members, Classified) and len(counted := members.taxon[members.taxon != NONE]):
        kinds, counts = np.unique(counted, return_counts=True)
        return _typical_member(members, int(kinds[counts.argmax()]), "living")
    pool = members.gene_pool()
    if not len(pool.id):
        raise InputError(f"This run has never had any {members.name}.")
    who = f"a typical living {members.name}" if members else "one of the last to die"
    return Choice(_typical(pool.id, pool.genomes), who)


def typical_of_kind(simulation: Simulation, name: str, species: str | None = None) -> Choice:
    """`name` is a kind's, or a role such as "hunter". The living have a role by their own genes."""
    wanted, known = " ".join(str(name).lower().split()), []
    for members in require_classified(simulation.world, species):
        taxa = members.taxa
        names = [taxa.name(taxon) for taxon in range(len(taxa))]
        if wanted in map(str.lower, names):
            return typical_of_taxon(simulation, members, list(map(str.lower, names)).index(wanted))
        roles = np.array([role_of(members, genes).name.lower() for genes in members.inherited()], np.str_)
        if wanted and len(rows := np.flatnonzero(roles == wanted)):
            return Choice(_typical(members.id[rows], members.inherited(rows)), f"a typical living {wanted}")
        roles_of_kinds = [members.role_of(taxon).name.lower() for taxon in range(len(taxa))]
        if wanted and wanted in roles_of_kinds:
            return typical_of_taxon(simulation, members, roles_of_kinds.index(wanted))
        known += [*roles.tolist(), *roles_of_kinds, *map(str.lower, reversed(names))]
    raise unknown("kind", str(name), dict.fromkeys(filter(None, known)))


def typical_of_taxon(simulation: Simulation, members: Classified, taxon: int) -> Choice:
    """Of a kind that has gone, it is a member from when the kind was most numerous."""
    if (members.taxon == taxon).any():
        return _typical_member(members, taxon, "living")
    taxa = members.taxa
    counted = taxa.history[taxa.history[:, 1] == taxon]
    tick = int(counted[counted[:, 2].argmax(), 0] if len(counted) else taxa.first_tick[taxon])
    then = state_at(simulation, tick).world.members(members.name)
    assert isinstance(then, Classified)
    if not (then.taxon == taxon).any():
        raise InputError(f"No member of {taxa.name(taxon)} is left at tick {tick:,}, where it was counted.")
    identity, who = _typical_member(then, taxon, "")
    return Choice(identity, f"{who} of tick {tick:,}")


def _typical_member(members: Classified, taxon: int, adjective: str) -> Choice:
    rows = np.flatnonzero(members.taxon == taxon)
    who = " ".join(filter(None, ["a typical", adjective, members.taxa.name(taxon)]))
    return Choice(_typical(members.id[rows], members.inherited(rows)), who)


def _typical(ids: Array, genomes: Array) -> int:
    """The one whose genes are nearest to the median. Of equals, the newest."""
    values = genomes.astype(np.float64)
    spread = np.ptp(values, axis=0)
    distances = (abs(values - np.median(values, axis=0)) / np.where(spread > 0, spread, 1)).sum(axis=1)
    return int(ids[distances == distances.min()].max())


def named_genes(genome: Genome, genes: Array) -> dict[str, float]:
    """On the scale of the statistics."""
    return {name: value * genome.unit for name, value in zip(genome.names, genes.tolist(), strict=False)}


def role_of(members: Organisms, genes: Array) -> Role:
    """By an individual's own genes, whatever its kind."""
    return members.role(named_genes(members.genome, genes)) if isinstance(members, Classified) else Role()


def named_assay(world_type: WorldType, species: str, asked: str | Assay) -> Assay:
    named = choose_assays(world_type, asked)
    for assay in named:
        if assay.species == species:
            return assay
    others = listed([assay.species for assay in named])
    raise InputError(f"The assay {named[0].name} is for {others}, and this line is of {species}.")


def usual_assay(world_type: WorldType, members: Organisms, genes: Array) -> Assay | None:
    """That of the individual's role, or else the headline one of its species, or any."""
    own, of_role = (
        [one for one in world_type.assays if one.species == members.name],
        role_of(members, genes).assay,
    )
    return min(own, key=lambda assay: (assay.name != of_role, not assay.headline), default=None)
