"""The `[[case]]` tables of a sweep file: combinations of settings, each with a name."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from evolarium.engine.model.params import flat_values, read_changes
from evolarium.errors import InputError, about, shorten, unknown
from evolarium.settings.config import KEYS, SWEEP_KEYS, gene_paths, settings_from
from evolarium.settings.parsing import by_lower_keys
from evolarium.settings.settings import Settings
from evolarium.sweeps.grid import shown

_KEYS = ("name", "preset", "set", "genes", "schedule")


def read_cases(
    tables: object, config: Mapping[str, Any], options: Mapping[str, Any], varied: Collection[str], home: Path
) -> dict[str, Settings]:
    """A case is what `run` makes of the file with that `--preset`, `--set` and `--genes`."""
    if isinstance(tables, Mapping):  # Written under [case].
        tables = [tables]
    if not isinstance(tables, list | tuple) or not all(isinstance(table, Mapping) for table in tables):
        raise InputError(f"Write each case under a heading [[case]] of its own, not as {shorten(tables)}.")
    cases: dict[str, Settings] = {}
    for number, table in enumerate(tables, 1):
        fields = by_lower_keys((str(key), value) for key, value in table.items())
        name = fields.get("name", fields.get("preset"))
        if not isinstance(name, str | int | float) or not (name := " ".join(shown(name).split())):
            raise InputError(f'Case {number} needs a name, such as name = "famine".')
        if name.lower() in map(str.lower, cases):
            raise InputError(f"Two cases are named {shorten(name)}. Give each a name of its own.")
        with about(f"The case {shorten(name)}"):
            cases[name] = _settings(fields, config, options, varied, home)
    return cases


def set_by_case(tables: Any) -> list[Mapping[str, Any]]:
    """The line `set` of each case, once `read_cases` has accepted them."""
    listed = [tables] if isinstance(tables, Mapping) else tables
    return [by_lower_keys((str(key), value) for key, value in one.items()).get("set", {}) for one in listed]


def _settings(
    fields: Mapping[str, Any],
    config: Mapping[str, Any],
    options: Mapping[str, Any],
    varied: Collection[str],
    home: Path,
) -> Settings:
    defaults = settings_from({"world": config["world"]}).params
    if strangers := fields.keys() - set(_KEYS):
        key = min(strangers)
        if key == "params" or any(key in (name, name.partition(".")[0]) for name in flat_values(defaults)):
            raise InputError(f'Parameters go in its line set = {{ "KEY" = VALUE }}, and so does {key}.')
        if key in (*KEYS, *SWEEP_KEYS):
            raise InputError(f"{key} belongs at the top of the file, above every [heading].")
        raise unknown("key of a case", key, _KEYS)
    own = {key: fields[key] for key in ("preset", "genes", "schedule") if key in fields}
    if both := own.keys() & {key for key, value in options.items() if value}:
        raise InputError(f"It has its own {min(both)}, so --{min(both)} cannot replace that.")
    changes, fixed = (read_changes(defaults, given) for given in (fields.get("set", {}), options["params"]))
    if both := changes.keys() & varied:
        raise InputError(f"It sets {min(both)}, which [vary] varies. Leave it out of one of them.")
    if both := changes.keys() & fixed.keys():
        raise InputError(f"It sets {min(both)}, so --set cannot fix it.")
    if not isinstance(files := own.get("genes", {}), Mapping):
        own["genes"] = gene_paths(files, home)
    # An empty list is no option, but in the config it takes away what the other cases share.
    emptied = {key: value for key, value in own.items() if not value}
    return settings_from({**config, **emptied}, **{**options, **own, "params": changes | fixed})
