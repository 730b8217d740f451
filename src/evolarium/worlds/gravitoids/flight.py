"""Flies the ships of a trial for a stride of one or many ticks.

Ships do not affect one another or the planets, so each batch flies a whole stride alone, among its own copy
of the planets. What a lane computes does not depend on its neighbours, so neither batches, strides nor
threads can change a bit.
"""

from typing import Final

from evolarium import kit
from evolarium.kit import Array, lanes
from evolarium.worlds.gravitoids import brain, physics
from evolarium.worlds.gravitoids.params import GravitoidsParams, UniverseParams
from evolarium.worlds.gravitoids.state import GENES, Ships
from evolarium.worlds.gravitoids.tables import (
    FIRST_GENE,
    FULL_THRUST,
    ROW,
    SHIP_FIELDS,
    SKY_ROOM,
    SKY_SHAPE,
    THRUST_X,
    THRUST_Y,
    VX,
    VY,
    X,
    Y,
    copy_sky,
    put,
)

WIDTH: Final = lanes.WIDTH
_SQUADS: Final = 16
"""A batch of this many squads stays in the CPU's nearest cache."""
_BATCH_ROOM: Final = _SQUADS * SHIP_FIELDS * WIDTH


@kit.helper
def board(squad: Array, lane: int, ships: Ships, row: int) -> None:
    squad[X, lane], squad[Y, lane] = ships.x[row], ships.y[row]
    squad[VX, lane], squad[VY, lane] = ships.vx[row], ships.vy[row]
    squad[THRUST_X, lane], squad[THRUST_Y, lane] = ships.thrust_x[row], ships.thrust_y[row]
    squad[ROW, lane] = row
    genes = ships.genes[row]
    for gene in range(GENES):
        squad[FIRST_GENE + gene, lane] = genes[gene]


@kit.helper
def _disembark(squad: Array, lane: int, ships: Ships, ticks: int, is_flying: bool) -> None:
    row = int(squad[ROW, lane])
    ships.x[row], ships.y[row] = squad[X, lane], squad[Y, lane]
    ships.vx[row], ships.vy[row] = squad[VX, lane], squad[VY, lane]
    ships.thrust_x[row], ships.thrust_y[row] = squad[THRUST_X, lane], squad[THRUST_Y, lane]
    ships.flying[row], ships.flown[row] = is_flying, ticks
    ships.survived[row] += ticks
    ships.fitness[row] += ticks
    ships.full_thrust[row] += int(squad[FULL_THRUST, lane])


@kit.helper
def _fill_batch(batch: Array, ships: Ships, row: int, stop: int) -> tuple[int, int]:
    """Board the flying ships from `row` on. Gives how many there are, and the row to go on from."""
    aboard = 0
    while row < stop and aboard < _SQUADS * WIDTH:
        ships.flown[row] = 0
        if ships.flying[row]:
            squad, lane = batch[aboard // WIDTH], aboard % WIDTH
            if lane == 0:
                for field in range(SHIP_FIELDS):
                    put(squad, field, lanes.full(0))
            board(squad, lane, ships, row)
            aboard += 1
        row += 1
    return aboard, row


@kit.helper
def _squads(aboard: int) -> int:
    return (aboard + WIDTH - 1) // WIDTH


@kit.helper
def _steer(batch: Array, aboard: int, sky: Array, params: GravitoidsParams) -> None:
    for index in range(_squads(aboard)):
        squad = batch[index]
        worst, runner_up = brain.worst_threats(squad, sky, params)
        wish_x, wish_y = brain.wish(squad, worst, runner_up, params.ship)
        physics.accelerate_ships(squad, sky, wish_x, wish_y, params)


@kit.helper
def _move(batch: Array, aboard: int, sky: Array, params: GravitoidsParams, ships: Ships, tick: int) -> int:
    """Move every ship, and give how many still fly. The last ship takes the lane of one that crashes."""
    for index in range(_squads(aboard) - 1, -1, -1):
        squad = batch[index]
        crashed = physics.move_ships(squad, sky, params) & (lanes.index() < aboard - index * WIDTH)
        if lanes.count(crashed):
            for lane in range(WIDTH - 1, -1, -1):
                if crashed[lane]:
                    _disembark(squad, lane, ships, tick, False)
                    aboard -= 1
                    for field in range(SHIP_FIELDS):
                        squad[field, lane] = batch[aboard // WIDTH, field, aboard % WIDTH]
    return aboard


@kit.kernel
def fly(start: int, stop: int, ships: Ships, start_sky: Array, params: GravitoidsParams, ticks: int) -> None:
    """Fly these rows for `ticks`, or until they crash. Ships decide on the old state; then all moves."""
    batch = lanes.scratch(_BATCH_ROOM).reshape((_SQUADS, SHIP_FIELDS, WIDTH))
    sky = lanes.scratch(SKY_ROOM).reshape(SKY_SHAPE)[: len(start_sky)]
    row = start
    while row < stop:
        aboard, row = _fill_batch(batch, ships, row, stop)
        copy_sky(start_sky, sky)
        tick = 0
        while aboard and tick < ticks:
            tick += 1
            _steer(batch, aboard, sky, params)
            physics.move_planets(sky, params.universe)
            aboard = _move(batch, aboard, sky, params, ships, tick)
        for seat in range(aboard):
            _disembark(batch[seat // WIDTH], seat % WIDTH, ships, ticks, True)


@kit.kernel
def drift(sky: Array, universe: UniverseParams, ticks: int) -> None:
    """Move the planets alone."""
    for _ in range(ticks):
        physics.move_planets(sky, universe)


@kit.kernel
def find_feared(start: int, stop: int, ships: Ships, sky: Array, params: GravitoidsParams) -> None:
    """Note what each flying ship fears most as things stand: the choice that its next tick acts on."""
    batch = lanes.scratch(_BATCH_ROOM).reshape((_SQUADS, SHIP_FIELDS, WIDTH))
    row = start
    while row < stop:
        aboard, row = _fill_batch(batch, ships, row, stop)
        for index in range(_squads(aboard)):
            worst, _ = brain.worst_threats(batch[index], sky, params)
            for lane in range(min(WIDTH, aboard - index * WIDTH)):
                ships.feared[int(batch[index, ROW, lane])] = int(worst.thing[lane])
