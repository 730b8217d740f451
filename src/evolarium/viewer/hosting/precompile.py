"""Compiles worlds in the background while a person is choosing one. The kernel cache passes on the work."""

import contextlib
import threading
from collections import deque
from collections.abc import Iterable

from evolarium.engine.world import default_switches
from evolarium.errors import EvolariumError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import WorldType
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Settings, make_settings


class Precompiler:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._begun: set[WorldType] = set()

    def begin(self, world_types: Iterable[WorldType]) -> None:
        new = deque(world_type for world_type in world_types if world_type not in self._begun)
        self._begun.update(new)
        # One worker stays free, for the pictures of runs and whatever else a person waits for.
        for _ in range(min(len(new), self._workers.count - 1)):
            threading.Thread(target=self._compile, args=(new,), name="precompile", daemon=True).start()

    def _compile(self, waiting: deque[WorldType]) -> None:
        # A world that fails here will say so when someone starts it.
        with contextlib.suppress(EvolariumError, IndexError):
            while True:
                list(self._workers.outcomes(_warm_up, [waiting.popleft()]))


def _warm_up(world_type: WorldType) -> None:
    first_ticks(make_settings(world_type, seed=0), world_type.sample_every)


def first_ticks(settings: Settings, ticks: int) -> Simulation:
    """They compile whatever it takes to run and draw a world."""
    simulation = Simulation.start(settings, threads=1).step(ticks)
    simulation.world.scene(default_switches(settings.world_type))
    return simulation
