"""A function from observations to actions, in the place of a species' brains."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evolarium.arenas.signals import limited, signals_of
from evolarium.arrays import Array
from evolarium.engine.control import Controller
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.world import World
from evolarium.errors import InputError


def use_policy(
    world: World[Any],
    species: str,
    policy: Callable[[Array], Any],
    *,
    who: Callable[[Array], Array] | None = None,
) -> None:
    """Let `policy` drive a species, or those of it that the mask `who(genes)` picks.

    It takes observations, a row each, and gives actions, both as in `evolarium.envs`.
    Like `World.control`, it holds in saves and replays if it is called in `prepare`.
    """
    senses, actions = signals_of(world, species)
    rows, observations = np.empty(0, np.int64), np.empty((0, len(senses)), np.float32)

    def observe(members: Organisms) -> None:
        """Before the brains decide, since they may overwrite a sense that is their memory."""
        nonlocal rows, observations
        rows = np.arange(len(members), dtype=np.int64)
        if who:  # It goes by genes alone, so an arena or a probe drives a genome as its own world does.
            picked = np.asarray(who(members.genes))
            if picked.shape != rows.shape or picked.dtype != bool:
                raise InputError(f"`who` must give a boolean for each {species}, as in genes[:, 0] > 0.")
            rows = rows[picked]
        observations = senses.read(world, rows, len(rows)).clip(senses.low, senses.high)

    def act(members: Organisms) -> None:
        if len(rows):
            chosen = actions.checked(policy(observations), (len(rows),))
            actions.write(world, rows, limited(world, actions, chosen))

    world._controllers.add(Controller(world.members(species), observe=observe, after=act))
