"""The files that say what a run is: its provenance, its founders' genes and its settings.

`settings.toml` is only a record of the start, and those who take it for more are told so.
"""

import contextlib
import json
import logging
import sys
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evolarium.errors import InputError
from evolarium.limits import MAX_TICK
from evolarium.runs.events import Reseed
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.identity import Identity
from evolarium.runs.layout import FORMAT, VERSION, RunLayout
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import software
from evolarium.settings.config import config_text, read_config, settings_from
from evolarium.settings.genefiles import gene_file_text
from evolarium.settings.settings import Settings
from evolarium.shell import command_line, expand_home
from evolarium.storage.files import write_text

log = logging.getLogger("evolarium")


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
    if sys.platform == "emscripten":  # A page numbers its files anew at each visit, and nobody renames them.
        return folder.path.name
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


def tell_of_events_left_out(target: object) -> None:
    """If `target` is the settings of a run that they alone do not make again."""
    if not isinstance(target, str | Path):
        return
    file = expand_home(target)
    folder = RunFolder(file.parent)
    if file != folder.settings_file or not folder.is_run or not (events := folder.read_events()):
        return
    reseeds = [event for event in events if isinstance(event, Reseed)]
    left_out = [f"its change to seed {event.seed} at tick {event.tick:,}" for event in reseeds]
    if others := [event for event in events if not isinstance(event, Reseed)]:
        left_out.append(f"what was done to it from tick {others[0].tick:,} on")
    log.warning(
        f"{file} holds only how that run started, so this run goes without {' and '.join(left_out)}. "
        f"To make that run again: {command_line('evolarium', 'rerun', folder.path)}"
    )


def tell_of_edits(folder: RunFolder, simulation: Simulation) -> None:
    """A run goes on under the settings in its checkpoint, whatever the file says by now."""
    if not folder.settings_file.exists():
        return
    try:
        written = _flat(settings_from(read_config(folder.settings_file)))
    except InputError as error:
        edit = f"cannot be read ({str(error).removeprefix(f'{folder.settings_file}: ').rstrip('.')})"
    else:
        # `resume --until` replaces the condition that the file was written with.
        own = _flat(simulation.settings)
        if written.get("until") == _first_condition(simulation):
            written["until"] = own["until"]
        if not (edited := [key for key in own if written.get(key) != own[key]]):
            return
        edit = f"has been edited ({', '.join(edited)})"
    log.warning(
        f"{folder.settings_file} {edit}. It is only a record, and the run goes on as it was. "
        "To go on with other parameters, use `evolarium fork --set`; to go further, "
        "`evolarium resume --ticks`; and to start anew from the file, `evolarium run`."
    )


def _flat(settings: Settings) -> dict[str, Any]:
    plain = settings.to_plain()
    params: dict[str, Any] = plain.pop("params")
    return {"until": None} | plain | params


def _first_condition(simulation: Simulation) -> object:
    checkpoints = simulation.history.checkpoints
    with contextlib.suppress(InputError, KeyError, TypeError):
        return checkpoints.header(min(checkpoints))["settings"].get("until")
    return None
