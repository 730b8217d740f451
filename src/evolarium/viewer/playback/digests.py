"""The digest that Save shows and that a link carries."""

from typing import Any

import numpy as np

from evolarium.engine.model.organisms import NOBODY
from evolarium.engine.state import capture, digest_of
from evolarium.engine.world import World

DIGEST_DIGITS = 12
"""Of a digest in a link."""


def digest_without_selection(world: World[Any]) -> str:
    """As it will be once the selection is released, so that it does not matter whom a person looks at."""
    state = capture(world)
    return digest_of(state | {"selected": np.full_like(state["selected"], NOBODY)})
