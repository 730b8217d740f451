"""How Gravitoids looks, and the panels that show a ship's mind at work."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Final

import numpy as np

from evolarium import kit
from evolarium.kit import Array
from evolarium.worlds.gravitoids import brain, flight, physics
from evolarium.worlds.gravitoids.params import SURVIVABLE_THRUST, GravitoidsParams
from evolarium.worlds.gravitoids.physics import Motion
from evolarium.worlds.gravitoids.rules import Rules
from evolarium.worlds.gravitoids.sky import FREE, Lanes
from evolarium.worlds.gravitoids.state import SHIP_BLUE

FEAR_BLUE: Final = "#3d7bff"
THRUST_RED: Final = "#ff4d4d"
THRUST_LENGTH: Final = 80.0
"""The length of the red line at the strongest thrust that is of any use."""
_FLASH_TICKS: Final = 24
_MOTION_TICKS: Final = 10
_STARS: Final = 220
_HEADINGS = ("Thing", "Fear", "Dist.", "Dir.", "Closing", "Mass", "Size", "Kind")
"""The last is the term for being a free planet, a pinned planet or a wall."""

_SPHERE: kit.Shape = (kit.Circle(shaded=True),)
_PINNED: kit.Shape = (
    kit.Circle(shaded=True),
    kit.Circle(radius=0.3, colour="#f2f5fa", outline=True),
    kit.Stroke(((-0.5, 0), (0.5, 0)), colour="#f2f5fa"),
    kit.Stroke(((0, -0.5), (0, 0.5)), colour="#f2f5fa"),
)
_RING: kit.Shape = (kit.Circle(outline=True),)
_FLASH: kit.Shape = (kit.Circle(opacity=0.35), kit.Circle(radius=0.4, colour="#fff3d6"))
_WARM_COLOURS: Final = np.array(
    [(226, 160, 92), (205, 120, 88), (222, 196, 132), (176, 140, 196), (128, 186, 150)], np.uint8
)


def draw(world: Rules, switches: Mapping[str, bool]) -> kit.Scene:
    universe, flying = world.params.universe, world.ships.flying.nonzero()[0]
    layers: list[kit.Sprites | kit.Lines] = [_stars(universe.width, universe.height), _walls(world)]
    layers += [*_planets(world), _crashes(world)]
    if switches.get("m", True):  # Over the planets, so that it is plain on which one a line ends.
        layers.append(_fear_lines(world, flying))
    if switches.get("t", True):
        layers.append(_thrust_lines(world, flying))
    layers += _ships(world, flying)
    readings: dict[str, str | int] = {
        "Generation": world.generation,
        "Trial": f"{world.trial + 1} of {max(world.trial + 1, world.params.trial.count)}",
        "Ships alive": len(flying),
    }
    return kit.Scene(
        universe.width,
        universe.height,
        layers,
        background="#04060f",
        background_bottom="#0d1230",
        readings=readings,
    )


def draw_senses(world: Rules, senses: Mapping[str, Array]) -> kit.Scene:
    """A ship senses every planet and its own motion, but no other ship, and not its own thrust."""
    there, ahead = senses["planets.radius"] > 0, _MOTION_TICKS
    x, y, vx, vy = (
        np.append(senses[f"planets.{name}"][there], senses[name]) for name in ("x", "y", "vx", "vy")
    )
    layers: list[kit.Sprites | kit.Lines] = [
        _walls(world),
        kit.Sprites(x[:-1], y[:-1], size=senses["planets.radius"][there], colour="#8a93a6", shape=_RING),
        kit.Lines(x, y, x + ahead * vx, y + ahead * vy, colour="#f2f5fa", opacity=0.6, label="Motion"),
        kit.Sprites(x[-1:], y[-1:], size=2 * world.params.ship.radius, colour=SHIP_BLUE),
    ]
    return kit.Scene(world.params.universe.width, world.params.universe.height, layers, background="#04060f")


@lru_cache(maxsize=4)
def _stars(width: float, height: float) -> kit.Sprites:
    random = kit.Random(0)
    brightness = random.uniform("star brightness", _STARS) ** 3
    return kit.Sprites(
        random.uniform("star x", _STARS, 0, width),
        random.uniform("star y", _STARS, 0, height),
        size=0.5 + 0.6 * brightness,
        opacity=0.2 + 0.5 * brightness,
        colour="#dfe4f5",
    )


def _walls(world: Rules) -> kit.Lines:
    x = np.array([0, 1, 1, 0, 0]) * world.params.universe.width
    y = np.array([0, 0, 1, 1, 0]) * world.params.universe.height
    return kit.Lines(x[:-1], y[:-1], x[1:], y[1:], colour="#46527d", width=2)


def _planets(world: Rules) -> list[kit.Sprites]:
    planets = world.planets
    free, pinned = planets.free, ~planets.free
    return [
        kit.Sprites(
            planets.x[pinned],
            planets.y[pinned],
            size=planets.radius[pinned],
            colour="#8a93a6",
            shape=_PINNED,
            label="Pinned planet",
        ),
        kit.Sprites(
            planets.x[free],
            planets.y[free],
            size=planets.radius[free],
            colour=_WARM_COLOURS[planets.id[free] % len(_WARM_COLOURS)],
            shape=_SPHERE,
            label="Free planet",
        ),
    ]


def _fear_lines(world: Rules, flying: Array) -> kit.Lines:
    """From each ship to the centre of the planet, or the nearest point of the wall, that it fears most."""
    ships, planets, universe = world.ships, world.planets, world.params.universe
    world.perceive()
    Rules.decide(world, ships)  # Both write to scratch space alone.
    x, y, feared = ships.x[flying], ships.y[flying], ships.feared[flying].astype(np.int64)
    wall_x = np.where(x < universe.width / 2, 0, universe.width)
    wall_y = np.where(y < universe.height / 2, 0, universe.height)
    fears_horizontal = feared == len(planets)
    to_x, to_y = np.where(fears_horizontal, x, wall_x), np.where(fears_horizontal, wall_y, y)
    fears_planet = feared < len(planets)
    to_x[fears_planet], to_y[fears_planet] = planets.x[feared[fears_planet]], planets.y[feared[fears_planet]]
    opacity = max(0.15, min(0.8, 3 / (1 + len(flying)) ** 0.5))  # A crowd's lines must not hide the ships.
    return kit.Lines(x, y, to_x, to_y, colour=FEAR_BLUE, opacity=opacity, label="What it fears most")


def _thrust_lines(world: Rules, flying: Array) -> kit.Lines:
    """The way that thrust pushes each ship."""
    ships, stretch = world.ships, THRUST_LENGTH / min(world.params.ship.max_thrust + 1e-9, SURVIVABLE_THRUST)
    x, y = ships.x[flying], ships.y[flying]
    to_x, to_y = x + stretch * ships.thrust_x[flying], y + stretch * ships.thrust_y[flying]
    return kit.Lines(x, y, to_x, to_y, colour=THRUST_RED, safe_colour="#ffb000", width=1.5, label="Thrust")


def _crashes(world: Rules) -> kit.Sprites:
    """A flash that spreads and fades where a ship has just gone out."""
    ships, universe = world.ships, world.params.universe
    age = (world.trial_tick - ships.survived) / _FLASH_TICKS
    rows = (~ships.flying & (age < 1)).nonzero()[0]
    return kit.Sprites(
        ships.x[rows].clip(0, universe.width),
        ships.y[rows].clip(0, universe.height),
        size=world.params.ship.radius * (1.5 + 2.5 * age[rows]),
        opacity=1 - age[rows],
        colour="#ffb066",
        shape=_FLASH,
        label="Crash",
    )


def _ships(world: Rules, flying: Array) -> list[kit.Sprites]:
    ships, radius = world.ships, world.params.ship.radius
    x, y, ids = ships.x[flying], ships.y[flying], ships.id[flying]
    champion = ids == world.champion
    return [
        kit.Sprites(x, y, size=radius, colour=SHIP_BLUE, shape=_SPHERE, ids=ids, label="Ship"),
        kit.Sprites(
            x[champion], y[champion], size=radius + 4, colour="#ffffff", shape=_RING, label="Last champion"
        ),
    ]


def panels(world: Rules, row: int) -> list[kit.Panel]:
    """From the same functions that fly the ship, run uncompiled on that one."""
    world.perceive()
    ships, params, sky = world.ships, world.params, world.skies.tables[0, : len(world.planets)]
    facts: dict[str, str | int | float] = {
        "Status": "flying" if ships.flying[row] else "out of this trial",
        "Ticks in this trial": int(ships.survived[row]),
        "Ticks in this generation": int(ships.fitness[row]),
        "Rank so far": f"{1 + np.count_nonzero(ships.fitness > ships.fitness[row]):,} of {len(ships):,}",
    }
    if not ships.flying[row]:
        return [kit.Facts("Flight", facts)]
    ship, genes = flight.motion_of(ships, row), ships.genes[row].astype(np.float32)[:, np.newaxis]
    worst, runner_up = brain.worst_threats(ship, genes, sky, params)
    fears = [_fear_row(ship, genes, sky, thing, params) for thing in range(len(sky) + brain.WALLS)]
    most_feared, next_feared = int(worst.thing[0]), int(runner_up.thing[0])
    share = float(brain.share_of_worst(genes)[0])
    facts["Fears most"] = f"{fears[most_feared][0]} ({share:.0%} of the thrust)"
    facts["Runner-up"] = f"{fears[next_feared][0]} ({1 - share:.0%})"
    forces = {
        "Wished thrust": _first_lane(*brain.wish(genes, worst, runner_up, params.ship)),
        "Thrust": (float(ships.thrust_x[row]), float(ships.thrust_y[row])),
        "Gravity": _first_lane(*physics.gravity_on(ship, sky, params.universe)),
    }
    return [
        kit.Facts("Flight", facts),
        kit.Table("Fear, term by term", _HEADINGS, fears, marked=(most_feared,)),
        kit.Arrows("Forces", forces, colours=(FEAR_BLUE, THRUST_RED, "#e2a05c")),
    ]


def _first_lane(x: Lanes, y: Lanes) -> tuple[float, float]:
    return float(x[0]), float(y[0])


def _fear_row(
    ship: Motion, genes: Array, sky: Array, thing: int, params: GravitoidsParams
) -> list[str | float | None]:
    sight = brain.see(ship, sky, thing, params)
    terms = list(brain.fear_of_motion(genes, sight))
    if thing < len(sky):
        name = f"{'Free' if sky[thing, FREE, 0] else 'Pinned'} {thing + 1}"
        terms += brain.fear_of_planet(genes, sky[thing])
    else:
        sides = ("Top", "Bottom") if thing == len(sky) else ("Left", "Right")
        name = f"{sides[bool(sight.toward_x[0] + sight.toward_y[0] > 0)]} wall"
        terms += [None, None, brain.fear_of_walls(genes)]
    values = [None if term is None else float(term[0]) for term in terms]
    return [name, sum(value for value in values if value is not None), *values]
