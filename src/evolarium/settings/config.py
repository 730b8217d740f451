"""Config files, and the settings that a target and a command's options add up to."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from evolarium.engine.model.params import flat_values, flatten, parameters, read_changes
from evolarium.engine.world import World
from evolarium.errors import InputError, about, shorten, unknown
from evolarium.plugins.registry import (
    WorldType,
    find_world,
    is_world_name,
    load_plugin,
    read_plugin,
    register,
)
from evolarium.settings.notices import require_no_clashing_changes, require_preset_in_effect
from evolarium.settings.parsing import by_lower_keys, parse_toml
from evolarium.settings.settings import (
    DEFAULT_HISTORY_MB,
    Settings,
    default_length,
    make_settings,
    preset_changes,
)
from evolarium.shell import expand_home
from evolarium.storage.reading import MAX_BYTES, read_typed_text

KEYS = (
    "world", "seed", "preset", "ticks", "generations", "genes", "checkpoint_every", "history_mb", "params",
    "schedule", "until",
)  # fmt: skip
SWEEP_KEYS = ("seeds", "replicates", "vary", "case", "keep_runs", "start", "start_ticks")
MAX_CONFIG_BYTES = 2**20
_PRESET_IS_INCLUDED = "# The parameters below already include it."
Target = str | Path | WorldType
"""A world's name or class, a config file, or a Python file that defines a world."""


def read_config(path: Path, extra_keys: Collection[str] = ()) -> dict[str, Any]:
    """A config's values, unchecked but for their keys. Gene files are found from the config's own folder."""
    is_of_a_run = _is_of_a_run(path)
    with about(path):
        # A run spells its settings out, so they can be much longer than the config that it came from.
        text = read_typed_text(path, MAX_BYTES if is_of_a_run else MAX_CONFIG_BYTES)
        config = by_lower_keys(parse_toml(text).items())
        _check_keys(config, (*KEYS, *extra_keys))
        if "world" in config and not (is_of_a_run and _PRESET_IS_INCLUDED in text):
            require_preset_in_effect(config)
        config["genes"] = gene_paths(config.get("genes", []), path.parent)
        return config


def _is_of_a_run(path: Path) -> bool:
    return path.name == "settings.toml" and path.with_name("provenance.json").is_file()


def gene_paths(given: object, home: Path) -> list[Path]:
    """The one or several files that a config in the folder `home` names."""
    files = given if isinstance(given, list | tuple) else [given]
    return [home / expand_home(str(file).strip().replace("\\", "/")) for file in files]


def _check_keys(config: Mapping[str, Any], known: Collection[str]) -> None:
    """TOML puts a line in the table whose heading is above it, which surprises people."""
    if "world" in config:
        declared = {key.lower() for key in flat_values(find_world(config["world"]).params_type())}
    elif "start" in config:  # A sweep of replays has the world of its run.
        declared = set()
    else:
        raise InputError('It names no world. Add a first line such as world = "NAME".')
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
    if "preset" in given:  # A config may spell out every parameter, those of its own preset among them.
        replaced = preset_changes(world_type, values.get("preset"))
        params = {key: value for key, value in params.items() if value != replaced.get(key)}
        params |= preset_changes(world_type, given["preset"])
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
    path = expand_home(target)
    if path.suffix.lower() == ".py":
        return {"world": world_of_file(path).name}
    if path.suffix.lower() == ".toml":
        config = read_config(path)
        with about(path):
            settings = settings_from(config)
            if not _is_of_a_run(path):  # A fork's change follows any other of its tick.
                require_no_clashing_changes(settings)
        return config
    if (path / "settings.toml").is_file() and not is_world_name(str(target)):
        raise InputError(
            f"{target} is a run's folder. `evolarium resume` continues it, and {path / 'settings.toml'} "
            "starts it anew."
        )
    if len(path.parts) > 1 or path.suffix:
        raise InputError(f"{target} is not a world's name, a config (.toml) or a Python file (.py).")
    return {"world": str(target)}


def resolve(target: Target, **options: Any) -> Settings:
    """The settings for a target, with `make_settings`' arguments on top."""
    return settings_from(target_config(target), **options)


def config_text(
    settings: Settings, *, with_seed: bool = True, gene_files: Sequence[str] = (), to_edit: bool = False
) -> str:
    """A full, commented config that loads to these settings.

    In one that is `to_edit`, unchanged settings are comments, so that they cannot undo a preset added later.
    """

    def line(key: str, value: Any, is_unchanged: bool = False) -> str:
        return ("# " if to_edit and is_unchanged else "") + tomlkit.dumps({key: value}).strip()

    world_type, length, history_mb = settings.world_type, settings.length, settings.history_mb
    unchanged = flat_values(world_type.params_type()) | preset_changes(world_type, settings.preset)
    lines = ["## To change a setting, remove the # in front of it and edit its value."] if to_edit else []
    lines.append(line("world", world_type.name))
    lines.append(line("seed", settings.seed) if with_seed else "# seed = 7  # Without one, a seed is drawn.")
    if settings.preset:
        lines.append(line("preset", settings.preset) + f"  {_PRESET_IS_INCLUDED}")
    lines.append(line(length.unit, length.total, length == default_length(world_type, settings.preset)))
    if settings.until:
        lines.append(line("until", str(settings.until)) + "  # The run ends there, if that comes first.")
    if gene_files:
        lines.append(line("genes", list(gene_files)))
    if settings.checkpoint_every:
        lines.append(line("checkpoint_every", settings.checkpoint_every))
    budget = line("history_mb", history_mb, history_mb == DEFAULT_HISTORY_MB)
    lines.append(budget + "  # The most history that is kept.")
    tables: dict[str, list[str]] = {}
    for parameter in parameters(settings.params):
        heading, _, name = f"params.{parameter.key}".rpartition(".")
        unit = f" ({parameter.unit})" if parameter.unit else ""
        live = "; may change in mid-run" if parameter.live else ""
        meaning = " ".join(parameter.meaning.split()).rstrip(".")
        comment = f"## {meaning}{unit}: {parameter.allowed}{live}"
        setting = line(name, parameter.value, parameter.value == unchanged[parameter.key])
        tables.setdefault(heading, []).extend([comment, setting])
    for heading, entries in tables.items():
        lines += ["", f"[{heading}]", *entries]
    for tick, changes in settings.schedule:
        inline = tomlkit.inline_table()
        inline.update(changes)
        lines += ["", "[[schedule]]", line("tick", tick), line("set", inline)]
    return "\n".join(lines) + "\n"
