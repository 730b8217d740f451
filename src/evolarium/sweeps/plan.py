"""A sweep file, checked: cases times a grid of settings times seeds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evolarium.arenas.assays import Assay
from evolarium.engine.model.params import Parameter, Value, flat_values, flatten, read_changes
from evolarium.errors import InputError, about, shorten, unknown
from evolarium.evidence.requests import MAX_RUNS, read_seeds
from evolarium.limits import MAX_SEED
from evolarium.plugins.code_changes import short_hash, text_hash
from evolarium.plugins.registry import find_world
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import statistics_row
from evolarium.settings.config import KEYS, SWEEP_KEYS, read_config, settings_from, target_config
from evolarium.settings.notices import (
    require_no_clashing_changes,
    require_preset_in_effect,
    require_schedule_within_length,
)
from evolarium.settings.settings import Settings, make_settings, preset_changes, whole_number
from evolarium.shell import expand_home
from evolarium.sweeps.cases import read_cases, set_by_case
from evolarium.sweeps.grid import CASE, START_TICK, Grid, RunId, shown
from evolarium.sweeps.start import Start, read_start

MAX_SWEEP_RUNS = 100_000
_NOT_VARIED = ("seed", "seeds", "replicates", "ticks", "generations", "keep_runs", "until", "start_ticks")
_KEEP_RUNS = Parameter("keep_runs", False, bool, "", "", live=False, low=None, high=None, choices=())


@dataclass(frozen=True)
class SweepPlan:
    base: Settings
    """What the top of the file says."""
    cases: Mapping[str, Settings]
    grid: Grid
    keep_runs: bool
    has_one_arena: bool = False
    """As in `SweepFolder`."""
    start: Start | None = None
    changed: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The parameters that replays set as they begin: for each case, and under "" for all."""

    def begin(self, run: RunId) -> Simulation:
        settings, values = self.settings(run), self.grid.values(run.setting)
        if self.start is None:
            return Simulation.start(settings, threads=1)
        case = str(values[CASE]) if self.cases else ""
        return self.start.replayed(
            int(values[START_TICK]), settings, {*self.changed[""], *self.changed[case]}
        )

    def case_of(self, run: RunId) -> Settings:
        """Its settings but for the seed and the varied values."""
        return self.cases[str(self.grid.values(run.setting)[CASE])] if self.cases else self.base

    def settings(self, run: RunId) -> Settings:
        """Values that are allowed one by one may still be refused together."""
        changes = {
            key: value for key, value in self.grid.values(run.setting).items() if key in self.grid.vary
        }
        values = self.case_of(run).to_plain()
        del values["world"]
        values.update(seed=run.seed, params=values["params"] | changes)
        return make_settings(self.base.world_type, **values)

    def description(self) -> dict[str, Any]:
        """All that decides the results, as JSON types."""
        plain, world_type = self._plain(self.base), self.base.world_type
        if self.cases:
            plain["cases"] = [self._case(name, plain) for name in self.cases]
        if self.start:
            plain["start"] = self.start.description(self.base.until) | {"set": sorted(self.changed[""])}
            plain["start_name"] = self.start.name
        return plain | {
            "seeds": list(self.grid.seeds),
            "vary": [[key, list(values)] for key, values in self.grid.vary.items()],
            "scores": [score_column(assay) for assay in world_type.assays if assay.headline],
            "rules_version": world_type.rules_version,
            "world_source": text_hash(world_type),
        }

    def _plain(self, settings: Settings) -> dict[str, Any]:
        plain = settings.to_plain()
        for incidental in ("seed", "checkpoint_every", "history_mb"):
            del plain[incidental]
        plain["params"] = {key: value for key, value in plain["params"].items() if key not in self.grid.vary}
        plain["genes"] = {species: short_hash(repr(genomes)) for species, genomes in plain["genes"].items()}
        return plain

    def _case(self, name: str, shared: Mapping[str, Any]) -> dict[str, Any]:
        """Where it differs from the top of the file."""
        own = self._plain(self.cases[name])
        changes = {key: value for key, value in own["params"].items() if value != shared["params"][key]}
        return {"name": name, "set": changes} | {
            key: own[key] for key in ("schedule", "genes") if own[key] != shared[key]
        }

    def differences(self, stored: Mapping[str, Any]) -> list[str]:
        """The keys of an earlier description whose results this plan cannot add to, but for its code."""
        now = self.description()
        # A parameter that the world has gained since leaves its rules as they were, at its default.
        defaults = flat_values(self.base.world_type.params_type())
        gained = {key: defaults[key] for key in now["params"].keys() - stored["params"].keys()}
        before = {**stored, "params": gained | stored["params"]}
        before |= {key: now[key] for key in ("scores", "world_source", "start_name") if key in now}
        if set(stored["seeds"]) <= set(now["seeds"]):
            before["seeds"] = now["seeds"]
        return [key for key in now | before if before.get(key) != now.get(key)]


