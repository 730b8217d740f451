"""A world's declared state as named arrays: what is saved, restored and digested."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from evolarium.arrays import Array, as_array
from evolarium.engine.model.population import declared
from evolarium.engine.world import State, World
from evolarium.errors import InputError


def capture(world: World[Any]) -> dict[str, Array]:
    """The state, as views that last until the world next changes."""
    state = {
        name: np.asarray(getattr(world, name), as_array(declaration.default).dtype)
        for name, declaration in declared(type(world), State).items()
    }
    for attribute, population in world.populations.items():
        state |= {f"{attribute}.{name}": values for name, values in population._state().items()}
    return state


def restore(world: World[Any], state: Mapping[str, Array]) -> None:
    """Put saved state into an empty world. State that is newer than the save keeps its default."""
    for name, declaration in declared(type(world), State).items():
        if name in state:
            default = as_array(declaration.default)
            if state[name].ndim != default.ndim:
                raise InputError(f"{name} has {state[name].ndim} dimensions, not {default.ndim}.")
            values = state[name].astype(default.dtype)
            setattr(world, name, values if isinstance(declaration.default, np.ndarray) else values.item())
    for attribute, population in world.populations.items():
        prefix = attribute + "."
        own = {name.removeprefix(prefix): values for name, values in state.items() if name.startswith(prefix)}
        if own:
            population._restore(own)


def digest(world: World[Any]) -> str:
    """A SHA-256 of the whole state."""
    return digest_of(capture(world))


def digest_of(state: Mapping[str, Array]) -> str:
    hashed = hashlib.sha256()
    for name, values in sorted(state.items()):
        little_endian = np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
        hashed.update(f"{name}:{little_endian.dtype.str}:{values.shape};".encode())
        hashed.update(little_endian.reshape(-1).view(np.uint8).data)
    return hashed.hexdigest()
