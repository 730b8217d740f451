"""The picture and the evolved genes that may ship with a world.

A world's showcase is the folder `showcase/<its name>/` beside the module that defines it. It may hold
`picture.webp`, gene files named `<species>.json`, and `command.txt`, the command that evolved them.
A preset's own gene files and command go in a folder of its name in there.
"""

import inspect
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from evolarium.engine.world import species_of
from evolarium.plugins.registry import WorldType
from evolarium.settings.settings import make_settings
from evolarium.storage.reading import read_text


class EvolvedGenes(NamedTuple):
    files: list[Path]
    command: str | None


class Showcase:
    def __init__(self, world_type: WorldType) -> None:
        try:
            home = Path(inspect.getfile(world_type)).parent
        except (OSError, TypeError):  # A world typed into a prompt has no file.
            home = Path()
        self._world_type: Any = world_type
        self.folder = home / "showcase" / world_type.name
        self.picture = self.folder / "picture.webp"

    def genes(self, preset: str | None) -> EvolvedGenes | None:
        """The preset's own, or else those of the defaults, if they have the shape that it needs."""
        name, fits = _preset_and_fit(self._world_type, preset)
        if name and (own := _genes_in(self.folder / name)):
            return own
        return _genes_in(self.folder) if fits else None


@lru_cache(maxsize=256)
def _preset_and_fit(world_type: Any, preset: str | None) -> tuple[str | None, bool]:
    """The preset's proper name, and whether its genomes are as long as those of the defaults."""
    settings = make_settings(world_type, preset=preset)
    usual, kinds = world_type.params_type(), species_of(world_type).values()
    return settings.preset, all(
        kind.genome(usual).length == kind.genome(settings.params).length for kind in kinds
    )


def _genes_in(folder: Path) -> EvolvedGenes | None:
    files, command = sorted(folder.glob("*.json")), folder / "command.txt"
    return EvolvedGenes(files, read_text(command).strip() if command.is_file() else None) if files else None
