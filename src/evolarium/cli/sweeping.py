"""`sweep` and `compare`."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evolarium.cli import options, output
from evolarium.cli.app import app
from evolarium.errors import EvolariumError
from evolarium.shell import command_line

_LOG_SECONDS = 30


@app.command()
def sweep(
    file: Annotated[
        Path, Argument(metavar="FILE.toml", help="A config with seeds or replicates, and [vary] or [[case]].")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")],
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    ticks: options.Ticks = None,
    generations: options.Generations = None,
    until: options.Until = None,
    seed: Annotated[str | None, Option(metavar="N", help="The first seed of the replicates.")] = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    genes: options.Genes = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Run a grid of settings times seeds. The same command again finishes what is missing."""
    from evolarium.evidence.results import paragraph
    from evolarium.storage.files import require_writable
    from evolarium.sweeps.folder import SweepFolder
    from evolarium.sweeps.plan import read_plan
    from evolarium.sweeps.results import Results
    from evolarium.sweeps.shares import shares_of
    from evolarium.sweeps.sweep import run_sweep

    options.load_plugins(plugins)
    require_writable(out)
    changes = options.parse_sets(sets)
    plan = read_plan(
        file,
        seed=seed,
        params=changes,
        preset=preset,
        genes=genes,
        ticks=ticks,
        generations=generations,
        until=until,
    )
    runs = plan.grid.runs
    folder, logged = SweepFolder(out), time.monotonic()
    with output.progress_bar(plan.base.world_type.name, runs, unit="runs") as update:

        def progress(done: int, total: int) -> None:
            nonlocal logged
            update(done)
            if not sys.stderr.isatty() and time.monotonic() - logged > _LOG_SECONDS:  # For a batch job's log.
                logged = time.monotonic()
                output.tell(f"{done:,} of {total:,} runs")

        try:
            results, ran = run_sweep(plan, folder, workers, scheduler, progress)
        except KeyboardInterrupt:
            output.tell("Finished runs are saved. The same command again does the rest.")
            raise
    reasons = Counter(results["reason"].drop_null().to_pylist())
    failed = reasons.total()
    for reason, count in reasons.most_common(3):
        output.tell(f"{count:,} failed: {reason}")
    shares = shares_of(Results(folder)) if plan.start else []
    if as_json:
        counts = {"runs": runs, "ran": ran, "ok": runs - failed, "failed": failed}
        summary = {"world": plan.base.world_type.name, **counts, "sweep_dir": str(folder.path)}
        output.print_json(summary | ({"shares": shares} if shares else {}))
    else:
        earlier = f" ({runs - ran:,} were done already)" if ran < runs else ""
        print(f"{runs:,} runs{earlier}: {runs - failed:,} ok, {failed:,} failed")
        for share in shares:
            print(paragraph(share["sentence"]))
        print(f"Results: {folder.csv_file} and {folder.parquet_file}")
        print("For charts:", command_line("evolarium", "report", folder.path, "-o", "sweep.html"))
        if varied := [key for key, values in plan.grid.axes.items() if len(values) > 1]:
            print("For tests:", command_line("evolarium", "compare", folder.path, "--by", varied[0]))
        if plan.keep_runs:
            print("For verdicts:", command_line("evolarium", "verify", folder.path, "--per-gene"))
    if failed == runs:
        raise EvolariumError("Every run failed.")


@app.command()
def compare(
    folder: Annotated[Path, Argument(metavar="SWEEP", help="A sweep's folder.")],
    by: Annotated[str | None, Option(metavar="KEY", help="A varied key, case or start_tick.")] = None,
    measures: Annotated[
        list[str] | None,
        Option(
            "--measure",
            metavar="COLUMN",
            help="A column of the results. Repeatable. By default, the headline scores and the populations.",
        ),
    ] = None,
    arena: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Set a parameter of the arena where scores are taken. Repeatable."),
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Keep to this value of a varied key or of case. Repeatable."),
    ] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Test the differences between a sweep's settings, pairing the runs that share a seed."""
    from evolarium.sweeps import compare as comparing

    options.load_plugins(plugins)
    changes = options.parse_sets(arena, "--arena")
    with output.progress_bar("Scoring", 1, unit="runs") as update:
        result = comparing.compare(
            folder,
            by,
            measures=measures or (),
            arena=changes,
            where=_wanted_values(where),
            workers=workers,
            scheduler=scheduler,
            progress=update,
        )
    output.print_document(result, as_json)


def _wanted_values(assignments: list[str] | None) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for assignment in assignments or ():
        key, value = options.parse_sets([assignment], "--where").popitem()
        values.setdefault(key, []).append(value)
    return values
