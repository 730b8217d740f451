"""Tests a world against the contract, and says how to mend what fails."""

import math
import pickle
import random
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.authoring.declarations import declaration_faults, outside_chance
from evolarium.compiler.lanes import WIDTH
from evolarium.engine import state
from evolarium.engine.model.milestones import Stretches
from evolarium.engine.model.population import declared
from evolarium.engine.model.returns import ReturnError, has_finished
from evolarium.engine.world import State, World, default_switches
from evolarium.errors import EvolariumError, unknown
from evolarium.evidence.sampling import arena_of, sample_of
from evolarium.jobs.workers import Workers
from evolarium.plugins.user_errors import describe
from evolarium.runs.statistics import as_columns, statistics_row
from evolarium.scene.drawing import draw
from evolarium.settings.settings import Settings, preset_changes

Saved = Mapping[str, Array]
_SHORT_RUN = 25
_PLAIN_DATA = (
    int,
    float,
    str,
    list,
    set,
    dict,
    deque,
    np.generic,
    np.ndarray,
    np.random.Generator,
    random.Random,
)
_DECLARE = (
    "Declare all that lasts from one tick to the next: `name = kit.State(0.0)` on the world for a number or "
    "an array, `name = kit.Column()` on a population for a value each. Make the rest in `prepare`."
)


class Result(NamedTuple):
    check: str
    status: str
    """`ok`, `failed`, or `skipped` where an earlier failure would make it fail too."""
    problem: str = ""
    mend: str = ""


class _BreachError(EvolariumError):
    def __init__(self, problem: str, mend: str) -> None:
        super().__init__(problem)
        self.problem, self.mend = problem, mend


def _saved(world: World[Any]) -> dict[str, Array]:
    return {name: values.copy() for name, values in state.capture(world).items()}


def _differing(first: Saved, second: Saved) -> str:
    """The names of the state that differs, or nothing."""
    names = [
        name
        for name, values in first.items()
        if values.shape != second[name].shape or values.tobytes() != second[name].tobytes()
    ]
    return ", ".join(names[:4]) + (" and more" if len(names) > 4 else "")


def _started(settings: Settings, changes: Mapping[str, Any] | None = None) -> World[Any]:
    return settings.world_type(settings.params.changed(changes or {}), settings.seed).start(settings.genes)


def _restored(settings: Settings, saved: Saved) -> World[Any]:
    world = settings.world_type(settings.params, settings.seed)
    state.restore(world, saved)
    return world


def _final_state(settings: Settings, ticks: int) -> Saved:
    return _saved(_started(settings).run(ticks))


def _try_milestones(world: World[Any]) -> None:
    columns = as_columns([statistics_row(world)] * 3)
    for milestone in world.milestones:
        now, start = (Stretches(columns, np.arange(count), np.arange(count) + 1) for count in (2, 1))
        try:
            milestone.holds(now, start)
        except Exception as error:
            raise _BreachError(
                f"The milestone {milestone.text!r} fails: {describe(error)}",
                "Its condition takes `now` and `start`, whose columns are arrays. Join tests with & and |.",
            ) from None
        if missing := ", ".join(sorted(now.missing | start.missing)):
            raise _BreachError(
                f"The milestone {milestone.text!r} reads {missing}, which nothing measures.",
                f"Return it from `measure`, or choose from: {', '.join(sorted(columns))}.",
            )


def _look(world: World[Any]) -> dict[str, float]:
    """Do all that a viewer or a run does without touching, and return the statistics."""
    defaults = default_switches(type(world))
    for switches in (defaults, {key: not value for key, value in defaults.items()}):
        draw(world.scene(switches), 64)
    for members in world.species.values():
        world.specimens(members)
        if members:
            world.inspect(members, 0)
    has_finished(world)
    return statistics_row(world)


