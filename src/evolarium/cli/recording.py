"""`record`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evolarium.cli import options, output
from evolarium.cli.app import app
from evolarium.errors import InputError


@app.command()
def record(
    target: Annotated[str, Argument(metavar="TARGET|RUN", help="A world, a config, a world file or a run.")],
    file: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .png, .gif or .mp4.")],
    ticks: Annotated[
        str | None,
        Option(
            metavar="N", help="Ticks to record; a .png shows the last. By default 600, or 0 for a run's .png."
        ),
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="TICK", help="By default 0, or a run's newest checkpoint.")
    ] = None,
    every: Annotated[str | None, Option(metavar="N", help="Ticks from one frame to the next.")] = None,
    width: Annotated[str | None, Option(metavar="PIXELS", help="By default 960, or 640 for a .gif.")] = None,
    switches: Annotated[
        list[str] | None,
        Option("--switch", metavar="KEY", help="Flip one of the viewer's switches. Repeatable."),
    ] = None,
    seed: options.Seed = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    genes: options.Genes = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Save a picture or a film, with no browser or screen. A run's folder stays as it is."""
    from evolarium.limits import MAX_TICK
    from evolarium.reports.recording import DEFAULT_TICKS, Recording, flipped_switches
    from evolarium.runs.folder.reader import is_run, load, load_before
    from evolarium.runs.replay import confirm
    from evolarium.runs.simulation import Simulation
    from evolarium.settings.config import resolve
    from evolarium.settings.notices import late_changes, tell_of_unused_genes
    from evolarium.settings.settings import Length, whole_number

    options.load_plugins(plugins)
    has_run = is_run(target)
    usual_ticks = 0 if has_run and file.suffix.lower() == ".png" else DEFAULT_TICKS
    recording = Recording.checked(file, usual_ticks if ticks is None else ticks, every, width)
    first = None if start is None else whole_number("--from", start, 0, MAX_TICK)
    if not has_run:
        settings = resolve(target, seed=seed, params=options.parse_sets(sets), preset=preset, genes=genes)
        tell_of_unused_genes(settings)
        simulation = Simulation.start(settings, threads)
    elif seed or sets or preset or genes:
        raise InputError(
            f"{target} has its own settings. To record it with others, `evolarium fork` it first."
        )
    elif first is None:
        simulation = load(Path(target), threads)
    else:
        simulation = load_before(Path(target), first, threads)
    looks = flipped_switches(type(simulation.world), switches or ())
    with output.progress_bar(simulation.world.name, recording.ticks, unit="ticks") as update:
        first = simulation.run_to(Length(ticks=first or 0)).tick
        confirm(simulation)
        recording.make(simulation, looks, update)
    name, last = simulation.world.name, simulation.tick
    if not has_run and (late := late_changes(simulation.settings, last)):
        output.tell(f"Warning: {late} had no effect, since the recording ends at tick {last:,}.")
    if as_json:
        summary = {"world": name, "seed": simulation.seed, "tick": last, "digest": simulation.digest()}
        output.print_json(summary | {"file": str(file), "frames": recording.frames})
    else:
        span = f"tick {last:,}" if recording.frames == 1 else f"ticks {first:,} to {last:,}"
        print(f"Wrote {file}: {name}, seed {simulation.seed}, {span}")
