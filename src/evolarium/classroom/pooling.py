"""Pupils' results, measured and compared by the very code of `sweep` and `compare`."""

from pathlib import Path
from typing import Any

from evolarium.classroom.experiment import Assignment, Experiment, run_id
from evolarium.classroom.run_summary import measure_names
from evolarium.errors import InputError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import WorldType, find_world
from evolarium.runs.folder.reader import RunFolder
from evolarium.settings.settings import Settings
from evolarium.sweeps.compare import compare_results
from evolarium.sweeps.contrast import read_contrast
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.grid import CASE
from evolarium.sweeps.one_run import FinishedRun, measure_recorded
from evolarium.sweeps.paired import pairs_needed
from evolarium.sweeps.plan import score_column
from evolarium.sweeps.results import Results
from evolarium.sweeps.sweep import store_run
from evolarium.viewer.hosting.precompile import first_ticks

_UNTESTED = ("measure", "a", "b", "pairs", "mean_a", "mean_b", "by_seed")


def measures_of(settings: Settings) -> dict[str, str]:
    """What can be compared: each column with its name in words. For a worker."""
    simulation = first_ticks(settings, 1)
    scores = {score_column(a): f"Score: {a.species} {a.name}" for a in simulation.world.assays if a.headline}
    return scores | measure_names(simulation)


def measure_run(task: tuple[WorldType, Path, int, bool]) -> FinishedRun:
    """A run's folder at a tick. For a worker, which the world has to travel to."""
    _, folder, tick, has_one_arena = task
    return measure_recorded(RunFolder(folder).at(tick, threads=1), has_one_arena)


def sweep_folder(experiment: Experiment) -> SweepFolder:
    return SweepFolder(experiment.folder / "sweep")


def pool(experiment: Experiment, assignment: Assignment, finished: FinishedRun) -> None:
    plan, folder = experiment.plan(), sweep_folder(experiment)
    with folder.claimed(plan) as add:
        add(store_run(plan, folder, run_id(assignment), finished, None))


def compare_pooled(experiment: Experiment, workers: Workers) -> dict[str, Any]:
    """The comparisons of `evolarium compare`, with the notes that bear on a class.

    While runs are awaited, they have only their means and pairs.
    """
    measure, is_look = experiment.measure, not experiment.awaited
    is_score = measure in map(score_column, find_world(experiment.world).assays)
    nothing = {"measure": measure, "is_score": is_score, "comparisons": [], "notes": []}
    pooled = [assignment.seed for assignment in experiment.assignments if assignment.is_pooled]
    if len(set(pooled)) == len(pooled):
        return nothing
    results = Results(sweep_folder(experiment))
    try:
        contrast, measures = read_contrast(results.grid, CASE, {}), experiment.tested_measures
        document = compare_results(results, contrast, measures, {}, workers, None, is_look=is_look)
    except InputError as error:
        return nothing | {"notes": [str(error).partition(" Give `")[0]]}
    comparisons = [one for one in document["comparisons"] if one["measure"] == measure]
    if not is_look:
        so_far = [{key: dict(one)[key] for key in _UNTESTED} for one in comparisons]
        return nothing | {"comparisons": so_far}
    notes = [note for note in document["notes"] if "sweep" not in note]
    if len(measures) > 1:
        notes.append(
            f"This measure was chosen once results were in, so p allows for the {len(measures)} tried."
        )
    needed = pairs_needed(len(document["comparisons"]))
    if max(comparison["pairs"] for comparison in comparisons) < needed:
        advice = "Open it again, and pupils" if experiment.is_over else "Pupils"
        notes.append(
            f"It takes {needed} pairs to show a difference, however large. {advice} can run another."
        )
    return nothing | {"comparisons": comparisons, "notes": notes}
