"""A ship's mind at work, from the same functions that fly it, run uncompiled on one ship."""

import numpy as np

from evolarium import kit
from evolarium.kit import Array
from evolarium.worlds.gravitoids import brain, flight, physics
from evolarium.worlds.gravitoids.params import GravitoidsParams
from evolarium.worlds.gravitoids.physics import Motion
from evolarium.worlds.gravitoids.rules import Rules
from evolarium.worlds.gravitoids.scene import FEAR_BLUE, THRUST_RED
from evolarium.worlds.gravitoids.sky import FREE, Lanes

_HEADINGS = ("Thing", "Fear", "Dist.", "Dir.", "Closing", "Mass", "Size", "Kind")
"""The last is the term for being a free planet, a pinned planet or a wall."""


def panels(world: Rules, row: int) -> list[kit.Panel]:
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
