"""Writes the files that say what a run is: its founders' genes, its provenance and its settings."""

import json
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evolarium.limits import MAX_TICK
from evolarium.runs.identity import Identity
from evolarium.runs.layout import FORMAT, VERSION, RunLayout
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import software
from evolarium.settings.config import config_text
from evolarium.settings.genefiles import gene_file_text
from evolarium.settings.settings import Settings
from evolarium.storage.files import write_text


def new_provenance(simulation: Simulation, origin: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a new run's provenance that no checkpoint could give again."""
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "software": software(),
        "history_from": {name: table.first for name, table in simulation.history.tables.items()},
        **origin,
    }


def claim_identity(folder: RunLayout, furthest_tick: int) -> Identity:
    """For the writer of an existing run. A copied folder is about to go its own way, so it gets a new id."""
    identity, inode = folder.identity(), _inode(folder)
    if not identity.id or folder.provenance().get("inode", inode) != inode:
        return identity.as_of(furthest_tick).with_new_id()
    if identity.unmarked_until == MAX_TICK:  # From here on its files are marked.
        return identity.model_copy(update={"unmarked_until": furthest_tick})
    return identity


def _inode(folder: RunLayout) -> str:
    """A renamed folder keeps it, and a copy does not."""
    return str(folder.path.stat().st_ino)


def write_provenance(
    folder: RunLayout, simulation: Simulation, identity: Identity, known: Mapping[str, Any]
) -> None:
    """`known` is what the file has held so far, or a `new_provenance`."""
    world = simulation.world
    provenance = {
        "format": FORMAT,
        "version": VERSION,
        "id": identity.id,
        "world": world.name,
        "rules_version": world.rules_version,
        "seed": simulation.settings.seed,
        "species": list(world.species),
        **known,
    }
    provenance |= identity.model_dump(exclude={"name"}, exclude_defaults=True)
    provenance |= {"version": VERSION, "inode": _inode(folder)}
    if provenance != folder.provenance():
        write_text(folder.provenance_file, json.dumps(provenance, indent=2) + "\n")


def write_settings(folder: RunLayout, settings: Settings, only: Collection[Path] | None = None) -> None:
    """The founders' genes come first, since the settings make the folder a run."""
    founders = {folder.founders_file(species): species for species in settings.genes}
    for file, species in founders.items():
        if only is None or file in only:
            write_text(file, gene_file_text(settings.world_type.name, species, settings.genes[species]))
    if only is None or folder.settings_file in only:
        names = [file.relative_to(folder.path).as_posix() for file in founders]
        write_text(folder.settings_file, config_text(settings, gene_files=names))
