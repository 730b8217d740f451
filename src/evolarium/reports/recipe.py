"""How to make a run again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from evolarium.engine.model.params import Parameter, Value, parameters
from evolarium.evidence.claims import own_changes
from evolarium.plugins.registry import plugin_of
from evolarium.runs.events import Event
from evolarium.runs.folder.rerun import provenance_text
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import config_text
from evolarium.settings.settings import Length
from evolarium.shell import command_line

MOST_EVENTS = 200


class Recipe(NamedTuple):
    command: str
    is_inside: bool
    """Whether the command takes the run from the report, since no line of options could give it."""
    provenance: str
    world_file: str | None
    config: str
    changed: Sequence[tuple[Parameter, str, str]]
    """Each parameter that differs from its default, with its value and that default."""
    events: Sequence[tuple[int, str]]


def recipe(simulation: Simulation, file_name: str = "report.html") -> Recipe:
    settings, world_type = simulation.settings, simulation.settings.world_type
    is_complete = settings.length.done(simulation.world) == settings.length.total
    ends_a_generation = simulation.history.table("stats", simulation.tick).get("tick", ())
    length = settings.length if is_complete and len(ends_a_generation) else Length(ticks=simulation.tick)
    gene_files = [f"founders/{species}.json" for species in settings.genes]
    plugin = plugin_of(world_type)
    world_file = PurePath(plugin.filename).name if plugin else None
    is_inside = bool(settings.schedule or settings.genes or simulation.events)
    if is_inside:
        words = ["rerun", file_name]
    else:
        words = ["run", world_type.name, "--seed", str(settings.seed), f"--{length.unit}", str(length.total)]
        words += ["--preset", settings.preset] if settings.preset else []
        words += [
            word
            for key, value in own_changes(settings).items()
            for word in ("--set", f"{key}={_text(value)}")
        ]
    words += ["--plugin", world_file] if world_file else []
    usual = parameters(world_type.params_type())
    return Recipe(
        command=command_line("evolarium", *words),
        is_inside=is_inside,
        provenance=provenance_text(simulation),
        world_file=world_file,
        config=config_text(replace(settings, length=length, until=None), gene_files=gene_files),
        changed=[
            (given, _text(given.value), _text(default.value))
            for given, default in zip(parameters(settings.params), usual, strict=True)
            if given.value != default.value
        ],
        events=[(event.tick, _described(event)) for event in simulation.events[:MOST_EVENTS]],
    )


def _text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _described(event: Event) -> str:
    details = event.model_dump(exclude={"tick", "kind", "genomes"})
    details = details.get("params", details)
    told = ", ".join(
        f"{name} = {'nobody' if value is None else _text(value)}" for name, value in details.items()
    )
    return f"{event.kind.replace('_', ' ')}: {told}"
