"""The worlds on offer, and the ways to start each."""

from typing import Any, Literal

from evolarium.engine.model.params import Preset, Value
from evolarium.engine.world import title_of
from evolarium.errors import InputError
from evolarium.plugins.registry import WorldType, find_world
from evolarium.settings.settings import Settings, make_settings
from evolarium.viewer.library.changes import changes_from_defaults
from evolarium.viewer.library.library import Library
from evolarium.viewer.library.showcase import Showcase
from evolarium.viewer.payloads.describe import describe_parameters

Start = Literal["continue", "anew", "evolved"]


def cards(world_types: list[WorldType], library: Library) -> list[dict[str, Any]]:
    entries = library.entries()
    return [_card(world_type, library.latest(world_type.name, entries)) for world_type in world_types]


def _card(world_type: WorldType, latest: dict[str | None, dict[str, Any]]) -> dict[str, Any]:
    showcase = Showcase(world_type)
    genes = showcase.genes(None)
    return {
        "name": world_type.name,
        "title": title_of(world_type),
        "description": world_type.description,
        "presets": [_preset(world_type, name, preset) for name, preset in world_type.presets.items()],
        "latest": list(latest.values()),
        "has_picture": showcase.picture.is_file(),
        "has_genes": genes is not None,
        "evolved_by": genes.command if genes else None,
    }


def _preset(world_type: Any, name: str, preset: Preset) -> dict[str, Any]:
    genes = Showcase(world_type).genes(name)
    return {
        "name": name,
        "description": preset.description,
        "featured": preset.featured,
        "changes": changes_from_defaults(world_type, name),
        "fits_genes": genes is not None,
        "evolved_by": genes.command if genes else None,
    }


def preset_settings(name: str, preset: str | None) -> list[dict[str, Any]]:
    """Every parameter, as a preset sets it."""
    params = make_settings(find_world(name), preset=preset).params
    return describe_parameters(params, params)


def settings_to_start(
    name: str, start: Start, preset: str | None, seed: str | int | None, params: dict[str, Value]
) -> Settings:
    # A name from the page is only looked up, so that it can never be taken for a file to run.
    world_type = find_world(name)
    genes = Showcase(world_type).genes(preset) if start == "evolved" else None
    if start == "evolved" and not genes:
        suited = f" that suit the preset {preset}" if preset else ""
        raise InputError(f"No evolved genes{suited} ship with {world_type.name}.")
    return make_settings(
        world_type, preset=preset, seed=seed, params=params, genes=genes.files if genes else []
    )
