"""The command group. Each module of commands adds to it, and imports heavy libraries only when one runs."""

import copy
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import typer
from typer.models import CommandInfo

from evolarium.shell import expand_home


class _App(typer.Typer):
    def command(self, *arguments: Any, **settings: Any) -> Callable[[Any], Any]:
        register = super().command(*arguments, **settings)
        return lambda function: register(_with_home_expanded(function))

    def narrowed_to(self, arguments: Sequence[str]) -> typer.Typer:
        """With only the command that they name, if any. Typer would build them all before it runs one."""
        narrowed = copy.copy(self)
        if named := [command for command in self.registered_commands if _name_of(command) in arguments[:1]]:
            narrowed.registered_commands = named
        return narrowed


def _name_of(command: CommandInfo) -> str | None:
    return command.name or getattr(command.callback, "__name__", None)


def _with_home_expanded(function: Callable[..., None]) -> Callable[..., None]:
    """A shell leaves the `~` of `--out=~/first` as it is, and on Windows every `~`."""

    def expanded(value: Any) -> Any:
        if isinstance(value, list):
            return [expanded(item) for item in value]
        return expand_home(value) if isinstance(value, Path) else value

    @wraps(function)
    def command(*arguments: Any, **options: Any) -> None:
        function(*arguments, **{name: expanded(value) for name, value in options.items()})

    return command


app = _App(
    name="evolarium",
    help="Watch behaviour evolve, then prove that it did. With no command, it opens the viewer.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
