"""Which of a run's logged events changed its world. In most worlds, a click on someone changes nothing."""

from evolarium.runs.events import Event, Kill, Reseed, Select
from evolarium.runs.simulation import Simulation


def effective_events(simulation: Simulation, skip: int = 0) -> list[Event]:
    """All events but the first `skip`, and but selections that had no bearing on any tick."""
    idle = _idle_selections(simulation)
    return [event for index, event in enumerate(simulation.events) if index >= skip and index not in idle]


def interventions(simulation: Simulation, skip: int = 0) -> list[Event]:
    """What counts as a person's interference. Letting go and another seed favour nobody, so they do not."""
    return [
        event
        for event in effective_events(simulation, skip)
        if not isinstance(event, Reseed) and not (isinstance(event, Select) and event.id is None)
    ]


def _idle_selections(simulation: Simulation) -> set[int]:
    """Their places in the log. A selection bears on the world only if the next tick finds it changed."""
    events = simulation.events
    idle = {index for index, event in enumerate(events) if isinstance(event, Select)}
    if not idle or not simulation.world.selection_matters:
        return idle
    selected = selected_last_tick = latest = None
    next_ticks = [*(event.tick for event in events[1:]), simulation.tick]
    for index, (event, next_tick) in enumerate(zip(events, next_ticks, strict=True)):
        if isinstance(event, Select):
            selected, latest = event.id, index
        elif isinstance(event, Kill) and event.id == selected:
            selected, latest = None, None
        if next_tick > event.tick:
            if latest is not None and selected != selected_last_tick:
                idle.discard(latest)
            selected_last_tick = selected
    return idle
