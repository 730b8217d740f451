"""A published page in the place of `support.viewer.Viewer`, so that the same tests walk through both."""

import argparse
import contextlib
import subprocess
from pathlib import Path

from support.processes import EVOLARIUM
from support.published import static_server

import evolarium


class Sites:
    """Publishes each set of targets once, as one file on the disk, or as a folder under a sub-path."""

    def __init__(self, folder: Path, servers: contextlib.ExitStack):
        self._folder, self._servers, self._addresses = folder, servers, {}

    def address(self, form, *arguments):
        key = (form, *(Path(one).read_bytes() if Path(one).is_file() else one for one in arguments))
        if key not in self._addresses:
            out = self._folder / f"site-{len(self._addresses)}{'.html' if form == 'file' else ''}"
            command = [*EVOLARIUM, "publish", *map(str, arguments), "-o", out]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            is_file = form == "file"
            url = out.as_uri() if is_file else self._servers.enter_context(static_server(out)).url
            self._addresses[key] = url
        return self._addresses[key]


def _watch_options(arguments):
    parser = argparse.ArgumentParser()
    parser.add_argument("world", nargs="?")
    for name in ("--seed", "--preset", "--plugin"):
        parser.add_argument(name)
    for name in ("--set", "--genes"):
        parser.add_argument(name, action="append", default=[])
    return parser.parse_args(map(str, arguments))


class PublishedViewer:
    """It takes the arguments of `evolarium watch`. Each tab has a store of its own."""

    def __init__(self, sites: Sites, form: str, folder: Path, *arguments):
        self.folder, self._options = folder, _watch_options(arguments)
        world, plugin = self._options.world, self._options.plugin
        if world and world.endswith(".py"):
            self._options.world = folder / world
            self.url = sites.address(form, self._options.world)
        else:
            self.url = sites.address(form, *(["--plugin", plugin] if plugin else []))

    def start_run(self, screen):
        """Open in the tab what `watch` would have started, paused at tick 0."""
        if (options := self._options).world:
            params = dict(setting.split("=") for setting in options.set)
            start = evolarium.make(
                options.world, seed=options.seed, preset=options.preset, params=params, genes=options.genes
            )
            start.save(file := self.folder / f"{start.world.name}-{options.seed}.evo")
            screen.page.set_input_files("#run-file", file)
            screen.until("state.screen === 'run' && state.frame")
