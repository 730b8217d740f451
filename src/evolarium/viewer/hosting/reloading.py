"""Loads a person's own world again when its file is saved."""

import contextlib
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from evolarium.engine.model.params import flat_values
from evolarium.errors import InputError
from evolarium.plugins.registry import WorldType, load_plugin, plugin_of, read_plugin, usable_worlds
from evolarium.plugins.user_errors import describe
from evolarium.settings.settings import Settings, make_settings
from evolarium.viewer.library.changes import preset_values
from evolarium.viewer.library.watched import start_watched
from evolarium.viewer.room.room import Room

_LOOK_SECONDS = 0.25


@dataclass(frozen=True)
class SavedFile:
    """A plug-in that has been saved: its worlds, or why it cannot be loaded."""

    filename: str
    worlds: list[WorldType]
    error: str | None = None

    def successor(self, old: WorldType) -> WorldType | None:
        """The world that takes the place of an earlier version from this file."""
        plugin = plugin_of(old)
        if not plugin or plugin.filename != self.filename or not self.worlds or old in self.worlds:
            return None
        return next((world for world in self.worlds if world.name == old.name), self.worlds[-1])


class PluginWatcher:
    def __init__(self) -> None:
        self._looked_at = 0.0
        plugins = filter(None, map(plugin_of, usable_worlds()))
        self._sources = {plugin.filename: plugin.source for plugin in plugins}
        self._seen: dict[str, tuple[int, int]] = {}
        self._read: dict[str, tuple[int, int]] = {}
        self._faults: dict[str, str] = {}

    def take_up_saved(self, rooms: Iterable[Room]) -> None:
        for saved in self._reload_saved():
            for room in rooms:
                error = _restart_runs(room, saved)
                self._faults.pop(saved.filename, None)
                if error:
                    advice = f"Mend {Path(saved.filename).name} and save it, and it will load again."
                    self._faults[saved.filename] = f"{error}\n{advice}"
                    room.say(self._faults[saved.filename])
                room.tabs.tell(faults=list(self._faults.values()))
                room.note_library_change()

    def _reload_saved(self) -> list[SavedFile]:
        if time.monotonic() - self._looked_at < _LOOK_SECONDS:
            return []
        self._looked_at = time.monotonic()
        return [saved for name in self._sources if self._has_settled(name) and (saved := self._reload(name))]

    def _has_settled(self, filename: str) -> bool:
        """Changed, and then the same at two looks, since an editor saves in several steps."""
        with contextlib.suppress(OSError):
            status = Path(filename).stat()
            before, stamp = self._seen.get(filename), (status.st_mtime_ns, status.st_size)
            self._seen[filename] = stamp
            if stamp == before and stamp != self._read.get(filename):
                self._read[filename] = stamp
                return True
        return False

    def _reload(self, filename: str) -> SavedFile | None:
        before, self._sources[filename] = self._sources[filename], ""
        try:
            plugin = read_plugin(Path(filename))
            self._sources[filename] = plugin.source
            return None if plugin.source == before else SavedFile(filename, load_plugin(plugin))
        except (Exception, SystemExit) as error:
            return SavedFile(filename, [], str(describe(error)))


def _restart_runs(room: Room, saved: SavedFile) -> str | None:
    """Start an edited world afresh, wherever its earlier version is open. Returns what is wrong with it."""
    error = saved.error
    for old in list(room.runs.sessions.values()):
        settings = old.run.simulation.settings
        if not (world_type := saved.successor(settings.world_type)):
            continue
        try:
            edited = settings_after_edit(settings, world_type)
            new = room.open(partial(start_watched, edited, room.threads, room.library.root))
        except Exception as failure:
            error = str(describe(failure))
            continue
        name = Path(saved.filename).name
        room.tabs.notify(f"{name} was saved, so this is a new run of it, with the same seed.")
        new.speed, new.paused = old.speed, old.paused and not old.halted
        for tab in room.tabs.showing(old):
            tab.show(new)
        room.runs.leave(old)
    return error


def settings_after_edit(old: Settings, world_type: WorldType) -> Settings:
    """The same seed, and what the person had set, as far as it still fits. Edited defaults count."""
    preset = old.preset if old.preset in world_type.presets else None
    usual = preset_values(old.world_type, old.preset)
    known = flat_values(world_type.params_type())
    own = {
        key: value for key, value in flat_values(old.params).items() if value != usual[key] and key in known
    }
    schedule = old.to_plain()["schedule"]
    for kept in ({"params": own, "genes": old.genes, "schedule": schedule}, {"params": own}):
        with contextlib.suppress(InputError):
            return make_settings(world_type, seed=old.seed, preset=preset, history_mb=old.history_mb, **kept)
    return make_settings(world_type, seed=old.seed, preset=preset)
