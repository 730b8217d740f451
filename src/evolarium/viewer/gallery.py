"""The worlds on offer, and the picture and evolved genes that may ship with each.

A world's showcase is the folder `showcase/<its name>/` beside the module that defines it. It may hold
`picture.webp`, gene files named `<species>.json`, and `command.txt`, the command that evolved them.
"""

import inspect
from pathlib import Path
from typing import Any, Literal

from evolarium.engine.params import Preset
from evolarium.engine.world import species_of
from evolarium.errors import InputError
from evolarium.plugins.registry import WorldType, find_world, usable_worlds
from evolarium.runs.run import Run
from evolarium.settings.config import resolve
from evolarium.storage.files import read_text
from evolarium.viewer.watched import continue_world, last_watched, start_watched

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


def cards() -> list[dict[str, Any]]:
    return [_card(world_type) for world_type in usable_worlds()]


def _card(world_type: WorldType) -> dict[str, Any]:
    showcase = Showcase(world_type)
    return {
        "name": world_type.name,
        "title": world_type.title or world_type.name,
        "description": world_type.description,
        "presets": [
            {"name": name, "description": preset.description, "fits_genes": _fits_genes(world_type, preset)}
            for name, preset in world_type.presets.items()
        ],
        "can_continue": last_watched(world_type.name) is not None,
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


def open_world(name: str, start: Start, preset: str | None, threads: int | None) -> tuple[Run, str]:
    # A name from the page is looked up first, so that it can never be taken for a file to run.
    world_type = find_world(name)
    if start == "continue":
        return continue_world(resolve(world_type.name), threads)
    genes = Showcase(world_type).gene_files if start == "evolved" else None
    if genes == []:
        raise InputError(f"No evolved genes ship with {world_type.name}.")
    return start_watched(resolve(world_type.name, preset=preset, genes=genes), threads)
