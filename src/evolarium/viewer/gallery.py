"""The worlds on offer, and the picture and evolved genes that may ship with each.

A world's showcase is the folder `showcase/<its name>/` beside the module that defines it. It may hold
`picture.webp`, gene files named `<species>.json`, and `command.txt`, the command that evolved them.
"""

import inspect
from pathlib import Path
from typing import Any, Literal

from evolarium.engine.params import Preset, Value
from evolarium.engine.world import species_of
from evolarium.errors import InputError
from evolarium.plugins.registry import WorldType, find_world
from evolarium.settings.settings import Settings, make_settings
from evolarium.storage.files import read_text
from evolarium.viewer.describe import describe_parameters
from evolarium.viewer.library import Library

Start = Literal["continue", "anew", "evolved"]


class Showcase:
    def __init__(self, world_type: WorldType) -> None:
        try:
            home = Path(inspect.getfile(world_type)).parent
        except (OSError, TypeError):  # A world typed into a prompt has no file.
            home = Path()
        self.folder = home / "showcase" / world_type.name
        self.picture = self.folder / "picture.webp"
        self.command = self.folder / "command.txt"

    @property
    def gene_files(self) -> list[Path]:
        return sorted(self.folder.glob("*.json"))


def cards(world_types: list[WorldType], library: Library) -> list[dict[str, Any]]:
    entries = library.entries()
    return [_card(world_type, library.latest(world_type.name, entries)) for world_type in world_types]


def _card(world_type: WorldType, latest: dict[str | None, dict[str, Any]]) -> dict[str, Any]:
    showcase = Showcase(world_type)
    return {
        "name": world_type.name,
        "title": world_type.title or world_type.name,
        "description": world_type.description,
        "presets": [
            {"name": name, "description": preset.description, "fits_genes": _fits_genes(world_type, preset)}
            for name, preset in world_type.presets.items()
        ],
        "can_continue": bool(latest),
        "latest": list(latest.values()),
        "has_picture": showcase.picture.is_file(),
        "has_genes": bool(showcase.gene_files),
        "evolved_by": read_text(showcase.command).strip() if showcase.command.is_file() else None,
    }


def _fits_genes(world_type: WorldType, preset: Preset) -> bool:
    """Whether genes that evolved under the defaults have the shape that this preset needs."""
    usual = world_type.params_type()
    changed = usual.changed(preset.params)
    kinds = species_of(world_type).values()
    return all(kind.genome(usual).length == kind.genome(changed).length for kind in kinds)


def preset_settings(name: str, preset: str | None) -> list[dict[str, Any]]:
    """Every parameter, as a preset sets it."""
    params = make_settings(find_world(name), preset=preset).params
    return describe_parameters(params, params)


def settings_to_start(
    name: str, start: Start, preset: str | None, seed: str | int | None, params: dict[str, Value]
) -> Settings:
    # A name from the page is only looked up, so that it can never be taken for a file to run.
    world_type = find_world(name)
    genes = Showcase(world_type).gene_files if start == "evolved" else []
    if start == "evolved" and not genes:
        raise InputError(f"No evolved genes ship with {world_type.name}.")
    return make_settings(world_type, preset=preset, seed=seed, params=params, genes=genes)
