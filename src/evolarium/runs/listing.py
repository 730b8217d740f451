"""Finds and lists runs without opening them, so that it is quick and needs none of their worlds."""

import contextlib
import logging
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evolarium.errors import InputError, shorten
from evolarium.runs.layout import RUNS, RunLayout
from evolarium.storage.archive import read_header
from evolarium.storage.files import MAX_BYTES, expand_home, parse_json, read_text, write_text

log = logging.getLogger("evolarium")

MAX_NAME_LENGTH = 80
_DEPTH = 3
"""Enough to reach the runs that a sweep has kept, from the folder that holds the sweep."""


def checked_name(given: str) -> str:
    """A run's name is one line of text, and never a path."""
    visible = (
        letter for letter in given if letter.isspace() or unicodedata.category(letter) not in ("Cc", "Cs")
    )
    name = " ".join("".join(visible).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"A name needs from 1 to {MAX_NAME_LENGTH} characters.")
    return name


def set_name(path: Path, name: str) -> None:
    """It needs no lock, so a run can be named while it goes on."""
    write_text(RunLayout(path).name_file, checked_name(name) + "\n")


def name_of(path: Path) -> str:
    """The name that a run was given, or else its folder's."""
    try:
        return checked_name(read_text(RunLayout(path).name_file))
    except InputError:
        return path.resolve().name


def describe_folder(path: Path) -> dict[str, Any]:
    """An `InputError` for what is not a run."""
    folder = RunLayout(path)
    folder.require_run()
    tick, start = max(folder.checkpoints(), default=0), _start_of(folder)
    parent = folder.provenance().get("forked_from")
    return {
        "run_dir": str(path),
        "name": name_of(path),
        "world": start["world"],
        "preset": start.get("preset"),
        "seed": _latest_seed(folder, tick, start["seed"]),
        "tick": tick,
        "forked_from": parent if isinstance(parent, dict) and isinstance(parent.get("tick"), int) else None,
    }


def _start_of(folder: RunLayout) -> dict[str, Any]:
    """The world, seed and preset, from the settings or else from a checkpoint."""
    for file in (folder.settings_file, *folder.checkpoints().values()):
        with contextlib.suppress(InputError, tomllib.TOMLDecodeError, KeyError, TypeError):
            is_config = file == folder.settings_file
            start = (
                tomllib.loads(read_text(file, MAX_BYTES).partition("\n[")[0])
                if is_config
                else read_header(file)["settings"]
            )
            types = type(start["world"]), type(start["seed"]), type(start.get("preset") or "")
            if types == (str, int, str):
                return start
    raise InputError(f"{folder.path} has neither settings nor a checkpoint that can be read.")


def _latest_seed(folder: RunLayout, tick: int, seed: int) -> int:
    with (
        contextlib.suppress(OSError, KeyError, TypeError, ValueError),
        folder.events_file.open("rb") as lines,
    ):
        for event in (parse_json(line) for line in lines if b'"reseed"' in line):
            if event["kind"] == "reseed" and event["tick"] <= tick:
                seed = int(event["seed"])
    return seed


def _folders_under(parent: Path, depth: int) -> Iterator[Path]:
    with contextlib.suppress(InputError, OSError):  # Someone else's folder.
        if RunLayout(parent).is_run:
            yield parent
        elif depth:
            for path in sorted(parent.iterdir()):
                if path.is_dir() and not path.name.startswith("."):
                    yield from _folders_under(path, depth - 1)


def list_runs(folder: str | Path | None = None) -> list[dict[str, Any]]:
    """The runs in a folder, by default `evolarium-runs`, and in the folders below it.

    Each has its `run_dir`, `name`, `world`, `preset`, `seed`, `tick` and `forked_from`.
    """
    parent = RUNS if folder is None else expand_home(folder)
    if folder is not None and not RunLayout(parent).is_run and not parent.is_dir():
        raise InputError(f"{parent} {'is not a folder' if parent.exists() else 'does not exist'}.")
    runs = []
    for path in _folders_under(parent, _DEPTH):
        try:
            runs.append(describe_folder(path))
        except InputError as error:
            log.warning(str(error))
    return runs


def find_run(given: str | Path) -> Path:
    """A path as it is, or else the run in `evolarium-runs` that has this name or folder, if one has."""
    path = expand_home(given)
    if RunLayout(path).is_run or path.exists():
        return path
    wanted, runs = " ".join(str(given).split()).casefold(), list(_folders_under(RUNS, 1))
    found = [run for run in runs if run.name == str(path)] or [
        run for run in runs if wanted in (run.name.casefold(), name_of(run).casefold())
    ]
    if len(found) > 1:
        folders = ", ".join(map(str, found))
        raise InputError(f"Several runs are named {shorten(str(given))}. Give the folder of one: {folders}.")
    return found[0] if found else path
