"""`verify`: did selection do this?"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from evolarium.engine.assays import Assay
from evolarium.errors import InputError
from evolarium.jobs.workers import Workers
from evolarium.limits import MAX_SEED
from evolarium.plugins.registry import WorldType, load_plugin, read_plugin
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import Target, resolve
from evolarium.settings.settings import Settings
from evolarium.studies import requests, sentences
from evolarium.studies.cases import Case, Measured, assemble, pieces, score_piece, take_case
from evolarium.studies.claims import ClaimStudy
from evolarium.studies.results import ClaimResult, Document
from evolarium.studies.verdicts import drops_needed, judge

DEFAULT_RUNS = 5
Progress = Callable[[int, int], object]
"""Takes the number of steps done, and their total."""


class _Steps:
    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress, self._total, self._done = progress, total, -1
        self.advance()

    def advance(self) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, self._total)


def verify(
    target: requests.Run | Target,
    *,
    seeds: requests.Seeds | None = None,
    seed: int | str | None = None,
    ticks: int | str | None = None,
    generations: int | str | None = None,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    genes: Iterable[str | Path] = (),
    assays: Iterable[str] = (),
    claims: bool = False,
    workers: int | str | None = None,
    scheduler: str | None = None,
    plugin: str | Path | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Test whether selection improved each species, against what chance inheritance gives.

    `target` is a simulation, a run's folder or a saved file; or else a world or config, which is run afresh
    with each of `seeds`, or with five seeds from `seed` on. `assays` takes the place of the headline assays.
    `plugin` is the Python file that defines the world, if that is not yet known.
    The result is the JSON document of `evolarium verify`, and prints as its sentences.
    """
    if plugin is not None:
        load_plugin(read_plugin(Path(plugin)))
    options: dict[str, Any] = {"seed": seed, "ticks": ticks, "generations": generations}
    options |= {"params": params or None, "preset": preset, "genes": genes or None}
    if requests.is_run(target):
        _refuse_for_a_run(options | {"seeds": seeds, "claims": claims or None})
        simulation = requests.simulation_of(cast(requests.Run, target))
        if not (chosen := requests.choose_assays(type(simulation.world), assays)):
            raise requests.no_assay(type(simulation.world))
        with Workers(workers, scheduler) as pool:
            return verify_case(take_case(simulation, chosen), pool, progress)
    if seed is not None and seeds is not None:
        raise InputError("Give seed or seeds, not both.")
    settings = resolve(cast(Target, target), **options)
    if seeds is None:
        seeds = [(settings.seed + number) % (MAX_SEED + 1) for number in range(DEFAULT_RUNS)]
    seed_list, chosen = requests.read_seeds(seeds), requests.choose_assays(settings.world_type, assays)
    study = ClaimStudy(settings, seed_list) if claims else None
    if not chosen and not study:
        raise requests.no_assay(settings.world_type)
    with Workers(workers, scheduler) as pool:
        return _verify_afresh(settings, seed_list, chosen, study, pool, progress)


def _refuse_for_a_run(options: Mapping[str, object]) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(
            f"A run is tested as it stands, so it takes no {sentences.listed(given)}. For fresh runs, "
            "name a world or a config, such as the run's own settings.toml."
        )


def verify_case(case: Case, workers: Workers, progress: Progress | None = None) -> Document:
    """`verify` for one run, from `take_case`. It touches no simulation, so any thread may call it."""
    measured = score_case(case, drops_needed(len(case.subjects), 1), workers, progress)
    run = case.circumstances
    generation = "" if run.generation is None else f", generation {run.generation:,}"
    heading = f"{case.arena.world_type.name}, seed {run.seed}, tick {run.tick:,}{generation}"
    assays = [subject.assay for subject in case.subjects]
    return _document(case.arena.world_type, heading, assays, [measured], [run.seed])


def score_case(case: Case, drops: int, workers: Workers, progress: Progress | None = None) -> Measured:
    work = list(pieces(case, drops, pooled=False))
    steps, scored = _Steps(progress, len(work)), {}
    for piece, scores in workers.results(partial(score_piece, case), work):
        scored[piece] = scores
        steps.advance()
    return assemble(case, scored)


def _verify_afresh(
    settings: Settings,
    seeds: Sequence[int],
    assays: Sequence[Assay],
    study: ClaimStudy | None,
    workers: Workers,
    progress: Progress | None,
) -> Document:
    to_run = seeds if assays else ()
    steps, by_seed = _Steps(progress, len(to_run) + len(study or ())), {}
    for seed, run, error in workers.outcomes(partial(_run_and_score, settings, assays, len(seeds)), to_run):
        if run is None:  # A verdict on the other runs alone would be biased.
            assert error
            raise type(error)(f"In the run with seed {seed}: {error}")
        by_seed[seed] = run
        steps.advance()
    claims = study.carry_out(workers, steps.advance) if study else []
    length = sentences.counted(settings.length.total, settings.length.unit.removesuffix("s"))
    preset = f", preset {settings.preset}" if settings.preset else ""
    runs = f"{sentences.counted(len(seeds), 'run')} of {length}, {sentences.seed_list(seeds)}"
    heading = f"{settings.world_type.name}{preset}: {runs}"
    if study is not None and not study:
        heading += ". It states no claims."
    return _document(settings.world_type, heading, assays, [by_seed[seed] for seed in to_run], seeds, claims)


def _run_and_score(settings: Settings, assays: Sequence[Assay], runs: int, seed: int) -> Measured:
    simulation = Simulation.start(replace(settings, seed=seed), threads=1).run_to(settings.length)
    case = take_case(simulation, assays)
    work = pieces(case, drops_needed(len(assays), runs), pooled=runs > 1)
    return assemble(case, {piece: score_piece(case, piece) for piece in work})


def _document(
    world_type: WorldType,
    heading: str,
    assays: Sequence[Assay],
    runs: Sequence[Measured],
    seeds: Sequence[int],
    claims: Sequence[ClaimResult] = (),
) -> Document:
    tests, notes = judge(world_type, assays, runs), sentences.notes(world_type, assays, runs)
    values = {
        "world": world_type.name,
        "runs": len(seeds),
        "seeds": list(seeds),
        "tests": tests,
        "claims": list(claims),
        "interfered": any(run.circumstances.interventions for run in runs),
        "notes": notes,
    }
    return Document(values, sentences.account(world_type, heading, tests, notes, claims))
