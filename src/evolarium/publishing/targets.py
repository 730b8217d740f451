"""What a publisher has named, as the worlds and the runs that go into the page."""

import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from evolarium.engine.world import World, title_of
from evolarium.errors import InputError
from evolarium.plugins import registry
from evolarium.plugins.registry import Plugin, WorldType
from evolarium.runs.folder.listing import find_run, name_of
from evolarium.runs.folder.reader import RunSource, is_run, simulation_of
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import Target, resolve
from evolarium.settings.settings import Settings

MAX_RUN_BYTES = 200 * 10**6
"""Of all the runs in one page. A browser holds them several times over while it opens them."""


class PublishedRun(NamedTuple):
    name: str
    settings: Settings
    file: bytes
    """A `.evo` file."""


class Contents(NamedTuple):
    worlds: list[WorldType]
    runs: list[PublishedRun]

    @property
    def plugins(self) -> list[Plugin]:
        """Without the folders that they are in, which are nobody else's business."""
        found = dict.fromkeys(filter(None, map(registry.plugin_of, self.worlds)))
        return [Plugin(PurePath(plugin.filename).name, plugin.source) for plugin in found]

    @property
    def installed_worlds(self) -> list[WorldType]:
        return [world for world in self.worlds if not registry.plugin_of(world)]

    @property
    def packages(self) -> set[str]:
        """The installed packages that the worlds come from."""
        bases = [base for world in self.worlds for base in world.__mro__ if issubclass(base, World)]
        return {package_of(base) for base in bases if not registry.plugin_of(base)}

    @property
    def homes_of_kernels(self) -> set[str]:
        return self.packages | set(map(package_of, self.worlds))


def package_of(defined: object) -> str:
    return defined.__module__.partition(".")[0]


def is_built_in(world: WorldType) -> bool:
    return package_of(world) == "evolarium"


def gather(targets: Sequence[Target | RunSource]) -> Contents:
    """With no target, every known world."""
    worlds, runs = [], []
    for target in targets:
        if is_run(target):
            runs.append(_published(_name_of_run(target), simulation_of(target)))  # type: ignore[arg-type]
        elif isinstance(target, str | Path) and Path(target).suffix.lower() == ".toml":
            runs.append(_published(Path(target).stem, Simulation.start(resolve(target), threads=1)))
        else:
            worlds.append(resolve(target).world_type)  # type: ignore[arg-type]
    if (size := sum(len(run.file) for run in runs)) > MAX_RUN_BYTES:
        raise InputError(
            f"The runs take {size / 1e6:,.0f} MB, and a page holds {MAX_RUN_BYTES / 1e6:,.0f} MB at most. "
            "Publish fewer, or a run with a smaller history_mb."
        )
    worlds += [run.settings.world_type for run in runs]
    if not targets:
        worlds = [world for world in registry.usable_worlds() if world not in registry.loose_worlds()]
    for world in worlds:
        if world in registry.loose_worlds():
            raise InputError(
                f"{world.name} is defined in a script or a notebook. "
                "Keep it in a file of its own, and publish that file."
            )
    return Contents(_with_neighbours(worlds), runs)


def _with_neighbours(worlds: Sequence[WorldType]) -> list[WorldType]:
    """A file of worlds is published whole."""
    found = list(worlds)
    for world in worlds:
        if plugin := registry.plugin_of(world):
            found += registry.load_plugin(plugin)
    return list(dict.fromkeys(found))


def _name_of_run(target: object) -> str:
    if isinstance(target, Simulation):
        return f"{title_of(type(target.world))}, seed {target.seed}"
    path = find_run(str(target))
    return name_of(path) if path.is_dir() else path.stem


def _published(name: str, simulation: Simulation) -> PublishedRun:
    with tempfile.TemporaryDirectory() as folder:
        simulation.save(path := Path(folder, "run.evo"))
        return PublishedRun(name, simulation.settings, path.read_bytes())
