"""What runs first in a published page, and its check that a world has the history it has when installed."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evolarium.engine.world import title_of
from evolarium.limits import MAX_POPULATION, population_limits
from evolarium.plugins.registry import Plugin, WorldType, load_plugin

SITE_FILE = Path(__file__).with_name("site.json")
"""It exists only in a page, and holds a `Site`."""
CHECKED_TICKS = 30

_MOST_POPULATION_BYTES = 2**28
"""A page's Python has at most 4 GiB, and a population that grows needs its room twice over."""


class Site(NamedTuple):
    plugins: list[tuple[str, str]]
    """The name and the text of each file of worlds."""
    digests: dict[str, str | None]
    """Each world's `short_digest` where it was published, or None if it is known to round otherwise here."""


@cache
def _site() -> Site:
    return Site(*json.loads(SITE_FILE.read_bytes()))


def start() -> None:
    population_limits.set((MAX_POPULATION, _MOST_POPULATION_BYTES))
    for filename, source in _site().plugins:
        load_plugin(Plugin(filename, source))


def short_digest(world_type: WorldType, ticks: int = CHECKED_TICKS) -> str:
    from evolarium.engine.state import digest

    return digest(world_type(world_type.params_type(), 1).start().run(ticks))


@cache
def check_world(world_type: WorldType) -> str | None:
    """None if the first ticks here are those of the installed program, and otherwise what to tell people."""
    expected = _site().digests.get(world_type.name)
    if expected is not None and short_digest(world_type) == expected:
        return None
    return (
        f"This page runs the same rules for {title_of(world_type)} as the installed program, "
        "but not the same history: some numbers round otherwise here, so the same seed gives another run."
    )
