"""A simulation as it was at an earlier tick."""

import contextlib
from dataclasses import replace

from evolarium.errors import InputError
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import unpack
from evolarium.settings.settings import Length


def simulation_at(simulation: Simulation, tick: int) -> Simulation:
    """After that tick's events. The caller only reads it."""
    if tick == simulation.tick:
        return simulation
    past = None
    for stored in sorted((t for t in simulation.history.checkpoints if t <= tick), reverse=True):
        with contextlib.suppress(InputError):
            snapshot = unpack(simulation.history.read_checkpoint(stored))
            past = Simulation.from_snapshot(replace(snapshot, settings=simulation.settings))
            break
    past = past or Simulation.start(simulation.settings, threads=1)
    past.replay(simulation.events)
    return past.run_to(Length(ticks=tick))