def score_column(assay: Assay) -> str:
    return f"{assay.species}_{assay.name}_score"


def read_plan(source: str | Path | Mapping[str, Any], **options: Any) -> SweepPlan:
    """A plan from a sweep file or from the same as a dict, with `make_settings`' arguments on top."""
    if isinstance(source, Mapping):
        if strangers := source.keys() - {*KEYS, *SWEEP_KEYS}:
            raise unknown("key", min(map(str, strangers)), (*KEYS, *SWEEP_KEYS))
        if "world" not in source and "start" in source:
            return _plan(dict(source), options, Path())
        if "world" not in source:
            raise InputError('A sweep names its world, as in {"world": "NAME"}.')
        return _plan(_on_top_of_its_world(source), options, Path())
    path = expand_home(source)
    if path.suffix.lower() != ".toml":
        raise InputError(f"A sweep is described in a .toml file, and {path} is not one.")
    config = read_config(path, SWEEP_KEYS)
    with about(path):
        return _plan(config, options, path.parent)


def _on_top_of_its_world(source: Mapping[str, Any]) -> dict[str, Any]:
    """A dict's `world` may be a config, whose settings stay where the dict has none."""
    config = target_config(source["world"])
    own = {key: value for key, value in source.items() if key != "world" and value is not None}
    require_preset_in_effect(own | {"world": config["world"]})
    if "params" in config:
        own["params"] = flat_values(
            settings_from(config, preset=own.get("preset"), params=own.get("params")).params
        )
    replaced = {"seed"} if "seeds" in own else set()
    if own.keys() & {"ticks", "generations"}:
        replaced |= {"ticks", "generations"}
    return {key: value for key, value in config.items() if key not in replaced} | own


def _plan(config: dict[str, Any], options: Mapping[str, Any], home: Path) -> SweepPlan:
    own = {key: value for key in SWEEP_KEYS if (value := config.pop(key, None)) is not None}
    if "seeds" in own and "seed" in config:
        raise InputError("It lists its seeds, and seed goes with replicates. Delete one of the two lines.")
    options = {**options, "params": options.get("params") or {}}
    keep_runs = bool(_KEEP_RUNS.read(own.get("keep_runs", False)))
    start, own_params = _start(own, home, keep_runs), config.get("params", {})
    config = _on_top_of_the_run(start, config) if start else {"seed": 1} | config
    base = settings_from(config, **options)
    seeds = own.get("seeds")
    if seeds is None:
        count = whole_number("replicates", own.get("replicates", 1), 1, MAX_RUNS)
        seeds = range(base.seed, whole_number("The last seed", base.seed + count - 1, 0, MAX_SEED) + 1)
    elif "replicates" in own:
        raise InputError("Give seeds or replicates, not both.")
    elif options.get("seed") is not None:
        raise InputError("It lists its seeds, and --seed goes with replicates.")
    vary = _varied(base, own.get("vary", {}))
    if both := vary.keys() & read_changes(base.params, options["params"]):
        raise InputError(f"It varies {min(both)}, so --set cannot fix it.")
    cases = read_cases(own.get("case", ()), config, options, vary, home)
    if cases and CASE in vary:
        raise InputError("A sweep with cases cannot also vary a parameter named case.")
    if len(lengths := {case.length for case in cases.values()} or {base.length}) > 1:
        raise InputError(
            f"The cases' presets differ in length. Give {base.length.unit} at the top of the file."
        )
    grid = Grid(list(cases), vary, read_seeds(seeds), list(start.moments) if start else ())
    if grid.runs > MAX_SWEEP_RUNS:
        raise InputError(
            f"That is {grid.runs:,} runs, past the limit of {MAX_SWEEP_RUNS:,}. Split the sweep."
        )
    if base.checkpoint_every and not keep_runs:
        raise InputError("checkpoint_every is for runs that are kept. Add keep_runs = true, or delete it.")
    plan = SweepPlan(replace(base, length=lengths.pop()), cases, grid, keep_runs)
    if start:
        plan = _with_start(plan, start, [own_params, options["params"]], set_by_case(own.get("case", ())))
    for name, case in cases.items():
        with about(f"The case {shorten(name)}"):
            _require_in_effect(case, vary)
    if not cases:
        _require_in_effect(base, vary)
    _check_condition(plan)
    return plan


