"""`make`, `load` and `rerun`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evolarium.plugins.registry import load_plugin_file
from evolarium.runs.folder import reader
from evolarium.runs.folder.description import tell_of_events_left_out
from evolarium.runs.folder.rerun import Provenance
from evolarium.runs.layout import RUNS
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import Target, resolve
from evolarium.settings.notices import tell_of_unused_genes
from evolarium.shell import expand_home
from evolarium.storage.files import require_writable


def make(
    target: Target,
    *,
    seed: int | None = None,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    genes: Iterable[str | Path] = (),
    schedule: Sequence[Mapping[str, Any]] = (),
    until: str | None = None,
    threads: int | None = None,
) -> Simulation:
    """A new simulation at tick 0, kept in memory.

    `target` is a world's name or class, a config file, or a Python file that defines a world. `params` go by
    dotted key, `genes` are gene files for the founders, and `schedule` holds changes such as
    `{"tick": 5000, "set": {"food.rate": 0.3}}`. Without a seed, one is drawn. `step` stops early where a
    condition in `until`, such as `"herbivore_speed > 8"`, first holds.
    """
    settings = resolve(
        target, seed=seed, params=params, preset=preset, genes=genes, schedule=schedule, until=until
    )
    tell_of_unused_genes(settings)
    tell_of_events_left_out(target)
    return Simulation.start(settings, threads)


def rerun(
    source: str | Path,
    *,
    out: str | Path | None = None,
    plugin: str | Path | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Run a report, a run's folder or a saved file again from tick 0, into a new folder.

    The result is the summary of `evolarium rerun`, whose `reproduced` says whether the digest is the same.
    """
    load_plugin_file(plugin)
    destination = None if out is None else expand_home(out)
    require_writable(destination or RUNS)
    provenance = Provenance.read(source)
    with provenance.start(destination, threads) as run:
        run.run_past_stops(provenance.tick)
    return provenance.compared(run)


def load(path: str | Path, *, plugin: str | Path | None = None, threads: int | None = None) -> Simulation:
    """A simulation from `Simulation.save`, from a checkpoint, or from a run's folder, which stays as it is.

    `plugin` is the Python file that defines its world, if that is not yet known.
    """
    load_plugin_file(plugin)
    return reader.load(expand_home(path), threads)
