"""Runs that go on from the evolved genes that ship with the built-in worlds."""

from functools import cache

import evolarium
from evolarium.settings.settings import Length
from evolarium.viewer.library.showcase import Showcase
from evolarium.worlds.fishtank import FishTank
from evolarium.worlds.gravitoids import Gravitoids
from evolarium.worlds.origins import Origins
from evolarium.worlds.strangeworld import StrangeWorld

WORLDS = (StrangeWorld, FishTank, Gravitoids, Origins)


@cache
def evolved(world):
    """Far enough on for there to be young. Tests share it, so they must leave it as it is."""
    simulation = evolarium.make(world, seed=4, genes=Showcase(world).genes(None).files)
    return simulation.run_to(Length(generations=1) if world is Gravitoids else Length(ticks=300))
