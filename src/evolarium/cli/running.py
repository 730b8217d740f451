"""`run`, `resume`, `fork`, `rerun`, `info` and `runs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from evolarium.cli import options, output
from evolarium.cli.app import app
from evolarium.errors import EvolariumError
from evolarium.shell import command_line
from evolarium.text_tables import text_table

if TYPE_CHECKING:
    from evolarium.runs.folder.writer import Run
    from evolarium.settings.settings import Length

NewFolder = Annotated[Path | None, Option(metavar="DIR", help="By default, a new one in evolarium-runs/.")]


@app.command()
def run(
    target: options.Target,
    ticks: options.Ticks = None,
    generations: options.Generations = None,
    out: NewFolder = None,
    until: options.Until = None,
    name: options.Name = None,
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
    from evolarium.runs.folder.description import tell_of_events_left_out
    from evolarium.runs.folder.listing import checked_name, set_name
    from evolarium.runs.folder.writer import Run
    from evolarium.runs.simulation import Simulation
    from evolarium.settings.config import resolve
    from evolarium.settings.notices import tell_of_unused_genes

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
        until=until,
    )
    label = None if name is None else checked_name(name)
    _require_room(out)
    with output.progress_bar("Starting (the first time, this compiles the world)", 1):
        tell_of_unused_genes(settings)
        tell_of_events_left_out(target)
        started = Run.create(Simulation.start(settings, threads), out)
    if label:
        set_name(started.folder.path, label)
    output.tell(f"Running {settings.world_type.name} with seed {settings.seed} in {started.folder.path}")
    _finish(started, settings.length, [*(plugins or ()), *_world_file(target)])
    _tell_of_late_changes(started)
    _print_summary(started.summary(), as_json)


@app.command()
def resume(
    folder: options.Folder,
    ticks: options.Ticks = None,
    generations: options.Generations = None,
    until: options.Until = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The new folder for a saved file.")] = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Continue a run, by default to the length that it was started with."""
    from evolarium.runs.folder.writer import open_run
    from evolarium.settings.conditions import Condition
    from evolarium.settings.settings import make_length

    options.load_plugins(plugins)
    condition = None if until is None else Condition.parse(until)
    if folder.is_file():
        _require_room(out)
    with open_run(folder, threads, out) as opened:
        simulation, path = opened.simulation, opened.folder.path
        if folder.is_file():
            output.tell(f"{folder} stays as it is. The run goes on in {path}")
        asked = make_length(type(simulation.world), ticks, generations)
        length = asked or simulation.settings.length
        if not asked and opened.reached > simulation.tick:
            with output.progress_bar("Catching up", opened.reached, simulation.tick, "ticks") as update:
                opened.run_past_stops(opened.reached, update)
        if condition:
            simulation.stop_when(condition)
        advice = f"To go on, ask for more with --{length.unit}."
        if (done := length.done(simulation.world)) >= length.total:
            output.tell(f"{path} has {done:,} {length.unit} already. {advice}")
        elif asked:
            simulation.go_on()
        elif simulation.stopped_by:
            output.tell(f"{path} stopped by itself at tick {simulation.tick:,}. {advice}")
        _finish(opened, length, plugins or [])
    _tell_of_late_changes(opened)
    _print_summary(opened.summary(), as_json)


