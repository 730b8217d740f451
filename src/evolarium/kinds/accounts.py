"""Kinds in words and figures: the news, and an account of each."""

from typing import Any, NamedTuple

import numpy as np

from evolarium.engine.world import World
from evolarium.errors import InputError, unknown
from evolarium.kinds.classified import Classified
from evolarium.kinds.taxa import NONE, Origin


class News(NamedTuple):
    tick: int
    taxon: int
    text: str


def classified(world: World[Any]) -> list[Classified]:
    return [members for members in world.species.values() if isinstance(members, Classified)]


def require_classified(world: World[Any], species: str | None = None) -> list[Classified]:
    found = [members for members in classified(world) if species is None or members is world.members(species)]
    if not found:
        raise InputError(
            f"{world.name} tracks no kinds{f' of {species}' if species else ''}. "
            "A world asks for them by making a species' columns a kit.Classified."
        )
    return found


def living_kind(world: World[Any], name: str) -> tuple[Classified, int]:
    """The species and id of the living kind with this name, in any case."""
    kinds = {
        members.taxa.name(taxon): (members, taxon)
        for members in require_classified(world)
        for taxon in range(len(members.taxa))
    }
    if not (found := kinds.get(str(name).strip().capitalize())):
        raise unknown(
            "living kind", str(name), [key for key, (of, at) in kinds.items() if at in of.taxa.living]
        )
    members, taxon = found
    if not (members.taxon == taxon).any():
        raise InputError(f"{members.taxa.name(taxon)} has no living members at tick {world.tick:,}.")
    return found


def news(members: Classified) -> list[News]:
    """All that has happened, oldest first."""
    taxa, told, roles = members.taxa, [], set()
    succeeded = set(taxa.parent[taxa.origin == Origin.SUCCEEDED].tolist())
    for taxon in range(len(taxa)):
        name, role, parent = taxa.name(taxon), members.role_of(taxon), int(taxa.parent[taxon])
        note = role.first if role.first and role.name not in roles else role.name and _with_article(role.name)
        roles.add(role.name)
        if parent == NONE:
            text = f"{name} arrives"
        elif taxa.origin[taxon] == Origin.SPLIT:
            text = f"{name} branches off from {taxa.name(parent)}"
        else:
            text = f"{taxa.name(parent)} has changed into {name}"
        told.append(News(int(taxa.first_tick[taxon]), taxon, f"{text}: {note}" if note else text))
        if taxa.last_tick[taxon] != NONE and taxon not in succeeded:
            who = f"The {role.name} {name}" if role.name else name
            into = int(taxa.merged_into[taxon])
            end = "has died out" if into == NONE else f"has merged into {taxa.name(into)}, by interbreeding"
            told.append(News(int(taxa.last_tick[taxon]), taxon, f"{who} {end}"))
    return sorted(told)


class MatingCounts(NamedTuple):
    """Who has mated with whom, among the living kinds, in the last `ticks`."""

    ticks: int
    kinds: list[int]
    table: list[list[int]]

    def partners_of(self, taxon: int) -> list[tuple[int, int]]:
        """Every living kind, itself too, each with the matings between the two, the most first."""
        return sorted(
            zip(self.kinds, self.table[self.kinds.index(taxon)], strict=True), key=lambda one: -one[1]
        )


def mating_counts(members: Classified, tick: int) -> MatingCounts | None:
    """None where there have been no matings."""
    ticks, living = min(tick, members.mating_memory), members.taxa.living
    table = members.recent_matings.between(living, after=tick - members.mating_memory)
    return MatingCounts(ticks, living.tolist(), table.tolist()) if table.any() else None


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def account(members: Classified, taxon: int) -> dict[str, Any]:
    """One row of `export taxa`. The figures are those of its last census."""
    taxa, parent, last = members.taxa, int(members.taxa.parent[taxon]), int(members.taxa.last_tick[taxon])
    means = taxa.named(taxa.means[taxon])
    heirs = np.flatnonzero((taxa.parent == taxon) & (taxa.origin == Origin.SUCCEEDED))
    meals = {food: means[column] for food, column in members.meals.items()}
    if len(heirs) and not any(meals.values()):
        # A kind that changed keeps the figures of its first census, when founders had not eaten yet.
        last_means = taxa.named(taxa.first_means[heirs[0]])
        meals = {food: last_means[column] for food, column in members.meals.items()}
    eaten, merged_into = sum(meals.values()), int(taxa.merged_into[taxon])
    end = "succeeded" if len(heirs) else "extinct" if merged_into == NONE else "merged"
    return {
        "id": taxon,
        "name": taxa.name(taxon),
        "parent": None if parent == NONE else parent,
        "species": members.name,
        "role": members.role_of(taxon).name,
        "colour": taxa.hex_colour(taxon),
        "origin": Origin(taxa.origin[taxon]).name.lower(),
        "fate": "living" if last == NONE else end,
        "merged_into": None if merged_into == NONE else merged_into,
        "first_tick": int(taxa.first_tick[taxon]),
        "last_tick": None if last == NONE else last,
        "count": int(taxa.count[taxon]),
        "peak": int(taxa.peak[taxon]),
        "genes": {name: means[name] for name in members.genome.names},
        "meals": {food: amount / eaten if eaten else None for food, amount in meals.items()},
    }
