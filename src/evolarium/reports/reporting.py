"""`report`: one self-contained page for a run or a sweep."""

from pathlib import Path

from evolarium.errors import InputError
from evolarium.jobs.tasks import Progress
from evolarium.jobs.workers import Workers
from evolarium.limits import MAX_TICK
from evolarium.reports.destinations import checked_destination
from evolarium.reports.run_page import run_page
from evolarium.reports.sweep_page import sweep_page
from evolarium.runs.folder.reader import RunSource, simulation_of
from evolarium.settings.settings import whole_number
from evolarium.shell import expand_home
from evolarium.storage.files import write_text
from evolarium.sweeps.folder import SweepFolder


def report(
    run: RunSource,
    path: str | Path,
    *,
    since: int | str | None = None,
    workers: int | str | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write an offline HTML page on a simulation, a saved file, or a run's or a sweep's folder.

    With `since`, a run's verdicts cover the span from that tick on.
    """
    start = 0 if since is None else whole_number("since", since, 0, MAX_TICK)
    path = checked_destination(path, (".html", ".htm"), "A report")
    if isinstance(run, str | Path) and (sweep := SweepFolder(expand_home(run))).is_sweep:
        if start:
            raise InputError("since applies to a run's report. For a sweep, use `evolarium verify --since`.")
        with Workers(workers) as pool:
            write_text(path, sweep_page(sweep, pool, progress))
        return path
    simulation = simulation_of(run)
    with Workers(workers, joins_in=True) as pool:
        write_text(path, run_page(simulation, pool, progress, start, path.name))
    return path
