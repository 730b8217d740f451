"""`verify`, `assay`, `trace`, `report` and `export`."""

import contextlib
import math
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evolarium.cli import options, output
from evolarium.cli.app import app
from evolarium.errors import InputError
from evolarium.limits import available_cores

_LOG_SECONDS = 10

Since = Annotated[str | None, Option("--since", metavar="TICK", help="Test the span from this tick on.")]
Output = Annotated[Path, Option("--out", "--output", "-o", metavar="FILE", help="The file to write.")]


@app.command()
def verify(
    targets: Annotated[
        list[str],
        Argument(
            metavar="RUN...|SWEEP|TARGET",
            help="A run, several to pool, or a sweep; or a world, config or world file to run afresh.",
        ),
    ],
    since: Since = None,
    per_gene: Annotated[bool, Option("--per-gene", help="Also test each named gene, either way.")] = False,
    seeds: Annotated[
        str | None, Option(metavar="1..10", help="A fresh run for each. Five by default.")
    ] = None,
    seed: Annotated[
        str | None, Option(metavar="N", help="The first of the five. Otherwise it is drawn.")
    ] = None,
    ticks: options.Ticks = None,
    generations: options.Generations = None,
    claims: Annotated[
        bool, Option("--claims", help="Also test what the world's original reports. It takes minutes.")
    ] = False,
    assays: Annotated[
        list[str] | None,
        Option("--assay", metavar="NAME", help="Test this, not the headline assays. Repeatable."),
    ] = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    genes: options.Genes = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Test each species against what chance inheritance gives, and say whether its score has risen."""
    with _head_start(workers, threads, scheduler), _progress() as update:
        from evolarium.api import verification

        options.load_plugins(plugins)
        result = verification.verify(
            targets if len(targets) > 1 else targets[0],
            since=since,
            per_gene=per_gene,
            seeds=seeds,
            seed=seed,
            ticks=ticks,
            generations=generations,
            params=options.parse_sets(sets),
            preset=preset,
            genes=genes or (),
            assays=assays or (),
            claims=claims,
            workers=_worker_count(workers, threads, scheduler),
            scheduler=scheduler,
            progress=update,
        )
    output.print_document(result, as_json)


@app.command()
def assay(
    target: Annotated[
        str,
        Argument(metavar="TARGET|RUN", help="A world, config or world file; or, with --at or --kind, a run."),
    ],
    genes: Annotated[
        list[Path] | None, Option("--genes", metavar="FILE...", help="The gene files to score.")
    ] = None,
    at: Annotated[
        str | None, Option(metavar="0,5000", help="Score a run at these ticks, each against each.")
    ] = None,
    assays: Annotated[
        list[str] | None, Option("--assay", metavar="NAME", help="This assay alone. Repeatable.")
    ] = None,
    kinds: Annotated[
        list[str] | None, Option("--kind", metavar="NAME", help="Score a run's living kind. Repeatable.")
    ] = None,
    more_genes: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,
    seed: Annotated[str | None, Option(metavar="N", help="Score in another arena than `verify`'s.")] = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    threads: Annotated[int | None, Option(hidden=True)] = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Score gene files against one another, random genes and the yardsticks; or a run by date or kind."""
    from evolarium.evidence import scoring

    options.load_plugins(plugins)
    files = [*(genes or ()), *(more_genes or ())]
    with output.progress_bar("Scoring", 1):
        result = scoring.assay(
            target,
            files,
            at=at,
            kinds=kinds or (),
            assays=assays or (),
            params=options.parse_sets(sets),
            preset=preset,
            seed=seed,
        )
    output.print_document(result, as_json)


@app.command()
def trace(
    folder: options.Folder,
    identity: Annotated[
        str | None, Option("--id", metavar="ID", help="This individual, living or dead.")
    ] = None,
    kind: Annotated[
        str | None, Option(metavar="NAME", help="A typical member of this kind, or of a role such as hunter.")
    ] = None,
    species: Annotated[str | None, Option(metavar="NAME", help="A typical member of this species.")] = None,
    assay: Annotated[str | None, Option(metavar="NAME", help="Score the line in this assay.")] = None,
    out: Annotated[
        Path | None, Option("--out", "--output", "-o", metavar="FILE.html", help="Also write a page.")
    ] = None,
    workers: options.Workers = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Follow an individual's ancestors back to their founder, and test which changes mattered."""
    with _head_start(workers, threads), _progress("Scoring") as update:
        from evolarium.reports import tracing

        options.load_plugins(plugins)
        result = tracing.trace(
            folder,
            out,
            id=identity,
            kind=kind,
            species=species,
            assay=assay,
            workers=_worker_count(workers, threads),
            progress=update,
        )
    output.print_document(result, as_json)
    if out:
        output.tell(f"Wrote {out}")


@app.command()
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run's or a sweep's folder.")],
    out: Output,
    since: Since = None,
    workers: options.Workers = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Write one self-contained HTML page for a run or a sweep."""
    from evolarium.reports import reporting

    options.load_plugins(plugins)
    with _progress() as update:
        path = reporting.report(
            folder, out, since=since, workers=_worker_count(workers, threads), progress=update
        )
    _print_written(path, as_json)


@app.command()
def export(
    folder: options.Folder,
    what: Annotated[str, Argument(metavar="stats|lineage|genes|distributions|tracks|taxa")],
    out: Output,
    species: Annotated[str | None, Option(metavar="NAME", help="This species alone.")] = None,
    survivors: Annotated[
        bool, Option("--survivors", help="Prune a lineage to the living and their ancestors.")
    ] = False,
    living_inf: Annotated[
        bool, Option("--living-inf", help="In a lineage, the living end at inf, as phylotrackpy needs.")
    ] = False,
    genes: Annotated[
        bool, Option("--genes", help="Add everybody's genes to a lineage, the dead's too.")
    ] = False,
    best: Annotated[
        str | None, Option(metavar="N", help="The N genomes that score best, best first.")
    ] = None,
    assays: Annotated[
        list[str] | None, Option("--assay", metavar="NAME", help="Rank by this, not the headline assay.")
    ] = None,
    from_tick: Annotated[
        str | None, Option("--from", metavar="TICK", help="The first tick of tracks. 0 by default.")
    ] = None,
    ticks: Annotated[str | None, Option(metavar="N", help="How many ticks of tracks.")] = None,
    workers: options.Workers = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Write one of a run's or a sweep's tables as .csv, .parquet or .json.

    A lineage can also be .nwk. For a diploid species, genes can be .vcf, and a lineage .trees.
    """
    from evolarium.reports import exports

    options.load_plugins(plugins)
    with _progress("Scoring") if best else contextlib.nullcontext() as update:
        path = exports.export(
            folder,
            what,
            out,
            species=species,
            survivors=survivors,
            living_inf=living_inf,
            genes=genes,
            best=best,
            assay=assays or (),
            from_tick=from_tick,
            ticks=ticks,
            workers=_worker_count(workers, threads),
            progress=update,
        )
    _print_written(path, as_json)


@contextlib.contextmanager
def _progress(doing: str = "Testing") -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. Elsewhere a line now and then, since a test can take many minutes."""
    told_at = -math.inf

    def tell(done: int, total: int) -> None:
        nonlocal told_at
        if total and time.monotonic() - told_at > _LOG_SECONDS:
            told_at = time.monotonic()
            output.tell(f"{doing}: {done} of {total} steps done")

    with output.progress_bar(doing, 1, unit="steps") as update:
        yield update if sys.stderr.isatty() else tell


def _head_start(*choices: object) -> contextlib.AbstractContextManager[None]:
    """With no choice of workers made, one starts now, and imports its libraries while this process does."""
    from evolarium.jobs.local import one_started_ahead

    is_wanted = available_cores() > 1 and all(choice is None for choice in choices)
    return one_started_ahead() if is_wanted else contextlib.nullcontext()


def _worker_count(workers: str | None, threads: int | None, scheduler: str | None = None) -> int | str | None:
    """Each worker keeps to one thread, so a limit on threads is a limit on workers."""
    from evolarium.engine.threads import thread_count

    if threads is None:
        return workers
    if scheduler or (workers and workers != str(threads)):
        raise InputError(f"Give --threads or {'--scheduler' if scheduler else '--workers'}, not both.")
    return thread_count(threads)


def _print_written(path: Path, as_json: bool) -> None:
    if as_json:
        output.print_json({"file": str(path)})
    else:
        print(f"Wrote {path}")