def _undeclared(world: World[Any]) -> dict[str, bytes]:
    """The plain data on a world and its populations that no declaration covers, but for scratch arrays."""
    given = {*vars(World(world.params, world.seed)), *declared(type(world), State)}
    found = {name: value for name, value in vars(world).items() if name not in given}
    for attribute, rows in world.populations.items():
        blank = type(world)(world.params, world.seed).populations[attribute]
        found |= {
            f"{attribute}.{name}": value for name, value in vars(rows).items() if name not in vars(blank)
        }
    data = {}
    for name, value in found.items():
        is_scratch = isinstance(value, np.ndarray) and name.startswith("_")
        if isinstance(value, _PLAIN_DATA) and not is_scratch:
            try:
                data[name] = _as_data(value)
            except (pickle.PicklingError, TypeError, AttributeError):
                continue
    return data


def _refuse_stray_columns(world: World[Any]) -> None:
    """Assigning to a misspelt column raises nothing, and the rule then has no effect."""
    blank = type(world)(world.params, world.seed).populations
    for attribute, rows in world.populations.items():
        for name, value in vars(rows).items():
            is_new = not name.startswith("_") and not hasattr(blank[attribute], name)
            if is_new and isinstance(value, _PLAIN_DATA):
                raise _BreachError(
                    f"`self.{attribute}.{name}` is set. {unknown('column', name, rows._columns)}",
                    f"Correct the name, or declare `{name} = kit.Column(scratch=True)`.",
                )


def _as_data(value: Any) -> bytes:
    """Containers count only where they hold numbers or text. Those of grids and the like follow the state."""
    items = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list | set | deque) else ()
    )
    if not all(isinstance(item, _PLAIN_DATA) for item in items):
        raise TypeError
    return pickle.dumps(value)


