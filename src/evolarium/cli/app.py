"""The command group. Each module of commands adds to it, and imports heavy libraries only when one runs."""

import typer

app = typer.Typer(
    name="evolarium",
    help="Watch behaviour evolve, then prove that it did. With no command, it opens the viewer.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
