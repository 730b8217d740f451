"""`publish`."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evolarium import __version__
from evolarium.compiler.backend import backend
from evolarium.engine.world import title_of
from evolarium.errors import EvolariumError, InputError
from evolarium.plugins.registry import WorldType, load_plugin_file
from evolarium.publishing import output, runtime
from evolarium.publishing.archives import cached, compress, plotly_part
from evolarium.publishing.build import Progress, build_python
from evolarium.publishing.targets import Contents, gather, is_built_in
from evolarium.runs.folder.reader import RunSource
from evolarium.settings.config import Target
from evolarium.shell import expand_home
from evolarium.viewer.browser.page import film_of

MAX_TITLE = 200

log = logging.getLogger("evolarium")


def publish(
    *targets: Target | RunSource,
    out: str | Path,
    title: str | None = None,
    plugin: str | Path | Iterable[str | Path] | None = None,
    lessons: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Write the viewer as a page that needs no server: one file if `out` ends in .html, or else a folder.

    Targets are worlds, files of worlds, configs, runs and simulations. With none, it has every known world.
    `lessons` are pages of HTML for a folder, by their paths under its `lessons/`.
    The result is what `evolarium publish --json` prints.
    """
    if not str(out).strip():
        raise InputError("Name a file that ends in .html, or a folder, to publish to.")
    if title is not None and not (0 < len(title.strip()) <= MAX_TITLE and title.isprintable()):
        raise InputError(f"A title is one line of 1 to {MAX_TITLE} characters.")
    if not backend.IS_ENABLED:
        raise EvolariumError("Publishing compiles the kernels. Unset NUMBA_DISABLE_JIT, and try again.")
    output.require_replaceable(destination := expand_home(out), lessons := lessons or {})
    for file in [plugin] if isinstance(plugin, str | Path | None) else plugin:
        load_plugin_file(file)
    contents = gather(targets)
    report = progress or (lambda stage: None)
    runtime.require_node()
    report("Getting Pyodide")
    runtime.fetch()

    python = build_python(contents, report)
    report("Writing")
    runs = {f"run/{number}": compress(run.file) for number, run in enumerate(contents.runs)}
    manifest = _manifest(contents, title, list(runs)) | {"runtimeParts": list(python.parts)}
    parts = _films(contents, python.program) | python.parts | runs | {"plotly.min.js": plotly_part()}
    size = output.write(destination, manifest, parts, runtime.licences(), lessons)

    for name, is_same in python.same_history.items():
        if not is_same:
            log.warning(
                f"In the page, {name} has the same rules but not the same history, and the page says so. "
                "See “The same history” in the manual's page on publishing."
            )
    return {
        "path": str(destination),
        "page": str(output.page_file(destination)),
        "title": manifest["title"],
        "bytes": size,
        "worlds": [{"name": name, "same_history": is_same} for name, is_same in python.same_history.items()],
        "runs": [run.name for run in contents.runs],
    }


def _films(contents: Contents, program: bytes) -> dict[str, bytes]:
    """By the names of their parts. Each takes a second, and those of the built-in worlds seldom change."""

    def part(world: WorldType) -> bytes:
        if is_built_in(world):
            return cached("film", program + world.name.encode(), lambda: film_of(world))
        return compress(film_of(world))

    return {f"film/{world.name}": part(world) for world in contents.worlds}


def _manifest(contents: Contents, title: str | None, run_parts: list[str]) -> dict[str, Any]:
    """What `static/types.d.ts` describes, but for the parts."""
    return {
        "title": title.strip() if title else "Evolarium",
        "version": __version__,
        "worlds": [{"name": world.name, "title": title_of(world)} for world in contents.worlds],
        "runs": [
            {"name": run.name, "world": run.settings.world_type.name, "part": part}
            for run, part in zip(contents.runs, run_parts, strict=True)
        ],
    }
