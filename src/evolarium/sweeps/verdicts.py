"""`verify` for a sweep: its kept runs, pooled by setting."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evolarium.evidence.results import Document
from evolarium.evidence.sentences import counted, listed
from evolarium.evidence.verify import Progress, Request, RunGroup, StoredRun, verify_groups
from evolarium.jobs.workers import Workers
from evolarium.sweeps.common_arena import world_of
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.kept_runs import KeptSetting, kept_runs
from evolarium.sweeps.results import Results


def verify_sweep(
    folder: SweepFolder, request: Request, workers: Workers, progress: Progress | None = None
) -> Document:
    """Each test and gene has the `setting` that it is of, and all settings are corrected together."""
    settings = kept_runs(folder)
    world_of(Results(folder))
    groups = [
        RunGroup([StoredRun(str(run.path), run.load) for run in setting.runs], setting.values, setting.label)
        for setting in settings
        if setting.runs
    ]
    return verify_groups(groups, request, workers, progress, list(_remarks(settings)))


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
