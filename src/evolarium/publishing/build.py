"""Makes the parts of a page's Python, and proves that they give the installed program's worlds."""

import gzip
import json
from collections.abc import Callable
from dataclasses import astuple
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from evolarium import __version__, published
from evolarium.compiler.wasm_backend.library import FOLDER as KERNELS_FOLDER
from evolarium.compiler.wasm_compiler.library import build_library, joined
from evolarium.compiler.wasm_compiler.signatures import capturing_numbers, kernels_of, never_called, refusal
from evolarium.errors import EvolariumError, InputError
from evolarium.jobs.workers import Workers
from evolarium.limits import available_cores
from evolarium.plugins.registry import ENTRY_POINT_GROUP, WorldType
from evolarium.publishing import archives
from evolarium.publishing.archives import SITE_PACKAGES, Files, compress, pack, unpack
from evolarium.publishing.node import run_in_node
from evolarium.publishing.proof import digest_of_run, digests_of_world
from evolarium.publishing.rehearsal import FAILED, Outcomes, rehearse, run_whole
from evolarium.publishing.targets import Contents, is_built_in, package_of
from evolarium.runs.snapshot import software

Progress = Callable[[str], object]
"""Is told what is being done."""

_PACKAGE = Path(published.__file__).parent
_SITE_FILE = f"{SITE_PACKAGES}/evolarium/{published.SITE_FILE.name}"
_KERNELS = f"{SITE_PACKAGES}/evolarium/{KERNELS_FOLDER.relative_to(_PACKAGE).as_posix()}"


class Python(NamedTuple):
    parts: dict[str, bytes]
    """Compressed, in the order in which a Worker needs them."""
    same_history: dict[str, bool]
    """By world."""
    program: bytes
    """It changes with any code that a page has, but for files of worlds."""


def build_python(contents: Contents, progress: Progress) -> Python:
    progress("Preparing Python")
    parts = archives.runtime_parts() | {"evolarium": archives.package_part(contents.packages)}
    compiler = [path.read_bytes() for path in sorted(_PACKAGE.glob("compiler/[!_]*/*.*"))]
    program = b"".join([*parts.values(), *compiler, repr(software()).encode()])
    given = repr(([world.name for world in contents.worlds], contents.plugins)).encode()
    inputs = b"".join([program, given, *(run.file for run in contents.runs)])

    def make_worlds() -> bytes:
        kernels = _built_in_kernels(list(filter(is_built_in, contents.worlds)), program, progress)
        return _proven_worlds(contents, parts, kernels, progress)

    worlds = archives.cached("worlds", inputs, make_worlds)
    site = published.Site(*json.loads(unpack(gzip.decompress(worlds))[_SITE_FILE]))
    same_history = {name: bool(digest) for name, digest in site.digests.items()}
    return Python(parts | {"worlds": worlds}, same_history, program)


def _built_in_kernels(worlds: list[WorldType], program: bytes, progress: Progress) -> Files:
    """They take long to rehearse, and are the same whichever runs and other worlds a page has."""

    def make() -> bytes:
        if not worlds:
            return pack(joined([]))
        progress(f"Trying the settings of {', '.join(world.name for world in worlds)}")
        # In new processes, which have compiled nothing for the publisher's own worlds.
        with Workers(min(len(worlds), available_cores()), inline=False) as workers:
            return pack(joined(files for _, files in workers.results(_rehearsed_kernels, worlds)))

    names = repr(sorted(world.name for world in worlds)).encode()
    return unpack(gzip.decompress(archives.cached("kernels", program + names, make)))


def _rehearsed_kernels(world: WorldType) -> Files:
    rehearse(world)
    library = build_library(["evolarium"])
    for function in library.rounding_otherwise:
        raise refusal(function, "it calls a function of the C library that rounds differently in a page")
    return library.files


