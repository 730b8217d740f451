"""Who descends from whom, and what it takes to repeat their inheritance."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evolarium.arrays import Array
from evolarium.engine.model.birth_log import BIRTH_COLUMNS, DEATH_COLUMNS
from evolarium.engine.model.organisms import GenePool
from evolarium.engine.model.params import Params
from evolarium.engine.world import World


@dataclass(frozen=True)
class Pedigree:
    """Passing founders down it under `genes_key(seed)` gives the real genomes; any other key, a gene drop."""

    births: Mapping[str, Array]
    """`BIRTH_COLUMNS`, by rising id. Parents come before their young."""
    deaths: Mapping[str, Array]
    epochs: Sequence[tuple[int, Params]]
    """Parameters, each in force for the births after its tick. The first holds for founders too."""
    imported: Mapping[str, Array]
    """By species, the genomes that the `mating` of an import points into."""
    start_tick: int = 0
    roots: Mapping[str, GenePool] = field(default_factory=dict)
    """Where older births have been dropped: each species' gene pool at `start_tick`, in place of founders."""
    extinct_at_start: Collection[str] = ()
    """The species whose roots were already dead."""
    reseeds: Sequence[tuple[int, int]] = ()
    """Each id from which inheritance draws by another seed, with that seed."""

    def since(self, then: World[Any]) -> "Pedigree":
        """The later part, from the same run as it was at an earlier tick."""
        is_born_later, dies_later = self.births["id"] >= then.next_id, self.deaths["tick"] > then.tick
        return replace(
            self,
            births={name: column[is_born_later] for name, column in self.births.items()},
            deaths={name: column[dies_later] for name, column in self.deaths.items()},
            start_tick=then.tick,
            roots={name: members.gene_pool() for name, members in then.species.items()},
            extinct_at_start=[name for name, members in then.species.items() if not members],
        )


def imported_genomes(world: World[Any]) -> dict[str, Array]:
    return {name: members._imported for name, members in world.species.items()}


def pedigree_of(world: World[Any]) -> Pedigree:
    """The pedigree of a world stepped outside a simulation, with the same parameters throughout."""
    births = dict(zip(BIRTH_COLUMNS, world.birth_log.rows.T.copy(), strict=True))
    deaths = dict(zip(DEATH_COLUMNS, world.death_log.rows.T.copy(), strict=True))
    return Pedigree(births, deaths, [(0, world.params)], imported_genomes(world))
