"""`verify`: works out what it has been given, and has that tested."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from evolarium.errors import InputError
from evolarium.evidence import phrases, requests
from evolarium.evidence.claims import ClaimStudy
from evolarium.evidence.document import Group
from evolarium.evidence.results import Document
from evolarium.evidence.verify import (
    Question,
    verify_afresh,
    verify_groups,
    verify_run,
)
from evolarium.jobs.tasks import Progress
from evolarium.jobs.workers import Workers
from evolarium.limits import MAX_SEED, MAX_TICK
from evolarium.plugins.registry import load_plugin_file
from evolarium.runs.folder.reader import RunSource, is_run, simulation_of
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import Target, resolve
from evolarium.settings.notices import require_schedule_within_length, tell_of_unused_genes
from evolarium.settings.settings import whole_number
from evolarium.shell import expand_home
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.verify import verify_sweep

DEFAULT_RUNS = 5


def verify(
    target: RunSource | Sequence[RunSource] | Target,
    *,
    seeds: requests.Seeds | None = None,
    seed: int | str | None = None,
    ticks: int | str | None = None,
    generations: int | str | None = None,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    genes: Iterable[str | Path] = (),
    assays: requests.Assays = (),
    since: int | str | None = None,
    per_gene: bool = False,
    claims: bool = False,
    workers: int | str | None = None,
    scheduler: str | None = None,
    plugin: str | Path | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Test each species against what chance inheritance gives, and say whether its score has risen.

    `target` is a run (a simulation, a run's folder or a saved file), a list of runs to pool, or a sweep's
    folder; or else a world or config, which is run afresh with each of `seeds`, or with five from `seed` on.
    `assays`, as names or as `kit.Assay`s, take the place of the headline assays. `since` is the tick at which
    a later span starts, and `per_gene` also tests each named gene.
    `plugin` is the Python file that defines the world, if that is not yet known.
    The result is the JSON document of `evolarium verify`, and prints as its sentences.
    """
    load_plugin_file(plugin)
    start = 0 if since is None else whole_number("since", since, 0, MAX_TICK)
    question = Question(assays, start, per_gene)
    options: dict[str, Any] = {"seed": seed, "ticks": ticks, "generations": generations}
    options |= {"params": params or None, "preset": preset, "genes": genes or None}
    if runs := _runs_in(target):
        _refuse_for_a_run(options | {"seeds": seeds, "claims": claims or None})
        return _verify_existing(runs, question, partial(Workers, workers, scheduler), progress)
    if seed is not None and seeds is not None:
        raise InputError("Give seed or seeds, not both.")
    settings = resolve(cast(Target, target), **options)
    require_schedule_within_length(settings)
    tell_of_unused_genes(settings)
    if (end := settings.length.ticks) and start >= end:
        raise InputError(f"The runs end at tick {end:,}, so since must be less than that.")
    if seeds is None:
        seeds = [(settings.seed + number) % (MAX_SEED + 1) for number in range(DEFAULT_RUNS)]
    seed_list = requests.read_seeds(seeds)
    study = ClaimStudy(settings, seed_list) if claims else None
    with Workers(workers, scheduler, joins_in=True) as pool:
        return verify_afresh(settings, seed_list, question, study, pool, progress)


def _verify_existing(
    runs: Sequence[RunSource], question: Question, workers: Callable[..., Workers], progress: Progress | None
) -> Document:
    folders = (SweepFolder(expand_home(run)) for run in runs if not isinstance(run, Simulation))
    if sweep := next((folder for folder in folders if folder.is_sweep), None):
        if len(runs) > 1:
            raise InputError(f"{sweep.path} is a sweep, which is tested alone, setting by setting.")
        with workers() as pool:
            return verify_sweep(sweep, question, pool, progress)
    if len(runs) == 1:
        with workers(joins_in=True) as pool:
            return verify_run(simulation_of(runs[0]), question, pool, progress)
    names = [f"run {n}" if isinstance(run, Simulation) else str(run) for n, run in enumerate(runs, 1)]
    loaders = [partial(simulation_of, run) for run in runs]
    with workers() as pool:
        return verify_groups([Group(list(zip(names, loaders, strict=True)))], question, pool, progress)


def _runs_in(target: Any) -> list[RunSource]:
    """Empty where the target is something to run afresh."""
    if isinstance(target, str) or not isinstance(target, Iterable):
        return [target] if is_run(target) else []
    if not (runs := list(target)):
        raise InputError("The list of runs is empty.")
    for run in runs:
        if not is_run(run):
            raise InputError(
                f"Only runs can be pooled, and {getattr(run, 'name', run)} is not one. "
                "A world or a config is tested alone, with as many seeds as you like."
            )
    return runs


def _refuse_for_a_run(options: Mapping[str, object]) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(
            f"A run is tested as it stands, so it takes no {phrases.listed(given)}. For fresh runs, "
            "name a world or a config, such as the run's own settings.toml."
        )
