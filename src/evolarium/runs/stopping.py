"""Whether a run stops short of its length: by its `until`, or because its world has finished."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from evolarium.engine.world import World
from evolarium.settings.conditions import Condition


class Stop(NamedTuple):
    reason: str | None = None
    """Why the run stops at this very tick: "until" or "finished"."""
    until_has_held: bool = False
    """A condition stops a run once, so that it can be taken further."""

    def at_row(self, row: Mapping[str, float], until: Condition | None, world: World[Any]) -> "Stop":
        if until and not self.until_has_held and until.holds(row):
            return Stop("until", True)
        return Stop("finished" if _has_finished(world) else None, self.until_has_held)


def _has_finished(world: World[Any]) -> bool:
    """A world may use the name for something else, as for a state or for who has finished."""
    asks: Any = world.finished
    code = getattr(asks, "__code__", None)
    if code is None or code.co_argcount != 1:
        return False
    return isinstance(answer := asks(), bool | np.bool_) and bool(answer)
