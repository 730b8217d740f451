"""What a checkpoint holds: settings, the events so far, and the world's state."""

import logging
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import numba
import numpy as np

from evolarium.engine.errors import InputError
from evolarium.engine.params import flat_values
from evolarium.engine.state import capture, restore
from evolarium.engine.world import World
from evolarium.runs.archive import Archive, DamagedError
from evolarium.runs.events import Event, Reseed, parse_event
from evolarium.runs.settings import Settings

log = logging.getLogger("evolarium")
STATE = "state/"


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    events: list[Event]
    world: World[Any]
    rules_version: int


@cache
def software() -> dict[str, str]:
    return {
        "evolarium": version("evolarium"),
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": numba.__version__,
        "platform": f"{platform.system()} {platform.machine()}",
    }


def pack(settings: Settings, events: Sequence[Event], world: World[Any]) -> Archive:
    """Its arrays are views that last until the world next changes."""
    header = {
        "tick": world.tick,
        "rules_version": world.rules_version,
        "software": software(),
        "settings": settings.to_plain(),
        "params": flat_values(world.params),
        "events": [event.model_dump() for event in events],
    }
    return Archive(header, {STATE + name: values for name, values in capture(world).items()})


def unpack(archive: Archive, threads: int = 1) -> Snapshot:
    try:
        return _unpack(archive, threads)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise DamagedError(f"It is damaged: {type(error).__name__}: {error}") from error


def _unpack(archive: Archive, threads: int) -> Snapshot:
    header = archive.header
    settings = Settings.from_plain(header["settings"])
    world_type, rules_version = settings.world_type, int(header["rules_version"])
    if rules_version > world_type.rules_version:
        raise InputError(
            f"It follows version {rules_version} of the rules of {world_type.name}, and this is version "
            f"{world_type.rules_version}. Upgrade to open it."
        )
    state = {
        name.removeprefix(STATE): values for name, values in archive.arrays.items() if name.startswith(STATE)
    }
    if rules_version < world_type.rules_version:
        world_type.migrate(state, rules_version)
    world = world_type(settings.params.changed(header["params"]), settings.seed, threads=threads)
    restore(world, state)
    events = [parse_event(plain) for plain in header["events"]]
    for event in events:
        if isinstance(event, Reseed):  # The one event whose effect is not in the state.
            event.apply(world)
    return Snapshot(settings, events, world, rules_version)


def announce_changed_rules(snapshot: Snapshot) -> None:
    if snapshot.rules_version != snapshot.world.rules_version:
        log.warning(
            f"This run was saved under version {snapshot.rules_version} of the rules of {snapshot.world.name}. "
            f"It goes on under version {snapshot.world.rules_version}."
        )
