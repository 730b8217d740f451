"""The urges that come from company.

Each fish sums its neighbours lane by lane, and then sixteen fish add up their lanes together.
"""

import math

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.fishtank.params import Traits
from evolarium.worlds.fishtank.searching import TINY, living, row_in, set_urge
from evolarium.worlds.fishtank.state import ALIGNMENT, COHESION, DEAD, SEPARATION, Fish

_BLOCK = lanes.WIDTH * lanes.WIDTH
_SUMS = 6
_ROOM_FOR_SUMS = _SUMS * _BLOCK
_ROOM_FOR_TOTALS = _SUMS * lanes.WIDTH
_OFFSET, _FLOW, _AWAY = range(0, _SUMS, 2)


@kit.helper
def _sum_neighbours(grid: kit.Grid, x: float, y: float, traits: Traits, sums: kit.Array, at: int) -> int:
    """Store the offsets, velocities and pushes of the living near (x, y), lane by lane. Counts them."""
    radius, personal_space = traits.flock_radius, traits.separation_radius
    reach = max(radius, personal_space)
    offset_x = offset_y = away_x = away_y = flow_x = flow_y = lanes.full(0)
    seen = 0
    for band in kit.bands_near(grid, y, reach):
        for slot in kit.slots_near(grid, band, x, reach):
            dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
            squared, alive = dx * dx + dy * dy, lanes.load(grid.stage, slot) != DEAD
            near = alive & (squared <= radius * radius)
            offset_x = np.where(near, offset_x + dx, offset_x)
            offset_y = np.where(near, offset_y + dy, offset_y)
            flow_x = np.where(near, flow_x + lanes.load(grid.vx, slot), flow_x)
            flow_y = np.where(near, flow_y + lanes.load(grid.vy, slot), flow_y)
            seen += lanes.count(near)
            close = alive & (squared < personal_space * personal_space) & (squared > TINY)
            push = 1 / np.sqrt(squared) - 1 / personal_space
            away_x = np.where(close, away_x - dx * push, away_x)
            away_y = np.where(close, away_y - dy * push, away_y)
    _store_vector(sums, _OFFSET, at, offset_x, offset_y)
    _store_vector(sums, _FLOW, at, flow_x, flow_y)
    _store_vector(sums, _AWAY, at, away_x, away_y)
    return seen


@kit.helper
def _store_vector(sums: kit.Array, which: int, at: int, x: kit.Array, y: kit.Array) -> None:
    lanes.store(sums, which * _BLOCK + at * lanes.WIDTH, x)
    lanes.store(sums, (which + 1) * _BLOCK + at * lanes.WIDTH, y)


@kit.helper
def _vector(totals: kit.Array, which: int, lane: int) -> tuple[float, float]:
    return totals[which * lanes.WIDTH + lane], totals[(which + 1) * lanes.WIDTH + lane]


@kit.helper
def see_neighbours(
    fish: Fish, home: kit.Grid, first: int, alive: kit.Array, company: kit.Grid, traits: Traits
) -> None:
    """Cohesion, separation and alignment. It comes first, and leaves every other urge at zero."""
    sums, counts = lanes.scratch(_ROOM_FOR_SUMS), lanes.scratch(_ROOM_FOR_TOTALS)
    for lane in lanes.each(alive):
        slot = np.uint64(first + lane)
        counts[lane] = _sum_neighbours(company, home.x[slot], home.y[slot], traits, sums, lane)
    totals = lanes.scratch(_ROOM_FOR_TOTALS)
    for which in range(_SUMS):
        lanes.store(totals, which * lanes.WIDTH, lanes.totals(sums, which * _BLOCK))
    for lane in lanes.each(alive):
        slot, seen = np.uint64(first + lane), int(counts[lane])
        row = row_in(home, slot)
        lanes.store(fish.urges[row], 0, lanes.full(0))
        # The fish has seen itself. That adds nothing to an offset, or to a difference of velocities.
        per_other = 1 / max(seen - 1, 1)
        pull, match = per_other / traits.flock_radius, per_other / traits.top_speed
        offset_x, offset_y = _vector(totals, _OFFSET, lane)
        set_urge(fish, row, COHESION, offset_x * pull, offset_y * pull)
        flow_x, flow_y = _vector(totals, _FLOW, lane)
        drift_x, drift_y = flow_x - seen * home.vx[slot], flow_y - seen * home.vy[slot]
        set_urge(fish, row, ALIGNMENT, drift_x * match, drift_y * match)
        push_x, push_y = _vector(totals, _AWAY, lane)
        cut = 1 / max(1.0, math.sqrt(push_x * push_x + push_y * push_y))
        set_urge(fish, row, SEPARATION, push_x * cut, push_y * cut)


@kit.kernel
def see_strangers(
    start: int, stop: int, fish: Fish, home: kit.Grid, grid: kit.Grid, sight: float, urge: int
) -> None:
    """Cohesion with the living fish of another species."""
    for first in range(start, stop, lanes.WIDTH):
        for lane in lanes.each(living(home, first, stop)):
            x, y = home.x[first + lane], home.y[first + lane]
            offset_x = offset_y = lanes.full(0)
            seen = 0
            for band in kit.bands_near(grid, y, sight):
                for slot in kit.slots_near(grid, band, x, sight):
                    dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                    near = (lanes.load(grid.stage, slot) != DEAD) & (dx * dx + dy * dy <= sight * sight)
                    offset_x = np.where(near, offset_x + dx, offset_x)
                    offset_y = np.where(near, offset_y + dy, offset_y)
                    seen += lanes.count(near)
            pull, row = 1 / (max(seen, 1) * sight), home.row[first + lane]
            set_urge(fish, row, urge, lanes.total(offset_x) * pull, lanes.total(offset_y) * pull)
