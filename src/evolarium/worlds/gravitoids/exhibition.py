"""One trial to watch, which can stand beside another with other genes and keep the same sky."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from evolarium import kit
from evolarium.worlds.gravitoids.solo import horizon

if TYPE_CHECKING:
    from evolarium.worlds.gravitoids.world import Gravitoids
else:
    Gravitoids = object


class Exhibition(Gravitoids):
    """Mixed in ahead of the run's own class. No next trial comes: the ships go, and the planets drift on."""

    def is_trial_over(self) -> bool:
        return False

    def end_trial_if_over(self) -> None:
        if super().is_trial_over():
            self.remove(self.ships, np.ones(len(self.ships), np.bool_))

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        return replace(super().scene(switches), readings={"Ships alive": int(self.ships.flying.sum())})


@cache
def _exhibition_of(world_type: type) -> type:
    return type(world_type.__name__, (Exhibition, world_type), {})


def exhibit(genomes: kit.Array, arena: kit.Arena) -> Any:
    world_type: type = arena.world_type
    changes = {"ship.count": len(genomes), "trial.cap": horizon(arena.params)}
    return replace(arena, world_type=_exhibition_of(world_type)).stage({"ship": genomes}, changes)