class _Trials:
    """Each method is a check that raises when the world fails it."""

    def __init__(self, settings: Settings, ticks: int) -> None:
        self._settings, self._ticks = settings, ticks
        self._stops = sorted({0, 1, ticks // 3, ticks // 2 + 1, ticks - 1})
        self._final: Saved = {}

    def declarations(self) -> None:
        if faults := list(declaration_faults(self._settings.world_type)):
            raise _BreachError("\n".join(faults), "Change the world's class as these lines say.")

    def runs(self) -> None:
        world = _started(self._settings)
        for _ in range(self._ticks):
            world.run(1)
            for attribute, rows in world.populations.items():
                if getattr(world, attribute) is not rows:
                    raise _BreachError(
                        f"`self.{attribute}` has been replaced.",
                        "Change a population through its columns, and with found, breed, add and remove.",
                    )
                for axis in {"x", "y"} & rows._columns.keys():
                    if not np.isfinite(getattr(rows, axis)).all():
                        raise _BreachError(
                            f"At tick {world.tick}, {attribute}.{axis} holds NaN or infinity.",
                            "Look for a division by a distance of zero, and use np.maximum(distance, 1e-6).",
                        )
        for controller in world._controllers.own:
            if controller.members:
                controller.require_a_turn(world)
        self._final = _saved(world)

    def repeats(self) -> None:
        again = _final_state(self._settings, self._ticks)
        if names := _differing(self._final, again):
            calls = outside_chance(self._settings.world_type)
            raise _BreachError(
                f"Two runs with the same seed differ in {names}."
                + (f" It calls {', '.join(calls[:3])}." if calls else ""),
                'Draw all chance from self.random, as in self.random.uniform("purpose", ants.id), never from '
                "np.random, random or the clock. Keep no changing value in a global or on the class.",
            )

    def travels(self) -> None:
        with Workers(1, inline=False) as elsewhere:
            [(_, final)] = elsewhere.results(partial(_final_state, self._settings), [self._ticks])
        if names := _differing(self._final, final):
            raise _BreachError(
                f"The same seed in another process differs in {names}.",
                "Depend on nothing that a process makes up: hash(), id(), or the order of a set of strings.",
            )

    def declares_its_state(self) -> None:
        world = _started(self._settings)
        for stop in self._stops:
            saved = _saved(world.run(stop - world.tick))
            for name in declared(type(world), State):
                value = np.asarray(getattr(world, name))
                if not np.array_equal(value, saved[name], equal_nan=True):
                    raise _BreachError(
                        f"The state `{name}` starts as {saved[name].dtype}, and a save would change it.",
                        "Declare it with the type that it comes to hold, as in kit.State(0.0).",
                    )
            resumed = _undeclared(_restored(self._settings, saved).run(1))
            lost = [name for name, data in _undeclared(world.run(1)).items() if resumed.get(name) != data]
            if lost:
                raise _BreachError(
                    f"A save would lose {', '.join(f'`self.{n}`' for n in lost)}.",
                    f"{_DECLARE} An array that is mere scratch space takes a name that starts with _.",
                )
            _refuse_stray_columns(world)

    def resumes(self) -> None:
        world = _started(self._settings)
        for stop in self._stops:
            resumed = _restored(self._settings, _saved(world.run(stop - world.tick)))
            if names := _differing(self._final, _saved(resumed.run(self._ticks - stop))):
                raise _BreachError(
                    f"Saved at tick {stop} and resumed, it differs at tick {self._ticks} in {names}.",
                    f"{_DECLARE} A scratch column is not saved, so write it before reading it in each tick.",
                )

    def is_unmoved_by_looking(self) -> None:
        world = _started(self._settings)
        columns = set(_look(world))
        for stop in self._stops:
            if odd := columns ^ set(_look(world.run(stop - world.tick))):
                raise _BreachError(
                    f"`measure` gives {', '.join(sorted(odd))} at some ticks only.",
                    'Always return the same names, with float("nan") for no value.',
                )
            try:
                _look(_restored(self._settings, _saved(world)))
            except Exception as error:
                raise _BreachError(
                    f"Straight after resuming at tick {stop}: {describe(error)}",
                    "A world is shown before its next step, so look only at declared state and at what "
                    "`prepare` makes.",
                ) from None
        for chart in world.charts:
            if missing := set(chart.lines.values()) - columns:
                raise _BreachError(
                    f"The chart {chart.title!r} shows {', '.join(sorted(missing))}, which nothing measures.",
                    f"Return it from `measure`, or choose from: {', '.join(sorted(columns))}.",
                )
        _try_milestones(world)
        if names := _differing(self._final, _saved(world.run(self._ticks - world.tick))):
            raise _BreachError(
                f"A watched run differs from a headless one in {names}.",
                "`scene`, `measure`, `inspect` and `specimens` must only read. A column is a view of the "
                "state, so copy it before changing it.",
            )

    def takes_changes(self) -> None:
        world = _started(self._settings).run(self._ticks // 2)
        world.change({})
        if names := _differing(self._final, _saved(world.run(self._ticks - world.tick))):
            raise _BreachError(
                f"Setting the parameters to what they were changes {names}.",
                "`prepare` runs again after every change, so set first values in `populate`. "
                "For chance in `prepare`, use kit.Random(self.seed), since self.random follows the tick.",
            )

    def splits_over_threads(self) -> None:
        def backwards(kernel: Callable[..., Any], rows: int, *arguments: Any, cost: float = 1) -> None:
            for start in reversed(range(0, max(rows, 1), WIDTH)):
                kernel(start, min(rows, start + WIDTH), *arguments)

        world = _started(self._settings)
        vars(world)["parallel"] = backwards
        world._planner.is_compiled = False  # So that phases go through it too.
        world._planner.forget()
        if names := _differing(self._final, _saved(world.run(self._ticks))):
            raise _BreachError(
                f"With the rows of `self.parallel` taken in another order, it differs in {names}.",
                "A kernel there writes to rows start to stop alone, and reads nothing that other rows write. "
                "Sense in one kernel and apply in the next.",
            )

    def outlives_its_species(self) -> None:
        everyone = list(_started(self._settings).species)
        groups = [[name] for name in everyone] + ([everyone] if len(everyone) > 1 else [])
        for names, left in [(group, 0) for group in groups] + [(everyone, 1)]:
            world = _started(self._settings).run(2)
            try:
                for members in map(world.members, names):
                    for identity in members.id[left:].tolist():
                        if (row := members.row_of(identity)) is not None:
                            world.kill(members, row)
                with np.errstate(all="ignore"):
                    _look(world)
                    _look(world.run(_SHORT_RUN))
            except Exception as error:
                raise _BreachError(
                    f"With {'one' if left else 'no'} {' and '.join(names)} left: {describe(error)}",
                    "Let the rules work on empty columns: max(), min(), argmax() and [0] fail there, "
                    "as does dividing by len(). Guard them with `if len(ants):`.",
                ) from None

    def runs_other_settings(self) -> None:
        world_type = self._settings.world_type
        others = {f"the preset {name!r}": preset_changes(world_type, name) for name in world_type.presets}
        for label, changes in ({"selection = false": {"selection": False}} | others).items():
            try:
                _look(world_type(world_type.params_type().changed(changes), 1).start().run(2))
            except Exception as error:
                raise _BreachError(f"With {label}: {describe(error)}", "Mend the line shown.") from None

    def starts_from_genes(self) -> None:
        living = {name: members for name, members in _started(self._settings).species.items() if members}
        genes = {name: members.inherited([0]) for name, members in living.items()}
        world = self._settings.world_type(self._settings.params, self._settings.seed, sterile=True)
        _look(world.start(genes).run(_SHORT_RUN))

    def assays(self) -> None:
        world = _started(self._settings)
        arena = arena_of(world)
        for assay in world.assays:
            genomes = sample_of(world, assay)[1]
            if not len(genomes):
                continue
            score, again = (assay.score(genomes.copy(), arena) for _ in range(2))
            others = [knockout(genomes.copy(), arena) for knockout in assay.knockouts.values()]
            others += [yardstick(arena) for yardstick in assay.yardsticks.values()]
            for value in (score, *others):
                if not isinstance(value, int | float | np.number) or not math.isfinite(value):
                    raise _BreachError(
                        f"The assay {assay.name!r} scores {value!r:.60}.",
                        "Return one finite number from a score, a knock-out or a yardstick, even if all die.",
                    )
            if score != again:
                raise _BreachError(
                    f"The assay {assay.name!r} scores the same genomes {score:g} and then {again:g}.",
                    "Take all chance from the world of arena.stage, or from kit.Random(arena.seed).",
                )


_CHECKS: dict[str, tuple[Callable[[_Trials], None], str | None]] = {
    "declarations": (_Trials.declarations, None),
    "runs": (_Trials.runs, "declarations"),
    "same seed, same world": (_Trials.repeats, "runs"),
    "same in another process": (_Trials.travels, "same seed, same world"),
    "all state is declared": (_Trials.declares_its_state, "same seed, same world"),
    "resumes from a save": (_Trials.resumes, "same seed, same world"),
    "looking changes nothing": (_Trials.is_unmoved_by_looking, "same seed, same world"),
    "changes in mid-run": (_Trials.takes_changes, "resumes from a save"),
    "any number of threads": (_Trials.splits_over_threads, "same seed, same world"),
    "zero population": (_Trials.outlives_its_species, "runs"),
    "presets, and no selection": (_Trials.runs_other_settings, "runs"),
    "starts from given genes": (_Trials.starts_from_genes, "runs"),
    "assays": (_Trials.assays, "same seed, same world"),
}
"""Each check, with the one that must have passed for it to mean anything."""


def check_world(settings: Settings, ticks: int) -> Iterator[Result]:
    trials, passed = _Trials(settings, ticks), set()
    for name, (trial, needed) in _CHECKS.items():
        if needed and needed not in passed:
            yield Result(name, "skipped")
            continue
        try:
            trial(trials)
        except (_BreachError, ReturnError) as breach:
            yield Result(name, "failed", breach.problem, breach.mend)
        except Exception as error:
            yield Result(name, "failed", str(describe(error)), "Correct that error, and check again.")
        else:
            passed.add(name)
            yield Result(name, "ok")
