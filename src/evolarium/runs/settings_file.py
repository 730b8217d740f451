"""A run's `settings.toml` is a record of its start. This tells those who take it for more."""

import contextlib
import logging
from pathlib import Path
from typing import Any

from evolarium.errors import InputError
from evolarium.runs.events import Reseed
from evolarium.runs.folder import RunFolder
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import read_config, settings_from
from evolarium.settings.settings import Settings
from evolarium.shell import command_line
from evolarium.storage.files import expand_home

log = logging.getLogger("evolarium")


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