def _start(own: Mapping[str, Any], home: Path, keep_runs: bool) -> Start | None:
    if "start" in own:
        return read_start(own["start"], own.get("start_ticks"), home, with_past=keep_runs)
    if "start_ticks" in own:
        raise InputError('start_ticks are ticks of a run. Name it too, as in start = "first-run".')
    return None


def _on_top_of_the_run(start: Start, config: Mapping[str, Any]) -> dict[str, Any]:
    world_type = find_world(start.config["world"])
    if find_world(config.get("world", world_type.name)).name != world_type.name:
        raise InputError(f"Its world is {config['world']}, but {start.name} is a run of {world_type.name}.")
    has_length = config.keys() & {"ticks", "generations"}
    of_run = {
        key: value
        for key, value in start.config.items()
        if not (has_length and key in ("ticks", "generations"))
    }
    changes = read_changes(world_type.params_type(), config.get("params", {}))
    return {**of_run, **config, "params": of_run["params"] | changes}


def _with_start(
    plan: SweepPlan, start: Start, shared: Sequence[Mapping[str, Any]], by_case: Sequence[Mapping[str, Any]]
) -> SweepPlan:
    """The last two are what the file sets, for all and for each case."""
    if START_TICK in plan.grid.vary:
        raise InputError("A sweep with start cannot also vary a parameter named start_tick.")
    start.require_room(plan.base.length)
    for settings in (plan.base, *plan.cases.values()):
        start.require_possible(settings)
    of_run = plan.base.params.changed(start.config["params"])
    varied = [{key: value} for key, values in plan.grid.vary.items() for value in values]
    changed = {
        name: set(read_changes(of_run, own, live=True)) for name, own in zip(plan.cases, by_case, strict=True)
    }
    changed[""] = {key for given in (*shared, *varied) for key in read_changes(of_run, given, live=True)}
    return replace(plan, start=start, changed=changed)


def _require_in_effect(settings: Settings, varied: Collection[str]) -> None:
    require_schedule_within_length(settings)
    require_no_clashing_changes(settings)
    at_once = {key for tick, changes in settings.schedule if tick == 0 for key in changes}
    if both := at_once.intersection(varied):
        raise InputError(
            f"The change scheduled for tick 0 sets {min(both)}, so varying that would have no effect."
        )
    preset = preset_changes(settings.world_type, settings.preset)
    if preset and preset.keys() <= set(varied):
        raise InputError(
            f"The preset {settings.preset!r} would have no effect: all that it sets is under [vary]."
        )


def _check_condition(plan: SweepPlan) -> None:
    """A misspelt column would fail every run, and leave a folder that refuses the mended file."""
    if condition := plan.base.until:
        try:
            first = replace(plan.settings(RunId(0, plan.grid.seeds[0])), until=None)
            columns = statistics_row(Simulation.start(first, threads=1).world)
        except Exception:  # That run's own failure, which its row will tell.
            return
        with about("until"):
            condition.among(columns)


def _varied(base: Settings, table: object) -> dict[str, tuple[Value, ...]]:
    if not isinstance(table, Mapping):
        raise InputError(f'[vary] holds lines such as "scale" = [1, 2, 4], not {shorten(table)}.')
    vary: dict[str, tuple[Value, ...]] = {}
    for typed, given in flatten(table):
        name = typed.lower().removeprefix("params.")
        if name in _NOT_VARIED:
            raise InputError(f"{typed} belongs at the top of the file, above every [heading].")
        if name == "preset" and name not in flat_values(base.params):
            raise InputError('To compare presets, give each a [[case]] with a line such as preset = "NAME".')
        if isinstance(given, str) or not isinstance(given, Iterable) or not (listed := list(given)):
            raise InputError(f"Under [vary], {typed} takes a list of values in [ ], not {shorten(given)}.")
        if len(listed) > MAX_SWEEP_RUNS:
            raise InputError(f"{typed} has more values than the limit of {MAX_SWEEP_RUNS:,} runs.")
        read = [read_changes(base.params, {name: value}).popitem() for value in listed]
        key, values = read[0][0], tuple(value for _, value in read)
        if key in vary:
            raise InputError(f"{key} is varied twice.")
        if len(set(values)) < len(values) or len(set(map(shown, values))) < len(values):
            raise InputError(
                f"{key} has a value twice in {shorten(listed)}. Leave one out, "
                "or write decimals with a point."
            )
        vary[key] = values
    return vary
