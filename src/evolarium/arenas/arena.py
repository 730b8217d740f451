"""The fixed setting in which genomes are judged, and how its worlds are built."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, ParamSpec, TypeVar

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.params import flatten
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
        return self._empty_world(changes or {}).start(genes)

    def reusing(self, adapt: Callable[[Any], object] | None = None) -> "Arena":
        """This arena, but with a `stage` that starts the same world anew, which spares planning its phases.

        So be done with one world before staging the next. `adapt(world)` may `replace` its rules, once.
        """
        return _ReusingArena(self.world_type, self.params, self.seed, self.residents, adapt)

    def company(self, species: str, genomes: Array, count: int) -> Array:
        """`genomes`, and after them residents of the species or else random genomes, up to `count` in all."""
        missing = np.arange(max(0, count - len(genomes)), dtype=np.int64)
        residents = self.residents.get(species, ())
        if len(residents):
            return np.concatenate([genomes, np.asarray(residents)[missing % len(residents)]])
        genome = self.world_type(self.params, self.seed).members(species).genome
        return np.concatenate([genomes, genome.draw(make_key(self.seed, 0, "company"), missing)])

    def _empty_world(self, changes: Mapping[str, Any]) -> Any:
        return self.world_type(self.params.changed(changes), self.seed, sterile=True)


@dataclass(frozen=True)
class _ReusingArena(Arena):
    adapt: Callable[[Any], object] | None = None

    def _empty_world(self, changes: Mapping[str, Any]) -> Any:
        return _reused_world(self.world_type, self.params, tuple(flatten(changes)), self.seed, self.adapt)


class _KeptWorld:
    def __init__(self, make: Callable[[], World[Any]]) -> None:
        self._make = make
        self._make_anew()

    def _make_anew(self) -> None:
        self._world = world = self._make()
        self._state = {name: values.copy() for name, values in capture(world).items()}
        self._revision, self._controllers = world._revision, len(world._controllers.outside)

    def rewound(self) -> World[Any]:
        if self._world._revision != self._revision:
            self._make_anew()
        world = self._world
        restore(world, self._state)
        world.take_logs()
        world._controllers.keep_first(self._controllers)
        return world


def reused(make: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """`make`, except that the same arguments give the same world again, back in its first state.

    So a caller has to be done with the world before it asks again. Hooks that it has added with `control` are
    gone by then, and if it has used `replace` or `change`, the world is made anew. Each thread has its own.
    """

    @lru_cache(maxsize=6)  # A verdict goes back to no more, and each takes megabytes in every worker.
    def kept(thread: int, *arguments: Any, **named: Any) -> _KeptWorld:
        return _KeptWorld(partial(make, *arguments, **named))

    def again(*arguments: Any, **named: Any) -> Any:
        return kept(threading.get_ident(), *arguments, **named).rewound()

    return again


@reused
def _reused_world(
    world_type: Any,
    params: Any,
    changes: Iterable[tuple[str, Any]],
    seed: int,
    adapt: Callable[[Any], object] | None,
) -> Any:
    world = world_type(params.changed(dict(changes)), seed, sterile=True)
    if adapt:
        adapt(world)
    return world
