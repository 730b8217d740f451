"""How a run's settings differ from its preset's, and a preset's from the defaults. No run is opened."""

import contextlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from evolarium.engine.model.params import Value, flat_values, parameters
from evolarium.errors import EvolariumError
from evolarium.plugins.registry import WorldType, find_world
from evolarium.runs.layout import RunLayout
from evolarium.settings.settings import preset_changes
from evolarium.storage.archive import read_header
from evolarium.storage.reading import parse_json


def describe_changes(path: Path, world: str) -> dict[str, Any]:
    """`changes` has each setting that was changed at the start, and its latest change in mid-run."""
    folder = RunLayout(path)
    # A run of an unknown world, or a damaged one, says so when it is opened.
    with contextlib.suppress(EvolariumError, OSError, KeyError, TypeError, AttributeError):
        world_type: Any = find_world(world)  # mypy does not know that a class can be hashed.
        for checkpoint in folder.checkpoints().values():
            versions = (checkpoint.stat().st_mtime_ns, folder.events_file.stat().st_size)
            return _read(checkpoint, folder.events_file, world_type, versions)
    return {"changes": [], "has_gene_files": False}


@lru_cache(maxsize=4096)
def _read(checkpoint: Path, events: Path, world_type: Any, _versions: object) -> dict[str, Any]:
    settings = read_header(checkpoint)["settings"]
    usual = _kept_preset_values(world_type, settings["preset"])
    in_force = dict(settings["params"])
    at_start = {key: value for key, value in in_force.items() if value != usual.get(key, value)}
    changes = [{"key": key, "value": value, "tick": None} for key, value in at_start.items()]

    by_tick: dict[int, dict[str, Value]] = {}
    for tick, values in (*((one["tick"], one["set"]) for one in settings["schedule"]), *_by_hand(events)):
        by_tick.setdefault(tick, {}).update(values)
    latest = {}
    for tick, values in sorted(by_tick.items()):
        for key, value in values.items():
            if value != in_force.get(key):
                in_force[key], latest[key] = value, {"key": key, "value": value, "tick": tick}
    return {"changes": [*changes, *latest.values()], "has_gene_files": bool(settings["genes"])}


def preset_values(world_type: WorldType, preset: str | None) -> dict[str, Value]:
    return flat_values(world_type.params_type()) | preset_changes(world_type, preset)


_kept_preset_values = lru_cache(maxsize=256)(preset_values)


@lru_cache(maxsize=256)
def changes_from_defaults(world_type: Any, preset: str) -> list[dict[str, Any]]:
    values = preset_values(world_type, preset)
    return [
        {"key": usual.key, "value": values[usual.key], "usual": usual.value, "unit": usual.unit}
        for usual in parameters(world_type.params_type())
        if values[usual.key] != usual.value
    ]


def _by_hand(events: Path) -> Iterator[tuple[int, dict[str, Value]]]:
    with events.open("rb") as lines:
        for event in (parse_json(line) for line in lines if b'"change"' in line):
            if event["kind"] == "change":
                yield event["tick"], event["params"]
