"""Config files, and the settings that a target and a command's options add up to."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from evolarium.engine.params import flat_values, flatten, parameters, read_changes
from evolarium.engine.world import World
from evolarium.errors import InputError, shorten, unknown
from evolarium.plugins.registry import (
    WorldType,
    find_world,
    is_world_name,
    load_plugin,
    read_plugin,
    register,
)
from evolarium.settings.parsing import by_lower_keys, parse_toml
from evolarium.settings.settings import Settings, make_settings, preset_changes
from evolarium.storage.files import MAX_BYTES, about, expand_home, read_text

log = logging.getLogger("evolarium")

KEYS = (
    "world", "seed", "preset", "ticks", "generations", "genes", "checkpoint_every", "history_mb", "params",
    "schedule", "until",
)  # fmt: skip
SWEEP_KEYS = ("seeds", "replicates", "vary", "case", "keep_runs")
MAX_CONFIG_BYTES = 2**20
Target = str | Path | WorldType
"""A world's name or class, a config file, or a Python file that defines a world."""


def read_config(path: Path, extra_keys: Collection[str] = ()) -> dict[str, Any]:
    """A config's values, unchecked but for their keys. Gene files are found from the config's own folder."""
    # A run spells its settings out, so they can be much longer than the config that it came from.
    limit = (
        MAX_BYTES
        if path.name == "settings.toml" and path.with_name("provenance.json").is_file()
        else MAX_CONFIG_BYTES
    )
    with about(path):
        config = by_lower_keys(parse_toml(read_text(path, limit)).items())
        _check_keys(config, (*KEYS, *extra_keys))
        config["genes"] = gene_paths(config.get("genes", []), path.parent)
        return config


def gene_paths(given: object, home: Path) -> list[Path]:
    """The one or several files that a config in the folder `home` names."""
    files = given if isinstance(given, list | tuple) else [given]
    return [home / expand_home(str(file).strip().replace("\\", "/")) for file in files]


def _check_keys(config: Mapping[str, Any], known: Collection[str]) -> None:
    """TOML puts a line in the table whose heading is above it, which surprises people."""
    if "world" not in config:
        raise InputError('It names no world. Add a first line such as world = "NAME".')
    declared = {key.lower() for key in flat_values(find_world(config["world"]).params_type())}
    for key in config:
        if key in known:
            continue
        if any(name == key or name.startswith(key + ".") for name in declared):
            place = f"[params.{key}]" if isinstance(config[key], dict) else "[params]"
            raise InputError(f"{key} is not a key of its own. Put it under the heading {place}.")
        if key in SWEEP_KEYS:
            raise InputError(f"{key} belongs in a sweep file, which `evolarium sweep` runs.")
        raise unknown("key", key, known)
    for key, _ in flatten(config.get("params", {})):
        if key.lower() not in declared and (name := key.lower().rpartition(".")[2]) in known:
            raise InputError(f"{name} is not a parameter. Move its line above the first [heading].")


def world_of_file(path: Path) -> WorldType:
    """The last world that a Python file defines."""
    return load_plugin(read_plugin(path))[-1]


def settings_from(config: Mapping[str, Any], **options: Any) -> Settings:
    """Settings from a config's values, with `options` on top. Options that are None or empty do not count."""
    values = dict(config)
    world_type = find_world(values.pop("world"))
    given = {name: value for name, value in options.items() if value is not None and not _is_empty(value)}
    if given.keys() & {"ticks", "generations"}:
        values = {name: value for name, value in values.items() if name not in ("ticks", "generations")}
    defaults = world_type.params_type()
    params = read_changes(defaults, values.get("params", {}))
    # A config may spell out every parameter, and a preset asked for must still act.
    params |= preset_changes(world_type, given.get("preset"))
    params |= read_changes(defaults, given.get("params", {}))
    return make_settings(world_type, **(values | given | {"params": params}))


def _is_empty(value: object) -> bool:
    return isinstance(value, list | tuple | dict) and not value


def target_config(target: Target) -> dict[str, Any]:
    """Any target as a config's values. A config file is checked on its own, so that errors name it."""
    if isinstance(target, type) and issubclass(target, World):
        register(target)
        return {"world": target.name}
    if not isinstance(target, str | Path):
        raise InputError(f"{shorten(target)} is not a world's name or class, or a file's path.")
    path = Path(target)
    if path.suffix.lower() == ".py":
        return {"world": world_of_file(path).name}
    if path.suffix.lower() == ".toml":
        config = read_config(path)
        with about(path):
            settings = settings_from(config)
        _warn_of_idle_preset(path, settings)
        return config
    if (path / "settings.toml").is_file() and not is_world_name(str(target)):
        raise InputError(
            f"{target} is a run's folder. `evolarium resume` continues it, and {path / 'settings.toml'} "
            "starts it anew."
        )
    if len(path.parts) > 1 or path.suffix:
        raise InputError(f"{target} is not a world's name, a config (.toml) or a Python file (.py).")
    return {"world": str(target)}


def _warn_of_idle_preset(path: Path, settings: Settings) -> None:
    """As when someone adds a preset to a config that spells out every default."""
    defaults, chosen = flat_values(settings.world_type.params_type()), flat_values(settings.params)
    changes = preset_changes(settings.world_type, settings.preset)
    differing = [key for key, value in changes.items() if value != defaults[key]]
    if differing and all(chosen[key] == defaults[key] for key in differing):
        log.warning(f"{path}: its parameters undo its preset. Delete the lines for {', '.join(differing)}.")


def resolve(target: Target, **options: Any) -> Settings:
    """The settings for a target, with `make_settings`' arguments on top."""
    return settings_from(target_config(target), **options)


def config_text(settings: Settings, *, with_seed: bool = True, gene_files: Sequence[str] = ()) -> str:
    """A full, commented config that loads to these settings."""

    def line(key: str, value: Any) -> str:
        return tomlkit.dumps({key: value}).strip()

    world_type = settings.world_type
    lines = [line("world", world_type.name)]
    lines.append(line("seed", settings.seed) if with_seed else "# seed = 7  # Without one, a seed is drawn.")
    if settings.preset:
        lines.append(line("preset", settings.preset) + "  # The parameters below already include it.")
    lines.append(line(settings.length.unit, settings.length.total))
    if settings.until:
        lines.append(line("until", str(settings.until)) + "  # The run ends there, if that comes first.")
    if gene_files:
        lines.append(line("genes", list(gene_files)))
    if settings.checkpoint_every:
        lines.append(line("checkpoint_every", settings.checkpoint_every))
    lines.append(line("history_mb", settings.history_mb) + "  # Past this, the oldest history is dropped.")
    tables: dict[str, list[str]] = {}
    for parameter in parameters(settings.params):
        heading, _, name = f"params.{parameter.key}".rpartition(".")
        unit = f" ({parameter.unit})" if parameter.unit else ""
        live = "; may change in mid-run" if parameter.live else ""
        meaning = " ".join(parameter.meaning.split()).rstrip(".")
        comment = f"# {meaning}{unit}: {parameter.allowed}{live}"
        tables.setdefault(heading, []).extend([comment, line(name, parameter.value)])
    for heading, entries in tables.items():
        lines += ["", f"[{heading}]", *entries]
    for tick, changes in settings.schedule:
        inline = tomlkit.inline_table()
        inline.update(changes)
        lines += ["", "[[schedule]]", line("tick", tick), line("set", inline)]
    return "\n".join(lines) + "\n"
