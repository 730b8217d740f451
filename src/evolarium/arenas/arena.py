"""The fixed setting in which genomes are judged, and how its worlds are built."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.random import make_key
from evolarium.engine.state import capture, restore
from evolarium.engine.world import World
from evolarium.limits import MAX_SEED

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made", bound=World[Any])
FIRST_ARENA_SEED = MAX_SEED + 1
"""Arena seeds start above the seeds that a run may have."""


@dataclass(frozen=True)
class Arena:
    """The fixed setting of an assay, the same for every sample that is compared."""

    world_type: type[Any]
    params: Any
    """The run's parameters, with `scale = 1` and `selection = true`."""
    seed: int
    residents: Mapping[str, Array] = field(default_factory=dict)
    """Genomes of each species in the run, for assays among the run's own prey. Empty without a run."""

    def stage(self, genes: Mapping[str, Array], changes: Mapping[str, Any] | None = None) -> Any:
        """A started world in which nobody is born, whose founders carry `genes`, by species, in turn."""
        world = self.world_type(self.params.changed(changes or {}), self.seed, sterile=True)
        world.start(genes)
        return world

    def company(self, species: str, genomes: Array, count: int) -> Array:
        """`genomes`, and after them residents of the species or else random genomes, up to `count` in all."""
        missing = np.arange(max(0, count - len(genomes)), dtype=np.int64)
        residents = self.residents.get(species, ())
        if len(residents):
            return np.concatenate([genomes, np.asarray(residents)[missing % len(residents)]])
        genome = self.world_type(self.params, self.seed).members(species).genome
        return np.concatenate([genomes, genome.draw(make_key(self.seed, 0, "company"), missing)])


def reused(make: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """`make`, except that the same arguments give the same world again, back in its first state.

    So a caller has to be done with the world before it asks again, and any hooks that it has added with
    `control` are gone. Each thread has worlds of its own.
    """

    @lru_cache(maxsize=16)
    def first(thread: int, *arguments: Any, **named: Any) -> tuple[Made, dict[str, Array], int]:
        world = make(*arguments, **named)
        state = {name: values.copy() for name, values in capture(world).items()}
        return world, state, len(world._controllers.outside)

    def again(*arguments: Any, **named: Any) -> Made:
        world, state, controllers = first(threading.get_ident(), *arguments, **named)
        restore(world, state)
        world.take_logs()
        world._controllers.keep_first(controllers)
        return world

    return again
