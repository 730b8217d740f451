"""What it does: how one individual moves for what is round it, and for each of its senses.

The world's own rules answer, in empty copies of it: `perceive` gives the senses, `decide` the actions that
the brain settles on, and a tick the movement that comes of those.
"""

import math
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from evolarium.arenas.probe import Probe
from evolarium.arenas.signals import is_controllable
from evolarium.arrays import Array
from evolarium.engine.world import World, species_of
from evolarium.evidence.sampling import make_arena
from evolarium.viewer.payloads.frames import plain
from evolarium.viewer.payloads.gait import Gait, heading_of
from evolarium.viewer.payloads.joystick import Joystick, sizes_of
from evolarium.viewer.payloads.surroundings import CELLS, Surroundings, Survey, has_places, put_in_the_middle

_POINTS = 21
_MOST_MAPS, _MOST_CURVES = 5, 12
_FAINTEST = 1e-4
"""A sense that varies by less than this share of its range does so by rounding."""


def responses(world: World[Any], identity: int) -> dict[str, Any] | None:
    """None for one that is not alive, or has no senses and actions."""
    found = world.find(identity)
    if found is None or not is_controllable(type(world), world.params, found[0].name):
        return None
    members, row = found
    params = make_arena(type(world), world.params, {}).params
    copies = partial(Probe, type(world), params, members.name, members.expressed([row])[0])
    alone = copies(1)
    joystick = Joystick(alone.world, alone.actions)
    has_directions = bool(species_of(type(world))[members.name].steering) and has_places(members)
    if joystick.turns and not heading_of(alone.world, alone.world.species[members.name].id[0]):
        has_directions = False  # There is no telling what is to its right.
    gait = _gait(copies(1)) if has_directions and joystick.turns else None
    answers = _Answers(copies(CELLS * CELLS), joystick, gait)
    surroundings = Surroundings(alone, faces_up=gait is not None)
    surveys = list(islice(surroundings.surveys(world), _MOST_MAPS)) if has_directions else []
    return plain(  # type: ignore[no-any-return]
        {
            "gait": gait and {"top_turn": gait.top_turn, "top_speed": gait.top_speed},
            "lines": answers.lines,
            "maps": [answers.map(survey, _name(survey, surveys, alone)) for survey in surveys],
            "curves": [answers.curve(place, surroundings.at_rest) for place in _unmapped(alone, surveys)],
        }
    )


def _gait(probe: Probe) -> Gait:
    put_in_the_middle(probe)
    return Gait(probe.world, probe.senses.species)


def _name(survey: Survey, surveys: list[Survey], probe: Probe) -> str:
    """Where the population's name alone would not tell what the thing is to it, the senses do."""
    name = survey.population.name
    is_one_of_several = sum(other.population is survey.population for other in surveys) > 1
    if not is_one_of_several and list(probe.world.species) != [name]:
        return name
    return f"{name}: {', '.join(np.array(probe.senses.labels)[_told(survey, probe)][:3])}"


def _told(survey: Survey, probe: Probe) -> Array:
    """For each sense, whether it tells where the thing is."""
    return np.ptp(survey.senses[survey.is_sensed], axis=0) > _FAINTEST * sizes_of(probe.senses)  # type: ignore[no-any-return]


def _unmapped(probe: Probe, surveys: list[Survey]) -> list[int]:
    """The places of the senses that no map explains. Beside maps, lists of values are left out."""
    senses = probe.senses
    single = [signal.place for signal in senses.signals if isinstance(signal.place, int)]
    mapped = {place for survey in surveys for place in _told(survey, probe).nonzero()[0]}
    return [
        place
        for place in (single if surveys else range(len(senses)))
        if place not in mapped and math.isfinite(senses.high[place] - senses.low[place])
    ][:_MOST_CURVES]


class _Answers:
    """The settled actions, and for a creature that turns, the turn and the speed that come of them."""

    def __init__(self, probe: Probe, joystick: Joystick, gait: Gait | None) -> None:
        self._probe, self._joystick, self._gait = probe, joystick, gait
        self.lines = list(probe.actions.labels)
        """What each line of a curve stands for."""
        if gait:
            self.lines[joystick.places[0]], self.lines[joystick.places[1]] = (
                "turn to the right",
                "speed ahead",
            )

    def map(self, survey: Survey, name: str) -> dict[str, Any]:
        movement = self._gait.turn_and_speed if self._gait else self._joystick.push
        places: list[Array | None] = [None] * len(survey.senses)
        settled = self._probe.settled(survey.senses[survey.is_sensed])
        for cell, actions in zip(survey.is_sensed.nonzero()[0], settled, strict=True):
            places[cell] = np.array(movement(actions))
        rows = [places[first : first + CELLS] for first in range(0, len(places), CELLS)]
        return {"thing": name, "reach": survey.reach, "places": rows}

    def curve(self, place: int, at_rest: Array) -> dict[str, Any]:
        senses, given = self._probe.senses, np.tile(at_rest, (_POINTS, 1))
        low, high = senses.low[place], senses.high[place]
        given[:, place] = np.linspace(low, high, _POINTS)
        settled = self._probe.settled(given, held=place)
        shares = settled / sizes_of(self._probe.actions)
        if gait := self._gait:
            most = np.maximum([gait.top_turn, gait.top_speed], 1e-9)
            shares[:, self._joystick.places] = [gait.turn_and_speed(actions) for actions in settled] / most
        return {"sense": senses.labels[place], "low": low, "high": high, "lines": shares.T.round(3)}
