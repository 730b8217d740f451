"""Whether a run stops short of its length: by its `until`, or because its world has finished."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from evolarium.engine.model.returns import has_finished
from evolarium.engine.world import World
from evolarium.settings.conditions import Condition
from evolarium.settings.settings import Length


class Stop(NamedTuple):
    reason: str | None = None
    """Why the run stops at this very tick: "until" or "finished"."""
    until_has_held: bool = False
    """A condition stops a run once, so that it can be taken further."""
    short_of: Length | None = None
    """The length that it was heading for when the stop came."""
    paused_on: str | None = None
    """What picked this very tick in a viewer, if a measure did: a column of statistics, or a milestone."""

    def at_row(
        self, row: Mapping[str, float], until: Condition | None, world: World[Any], goal: Length | None
    ) -> "Stop":
        if until and not self.until_has_held and until.holds(row):
            return Stop("until", True, goal)
        if callable(world.finished) and has_finished(world):  # A world may have a state of that name.
            return Stop("finished", self.until_has_held, goal)
        return self.lifted()

    def lifted(self) -> "Stop":
        return _NO_STOP[self.until_has_held]


_NO_STOP = {has_held: Stop(until_has_held=has_held) for has_held in (False, True)}
