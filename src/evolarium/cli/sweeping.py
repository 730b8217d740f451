"""`sweep`."""

import shlex
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evolarium.cli import options, output
from evolarium.cli.app import app
from evolarium.errors import EvolariumError

_LOG_SECONDS = 30


@app.command()
def sweep(
    file: Annotated[
        Path, Argument(metavar="FILE.toml", help="A config with seeds or replicates, and [vary].")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")],
    workers: Annotated[str | None, Option(metavar="N", help="Local processes. All cores by default.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask cluster.")] = None,
    ticks: options.Ticks = None,
    generations: options.Generations = None,
    seed: Annotated[str | None, Option(metavar="N", help="The first seed of the replicates.")] = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    genes: options.Genes = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Run a grid of settings times seeds. The same command again finishes what is missing."""
    from evolarium.sweeps.folder import SweepFolder
    from evolarium.sweeps.plan import read_plan
    from evolarium.sweeps.sweep import run_sweep

    options.load_plugins(plugins)
    changes = options.parse_sets(sets)
    plan = read_plan(
        file, seed=seed, params=changes, preset=preset, genes=genes, ticks=ticks, generations=generations
    )
    folder, logged = SweepFolder(out), time.monotonic()
    with output.progress_bar(plan.base.world_type.name, plan.runs, unit="runs") as update:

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
    if as_json:
        counts = {"runs": plan.runs, "ran": ran, "ok": plan.runs - failed, "failed": failed}
        output.print_json({"world": plan.base.world_type.name, **counts, "sweep_dir": str(out)})
    else:
        earlier = f" ({plan.runs - ran:,} were done already)" if ran < plan.runs else ""
        print(f"{plan.runs:,} runs{earlier}: {plan.runs - failed:,} ok, {failed:,} failed")
        print(f"Results: {folder.csv_file} and {folder.parquet_file}")
        print(f"For charts: evolarium report {shlex.quote(str(out))} -o sweep.html")
    if failed == plan.runs:
        raise EvolariumError("Every run failed.")
