"""The lone arena: one animal on a small torus among targets that reappear when eaten.

Sixteen trials run side by side, one in each lane, on the world's own brain, antennas and movement.
"""

from typing import Any

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.strangeworld.body import direction, rotated, shortest, turned, wrapped
from evolarium.worlds.strangeworld.brain import (
    DISPLACEMENT,
    HEALTH,
    LEFT,
    RIGHT,
    ROTATION,
    SIGNALS,
    decide,
    set_signal,
    signal,
)
from evolarium.worlds.strangeworld.params import LIMIT, AnimalParams, BrainParams
from evolarium.worlds.strangeworld.senses import nearness, right_antenna

SIDE, TARGETS, TICKS, PREY_SPEED = 600.0, 30, 1000, 3.0
BRAIN, BLINDED, STRAIGHT, STEERING = range(4)
"""What drives an animal: its network, the same with no readings, or one of two scripts at full speed."""

_ANIMAL = TARGETS
_X, _Y, _HEADING_X, _HEADING_Y = range(4)
_PLACES = (TARGETS + 1) * 4 * lanes.WIDTH


class Course(kit.Group):
    """The targets of an arena, and what drives the animal."""

    colour: int
    target_radius: float
    target_speed: float
    pilot: int
    absolute: bool
    trials: int
    """How many count. Those after them only fill the last lanes."""


@kit.helper
def _at(thing: int, coordinate: int) -> int:
    """Where in `places` the sixteen values of a coordinate start. The animal comes after the targets."""
    return (thing * 4 + coordinate) * lanes.WIDTH


@kit.helper
def _place(places: kit.Array, thing: int, lane: int, key: int, trial: int, tick: int) -> None:
    draw = 2 * (tick * (TARGETS + 1) + thing)
    across, down = kit.uniform_pair(key, trial, draw)
    places[_at(thing, _X) + lane], places[_at(thing, _Y) + lane] = across * SIDE, down * SIDE
    heading = direction(kit.uniform(key, trial, draw + 1))
    places[_at(thing, _HEADING_X) + lane], places[_at(thing, _HEADING_Y) + lane] = heading


@kit.helper
def _pair(places: kit.Array, thing: int, first: int) -> tuple[Any, Any]:
    return lanes.load(places, _at(thing, first)), lanes.load(places, _at(thing, first + 1))


@kit.helper
def _advance(places: kit.Array, thing: int, stride: Any) -> None:
    (x, y), (heading_x, heading_y) = _pair(places, thing, _X), _pair(places, thing, _HEADING_X)
    lanes.store(places, _at(thing, _X), wrapped(x + stride * heading_x, SIDE))
    lanes.store(places, _at(thing, _Y), wrapped(y + stride * heading_y, SIDE))


@kit.helper
def _offset(places: kit.Array, target: int, x: Any, y: Any) -> tuple[Any, Any]:
    target_x, target_y = _pair(places, target, _X)
    return shortest(target_x - x, SIDE), shortest(target_y - y, SIDE)


@kit.helper
def _readings(places: kit.Array, body: AnimalParams, ahead: float, aside: float) -> tuple[Any, Any]:
    (x, y), (heading_x, heading_y) = _pair(places, _ANIMAL, _X), _pair(places, _ANIMAL, _HEADING_X)
    right_x, right_y = rotated(ahead, aside, heading_x, heading_y)
    left_x, left_y = rotated(ahead, -aside, heading_x, heading_y)
    right, left = lanes.full(0), lanes.full(0)
    for target in range(TARGETS):
        dx, dy = _offset(places, target, x, y)
        right += nearness(dx - right_x, dy - right_y, body.antenna_radius)
        left += nearness(dx - left_x, dy - left_y, body.antenna_radius)
    return np.minimum(right, 1) * LIMIT, np.minimum(left, 1) * LIMIT


@kit.helper
def _touched(places: kit.Array, touch: float) -> Any:
    """The number of the nearest target that each animal touches, or -1."""
    x, y = _pair(places, _ANIMAL, _X)
    nearest, touched = lanes.full(touch * touch), lanes.full(-1)
    for target in range(TARGETS):
        dx, dy = _offset(places, target, x, y)
        squared = dx * dx + dy * dy
        touched = np.where(squared < nearest, target, touched)
        nearest = np.minimum(squared, nearest)
    return touched


@kit.helper
def steer(right: Any, left: Any) -> Any:
    """The scripted rotation: a full turn toward the stronger reading."""
    return np.where(right > left, LIMIT, 0) - np.where(right < left, LIMIT, 0)


@kit.kernel
def run_trials(
    weights: kit.Array, first_trial: int, body: AnimalParams, brain: BrainParams, course: Course, key: int
) -> int:
    """The meals of the sixteen trials from `first_trial` on, in all. `weights` is (genes, 16)."""
    places, signals = lanes.scratch(_PLACES), lanes.scratch(SIGNALS)
    for neuron in range(DISPLACEMENT + 1):
        set_signal(signals, neuron, lanes.full(0))
    for thing in range(TARGETS + 1):
        for lane in range(lanes.WIDTH):
            _place(places, thing, lane, key, first_trial + lane, 0)
    ahead, aside = right_antenna(body)
    health, meals = lanes.full(body.newborn_health), 0

    for tick in range(1, TICKS + 1):
        health -= body.living_cost
        starved = health <= 0
        health = np.where(starved, body.newborn_health, health)
        set_signal(signals, HEALTH, health)
        for memory in (ROTATION, DISPLACEMENT):
            set_signal(signals, memory, np.where(starved, 0, signal(signals, memory)))
        for lane in lanes.each(starved):
            _place(places, _ANIMAL, lane, key, first_trial + lane, tick)

        right, left = lanes.full(0), lanes.full(0)
        if course.pilot == BRAIN or course.pilot == STEERING:
            right, left = _readings(places, body, ahead, aside)
        if course.pilot == BRAIN or course.pilot == BLINDED:
            set_signal(signals, RIGHT + course.colour, right)
            set_signal(signals, LEFT + course.colour, left)
            rotation, displacement = decide(weights, signals, brain, course.absolute)
        else:
            rotation, displacement = steer(right, left), lanes.full(LIMIT)
        set_signal(signals, ROTATION, rotation)
        set_signal(signals, DISPLACEMENT, displacement)

        heading_x, heading_y = _pair(places, _ANIMAL, _HEADING_X)
        heading_x, heading_y = turned(heading_x, heading_y, rotation, body)
        lanes.store(places, _at(_ANIMAL, _HEADING_X), heading_x)
        lanes.store(places, _at(_ANIMAL, _HEADING_Y), heading_y)
        stride = displacement / LIMIT * body.top_speed
        _advance(places, _ANIMAL, stride)
        health = np.maximum(health - abs(stride) * body.move_cost, 0)
        for target in range(TARGETS if course.target_speed else 0):
            _advance(places, target, course.target_speed)

        touched = _touched(places, body.radius + course.target_radius)
        fed = touched >= 0
        health = np.where(fed, np.minimum(health + body.meal, LIMIT), health)
        meals += lanes.count(fed & (lanes.index() < course.trials - first_trial))
        for lane in lanes.each(fed):
            _place(places, int(touched[lane]), lane, key, first_trial + lane, tick)
    return meals
