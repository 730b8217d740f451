"""A sweep file, checked: a grid of settings times seeds."""

import contextlib
import hashlib
import inspect
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evolarium.engine.assays import Assay
from evolarium.engine.params import Value, flatten, read_changes
from evolarium.errors import InputError, shorten, unknown
from evolarium.limits import MAX_SEED
from evolarium.plugins.registry import WorldType, plugin_of
from evolarium.settings.config import KEYS, SWEEP_KEYS, read_config, settings_from, target_config
from evolarium.settings.settings import Settings, make_settings, whole_number
from evolarium.storage.files import about
from evolarium.studies.requests import MAX_RUNS, read_seeds

MAX_SWEEP_RUNS = 100_000


@dataclass(frozen=True)
class SweepPlan:
    """Runs are numbered with the seed changing fastest, and the first varied key slowest."""

    base: Settings
    vary: Mapping[str, tuple[Value, ...]]
    seeds: tuple[int, ...]

    @property
    def runs(self) -> int:
        return len(self.seeds) * math.prod(map(len, self.vary.values()))

    def choice(self, run: int) -> tuple[int, dict[str, Value]]:
        """A run's seed and its value of each varied key."""
        cell, turn = divmod(run, len(self.seeds))
        positions = {}
        for key, values in reversed(list(self.vary.items())):
            cell, positions[key] = divmod(cell, len(values))
        return self.seeds[turn], {key: values[positions[key]] for key, values in self.vary.items()}

    def settings(self, run: int) -> Settings:
        """Values that are allowed one by one may still be refused together."""
        seed, changes = self.choice(run)
        values = self.base.to_plain()
        del values["world"]
        values.update(seed=seed, params=values["params"] | changes)
        return make_settings(self.base.world_type, **values)

    def description(self) -> dict[str, Any]:
        """All that decides the results, as JSON types."""
        plain, world_type = self.base.to_plain(), self.base.world_type
        for incidental in ("seed", "checkpoint_every", "history_mb"):
            del plain[incidental]
        plain["params"] = {key: value for key, value in plain["params"].items() if key not in self.vary}
        plain["genes"] = {species: _hash(repr(genomes)) for species, genomes in plain["genes"].items()}
        return plain | {
            "seeds": list(self.seeds),
            "vary": [[key, list(values)] for key, values in self.vary.items()],
            "scores": [score_column(assay) for assay in world_type.assays if assay.headline],
            "rules_version": world_type.rules_version,
            "world_source": _hash(_own_source(world_type)),
        }


def score_column(assay: Assay) -> str:
    return f"{assay.species}_{assay.name}_score"


def _hash(text: str) -> str:
    return text and hashlib.sha256(text.encode()).hexdigest()[:16]


def _own_source(world_type: WorldType) -> str:
    """The text of a user's world. A built-in world has its rules version instead."""
    parts = []
    for owner in world_type.__mro__:
        if plugin := plugin_of(owner):
            parts.append(plugin.source)
        elif owner.__module__.partition(".")[0] not in ("evolarium", "typing", "builtins"):
            # A script or notebook holds more than its world, and Python finds no class's text in a notebook.
            for method in filter(inspect.isfunction, vars(owner).values()):
                with contextlib.suppress(OSError):
                    parts.append(inspect.getsource(method))
    return "".join(parts)


def read_plan(source: str | Path | Mapping[str, Any], **options: Any) -> SweepPlan:
    """A plan from a sweep file or from the same as a dict, with `make_settings`' arguments on top."""
    if isinstance(source, Mapping):
        for key in source.keys() - {*KEYS, *SWEEP_KEYS}:
            raise unknown("key", str(key), (*KEYS, *SWEEP_KEYS))
        if "world" not in source:
            raise InputError('A sweep names its world, as in {"world": "NAME"}.')
        config = target_config(source["world"]) | {key: source[key] for key in source.keys() - {"world"}}
        return _plan(config, options)
    path = Path(source)
    if path.suffix.lower() != ".toml":
        raise InputError(f"A sweep is described in a .toml file, and {path} is not one.")
    config = read_config(path, SWEEP_KEYS)
    with about(path):
        return _plan(config, options)


def _plan(config: dict[str, Any], options: Mapping[str, Any]) -> SweepPlan:
    seeds, replicates, vary = (config.pop(key, None) for key in ("seeds", "replicates", "vary"))
    base = settings_from({"seed": 1} | config, **options)
    if seeds is None:
        count = whole_number("replicates", 1 if replicates is None else replicates, 1, MAX_RUNS)
        seeds = range(base.seed, whole_number("The last seed", base.seed + count - 1, 0, MAX_SEED) + 1)
    elif replicates is not None:
        raise InputError("Give seeds or replicates, not both.")
    elif options.get("seed") is not None:
        raise InputError("It lists its seeds, and --seed goes with replicates.")
    plan = SweepPlan(base, _varied(base, {} if vary is None else vary), tuple(read_seeds(seeds)))
    if both := plan.vary.keys() & read_changes(base.params, options.get("params") or {}):
        raise InputError(f"It varies {min(both)}, so --set cannot fix it.")
    if plan.runs > MAX_SWEEP_RUNS:
        raise InputError(
            f"That is {plan.runs:,} runs, past the limit of {MAX_SWEEP_RUNS:,}. Split the sweep."
        )
    return plan


def _varied(base: Settings, table: object) -> dict[str, tuple[Value, ...]]:
    if not isinstance(table, Mapping):
        raise InputError(f'[vary] holds lines such as "scale" = [1, 2, 4], not {shorten(table)}.')
    vary: dict[str, tuple[Value, ...]] = {}
    for typed, given in flatten(table):
        name = typed.lower().removeprefix("params.")
        if name in ("seed", "seeds", "replicates", "ticks", "generations"):
            raise InputError(f"{typed} belongs at the top of the file, above every [heading].")
        if isinstance(given, str) or not isinstance(given, Iterable) or not (listed := list(given)):
            raise InputError(f"Under [vary], {typed} takes a list of values in [ ], not {shorten(given)}.")
        if len(listed) > MAX_SWEEP_RUNS:
            raise InputError(f"{typed} has more values than the limit of {MAX_SWEEP_RUNS:,} runs.")
        read = [read_changes(base.params, {name: value}).popitem() for value in listed]
        key, values = read[0][0], tuple(value for _, value in read)
        if key in vary:
            raise InputError(f"{key} is varied twice.")
        if len(set(values)) < len(values):
            raise InputError(
                f"{key} has a value twice in {shorten(listed)}. Leave one out, "
                "or write decimals with a point."
            )
        vary[key] = values
    return vary
