"""What a checkpoint holds: settings, the events so far, and the world's state."""

import contextlib
import logging
import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.backend import backend
from evolarium.engine.model.params import flat_values
from evolarium.engine.state import capture, restore
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.limits import MAX_TICK
from evolarium.plugins.code_changes import change_of_rules, mixed_rules, rules_of, was_edited
from evolarium.plugins.fingerprint import fingerprint
from evolarium.plugins.registry import WorldType, find_world
from evolarium.runs.events import Event, Reseed, parse_event
from evolarium.runs.stopping import Stop
from evolarium.settings.settings import Settings, make_length, whole_number
from evolarium.storage.archive import Archive, DamagedError, section

log = logging.getLogger("evolarium")

STATE = "state/"


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    events: list[Event]
    world: World[Any]
    stop: Stop
    rule_changes: list[int]
    """The ticks at which the run has gone on under other rules."""
    change_of_rules: str | None
    """Says how the world's rules differ from those that it was saved under, if they do."""
    archive: Archive


@cache
def software() -> dict[str, str]:
    return {
        "evolarium": version("evolarium"),
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": backend.numba_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


def pack(
    settings: Settings, events: Sequence[Event], world: World[Any], stop: Stop, rule_changes: Sequence[int]
) -> Archive:
    """Its arrays are views that last until the world next changes."""
    header = {
        "tick": world.tick,
        **rules_of(type(world)),
        "rule_changes": list(rule_changes),
        "software": software(),
        "settings": settings.to_plain(),
        "params": flat_values(world.params),
        "events": [event.model_dump() for event in events],
        "stopped_by": stop.reason,
        "until_has_held": stop.until_has_held,
        "stopped_short_of": stop.short_of and {stop.short_of.unit: stop.short_of.total},
        "paused_on": stop.paused_on,
    }
    return Archive(header, {STATE + name: values for name, values in capture(world).items()})


def unpack(archive: Archive, threads: int = 1, world_type: WorldType | None = None) -> Snapshot:
    """Give `world_type` where it is known: its name may by now stand for a later version of the class."""
    with as_damage():
        world_type = world_type or find_world(archive.header["settings"]["world"])
    try:
        with as_damage():
            return _unpack(archive, world_type, threads)
    except InputError as error:
        if not was_edited(archive.header, world_type):
            raise
        raise InputError(
            f"The code of {world_type.name} has changed since this run was saved, and no longer fits it. "
            f"{str(error).removeprefix('It is damaged: ')} Undo the edit, or start a new run, with "
            "`evolarium run` or `evolarium watch --fresh`."
        ) from None


@contextlib.contextmanager
def as_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, ArithmeticError) as error:
        raise DamagedError(f"It is damaged: {type(error).__name__}: {error}") from error


def read_start(
    header: Mapping[str, Any], world_type: WorldType | None = None
) -> tuple[Settings, list[Event]]:
    """All that it takes to run to a checkpoint from tick 0."""
    with as_damage():
        if not isinstance(header["settings"]["genes"], dict):  # A list would name files to open.
            raise DamagedError("It is damaged: its founders' genes are not genomes.")
        settings = Settings.from_plain(header["settings"], world_type)
        return settings, [parse_event(plain) for plain in header["events"]]


def _unpack(archive: Archive, world_type: WorldType, threads: int) -> Snapshot:
    header = archive.header
    fingerprint(world_type)
    settings, events = read_start(header, world_type)
    rules_version = int(header["rules_version"])
    if rules_version > world_type.rules_version:
        raise InputError(
            f"It follows version {rules_version} of the rules of {world_type.name}, and this is version "
            f"{world_type.rules_version}. Upgrade to open it."
        )
    state = section(archive.arrays, STATE)
    if rules_version < world_type.rules_version:
        world_type.migrate(state, rules_version)
    world = world_type(settings.params.changed(header["params"]), settings.seed, threads=threads)
    _check_types(world, state)
    restore(world, state)
    _check_counts(world, header["tick"])
    for event in events:
        if isinstance(event, Reseed):  # The one event whose effect is not in the state.
            event.apply(world)
    reason, paused_on = header.get("stopped_by"), header.get("paused_on")
    stop = Stop(
        reason if reason in ("until", "finished") else None,
        header.get("until_has_held") is True,
        make_length(world_type, **(header.get("stopped_short_of") or {})),
        paused_on if isinstance(paused_on, str) else None,
    )
    changes = [whole_number("A tick", tick, 0, world.tick) for tick in header.get("rule_changes", ())]
    change = change_of_rules(header, world_type, state, capture(world))
    return Snapshot(settings, events, world, stop, changes, change, archive)


def _check_types(empty: World[Any], state: Mapping[str, Array]) -> None:
    for name, expected in capture(empty).items():
        # A `State(0)` that a world adds fractions to is its author's business; nothing indexes by it.
        if name in state and "." in name and not np.can_cast(state[name].dtype, expected.dtype, "same_kind"):
            raise DamagedError(f"It is damaged: {name} holds {state[name].dtype}, not {expected.dtype}.")


def _check_counts(world: World[Any], tick: object) -> None:
    """What the engine itself counts on, whatever the world."""
    ids = np.concatenate([np.empty(0, np.int64), *(members.id for members in world.species.values())])
    ids.sort()
    counts = [world.tick, world.next_id, world.generation]
    for members in world.species.values():
        counts += [members.births, members.deaths, members.rescues]
    if world.tick != tick or not all(0 <= count <= MAX_TICK for count in counts):
        raise DamagedError("It is damaged: its tick or one of its counts cannot be right.")
    if len(ids) and (ids[0] < 0 or ids[-1] >= world.next_id or (ids[1:] == ids[:-1]).any()):
        raise DamagedError("It is damaged: its individuals' ids cannot be right.")


def announced(snapshot: Snapshot) -> Snapshot:
    """The same, after a warning if its run has not always had the rules that it has now."""
    if snapshot.rule_changes:
        log.warning(mixed_rules(snapshot.world.name, snapshot.rule_changes))
    if snapshot.change_of_rules:
        log.warning(snapshot.change_of_rules, extra={"is_change_of_rules": True})
    return snapshot