@app.command()
def fork(
    folder: options.Folder,
    out: Annotated[Path, Option(metavar="DIR2", help="The new run's folder.")],
    at: Annotated[str | None, Option(metavar="TICK", help="By default, the newest checkpoint.")] = None,
    seed: Annotated[
        str | None, Option(metavar="N", help="Let chance follow another seed from there.")
    ] = None,
    name: options.Name = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Branch a new run from an old one, with other settings if given. `resume` runs it on."""
    from evolarium.engine.model.params import read_changes
    from evolarium.limits import MAX_SEED, MAX_TICK
    from evolarium.runs.folder.listing import checked_name, find_run, set_name
    from evolarium.runs.folder.reader import load, load_at
    from evolarium.runs.folder.writer import branch
    from evolarium.settings.settings import preset_changes, whole_number

    options.load_plugins(plugins)
    _require_room(out)
    new_seed = None if seed is None else whole_number("--seed", seed, 0, MAX_SEED)
    label = None if name is None else checked_name(name)
    folder = find_run(folder)
    simulation = (
        load(folder, threads)
        if at is None
        else load_at(folder, whole_number("--at", at, 0, MAX_TICK), threads)
    )
    changes = preset_changes(type(simulation.world), preset)
    changes |= read_changes(simulation.world.params, options.parse_sets(sets))
    simulation.world.agent_steps, simulation.step_seconds = 0, 0.0  # Replaying is not running.
    with branch(simulation, folder, out, changes, new_seed) as branched:
        if label:
            set_name(out, label)
        summary = branched.summary()
    _print_summary(summary, as_json)


@app.command()
def rerun(
    source: Annotated[Path, Argument(metavar="REPORT.html|RUN", help="A report, or a run's folder or file.")],
    out: NewFolder = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Run it again from tick 0, with its gene files and events, and check that it ends the same."""
    from evolarium.runs.folder.rerun import Provenance
    from evolarium.settings.settings import Length

    options.load_plugins(plugins)
    _require_room(out)
    provenance = Provenance.read(source)
    with output.progress_bar("Starting (the first time, this compiles the world)", 1):
        started = provenance.start(out, threads)
    output.tell(f"Running {source} again to tick {provenance.tick:,} in {started.folder.path}")
    _finish(started, Length(ticks=provenance.tick), plugins or [], past_stops=True)
    summary = provenance.compared(started)
    _print_summary(summary, as_json)
    if not summary["reproduced"]:
        raise EvolariumError(
            f"The digest is not the recorded one, {provenance.digest[:64]}. {provenance.doubt}"
        )
    output.tell("The digest is the recorded one.")


@app.command()
def info(folder: options.Folder, plugins: options.Plugins = None, as_json: options.Json = False) -> None:
    """Summarise a run at its newest readable checkpoint."""
    from evolarium.runs.folder.listing import find_run
    from evolarium.runs.folder.reader import load

    options.load_plugins(plugins)
    folder = find_run(folder)
    _print_summary(load(folder).summary() | {"run_dir": str(folder)}, as_json)


@app.command()
def runs(
    folder: Annotated[Path | None, Argument(metavar="[FOLDER]", help="By default, evolarium-runs/.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the runs in a folder."""
    from evolarium.runs.folder.listing import list_runs, parent_of
    from evolarium.runs.layout import RUNS

    found = list_runs(folder)
    if as_json:
        output.print_json({"runs": found})
        return
    if not found:
        print(f"There are no runs in {folder or RUNS}.")
        return
    rows: list[tuple[str, ...]] = [("Name", "World", "Preset", "Seed", "Tick", "Forked from", "Folder")]
    for one in found:
        parent = None
        if link := one["forked_from"]:
            here = parent_of(one, found)
            name = here["name"] if here else f"{link.get('name') or link['run']} (not here)"
            parent = f"{name} at {link['tick']:,}"
        cells = one["name"], one["world"], one["preset"], str(one["seed"]), f"{one['tick']:,}", parent
        rows.append(tuple(cell or "-" for cell in (*cells, one["run_dir"])))
    print(text_table(rows))


def _require_room(out: Path | None) -> None:
    """For a new run, before any work is done."""
    from evolarium.runs.folder.creating import require_unused
    from evolarium.runs.layout import RUNS
    from evolarium.storage.files import require_writable

    if out:
        require_unused(out)
    require_writable(out or RUNS)


def _tell_of_late_changes(run: "Run") -> None:
    from evolarium.settings.notices import late_changes

    simulation = run.simulation
    if late := late_changes(simulation.settings, simulation.tick):
        output.tell(
            f"Warning: {late} had no effect, since the run ends at tick {simulation.tick:,}. "
            "To go further, give `evolarium resume` a greater length."
        )


def _world_file(target: str) -> list[Path]:
    return [Path(target)] if target.lower().endswith(".py") else []


def _finish(run: "Run", length: "Length", plugins: list[Path], *, past_stops: bool = False) -> None:
    from evolarium.runs.stepper import PopulationLimitError

    world = run.simulation.world
    try:
        with run, output.progress_bar(world.name, length.total, length.done(world), length.unit) as update:
            if past_stops:
                run.run_past_stops(length.total, update)
            else:
                run.run_to(length, update)
    except BaseException as error:
        words = ["evolarium", "resume", run.folder.path]
        if length != run.simulation.settings.length:
            words += [f"--{length.unit}", length.total]
        words += [word for file in plugins for word in ("--plugin", file)]
        way_on = "" if isinstance(error, PopulationLimitError) else f" To go on: {command_line(*words)}"
        output.tell(f"The run is saved at tick {max(run.folder.checkpoints(), default=0):,}.{way_on}")
        raise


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
    if reason := summary["stopped_by"]:
        rows["stopped"] = "its condition holds" if reason == "until" else "the world has finished"
    if summary["step_seconds"]:
        rows["speed"] = f"{summary['agent_steps'] / summary['step_seconds']:,.0f} agent-steps a second"
    for label, text in (*rows.items(), ("digest", summary["digest"]), ("folder", summary["run_dir"])):
        print(f"  {label:<11} {text}")
