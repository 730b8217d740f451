"""Did selection do this? The test of one run, of groups of existing runs, and of fresh ones.

Each takes the same steps: `cases` copies what is needed out of a run, `measuring` scores that, `verdicts`
judges the scores, and `document` puts the result together.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from evolarium.arenas.assays import Assay
from evolarium.errors import InputError
from evolarium.evidence import phrases, requests
from evolarium.evidence.cases import Case, take_case
from evolarium.evidence.claims import ClaimStudy
from evolarium.evidence.document import Group, document
from evolarium.evidence.measuring import Measured, Piece, measure, pieces
from evolarium.evidence.results import Document
from evolarium.jobs.tasks import Progress, TaskRunner
from evolarium.plugins.registry import WorldType
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Settings

StoredRun = tuple[str, Callable[[], Simulation]]
"""Its name in messages, and the way to load it."""


class Question(NamedTuple):
    """What is asked of every run. By default, the headline assays over the whole run."""

    assays: requests.Assays = ()
    since: int = 0
    per_gene: bool = False

    def assays_of(self, world_type: WorldType, may_be_empty: bool = False) -> Sequence[Assay]:
        chosen = requests.choose_assays(world_type, self.assays)
        if not (chosen or self.per_gene or may_be_empty):
            raise requests.no_assay(world_type)
        return chosen


class _Steps:
    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress, self._total, self._done = progress, total, -1
        self.advance()

    def advance(self) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, self._total)


def verify_run(
    simulation: Simulation, question: Question, workers: TaskRunner, progress: Progress | None
) -> Document:
    assays = question.assays_of(type(simulation.world))
    case = take_case(simulation, assays, since=question.since, per_gene=question.per_gene)
    return verify_case(case, workers, progress, per_gene=question.per_gene)


def verify_case(
    case: Case, workers: TaskRunner, progress: Progress | None = None, *, per_gene: bool = False
) -> Document:
    """One run, from `take_case`. It touches no simulation, so any thread may call it."""
    work = pieces(case)
    measured = measure(case, work, workers, _Steps(progress, len(work)).advance)
    world_type, run = case.arena.world_type, case.circumstances
    generation = "" if run.generation is None else f", generation {run.generation:,}"
    heading = f"{world_type.name}, seed {run.seed}, tick {run.tick:,}{generation}"
    return document(world_type, heading, case.assays, [Group([measured])], per_gene=per_gene)


def verify_groups(
    groups: Sequence[Group[StoredRun]],
    question: Question,
    workers: TaskRunner,
    progress: Progress | None = None,
    remarks: Sequence[str] = (),
) -> Document:
    """Each group pooled, and all corrected together."""
    _, load_first = groups[0].runs[0]
    first = load_first()
    world_type = type(first.world)
    assays = question.assays_of(world_type)

    def cases() -> Iterator[tuple[tuple[int, int], Case, list[Piece]]]:
        """One run is in memory at a time. It is read here, since workers may have no disk in common."""
        for number, group in enumerate(groups):
            seen: dict[int, str] = {}
            since = max(question.since, group.since)
            for position, (name, load) in enumerate(group.runs):
                simulation = load() if number or position else first
                _require_poolable(simulation, name, first, since, seen)
                # Replays from tick 0 have the same founders, whose luck must not count once for each.
                has_parted = simulation.genes_seeds(since)[0] != simulation.settings.seed
                try:
                    case = take_case(
                        simulation, assays, since=since, per_gene=question.per_gene, keeps_founders=has_parted
                    )
                except InputError as error:
                    raise InputError(f"In {name}: {error}") from None
                yield (number, position), case, pieces(case, len(group.runs), len(groups))

    steps, done = _Steps(progress, sum(len(group.runs) for group in groups)), {}
    for (place, _, _), measured in workers.results(_measure_task, cases()):
        done[place] = measured
        steps.advance()
    pooled = [
        Group([done[number, position] for position in range(len(group.runs))], group.setting, group.title)
        for number, group in enumerate(groups)
    ]
    heading = f"{world_type.name}: {_existing_runs(pooled)}"
    return document(world_type, heading, assays, pooled, per_gene=question.per_gene, remarks=remarks)


def _measure_task(task: tuple[object, Case, list[Piece]]) -> Measured:
    _, case, work = task
    return measure(case, work, TaskRunner())


def _require_poolable(
    simulation: Simulation, name: str, first: Simulation, since: int, seen: dict[int, str]
) -> None:
    world = simulation.world
    if world.name != first.world.name:
        raise InputError(f"Cannot pool {name}: it is a run of {world.name}, not of {first.world.name}.")
    seeds = simulation.genes_seeds(since)
    if repeated := seen.keys() & seeds:
        seed = min(repeated)
        shared = (
            f"began with seed {seed}, so they share founders and"
            if seed == world.seed
            else f"follow seed {seed}, so they share"
        )
        raise InputError(
            f"Cannot pool {seen[seed]} and {name}: both {shared} mutations, and are not separate evidence. "
            "Test them one at a time. Replays that have seeds of their own can be pooled with --since the "
            "tick at which they part."
        )
    seen.update(dict.fromkeys(seeds, name))


def _existing_runs(groups: Sequence[Group[Measured]]) -> str:
    runs = [run.circumstances for group in groups for run in group.runs]
    shortest, longest = min(run.tick for run in runs), max(run.tick for run in runs)
    length = ("" if shortest == longest else f"{shortest:,} to ") + phrases.counted(longest, "tick")
    settings = f" in {len(groups):,} settings" if len(groups) > 1 else ""
    seeds = phrases.seed_list(sorted({run.seed for run in runs}))
    return f"{phrases.counted(len(runs), 'run')} of {length}{settings}, {seeds}"


def verify_afresh(
    settings: Settings,
    seeds: Sequence[int],
    question: Question,
    study: ClaimStudy | None,
    workers: TaskRunner,
    progress: Progress | None,
) -> Document:
    assays = question.assays_of(settings.world_type, may_be_empty=bool(study))
    to_run = seeds if assays or question.per_gene else ()
    case_of = partial(take_case, assays=assays, since=question.since, per_gene=question.per_gene)
    steps, by_seed = _Steps(progress, len(to_run) + len(study or ())), {}
    for seed, run, error in workers.outcomes(partial(_run_and_score, settings, case_of, len(seeds)), to_run):
        if run is None:  # A verdict on the other runs alone would be biased.
            assert error
            raise type(error)(f"In the run with seed {seed}: {error}")
        by_seed[seed] = run
        steps.advance()
    claims = study.carry_out(workers, steps.advance) if study else []
    length = phrases.counted(settings.length.total, settings.length.unit.removesuffix("s"))
    preset = f", preset {settings.preset}" if settings.preset else ""
    length = f"up to {length}" if any(run.circumstances.stopped_by for run in by_seed.values()) else length
    runs = f"{phrases.counted(len(seeds), 'run')} of {length}, {phrases.seed_list(seeds)}"
    heading = f"{settings.world_type.name}{preset}: {runs}"
    if study is not None and not study:
        heading += ". It states no claims."
    groups = [Group([by_seed[seed] for seed in to_run])]
    result = document(settings.world_type, heading, assays, groups, per_gene=question.per_gene, claims=claims)
    result.update(runs=len(seeds), seeds=list(seeds))  # Claims make runs of their own.
    return result


def _run_and_score(
    settings: Settings, case_of: Callable[[Simulation], Case], runs: int, seed: int
) -> Measured:
    case = case_of(Simulation.start(replace(settings, seed=seed), threads=1).finish())
    return measure(case, pieces(case, runs), TaskRunner())
