"""The moments of Gravitoids' story. A row of statistics is a finished generation."""

from typing import Final

from evolarium import kit
from evolarium.worlds.gravitoids.claims import IN_A_FLASH

_PLATEAU: Final = 40_000


def _has_levelled(now: kit.Stretches, start: kit.Stretches) -> kit.Array:
    """A fleet that has yet to learn to fly stands still too."""
    return (now.rate("held_out_survival") <= 0) & (now["held_out_at_cap"] >= 0.5)


MILESTONES: Final = (
    kit.Milestone(
        f"The average flight is over within {IN_A_FLASH} ticks",
        lambda now, start: now["mean_survival"] < IN_A_FLASH,
    ),
    kit.Milestone(
        "The best ship lasts 100 ticks a flight", lambda now, start: now["champion_survival"] >= 100
    ),
    kit.Milestone("A ship survives a whole trial", lambda now, start: now["share_at_cap"] > 0),
    kit.Milestone("The average ship lasts 300 ticks", lambda now, start: now["mean_survival"] >= 300),
    kit.Milestone(
        "The champion survives half of the universes that it has never met",
        lambda now, start: now["held_out_at_cap"] >= 0.5,
    ),
    kit.Milestone(
        f"Survival levels off: the champion is no better than {_PLATEAU:,} ticks before",
        _has_levelled,
        _PLATEAU,
    ),
)
