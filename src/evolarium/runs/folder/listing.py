"""Finds and lists runs without opening them, so that it is quick and needs none of their worlds."""

import contextlib
import logging
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

from evolarium.errors import InputError, shorten
from evolarium.runs.folder.handle import RunHandle
from evolarium.runs.layout import RUNS, RunLayout
from evolarium.shell import expand_home
from evolarium.storage.files import write_text
from evolarium.storage.reading import MAX_BYTES, parse_json, read_text, read_typed_text

log = logging.getLogger("evolarium")

MAX_NAME_LENGTH = 80
_Entry = TypeVar("_Entry", bound=Mapping[str, Any])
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


def given_name(path: Path) -> str | None:
    try:
        return checked_name(read_typed_text(RunLayout(path).name_file))
    except InputError:
        return None


def name_of(path: Path) -> str:
    """The name that a run was given, or else its folder's."""
    return given_name(path) or path.resolve().name


def describe_folder(path: Path) -> dict[str, Any]:
    """An `InputError` for what is not a run."""
    folder = RunLayout(path)
    folder.require_run()
    handle = RunHandle(path)
    tick, start, parent = _newest_tick(folder, handle), _start_of(folder, handle), handle.identity.forked_from
    return {
        "run_dir": str(path),
        "run_id": handle.id,
        "name": name_of(path),
        "world": start["world"],
        "preset": start.get("preset"),
        "seed": _latest_seed(folder, handle, tick, start["seed"]),
        "tick": tick,
        "forked_from": parent and parent.model_dump(exclude_defaults=True),
        "copy_of": handle.identity.copy_of,
    }


def parent_of(branch: Mapping[str, Any], runs: Iterable[_Entry]) -> _Entry | None:
    """The one of `runs` that a run was branched from, or else a copy of it. All are as `describe_folder`."""
    if not (link := branch["forked_from"]):
        return None
    others = [run for run in runs if run["run_dir"] != branch["run_dir"]]
    namesakes = [run for run in others if Path(run["run_dir"]).name == link["run"]]
    if "run_id" not in link:
        return next((run for run in namesakes if _could_be_parent(run["run_dir"], branch["run_dir"])), None)
    # A copied folder has its original's id until it is written to, so the name decides between them.
    same = [run for run in (*namesakes, *others) if link["run_id"] and run["run_id"] == link["run_id"]]
    copies = [run for run in others if run["copy_of"].get(link["run_id"], -1) >= link["tick"]]
    return next(iter(same + copies), None)


def _could_be_parent(run_dir: str, branch_dir: str) -> bool:
    """An older branch names only a folder. Its parent started as it did, and was made before it."""
    run, branch = (RunLayout(Path(folder)).provenance() for folder in (run_dir, branch_dir))
    starts_alike = all(run.get(key) == branch.get(key) for key in ("world", "seed"))
    return starts_alike and str(run.get("created", "")) <= str(branch.get("created", ""))


def _own_headers(handle: RunHandle, ticks: Iterable[int]) -> Iterator[dict[str, Any]]:
    for tick in ticks:
        with contextlib.suppress(InputError):
            yield handle.checkpoint_header(tick)


def _newest_tick(folder: RunLayout, handle: RunHandle) -> int:
    ticks = reversed(folder.checkpoints())
    return next((tick for tick in ticks if any(_own_headers(handle, [tick]))), 0)


def _start_of(folder: RunLayout, handle: RunHandle) -> dict[str, Any]:
    """The world, seed and preset, from a checkpoint or else from the settings, which people may edit."""
    for header in _own_headers(handle, folder.checkpoints()):
        if _is_start(settings := header.get("settings")):
            return settings
    with contextlib.suppress(InputError, tomllib.TOMLDecodeError):
        if _is_start(config := tomllib.loads(read_text(folder.settings_file, MAX_BYTES).partition("\n[")[0])):
            return config
    raise InputError(f"{folder.path} has neither settings nor a checkpoint that can be read.")


def _is_start(values: Any) -> TypeGuard[dict[str, Any]]:
    if not isinstance(values, dict):
        return False
    types = type(values.get("world")), type(values.get("seed")), type(values.get("preset") or "")
    return types == (str, int, str)


def _latest_seed(folder: RunLayout, handle: RunHandle, tick: int, seed: int) -> int:
    with (
        contextlib.suppress(OSError, KeyError, TypeError, ValueError),
        folder.events_file.open("rb") as lines,
    ):
        for event in (parse_json(line) for line in lines if b'"reseed"' in line):
            is_own = "run" not in event or handle.owns(event["run"], event["tick"])
            if event["kind"] == "reseed" and event["tick"] <= tick and is_own:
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

    Each has its `run_dir`, `run_id`, `name`, `world`, `preset`, `seed`, `tick`, `forked_from` and `copy_of`.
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
