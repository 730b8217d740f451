"""The part of the contract that shows in a world's class and source, with no need to run it."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType

import numpy as np

from evolarium.arenas.assays import Assay
from evolarium.engine.model.milestones import Milestone
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.params import Params, Preset
from evolarium.engine.model.population import Column, declared
from evolarium.engine.phases import Phase
from evolarium.engine.variants import forbidden_overrides
from evolarium.engine.world import Species, State, Things, World, species_of
from evolarium.errors import InputError
from evolarium.genetics.real import RealGenes
from evolarium.plugins.registry import WorldType, plugin_of
from evolarium.scene.controls import Action, Chart, Switch
from evolarium.settings.settings import make_settings

_VIEWERS_KEYS = ("p", "r", "?")
_FOR_PHASES = {"live", "scaled", "replace", "control", "perceive", "decide"}
"""A world that does without them may use these names for state of its own."""
_PLATFORM_MATHEMATICS = {
    f"{module}.{name}"
    for module in ("np", "numpy", "math")
    for name in ("sin", "cos", "tan", "exp", "log", "tanh", "arctan2", "atan2", "hypot", "pow", "power")
}


def _taken_names(world_type: WorldType) -> Iterator[str]:
    """Declarations that would hide a part of the kit."""
    world: World[Params] = World(Params(), 0)
    populations = declared(world_type, Things) | declared(world_type, Species)
    own = {*populations, *declared(world_type, State)} - declared(World, State).keys()
    yield from sorted(own & {*dir(world), "name"} - _FOR_PHASES)
    members = Organisms("", world.params, RealGenes(1), 0, 0)
    taken = set(dir(members)) - declared(Organisms, Column).keys()
    for population in populations.values():
        yield from sorted(declared(population.columns, Column).keys() & taken)


def _unknown_columns(world_type: WorldType) -> Iterator[str]:
    populations, params = (
        declared(world_type, Things) | declared(world_type, Species),
        world_type.params_type(),
    )
    for attribute, species in declared(world_type, Species).items():
        for name in (*species.senses(params), *species.actions(params)):
            owner, _, column = name.rpartition(".")
            population = populations.get(owner or attribute)
            if population is None or column not in declared(population.columns, Column):
                yield f"{species.name} declares the sense or action {name!r}, which is no column."


def declaration_faults(world_type: WorldType) -> Iterator[str]:
    yield from forbidden_overrides(world_type)
    yield from _unknown_columns(world_type)
    for name in _taken_names(world_type):
        yield f"The kit uses the name `{name}` itself. Choose another."
    lists = {"assays": (Assay,), "charts": (Chart,), "keys": (Switch, Action), "milestones": (Milestone,)}
    for name, types in lists.items():
        entries = getattr(world_type, name)
        if not isinstance(entries, list | tuple) or not all(isinstance(entry, types) for entry in entries):
            yield f"`{name}` must be a list of {' and '.join(f'kit.{one.__name__}' for one in types)}."
            return
    species = species_of(world_type)
    if not species:
        yield 'There is no species. Declare one, as in `ants = kit.Species("ant", Ants, genome)`.'
    for assay in world_type.assays:
        if assay.species not in species:
            yield f"The assay {assay.name!r} is of {assay.species!r}, which is no species here."
    for name, count in Counter(assay.species for assay in world_type.assays if assay.headline).items():
        if count > 1:
            yield f"{name} has {count} headline assays. Give all but one `headline=False`."
    for key, count in Counter([*_VIEWERS_KEYS, *(control.key for control in world_type.keys)]).items():
        if count > 1:
            yield f"The key {key!r} is taken. The viewer keeps {', '.join(_VIEWERS_KEYS)} for itself."
    for name, state in declared(world_type, State).items():
        if not isinstance(state.default, int | float) and not hasattr(state.default, "dtype"):
            yield f"The state `{name}` must start as a number, a boolean or a NumPy array."
    for name, preset in world_type.presets.items():
        try:
            if not isinstance(preset, Preset):
                raise InputError('Write it as kit.Preset("What it shows", {"key": value}).')
            if preset.speed is not None and not (
                isinstance(preset.speed, int) and 1 <= preset.speed <= 10**6
            ):
                raise InputError("Its speed must be a whole number of ticks a second, from 1 to 1,000,000.")
            make_settings(world_type, preset=name)
        except InputError as error:
            yield f"The preset {name!r}: {error}"


def _calls(world_type: WorldType) -> Iterator[tuple[str, str]]:
    """What a plug-in calls, and where, outside the methods that only look."""
    plugin = plugin_of(world_type)
    nodes = [ast.parse(plugin.source)] if plugin else []
    while plugin and nodes:
        node: ast.AST = nodes.pop()
        if isinstance(node, ast.Call):
            yield ast.unparse(node.func), f"{Path(plugin.filename).name}, line {node.lineno}"
        if not (isinstance(node, ast.FunctionDef) and node.name in ("scene", "measure", "inspect")):
            nodes += reversed(list(ast.iter_child_nodes(node)))  # type: ignore[arg-type]


def outside_chance(world_type: WorldType) -> list[str]:
    """Calls that bring in chance or time from outside the world's seed."""
    sources = ("np.random.", "numpy.random.", "random.", "secrets.", "time.", "uuid.", "os.urandom")
    return [f"{call} ({place})" for call, place in _calls(world_type) if call.startswith(sources)]


def _never_mutates(species: Species[Organisms], world_type: WorldType) -> bool:
    genome = species.genome(world_type.params_type())
    ids = np.arange(max(1, 10**6 // max(1, genome.length)))
    before = genome.draw(1, ids)
    after = before.copy()
    genome.mutate(after, 2, ids)
    return np.array_equal(before, after)


def _unused_methods(world_type: WorldType) -> Iterator[str]:
    """Those of a plug-in's world that override nothing, and that its file never mentions again."""
    plugin = plugin_of(world_type)
    for name, method in vars(world_type).items() if plugin else ():
        is_new = not any(hasattr(base, name) for base in world_type.__bases__)
        is_method = isinstance(method, FunctionType | Phase) and not name.startswith("_")
        if plugin and is_new and is_method and len(re.findall(rf"\b{name}\b", plugin.source)) == 1:
            yield name


def advice(world_type: WorldType) -> list[str]:
    """What breaks no contract, but costs the world a feature."""
    notes = []
    for name in _unused_methods(world_type):
        notes.append(f"`{name}` overrides nothing and is never called, so it has no effect on the world.")
    if not world_type.assays:
        notes.append("It has no assay, so `verify` has nothing to test. Add `assays = [kit.Assay(...)]`.")
    for name, species in species_of(world_type).items():
        is_assayed = any(assay.species == name for assay in world_type.assays)
        if is_assayed and _never_mutates(species, world_type):
            notes.append(
                f"The genes of {name} do not mutate, so nothing new arises. RealGenes needs `nudge=`."
            )
    calls = [f"{call} ({place})" for call, place in _calls(world_type) if call in _PLATFORM_MATHEMATICS]
    if calls:
        notes.append(
            f"{', '.join(calls[:3])} may round otherwise on another CPU. For the same digest everywhere, "
            "use kit.sin, cos, exp, log, tanh and atan2, and np.sqrt."
        )
    return notes
