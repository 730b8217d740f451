"""Who eats whom. A world's state holds no such count, so a copy of it is run on and watched."""

from collections import Counter
from typing import Any, NamedTuple

from evolarium.engine.random import Random
from evolarium.engine.state import capture, restore
from evolarium.engine.world import World
from evolarium.kinds.classified import Classified
from evolarium.kinds.taxa import NONE


class Kills(NamedTuple):
    """The kills of the next `ticks`, by the kinds of the killer and of its prey."""

    ticks: int
    counts: Counter[tuple[int, int]]

    def prey_of(self, taxon: int) -> list[tuple[int, int]]:
        """The kinds that it kills, each with how many, the most first."""
        return [(prey, count) for (killer, prey), count in self.counts.most_common() if killer == taxon]

    def hunters_of(self, taxon: int) -> list[tuple[int, int]]:
        """The kinds that kill it, likewise."""
        return [(killer, count) for (killer, prey), count in self.counts.most_common() if prey == taxon]


def watch_kills(world: World[Any], members: Classified) -> Kills:
    """For as long as lies between two censuses. The world itself stays as it is."""
    kills = Kills(members.census_every, Counter())
    if not members.notes_kills:
        return kills
    copy = type(world)(world.params, world.seed)
    restore(copy, capture(world))
    copy.random = Random(world._random_seed, lambda: copy.tick)  # A branch may follow another seed.
    copy._reseed_genes(world._genes_seed)
    watched = copy.species[members.name]
    assert isinstance(watched, Classified)
    watched.are_kills_watched = True
    copy.run(kills.ticks)

    def as_known_now(taxon: int) -> int:
        """A kind that has arisen meanwhile counts as the one that it came from."""
        while taxon >= len(members.taxa):
            taxon = int(watched.taxa.parent[taxon])
        return taxon

    for (killer, prey), count in watched._kills_seen.items():
        pair = as_known_now(killer), as_known_now(prey)
        if NONE not in pair:
            kills.counts[pair] += count
    return kills
