"""Compiles worlds in the background while a person is choosing one. The kernel cache passes on the work."""

import contextlib
import hashlib
import threading
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path

from evolarium.arenas.assays import shown
from evolarium.compiler.cache_folder import cache_folder
from evolarium.engine.world import default_switches
from evolarium.errors import EvolariumError
from evolarium.evidence.sampling import arena_of
from evolarium.jobs.workers import Workers
from evolarium.plugins.fingerprint import fingerprint, toolchain
from evolarium.plugins.registry import WorldType
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import software
from evolarium.settings.settings import Settings, make_settings
from evolarium.viewer.modes.challenge import Challenge
from evolarium.viewer.payloads.describe import challenges_of

_Step = Callable[[WorldType], None]


class Precompiler:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._begun: set[WorldType] = set()

    def begin(self, world_types: Iterable[WorldType], *, with_arenas: bool = False) -> None:
        """Arenas come last. In a class they are worth it, since everyone would wait for each."""
        new = [world_type for world_type in world_types if world_type not in self._begun]
        self._begun.update(new)
        steps = (_warm_up, _warm_up_arenas) if with_arenas else (_warm_up,)
        waiting = deque((step, world_type) for step in steps for world_type in new)
        # One worker stays free, for the pictures of runs and whatever else a person waits for.
        for _ in range(min(len(new), self._workers.count - 1)):
            threading.Thread(target=self._compile, args=(waiting,), name="precompile", daemon=True).start()

    def _compile(self, waiting: deque[tuple[_Step, WorldType]]) -> None:
        # A world that fails here will say so when someone starts it.
        with contextlib.suppress(EvolariumError, IndexError):
            while True:
                step, world_type = waiting.popleft()
                self._once(step, world_type)

    def _once(self, step: _Step, world_type: WorldType) -> None:
        """With a full cache there is nothing to compile, and finding that out would take seconds."""
        with contextlib.suppress(OSError):  # With no writable cache, the work could not be passed on.
            if (receipt := _receipt(step, world_type)).exists():
                return
            receipt.parent.mkdir(parents=True, exist_ok=True)
            (outcome,) = self._workers.outcomes(step, [world_type])
            if not outcome.error:
                receipt.touch()


def _receipt(step: _Step, world_type: WorldType) -> Path:
    """The file that says that this code has been through this step. A wrong one costs only a wait."""
    code = (step.__name__, world_type.name, fingerprint(world_type), toolchain(), software())
    return cache_folder() / "precompiled" / hashlib.sha256(repr(code).encode()).hexdigest()[:32]


def _warm_up(world_type: WorldType) -> None:
    first_ticks(make_settings(world_type, seed=0), world_type.sample_every)


def _warm_up_arenas(world_type: WorldType) -> None:
    """Those of Then and now, and of Can you beat evolution?"""
    simulation = Simulation.start(make_settings(world_type, seed=0), threads=1)
    world, switches = simulation.world, default_switches(world_type)
    for assay in world.assays:
        if assay.headline:
            genomes = world.members(assay.species).inherited()
            shown(assay, assay.species, genomes, arena_of(world)).run(1).scene(switches)
    for task in challenges_of(world):
        challenge = Challenge(simulation, str(task["species"]), task["assay"], None)
        challenge.step((0, 0))
        challenge.show(only_senses=False)


def first_ticks(settings: Settings, ticks: int) -> Simulation:
    """They compile whatever it takes to run and draw a world."""
    simulation = Simulation.start(settings, threads=1).step(ticks)
    simulation.world.scene(default_switches(settings.world_type))
    return simulation
