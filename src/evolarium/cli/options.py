"""The arguments and options that several commands share. Numbers come as text, so that `1e4` is read too."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evolarium.errors import InputError

Target = Annotated[
    str, Argument(metavar="TARGET", help="A world's name, a config (.toml) or a world file (.py).")
]
Folder = Annotated[Path, Argument(metavar="RUN", help="A run's folder, its name, or a saved .evo file.")]
Name = Annotated[str | None, Option("--name", metavar="TEXT", help="What to call the run.")]
Until = Annotated[
    str | None, Option("--until", metavar="CONDITION", help='Stop once it holds, as in "herbivore > 500".')
]
Seed = Annotated[str | None, Option("--seed", metavar="N", help="Otherwise one is drawn and printed.")]
Sets = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Set a parameter. Repeatable.")]
Preset = Annotated[str | None, Option("--preset", metavar="NAME", help="`evolarium worlds` lists them.")]
Genes = Annotated[
    list[Path] | None, Option("--genes", metavar="FILE", help="Founders' gene file. Repeatable.")
]
Ticks = Annotated[str | None, Option("--ticks", metavar="N", help="Length in ticks, in total.")]
Generations = Annotated[
    str | None, Option("--generations", metavar="N", help="Length in generations, in total.")
]
Threads = Annotated[
    int | None, Option("--threads", metavar="N", help="All cores by default. Changes no result.")
]
Workers = Annotated[
    str | None, Option("--workers", metavar="N", help="Local processes. All cores by default.")
]
Scheduler = Annotated[str | None, Option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="Make this file's worlds known. Repeatable."),
]


def parse_sets(assignments: Sequence[str] | None, flag: str = "--set") -> dict[str, str]:
    """`--set` options by key."""
    values: dict[str, str] = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{flag} takes KEY=VALUE, such as {flag} scale=2, not {assignment!r}.")
        key = key.strip().lower().removeprefix("params.")
        if values.setdefault(key, value) != value:
            raise InputError(f"{key} is given twice, with different values. Keep one of them.")
    return values


def refuse_repeats(arguments: Sequence[str]) -> None:
    """Of a repeated option the last would count, where the user may have meant both."""
    for flag in ("--until", "--preset", "--species", "--by", "--at", "--seed", "--seeds", "--since", "-o"):
        if sum(argument.partition("=")[0] == flag for argument in arguments) > 1:
            raise InputError(f"{flag} can be given only once.")


def load_plugins(files: Sequence[Path] | None) -> None:
    from evolarium.plugins.registry import load_plugin_file

    for file in files or ():
        load_plugin_file(file)
