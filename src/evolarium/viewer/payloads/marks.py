"""A run's interventions in words, for the marks on its charts and its timeline."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from evolarium.engine.model.params import Value
from evolarium.engine.world import World, species_of
from evolarium.runs import events
from evolarium.runs.interventions import effective_events
from evolarium.runs.simulation import Simulation

MOST_MARKS = 200
"""With more ticks than this to mark, neighbours share one."""
_MOST_IN_A_MARK = 3


def interventions_in_words(simulation: Simulation) -> list[tuple[int, str]]:
    """Each event that changed the world, and each scheduled change so far, with its tick."""
    scheduled = [
        (tick, f"{_change(changes)}, as scheduled")
        for tick, changes in simulation.settings.schedule
        if tick <= simulation.tick
    ]
    by_hand = [(event.tick, in_words(event, simulation.world)) for event in effective_events(simulation)]
    return sorted(scheduled + by_hand, key=lambda one: one[0])


def marks(done: list[tuple[int, str]]) -> list[dict[str, Any]]:
    ticks = {tick for tick, _ in done}
    width = 1 if len(ticks) <= MOST_MARKS else max(ticks) // MOST_MARKS + 1
    groups = defaultdict(list)
    for tick, text in done:
        groups[tick // width].append((tick, text))
    return [{"tick": group[0][0], "text": _summary([text for _, text in group])} for group in groups.values()]


def _summary(texts: list[str]) -> str:
    counts = list(Counter(texts).items())
    shown = [text if count == 1 else f"{text} ×{count:,}" for text, count in counts[:_MOST_IN_A_MARK]]
    others = sum(count for _, count in counts[_MOST_IN_A_MARK:])
    if others:
        shown.append(f"{others:,} more")
    return "; ".join(shown)


def _change(changes: Mapping[str, Value]) -> str:
    """In the words of the page's controls: "Set bite chance to 0"."""
    return "Set " + ", ".join(
        f"{re.sub('[._]', ' ', key)} to {str(value).lower().removesuffix('.0')}"
        for key, value in changes.items()
    )


def in_words(event: events.Event, world: World[Any]) -> str:
    match event:
        case events.Change():
            return _change(event.params)
        case events.Select():
            return "Let go" if event.id is None else f"Selected {event.id}"
        case events.Kill():
            return f"Killed {event.id}"
        case events.DropFood():
            return "Dropped food"
        case events.Release():
            name = event.species if event.count == 1 else species_of(type(world))[event.species].plural
            return f"Released {event.count:,} {name}"
        case events.Press():
            return f"Pressed {event.key}"
        case events.Reseed():
            return f"Went on with seed {event.seed}"
