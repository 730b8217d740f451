"""The rules for one ship and one tick, in plain doubles. Vectors are complex numbers."""

import cmath
import math
from typing import NamedTuple

import numpy as np


class Planet(NamedTuple):
    place: complex
    velocity: complex
    radius: float
    mass: float
    free: bool


class Ship(NamedTuple):
    place: complex
    velocity: complex
    thrust: complex


class Threat(NamedTuple):
    fear: float
    toward: complex
    distance: float
    point: complex


def planets_of(world):
    p = world.planets
    columns = zip(
        *(column.tolist() for column in (p.x, p.y, p.vx, p.vy, p.radius, p.mass, p.free)), strict=True
    )
    return [Planet(complex(x, y), complex(vx, vy), *rest) for x, y, vx, vy, *rest in columns]


def ship_of(world, row):
    s = world.ships
    pairs = (s.x, s.y), (s.vx, s.vy), (s.thrust_x, s.thrust_y)
    return Ship(*(complex(x[row], y[row]) for x, y in pairs))


def clip(value, low, high):
    return min(max(value, low), high)


def dot(one, other):
    return (one * other.conjugate()).real


def quadratic(genes, number, x):
    a, b, c = genes[3 * number : 3 * number + 3]
    return a * x * x + b * x + c


def threats(ship, genes, planets, params):
    """Planets, then the nearest horizontal wall, then the nearest vertical one."""

    def threat(point, radius, velocity, extra):
        toward = (point - ship.place) / abs(point - ship.place)
        distance = min((abs(point - ship.place) - radius - params.ship.radius) / 200, 1)
        relative = ship.velocity - velocity
        closing = dot(relative, toward)
        fear = quadratic(genes, 0, distance) + quadratic(genes, 3, clip(closing / 3, -1, 1))
        fear += quadratic(genes, 2, closing / abs(relative) if relative else 0)
        return Threat(fear + extra, toward, distance, point)

    found = []
    for planet in planets:
        extra = quadratic(genes, 1, planet.mass / 245) + quadratic(genes, 4, planet.radius / 35)
        found.append(
            threat(planet.place, planet.radius, planet.velocity, extra + quadratic(genes, 5, planet.free))
        )
    x, y, width, height = ship.place.real, ship.place.imag, params.universe.width, params.universe.height
    for point in complex(x, 0 if y < height / 2 else height), complex(0 if x < width / 2 else width, y):
        found.append(threat(point, 0, 0, quadratic(genes, 6, 1)))
    return found


def ranked(found):
    return sorted(found, key=lambda threat: -threat.fear)


def wish(threat, genes, params):
    alarm = max(0, (threat.fear - params.ship.calm) / 3)
    idle = abs(genes[26]) if params.ship.restless else genes[26]
    strength = params.ship.max_thrust * clip(abs(genes[24]) * alarm**2 + abs(genes[25]) * alarm + idle, 0, 1)
    swerve = math.pi * params.ship.swerve
    if params.ship.absolute_headings:
        x, y = threat.toward.real, threat.toward.imag
        bearing = (-1 if y < 0 else 1) * (1 - x / (abs(x) + abs(y))) / 2
        return cmath.rect(strength, swerve * quadratic(genes, 7, bearing))
    return -threat.toward * cmath.rect(strength, swerve * quadratic(genes, 7, threat.distance))


def gravity(place, planets, params):
    universe = params.universe
    return sum(
        universe.gravity * planet.mass * (planet.place - place)
        / (abs(planet.place - place) ** 2 + universe.softening**2) ** 1.5
        for planet in planets
    )  # fmt: skip


def next_ship(ship, genes, planets, params):
    worst, runner_up, *_ = ranked(threats(ship, genes, planets, params))
    share = 0.75 + 0.25 * genes[27]
    change = share * wish(worst, genes, params) + (1 - share) * wish(runner_up, genes, params) - ship.thrust
    if abs(change) > params.ship.thrust_change:
        change *= params.ship.thrust_change / abs(change)
    velocity = ship.velocity + gravity(ship.place, planets, params) + ship.thrust + change
    return Ship(ship.place + velocity, velocity, ship.thrust + change)


def next_planets(planets, params):
    def bounce(place, speed, radius, extent):
        if place < radius:
            return 2 * radius - place, -speed
        return (2 * (extent - radius) - place, -speed) if place > extent - radius else (place, speed)

    moved = []
    for planet in planets:
        velocity = planet.velocity + gravity(planet.place, planets, params) if planet.free else 0j
        place = planet.place + velocity
        x, vx = bounce(place.real, velocity.real, planet.radius, params.universe.width)
        y, vy = bounce(place.imag, velocity.imag, planet.radius, params.universe.height)
        moved.append(planet._replace(place=complex(x, y), velocity=complex(vx, vy)))
    return moved


def least_gap(before, after, planets_before, planets_after, params, samples=50):
    """How close a ship comes to anything in a tick, found by trying points along the way."""
    x, y = after.place.real, after.place.imag
    gaps = [x, y, params.universe.width - x, params.universe.height - y]
    way = np.linspace(0, 1, samples)
    for old, new in zip(planets_before, planets_after, strict=True):
        start, end = before.place - old.place, after.place - new.place
        gaps.append(abs(start + (end - start) * way).min() - old.radius)
    return min(gaps) - params.ship.radius
