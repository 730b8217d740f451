"""`watch`, and `evolarium` with no command."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from evolarium.cli import options, output
from evolarium.cli.app import app
from evolarium.errors import InputError

if TYPE_CHECKING:
    from evolarium.settings.settings import Settings
    from evolarium.viewer.room.room import Opener

Port = Annotated[int | None, Option(metavar="N", min=0, max=65535, help="0 takes a free port.")]
Host = Annotated[str, Option(metavar="H", help="Any but loopback requires a token.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the address.")]
_THIS_MACHINE = "127.0.0.1"


@app.callback(invoke_without_command=True)
def _gallery(
    context: Context, port: Port = None, host: Host = _THIS_MACHINE, no_browser: NoBrowser = False
) -> None:
    if (command := context.invoked_subcommand) is None:
        watch(port=port, host=host, no_browser=no_browser)
    elif port is not None or host != _THIS_MACHINE or no_browser:
        raise InputError(f"A command's options go after it: evolarium {command} …")


@app.command()
def watch(
    target: Annotated[
        str | None,
        Argument(
            metavar="[TARGET|DIR]",
            help="A world's name, a config (.toml), a world file (.py), or a run's folder, name or file.",
        ),
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Start a new run, and leave the last one alone.")] = False,
    port: Port = None,
    host: Host = _THIS_MACHINE,
    no_browser: NoBrowser = False,
    seed: options.Seed = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    genes: options.Genes = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
) -> None:
    """Watch a world live in the browser. It goes on from where you last left it."""
    from evolarium.engine.threads import thread_count
    from evolarium.viewer.http.server import serve

    options.load_plugins(plugins)
    thread_count(threads)
    given = {"seed": seed, "params": options.parse_sets(sets), "preset": preset, "genes": genes}
    first = _opener(
        target, fresh, {name: value for name, value in given.items() if value not in (None, {}, [])}, threads
    )
    serve(first, host=host, port=port, threads=threads, open_browser=not no_browser, say=output.tell)


def _opener(
    target: str | None, fresh: bool, settings: dict[str, Any], threads: int | None
) -> "Opener | None":
    """How to open the first run. Whatever can be refused is refused here, before anything is served."""
    from evolarium.plugins.registry import is_world_name
    from evolarium.runs.folder.listing import find_run
    from evolarium.runs.folder.reader import RunFolder
    from evolarium.settings.config import resolve
    from evolarium.settings.notices import tell_of_unused_genes
    from evolarium.shell import expand_home
    from evolarium.viewer.library.watched import continue_folder, continue_world, open_file, start_watched

    def start(resolved: "Settings") -> "Opener":
        tell_of_unused_genes(resolved)
        return partial(start_watched, resolved, threads)

    if target is None:
        if fresh or settings:
            raise InputError("Name the world that these settings are for: evolarium watch WORLD …")
        return None
    is_world = is_world_name(target) or Path(target).suffix.lower() in (".py", ".toml")
    path = expand_home(target) if is_world else find_run(target)
    if path.suffix.lower() == ".evo" and not path.is_dir():
        if fresh or settings:
            raise InputError(f"{path} goes on as it was saved. To start afresh, name its world instead.")
        return partial(open_file, path, threads)
    folder = RunFolder(path)
    is_path = path.is_dir() or (len(path.parts) > 1 and not path.suffix)
    if folder.is_run or (is_path and not is_world_name(target)):
        folder.require_run()
        if not fresh and not settings:
            return partial(continue_folder, path, threads)
        return start(resolve(folder.settings_file, **settings))
    is_new = fresh or bool(settings) or path.suffix.lower() == ".toml"
    resolved = resolve(target, **settings)
    return start(resolved) if is_new else partial(continue_world, resolved, threads)