def _proven_worlds(contents: Contents, parts: Files, built_in_kernels: Files, progress: Progress) -> bytes:
    """The archive with the kernels, the list of worlds, and the files of the publisher's own."""
    rehearsed = _rehearse_own_worlds(contents, progress)
    continued = [digest_of_run(run.file) for run in contents.runs]
    if rehearsed:
        progress("Compiling kernels to WebAssembly")
    library = build_library(contents.homes_of_kernels)
    kernels = joined([built_in_kernels, library.files])

    progress("Comparing digests")
    found = _try_in_node(
        contents, {**parts, "worlds": compress(_archive(contents, kernels, published.Site([], {})))}
    )
    inexact = set(map(package_of, library.rounding_otherwise))
    digests: dict[str, str | None] = {}
    for world in contents.worlds:
        here = digests_of_world(world) if is_built_in(world) else dict(rehearsed[world.name])
        there = found["worlds"][world.name]
        for number, run in enumerate(contents.runs):
            if run.settings.world_type is world:
                trial = f"going on with run {number + 1}, {run.name},"
                here[trial], there[trial] = continued[number], found["runs"][number]
        is_same = _agrees(world, here, there) and package_of(world) not in inexact
        if is_built_in(world) and not is_same:
            raise EvolariumError(
                f"{world.name} gives another world in WebAssembly than it does here, so nothing is "
                "published. That is a fault in Evolarium or in this installation: please report it."
            )
        digests[world.name] = published.short_digest(world) if is_same else None
    return _archive(contents, kernels, published.Site(list(map(astuple, contents.plugins)), digests))


def _rehearse_own_worlds(contents: Contents, progress: Progress) -> dict[str, Outcomes]:
    """It refuses a world of somebody's own whose signatures cannot all be known."""
    own_homes, rehearsed = contents.homes_of_kernels - {"evolarium"}, {}
    declared = kernels_of(own_homes)
    for world in filterfalse(is_built_in, contents.worlds):
        progress(f"Trying the settings of {world.name}")
        published.short_digest(world)  # A world that cannot even start says so with its own error.
        of_runs = [
            (f"the settings of {run.name}", run.settings)
            for run in contents.runs
            if run.settings.world_type is world
        ]
        rehearsed[world.name] = rehearse(world, of_runs)
    for function in capturing_numbers(kernel for kernel in kernels_of(own_homes) if kernel not in declared):
        raise refusal(
            function, "it is made anew for each value of a setting. Give it that value as an argument"
        )
    if never_called(own_homes):
        progress("Running whole presets, for kernels that are called late")
        for world in filterfalse(is_built_in, contents.worlds):
            run_whole(world)
    for function in never_called(own_homes):
        raise refusal(
            function,
            "nothing called it under any preset or setting that was tried, so the types of its arguments are "
            "not known. Add a preset in which it is called, or remove it",
        )
    return rehearsed


def _archive(contents: Contents, kernels: Files, site: published.Site) -> bytes:
    worlds = contents.installed_worlds
    entry_points = [f"{world.name} = {world.__module__}:{world.__qualname__}" for world in worlds]
    information = f"{SITE_PACKAGES}/evolarium-{__version__}.dist-info"
    texts = {
        _SITE_FILE: json.dumps(site),
        f"{information}/METADATA": f"Metadata-Version: 2.1\nName: evolarium\nVersion: {__version__}\n",
        f"{information}/entry_points.txt": "\n".join([f"[{ENTRY_POINT_GROUP}]", *entry_points]),
    }
    files = {f"{_KERNELS}/{name}": file for name, file in kernels.items()}
    return pack(files | {path: text.encode() for path, text in texts.items()})


def _try_in_node(contents: Contents, parts: Files) -> Any:
    job = {
        "plugins": list(map(astuple, contents.plugins)),
        "worlds": {world.name: is_built_in(world) for world in contents.worlds},
        "runs": len(contents.runs),
    }
    files = {f"{number}.evo": run.file for number, run in enumerate(contents.runs)}
    code = "from evolarium.publishing.proof import prove_in_page\nprove_in_page()"
    found = run_in_node(code, files | {"job.json": json.dumps(job).encode()}, parts)
    if "error" in found:
        raise InputError(found["error"])
    return found


def _agrees(world: WorldType, here: Outcomes, there: Outcomes) -> bool:
    """Raises where something fails in the page alone."""
    trials = [trial for trial in there if not here[trial].startswith(FAILED)]
    for trial in trials:
        if there[trial].startswith(FAILED):
            reason = there[trial].removeprefix(FAILED)
            raise InputError(f"{world.name} cannot be published. In a page, {trial} fails: {reason}")
    return all(here[trial] == there[trial] for trial in trials)
