"""`run`, `resume`, `fork` and `info`."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from evolarium.cli import options, output
from evolarium.cli.app import app

if TYPE_CHECKING:
    from evolarium.runs.run import Run
    from evolarium.settings.settings import Length


@app.command()
def run(
    target: options.Target,
    ticks: options.Ticks = None,
    generations: options.Generations = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default, a new one in evolarium-runs/.")
    ] = None,
    checkpoint_every: Annotated[str | None, Option(metavar="N", help="Ticks between checkpoints.")] = None,
    seed: options.Seed = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    genes: options.Genes = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Run a world with no window, into a new folder."""
    from evolarium.runs.run import Run, require_unused
    from evolarium.runs.simulation import Simulation
    from evolarium.settings.config import resolve

    options.load_plugins(plugins)
    settings = resolve(
        target,
        seed=seed,
        params=options.parse_sets(sets),
        preset=preset,
        genes=genes,
        ticks=ticks,
        generations=generations,
        checkpoint_every=checkpoint_every,
    )
    if out:
        require_unused(out)
    with output.progress_bar("Starting (the first time, this compiles the world)", 1):
        started = Run.create(Simulation.start(settings, threads), out)
    output.tell(f"Running {settings.world_type.name} with seed {settings.seed} in {started.folder.path}")
    _finish(started, settings.length, [*(plugins or ()), *_world_file(target)], as_json)


@app.command()
def resume(
    folder: options.Folder,
    ticks: options.Ticks = None,
    generations: options.Generations = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Continue a run, by default to the length that it was started with."""
    from evolarium.runs.run import Run
    from evolarium.settings.settings import make_length

    options.load_plugins(plugins)
    with Run.open(folder, threads) as opened:
        settings = opened.simulation.settings
        length = make_length(settings.world_type, ticks, generations) or settings.length
        if (done := length.done(opened.simulation.world)) >= length.total:
            output.tell(
                f"{folder} has {done:,} {length.unit} already. To go on, ask for more with --{length.unit}."
            )
        _finish(opened, length, plugins or [], as_json)


@app.command()
def fork(
    folder: options.Folder,
    out: Annotated[Path, Option(metavar="DIR2", help="The new run's folder.")],
    at: Annotated[str | None, Option(metavar="TICK", help="By default, the newest checkpoint.")] = None,
    seed: Annotated[
        str | None, Option(metavar="N", help="Let chance follow another seed from there.")
    ] = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Branch a new run from an old one, with other settings if given. `resume` runs it on."""
    from evolarium.engine.params import read_changes
    from evolarium.limits import MAX_SEED, MAX_TICK
    from evolarium.runs.folder import RunFolder
    from evolarium.runs.run import branch, require_unused
    from evolarium.settings.settings import preset_changes, whole_number

    options.load_plugins(plugins)
    require_unused(out)
    new_seed = None if seed is None else whole_number("--seed", seed, 0, MAX_SEED)
    parent = RunFolder(folder)
    simulation = (
        parent.newest(threads) if at is None else parent.at(whole_number("--at", at, 0, MAX_TICK), threads)
    )
    changes = preset_changes(type(simulation.world), preset)
    changes |= read_changes(simulation.world.params, options.parse_sets(sets))
    simulation.world.agent_steps, simulation.step_seconds = 0, 0.0  # Replaying is not running.
    with branch(simulation, folder, out, changes, new_seed) as branched:
        summary = branched.summary()
    _print_summary(summary, as_json)


@app.command()
def info(folder: options.Folder, plugins: options.Plugins = None, as_json: options.Json = False) -> None:
    """Summarise a run at its newest readable checkpoint."""
    from evolarium.runs.folder import load

    options.load_plugins(plugins)
    _print_summary(load(folder).summary() | {"run_dir": str(folder)}, as_json)


def _world_file(target: str) -> list[Path]:
    return [Path(target)] if target.lower().endswith(".py") else []


def _finish(run: "Run", length: "Length", plugins: list[Path], as_json: bool) -> None:
    from evolarium.runs.simulation import PopulationLimitError

    world = run.simulation.world
    try:
        with run, output.progress_bar(world.name, length.total, length.done(world), length.unit) as update:
            run.run_to(length, update)
    except BaseException as error:
        words = ["evolarium", "resume", run.folder.path]
        if length != run.simulation.settings.length:
            words += [f"--{length.unit}", length.total]
        words += [word for file in plugins for word in ("--plugin", file)]
        way_on = "" if isinstance(error, PopulationLimitError) else f" To go on: {_command_line(words)}"
        output.tell(f"The run is saved at tick {max(run.folder.checkpoints(), default=0):,}.{way_on}")
        raise
    _print_summary(run.summary(), as_json)


def _command_line(words: list[Any]) -> str:
    texts = list(map(str, words))
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def _print_summary(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        output.print_json(summary)
        return
    generation = "" if summary["generation"] is None else f", generation {summary['generation']:,}"
    print(f"{summary['world']}, seed {summary['seed']}, tick {summary['tick']:,}{generation}")
    rows = {
        species: f"{count:,} alive, rescues: {summary['rescues'][species]:,}"
        for species, count in summary["population"].items()
    }
    if summary["step_seconds"]:
        rows["speed"] = f"{summary['agent_steps'] / summary['step_seconds']:,.0f} agent-steps a second"
    for label, text in (*rows.items(), ("digest", summary["digest"]), ("folder", summary["run_dir"])):
        print(f"  {label:<11} {text}")
