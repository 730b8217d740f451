"""`verify` for a sweep: the whole runs that it has kept, pooled by setting."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evolarium.engine.model.params import Value
from evolarium.errors import InputError
from evolarium.evidence.document import Group
from evolarium.evidence.phrases import counted, listed
from evolarium.evidence.results import Document
from evolarium.evidence.verify import Question, StoredRun, verify_groups
from evolarium.jobs.tasks import Progress, TaskRunner
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.simulation import Simulation
from evolarium.sweeps.common_arena import world_of
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.grid import START_TICK, RunId
from evolarium.sweeps.results import Results


class KeptRun(NamedTuple):
    seed: int
    path: Path
    tick: int
    digest: str

    def load(self) -> Simulation:
        """As the sweep left it, even if someone has continued it since."""
        simulation = RunFolder(self.path).at(self.tick, threads=1)
        if simulation.digest() != self.digest:
            raise InputError(
                f"{self.path} is no longer the run that the sweep made: it differs at tick {self.tick:,}. "
                "Move it away, and give `evolarium sweep` its command again to make that run anew."
            )
        return simulation


class KeptSetting(NamedTuple):
    values: dict[str, Value]
    """Its case and its value of each varied key."""
    label: str
    runs: list[KeptRun]
    missing: dict[int, str]
    """Why a seed has no run."""
    start_tick: int


def kept_runs(folder: SweepFolder) -> list[KeptSetting]:
    results = Results(folder)
    results.require_some()
    settings = [_setting(results, number) for number in range(results.grid.settings)]
    if not results.ok.any():
        raise InputError(f"Every run in {folder.path} failed. The reasons are in {folder.csv_file}.")
    if not any(setting.runs for setting in settings):
        raise InputError(
            f"{folder.path} has kept no whole runs. Put keep_runs = true at the top of the sweep file, "
            "and give `evolarium sweep` its command again."
        )
    return settings


def _setting(results: Results, number: int) -> KeptSetting:
    grid, runs, missing = results.grid, [], {}
    for turn, seed in enumerate(grid.seeds):
        at, path = (number, turn), results.folder.run_dir(grid, RunId(number, seed))
        if not results.finished[at]:
            missing[seed] = "not finished"
        elif not results.ok[at]:
            missing[seed] = f"failed: {results.texts['reason'][at]}"
        elif not path.is_dir():
            missing[seed] = "not kept"
        else:
            runs.append(KeptRun(seed, path, int(results.measures["tick"][at]), results.texts["digest"][at]))
    values = grid.values(number)
    start_tick = int(values[START_TICK]) if grid.start_ticks else 0
    return KeptSetting(values, grid.label(values) or "the only setting", runs, missing, start_tick)


def verify_sweep(
    folder: SweepFolder, question: Question, workers: TaskRunner, progress: Progress | None = None
) -> Document:
    """Each test and gene has the `setting` that it is of, and all settings are corrected together."""
    settings = kept_runs(folder)
    world_of(Results(folder))
    groups = [
        Group[StoredRun](
            [(str(run.path), run.load) for run in setting.runs],
            setting.values,
            setting.label,
            setting.start_tick,
        )
        for setting in settings
        if setting.runs
    ]
    return verify_groups(groups, question, workers, progress, list(_remarks(settings)))


def _remarks(settings: Sequence[KeptSetting]) -> Iterator[str]:
    for setting in settings:
        if setting.missing:
            causes = Counter(why.rstrip(".") for why in setting.missing.values())
            told = listed([f"{count} {why}" for why, count in causes.items()])
            runs = counted(len(setting.runs) + len(setting.missing), "run")
            yield f"With {setting.label}, the verdict leaves out {len(setting.missing)} of {runs} ({told})."
    if sum(bool(setting.runs) for setting in settings) > 1:
        yield (
            "Each setting is scored in its own arena, and a verdict in one but not in another does not show "
            "that they differ: `evolarium compare` tests that."
        )
