"""A run that stopped on what its genes did may have stopped at a lucky moment, so a copy of it runs on."""

from dataclasses import replace
from typing import Any

from evolarium.engine.world import World
from evolarium.runs.replay import state_at
from evolarium.runs.simulation import Simulation
from evolarium.runs.stepper import PopulationLimitError
from evolarium.settings.settings import Length

_LONGER_BY = 4
"""For a run that has passed every length that it was given."""


def may_be_lucky(simulation: Simulation) -> bool:
    """The gene drop holds the family tree fixed, so it allows for a stop that depends on that alone."""
    world, until = simulation.world, simulation.settings.until
    if not any(world.species.values()):
        return False
    columns = [simulation.paused_on, until.column if until and simulation.stopped_by == "until" else None]
    reads_more = any(column and column not in _columns_of_the_family_tree(world) for column in columns)
    return reads_more or simulation.stopped_by == "finished"


def _columns_of_the_family_tree(world: World[Any]) -> set[str]:
    counts = ("", "_births", "_deaths", "_rescues")
    return {"tick", "generation", *(species + count for species in world.species for count in counts)}


def planned_length(simulation: Simulation) -> Length:
    """Where it would have ended with no stop. It must not follow from when the stop came."""
    world, length = simulation.world, simulation.settings.length
    if (goal := simulation.stopped_short_of) and _still_to_go(goal, world) > _still_to_go(length, world):
        length = goal
    while _still_to_go(length, world) < 0:
        length = replace(length, **{length.unit: _LONGER_BY * max(1, length.total)})
    return length


def _still_to_go(length: Length, world: World[Any]) -> float:
    """In ticks, with generations at their mean length so far."""
    ticks_each = 1 if length.generations is None else max(1, world.tick) / max(1, world.generation)
    return (length.total - length.done(world)) * ticks_each


def run_on(simulation: Simulation) -> Simulation | None:
    """A copy at the planned length. None for a world that has declared its end, and fails beyond it."""
    copy, length = state_at(simulation, simulation.tick), planned_length(simulation)
    copy.leave_record()
    try:
        return copy.run_to(length)
    except PopulationLimitError:  # That stop depends on the family tree alone.
        return copy
    except Exception:
        if simulation.stopped_by == "finished":
            return None
        raise
