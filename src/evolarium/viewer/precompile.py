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
from evolarium.settings.settings import make_settings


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
                list(self._workers.outcomes(_first_ticks, [waiting.popleft()]))


def _first_ticks(world_type: WorldType) -> None:
    simulation = Simulation.start(make_settings(world_type, seed=0), threads=1)
    simulation.step(world_type.sample_every).world.scene(default_switches(world_type))
