"""A simulation as it was at an earlier tick."""

from evolarium.runs import replay
from evolarium.runs.simulation import Simulation


def simulation_at(simulation: Simulation, tick: int) -> Simulation:
    """After that tick's events, without the history up to it. The caller only reads it."""
    return simulation if tick == simulation.tick else replay.state_at(simulation, tick)
