"""`publish`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evolarium.cli import options, output
from evolarium.cli.app import app


@app.command()
def publish(
    out: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="NAME.html|DIR", help="One file for a disk, or a folder for a web host."
        ),
    ],
    targets: Annotated[
        list[str] | None,
        Argument(
            metavar="[TARGET|RUN]...", help="Worlds, world files, configs and runs. By default, every world."
        ),
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="What to call the page.")] = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Write the viewer as a page that needs no server and no installation."""
    from evolarium.publishing.publish import publish

    result = publish(
        *targets or (), out=out, title=title, plugin=plugins, progress=lambda stage: output.tell(f"{stage}…")
    )
    if as_json:
        output.print_json(result)
    else:
        names = [world["name"] for world in result["worlds"]] + [
            f"the run “{name}”" for name in result["runs"]
        ]
        print(f"Wrote {result['page']} ({result['bytes'] / 1e6:.1f} MB in all): {', '.join(names)}")
