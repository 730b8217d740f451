"""The picture and the evolved genes that may ship with a world.

A world's showcase is the folder `showcase/<its name>/` beside the module that defines it. It may hold
`picture.webp`, gene files named `<species>.json`, and `command.txt`, the command that evolved them.
A preset's own gene files and command go in a folder of its name in there.
"""

import inspect
from pathlib import Path
from typing import NamedTuple

from evolarium.engine.world import species_of
from evolarium.plugins.registry import WorldType
from evolarium.settings.settings import make_settings
from evolarium.storage.files import read_text


class EvolvedGenes(NamedTuple):
    files: list[Path]
    command: str | None


class Showcase:
    def __init__(self, world_type: WorldType) -> None:
        try:
            home = Path(inspect.getfile(world_type)).parent
        except (OSError, TypeError):  # A world typed into a prompt has no file.
            home = Path()
        self._world_type = world_type
        self.folder = home / "showcase" / world_type.name
        self.picture = self.folder / "picture.webp"

    def genes(self, preset: str | None) -> EvolvedGenes | None:
        """The preset's own, or else those of the defaults, if they have the shape that it needs."""
        settings = make_settings(self._world_type, preset=preset)
        if settings.preset and (own := _genes_in(self.folder / settings.preset)):
            return own
        usual, kinds = self._world_type.params_type(), species_of(self._world_type).values()
        fits = all(kind.genome(usual).length == kind.genome(settings.params).length for kind in kinds)
        return _genes_in(self.folder) if fits else None


def _genes_in(folder: Path) -> EvolvedGenes | None:
    files, command = sorted(folder.glob("*.json")), folder / "command.txt"
    return EvolvedGenes(files, read_text(command).strip() if command.is_file() else None) if files else None
