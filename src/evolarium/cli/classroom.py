"""`classroom`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from evolarium.cli import options, output
from evolarium.cli.app import app
from evolarium.errors import InputError


@app.command()
def classroom(
    host: Annotated[str, Option(metavar="H", help="0.0.0.0 lets other devices in.")] = "127.0.0.1",
    port: Annotated[int | None, Option(metavar="N", min=0, max=65535, help="0 takes a free port.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the addresses.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="The class's folder.")] = Path("evolarium-classroom"),
    places: Annotated[int, Option(metavar="N", min=1, max=200, help="The most pupils.")] = 40,
    certificate: Annotated[Path | None, Option(metavar="FILE", help="Serve https with this one.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's private key.")] = None,
    address: Annotated[
        str | None, Option(metavar="URL", help="What pupils open: this computer's name, or a proxy's.")
    ] = None,
    plugins: options.Plugins = None,
) -> None:
    """Carry a whole class on this computer: each pupil opens one address, and has a viewer of their own."""
    from evolarium.classroom.server import serve_classroom
    from evolarium.viewer.http.listening import encryption

    if key and not certificate:
        raise InputError("--key needs --certificate too.")
    tls = encryption(certificate, key) if certificate else None
    options.load_plugins(plugins)
    serve_classroom(
        out,
        host=host,
        port=port,
        places=places,
        tls=tls,
        address=address,
        open_browser=not no_browser,
        say=output.tell,
    )
