"""Which run `watch` opens for a world."""

import logging
from dataclasses import replace
from pathlib import Path

from evolarium.errors import InputError
from evolarium.evidence.phrases import listed
from evolarium.runs.folder.creating import new_folder
from evolarium.runs.folder.reader import NoCheckpointError, RunFolder, load
from evolarium.runs.folder.writer import Run
from evolarium.runs.layout import RUNS
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import resolve
from evolarium.settings.genefiles import by_species, read_genes
from evolarium.settings.settings import Settings
from evolarium.storage.files import write_text
from evolarium.storage.reading import read_text

log = logging.getLogger("evolarium")


def _pointer(world: str, root: Path) -> Path:
    return root / f".watched-{world}"


def last_watched(world: str, root: Path) -> Path | None:
    try:
        path = root / read_text(_pointer(world, root)).strip()
        return path if path.parent == root and path.is_dir() else None
    except (InputError, OSError):
        return None


def remember(run: Run, root: Path) -> None:
    """Make this the run that the next `watch WORLD` continues, if it lives under `root`."""
    path = run.folder.path.resolve()
    if path.parent == root.resolve():
        write_text(_pointer(run.simulation.world.name, root), path.name + "\n")


def start_watched(settings: Settings, threads: int | None = None, root: Path = RUNS) -> tuple[Run, str]:
    """A new run, and a sentence that says what it started from."""
    simulation = Simulation.start(settings, threads)
    run = Run.create(simulation, new_folder(simulation, root))
    remember(run, root)
    origin = f"gene files for {listed(list(settings.genes))}" if settings.genes else "random genomes"
    return run, f"Started {run.folder.path} from {origin}, with seed {settings.seed}."


def continue_folder(
    path: Path, threads: int | None = None, root: Path = RUNS, fallback: Settings | None = None
) -> tuple[Run, str]:
    """The run in `path` or, if no checkpoint of it can be read, a new one from its gene files."""
    folder = RunFolder(path)
    try:
        if not folder.checkpoints() and (_gene_files(folder) or (fallback and not folder.is_run)):
            raise NoCheckpointError
        run = Run.open(path, threads)
    except NoCheckpointError:
        run, started = start_watched(_salvage(folder, fallback), threads, root)
        return run, f"No checkpoint of {path} can be read. {started}"
    remember(run, root)
    return run, f"Continuing {path} from its checkpoint at tick {run.simulation.tick:,}."


def open_file(file: Path, threads: int | None = None, root: Path = RUNS) -> tuple[Run, str]:
    """A new folder that goes on from a saved file."""
    simulation = load(file, threads)
    run = Run.create(simulation, new_folder(simulation, root), {"opened_from": file.name})
    return run, f"Opened {file} as {run.folder.path}, at tick {simulation.tick:,}."


def continue_world(settings: Settings, threads: int | None = None, root: Path = RUNS) -> tuple[Run, str]:
    """The world's last watched run; with none, a new one with `settings`."""
    path = last_watched(settings.world_type.name, root)
    return continue_latest(path, settings, threads, root) if path else start_watched(settings, threads, root)


def continue_latest(path: Path, settings: Settings, threads: int | None, root: Path) -> tuple[Run, str]:
    """A world's latest run or, if its code has been edited since, a new one with `settings`."""
    if not RunFolder(path).world_was_edited(settings.world_type):
        return continue_folder(path, threads, root, settings)
    run, started = start_watched(settings, threads, root)
    return run, f"{settings.world_type.name} has been edited since {path}, which stays as it was. {started}"


def _gene_files(folder: RunFolder) -> list[Path]:
    return sorted((folder.path / "genes").glob("*.json"))


def _salvage(folder: RunFolder, fallback: Settings | None) -> Settings:
    """The folder's parameters and gene files, as far as they can be read."""
    try:
        settings = replace(resolve(folder.settings_file), schedule=())
    except InputError:
        if fallback is None:
            raise
        settings = fallback
    files = []
    for file in _gene_files(folder):
        try:
            files += read_genes(file, settings.world_type, settings.params)
        except InputError as error:
            log.warning(f"{error} Going on without it.")
    return replace(settings, genes=by_species(files))
