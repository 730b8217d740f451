"""`new` and `check`."""

import re
import sys
import textwrap
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from evolarium.cli import options, output
from evolarium.cli.app import app
from evolarium.errors import InputError
from evolarium.shell import command_line


@app.command()
def new(
    file: Annotated[Path, Argument(metavar="FILE.py", help="The world takes this file's name.")],
    as_json: options.Json = False,
) -> None:
    """Write a small, working, evolving world to start from."""
    from evolarium.plugins.registry import is_world_name
    from evolarium.storage.files import write_text

    if file.suffix.lower() != ".py":
        raise InputError(
            f"A world goes in a Python file, and {file} is not one. Try {file.stem or 'pond'}.py."
        )
    if file.exists():
        raise InputError(f"{file} exists already, and is left as it is. Choose another name.")
    if file.stem in (*sys.stdlib_module_names, "evolarium", "numba", "numpy"):
        raise InputError(
            f"{file} would hide the module {file.stem} from scripts beside it. Choose another name."
        )
    name = re.sub(r"[^\w-]+", "-", file.stem).strip("-")[:60] or "pond"
    if is_world_name(name):
        name = f"my-{name}"
    template = files("evolarium.authoring").joinpath("pond.py").read_text("utf-8")
    write_text(file, template.replace('name = "pond"', f'name = "{name}"'))
    if as_json:
        output.print_json({"world": name, "file": str(file)})
        return
    print(f"Wrote the world {name} to {file}. Try:")
    for command in ("watch", "check", "verify"):
        print(" ", command_line("evolarium", command, file))


@app.command()
def check(
    target: options.Target,
    ticks: Annotated[str, Option(metavar="N", help="The length of each trial run.")] = "200",
    seed: Annotated[str | None, Option(metavar="N", help="By default a config's, or 1.")] = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    genes: options.Genes = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Test a world against the contract, and say how to mend what fails."""
    from evolarium.authoring.checker import check_world
    from evolarium.authoring.declarations import advice
    from evolarium.settings.config import settings_from, target_config
    from evolarium.settings.settings import whole_number

    options.load_plugins(plugins)
    length = whole_number("--ticks", ticks, 4, 100_000)
    config = {"seed": 1} | target_config(target)
    settings = settings_from(config, seed=seed, params=options.parse_sets(sets), preset=preset, genes=genes)
    name, results = settings.world_type.name, []
    for result in check_world(settings, length):
        results.append(result)
        if not as_json:
            print(f"{result.status:<8} {result.check}", flush=True)
            if result.problem:
                print(textwrap.indent(f"{result.problem}\nTo mend: {result.mend}", " " * 9))
    passed = all(result.status == "ok" for result in results)
    notes = advice(settings.world_type) if passed else []
    if as_json:
        checks = [result._asdict() for result in results]
        output.print_json({"world": name, "passed": passed, "checks": checks, "notes": notes})
    else:
        for note in notes:
            print(f"{'note':<8} {note}")
        print(f"{name} {'meets' if passed else 'does not meet'} the contract.")
    if not passed:
        raise Exit(1)
