"""Writes the files that say what a run is: its founders' genes, its provenance and its settings."""

import json
import uuid
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evolarium.runs.layout import FORMAT, VERSION, RunLayout
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import software
from evolarium.settings.config import config_text
from evolarium.settings.genefiles import gene_file_text
from evolarium.storage.files import write_text


def write_description(
    folder: RunLayout,
    simulation: Simulation,
    origin: Mapping[str, Any] | None,
    only: Collection[Path] | None = None,
) -> None:
    """The settings come last, since they make the folder a run. `origin` is None where it is lost."""
    settings, world = simulation.settings, simulation.world
    founders = {folder.founders_file(species): species for species in settings.genes}
    for file, species in founders.items():
        if only is None or file in only:
            write_text(file, gene_file_text(world.name, species, settings.genes[species]))
    if only is None or folder.provenance_file in only:
        made = {"created": datetime.now(UTC).isoformat(timespec="seconds"), "software": software()}
        provenance = {
            "format": FORMAT,
            "version": VERSION,
            "id": uuid.uuid4().hex,
            "world": world.name,
            "rules_version": world.rules_version,
            "seed": settings.seed,
            "species": list(world.species),
            **({} if origin is None else made | dict(origin)),
        }
        write_text(folder.provenance_file, json.dumps(provenance, indent=2) + "\n")
    if only is None or folder.settings_file in only:
        names = [file.relative_to(folder.path).as_posix() for file in founders]
        write_text(folder.settings_file, config_text(settings, gene_files=names))
