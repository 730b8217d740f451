"""Makes the parts of a page's Python, and proves that they give the worlds that the installed program gives."""

import json
from collections.abc import Callable
from typing import NamedTuple

from evolarium import __version__, published
from evolarium.compiler.wasm_compiler.library import build_library, never_called, refusal
from evolarium.errors import EvolariumError, InputError
from evolarium.plugins.registry import ENTRY_POINT_GROUP, WorldType
from evolarium.publishing import archives
from evolarium.publishing.archives import SITE_PACKAGES, compress, pack
from evolarium.publishing.node import run_in_node
from evolarium.publishing.rehearsal import Outcomes, rehearse
from evolarium.publishing.targets import Contents, is_built_in, package_of

Progress = Callable[[str, float], None]
"""Takes what is being done, and how much of that is done."""

_PROVED_TICKS = 300
_TRIAL = """
import json
from evolarium.plugins.registry import find_world
from evolarium.published import short_digest
from evolarium.publishing.rehearsal import rehearse

def trial(name, is_built_in):
    world = find_world(name)
    return {{"digest": short_digest(world, {ticks})}} if is_built_in else rehearse(world)

json.dumps({{name: trial(name, is_built_in) for name, is_built_in in {worlds!r}}})
"""


class Python(NamedTuple):
    parts: dict[str, bytes]
    """Compressed, in the order in which a Worker needs them."""
    same_history: dict[str, bool]
    """By world."""


def build_python(contents: Contents, progress: Progress) -> Python:
    expected = {}
    for done, world in enumerate(contents.worlds):
        progress("Trying each world's settings", done / len(contents.worlds))
        expected[world.name] = rehearse(world, [run.settings for run in contents.runs])
    for function in never_called(contents.homes_of_kernels - {"evolarium"}):
        raise refusal(
            function,
            "nothing called it under any preset or setting that was tried, so its arguments' types are not "
            "known. Add a preset in which it is soon called, or remove it",
        )
    library = build_library(contents.homes_of_kernels, lambda share: progress("Compiling kernels", share))
    kernels = {f"{SITE_PACKAGES}/evolarium/compiler/wasm_backend/kernels/{n}": c for n, c in library.files.items()}

    progress("Preparing Python", 0)
    parts = archives.runtime_parts()
    parts |= {"evolarium": archives.package_part(contents.packages), "kernels": compress(pack(kernels))}

    progress("Comparing digests", 0)
    same = _prove(contents, expected, parts | {"site": _site_part(contents, {})})
    inexact = {package_of(function) for function in library.rounding_otherwise}
    same = {world.name: same[world.name] and package_of(world) not in inexact for world in contents.worlds}
    digests = {world.name: published.short_digest(world) if same[world.name] else None for world in contents.worlds}
    return Python(parts | {"site": _site_part(contents, digests)}, same)


def _site_part(contents: Contents, digests: dict[str, str | None]) -> bytes:
    site = published.Site([(plugin.filename, plugin.source) for plugin in contents.plugins], digests)
    entries = [f"{world.name} = {world.__module__}:{world.__qualname__}" for world in contents.installed_worlds]
    information = f"evolarium-{__version__}.dist-info"
    files = {
        f"evolarium/{published.SITE_FILE.name}": json.dumps(site),
        f"{information}/METADATA": f"Metadata-Version: 2.1\nName: evolarium\nVersion: {__version__}\n",
        f"{information}/entry_points.txt": "\n".join([f"[{ENTRY_POINT_GROUP}]", *entries]),
    }
    return compress(pack({f"{SITE_PACKAGES}/{name}": text.encode() for name, text in files.items()}))


def _prove(contents: Contents, expected: dict[str, Outcomes], parts: dict[str, bytes]) -> dict[str, bool]:
    """Whether each world has the same history in the page. Somebody's own world is rehearsed there in full."""
    worlds = [(world.name, is_built_in(world)) for world in contents.worlds]
    found = run_in_node(_TRIAL.format(worlds=worlds, ticks=_PROVED_TICKS), {}, parts)
    for world in filter(is_built_in, contents.worlds):
        if found[world.name]["digest"] != published.short_digest(world, _PROVED_TICKS):
            raise EvolariumError(
                f"{world.name} gives another world in WebAssembly than it does here, so nothing is published. "
                "That is a fault in Evolarium, or in this installation: please report it."
            )
    return {
        world.name: is_built_in(world) or _agrees(world, expected[world.name], found[world.name])
        for world in contents.worlds
    }


def _agrees(world: WorldType, here: Outcomes, there: Outcomes) -> bool:
    shared = [trial for trial in there if trial in here]
    for trial in shared:
        if there[trial].startswith("failed") and not here[trial].startswith("failed"):
            raise InputError(f"{world.name} cannot be published. In a page, {trial} {there[trial]}")
    return all(here[trial] == there[trial] for trial in shared if not here[trial].startswith("failed"))
