"""What a fish does: swim, eat, mate and age.

The grids still hold the places from before the move. Meals and matings search them a stride wider,
and then measure the true distance.
"""

import math

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.fishtank.params import Mating, Traits
from evolarium.worlds.fishtank.senses import SLACK, TINY, id_in_slot, nearest_item, wants_food
from evolarium.worlds.fishtank.state import (
    ADULT,
    DEAD,
    FULL,
    INFANT,
    MATURE,
    NONE,
    Corpses,
    Edible,
    Fish,
    Morsels,
)

WEIGHT_UNIT = kit.ByteGenes.unit
FULL_STEERING = 4.0
"""A weighted sum of this length asks for top acceleration."""
WALL_MARGIN, WALL_PUSH = 20.0, 3.0
INFANT_SPEED, LEAST_SPEED = 0.7, 0.4
CONFUSION_RADIUS = 15.0

# Each fish's draws under a phase's key.
_CONTEST, _AIM, _OPERATOR = range(3)


@kit.helper
def wall_push(position: float, side: float) -> float:
    """Along one axis, as a multiple of top acceleration."""
    per_margin = 1 / WALL_MARGIN
    return WALL_PUSH * (max(0.0, 1 - position * per_margin) - max(0.0, 1 - (side - position) * per_margin))


@kit.helper
def _reflect(position: float, velocity: float, side: float) -> tuple[float, float]:
    if position < 0:
        return min(-position, side), abs(velocity)
    if position > side:
        return max(2 * side - position, 0.0), -abs(velocity)
    return position, velocity


@kit.kernel
def remember_target(fish: Fish, grid: kit.Grid, fresh: Edible, dead: Edible) -> None:
    for row in range(len(fish)):
        slot = fish.food_slot[row]
        fish.target[row] = NONE
        if slot != NONE:
            fish.target[row] = id_in_slot(grid, slot, fresh, dead)
            fish.target_x[row], fish.target_y[row] = grid.x[slot], grid.y[slot]


@kit.kernel
def steer(
    start: int, stop: int, fish: Fish, traits: Traits, width: float, height: float, noise: float, key: int
) -> None:
    """Weigh the urges by the genes, add noise and the walls, and smooth the result."""
    for row in range(start, stop):
        sum_x = sum_y = 0.0
        for urge in range(fish.genes.shape[1]):
            weight = fish.genes[row, urge] * WEIGHT_UNIT
            sum_x += weight * fish.urges[row, 2 * urge]
            sum_y += weight * fish.urges[row, 2 * urge + 1]
        cut = 1 / max(FULL_STEERING, math.sqrt(sum_x * sum_x + sum_y * sum_y))
        chance_x, chance_y = kit.uniform_pair(key, fish.id[row], 0)
        wish_x = sum_x * cut + noise * (2 * chance_x - 1) + wall_push(fish.x[row], width)
        wish_y = sum_y * cut + noise * (2 * chance_y - 1) + wall_push(fish.y[row], height)
        fish.ax[row] = (fish.ax[row] + traits.top_acceleration * wish_x) / 2
        fish.ay[row] = (fish.ay[row] + traits.top_acceleration * wish_y) / 2


@kit.kernel
def move(
    start: int, stop: int, fish: Fish, traits: Traits, width: float, height: float, direct: bool
) -> None:
    """Integrate to second order or, if `direct`, read the steering as a velocity."""
    for row in range(start, stop):
        old_x, old_y = fish.vx[row] * 1.0, fish.vy[row] * 1.0
        vx, vy = old_x + fish.ax[row], old_y + fish.ay[row]
        if direct:
            gain = traits.top_speed / traits.top_acceleration
            vx, vy = fish.ax[row] * gain, fish.ay[row] * gain
        if vx * vx + vy * vy < TINY:  # No direction to scale up, so it swims on.
            vx, vy = old_x, old_y
        top = traits.top_speed * (INFANT_SPEED if fish.stage[row] == INFANT else 1.0)
        speed = math.sqrt(vx * vx + vy * vy)
        clamp = min(max(speed, LEAST_SPEED * top), top) / max(speed, TINY)
        vx, vy = vx * clamp, vy * clamp
        step_x, step_y = (vx, vy) if direct else ((old_x + vx) / 2, (old_y + vy) / 2)
        fish.x[row], fish.vx[row] = _reflect(fish.x[row] + step_x, vx, width)
        fish.y[row], fish.vy[row] = _reflect(fish.y[row] + step_y, vy, height)


@kit.helper
def _squared_distance(fish: Fish, row: int, others: Edible, other: int) -> float:
    dx, dy = others.x[other] - fish.x[row], others.y[other] - fish.y[row]
    return dx * dx + dy * dy  # type: ignore[no-any-return]


@kit.helper
def _may_bite(fish: Fish, row: int, traits: Traits, food_speed: float) -> bool:
    within_reach = fish.food_gap[row] <= traits.bite_radius + traits.top_speed + food_speed + SLACK
    return within_reach & wants_food(fish, row, traits) & (not fish.gone[row])  # type: ignore[no-any-return]


@kit.kernel
def choose_pellet(start: int, stop: int, fish: Fish, grid: kit.Grid, traits: Traits) -> None:
    for row in range(start, stop):
        fish.choice[row] = NONE
        if _may_bite(fish, row, traits, 0.0):
            fish.choice[row] = nearest_item(grid, fish.x[row], fish.y[row], traits.bite_radius)


@kit.kernel
def choose_prey(
    start: int, stop: int, fish: Fish, grid: kit.Grid, prey: Fish, corpses: Corpses, traits: Traits,
    prey_speed: float, confusion: float, miss_ticks: int, key: int,
) -> None:  # fmt: skip
    """Bite at the nearest prey, living or dead. Among many living ones the bite may miss."""
    reach = max(traits.bite_radius, CONFUSION_RADIUS) + prey_speed + SLACK
    for row in range(start, stop):
        fish.choice[row] = NONE
        if not _may_bite(fish, row, traits, prey_speed):
            continue
        chosen, least, crowd = NONE, traits.bite_radius * traits.bite_radius, 0
        for band in kit.bands_near(grid, fish.y[row], reach):
            for first in kit.slots_near(grid, band, fish.x[row], reach):
                for slot in range(first, first + lanes.WIDTH):
                    other = grid.row[slot]
                    if other == NONE:
                        break
                    if grid.kind[slot]:
                        squared = _squared_distance(fish, row, corpses, other)
                    else:
                        squared = _squared_distance(fish, row, prey, other)
                        crowd += squared <= CONFUSION_RADIUS * CONFUSION_RADIUS
                    if squared <= least:
                        chosen, least = slot, squared
        if chosen != NONE:
            odds = 1 + confusion * max(crowd - 1, 0)
            if grid.kind[chosen] or kit.uniform(key, fish.id[row], _AIM) * odds < 1:
                fish.choice[row] = chosen
            else:
                fish.busy[row] = miss_ticks


@kit.kernel
def _draws_better(ids: kit.Array, row: int, rival: int, key: int) -> bool:
    return rival == NONE or kit.uniform(key, ids[row], _CONTEST) < kit.uniform(key, ids[rival], _CONTEST)


@kit.kernel
def swallow(
    fish: Fish, grid: kit.Grid, kind: int, winner: kit.Array, gone: kit.Array, traits: Traits, key: int
) -> int:
    """Give each bitten item of one kind in the grid to the biter with the best draw. Counts the meals."""
    for row in range(len(fish)):
        slot = fish.choice[row]
        if (
            slot != NONE
            and grid.kind[slot] == kind
            and _draws_better(fish.id, row, winner[grid.row[slot]], key)
        ):
            winner[grid.row[slot]] = row
    meals = 0
    for row in range(len(fish)):
        slot = fish.choice[row]
        if slot != NONE and grid.kind[slot] == kind and winner[grid.row[slot]] == row:
            gone[grid.row[slot]] = True
            fish.energy[row] = min(FULL, fish.energy[row] + traits.meal)
            fish.busy[row] = traits.handling
            fish.meals[row] += 1
            meals += 1
    return meals


@kit.kernel
def choose_mate(start: int, stop: int, fish: Fish, grid: kit.Grid, traits: Traits) -> None:
    """Each mature fish courts the nearest other one within its mating radius."""
    radius = 2 * traits.bite_radius
    reach = radius + traits.top_speed + SLACK
    for row in range(start, stop):
        fish.choice[row] = NONE
        if (fish.mate_gap[row] > reach + traits.top_speed) | (fish.stage[row] != MATURE) | fish.gone[row]:
            continue
        least = radius * radius
        for band in kit.bands_near(grid, fish.y[row], reach):
            for first in kit.slots_near(grid, band, fish.x[row], reach):
                for slot in range(first, first + lanes.WIDTH):
                    other = grid.row[slot]
                    if grid.stage[slot] == MATURE and other != row and not fish.gone[other]:
                        squared = _squared_distance(fish, row, fish, other)
                        if squared <= least:
                            fish.choice[row], least = other, squared


@kit.kernel
def pair_off(
    fish: Fish, traits: Traits, mating: Mating, mutation_rate: float, key: int, pairs: kit.Array
) -> tuple[int, int]:
    """A courtship succeeds if it has the best draw of all that involve either fish. The parents pay.

    Pairs that cross over fill `pairs` from its start, and those that mutate from its end. Counts both.
    """
    for row in range(len(fish)):
        if fish.choice[row] != NONE:
            for partner in (row, int(fish.choice[row]) + 0):
                if _draws_better(fish.id, row, fish.winner[partner], key):
                    fish.winner[partner] = row
    crossing = mutating = 0
    for row in range(len(fish)):
        other = fish.choice[row] + 0
        if other != NONE and fish.winner[row] == row and fish.winner[other] == row:
            if kit.uniform(key, fish.id[row], _OPERATOR) < mutation_rate:
                mutating += 1
                place = len(pairs) - mutating
            else:
                place = crossing
                crossing += 1
            pairs[place, 0], pairs[place, 1] = row, other
            for parent in (row, other):
                fish.energy[parent] -= mating.cost
                fish.cooldown[parent] = traits.cooldown
    for row in range(len(fish)):
        fish.winner[row] = NONE
    return crossing, mutating


@kit.kernel
def hatch(fish: Fish, first: int, parents: kit.Array, energy: float, key: int) -> None:
    """Put each newborn, from row `first` on, where its parent swims."""
    for birth in range(len(parents)):
        row, parent = first + birth, parents[birth]
        fish.x[row], fish.y[row] = fish.x[parent], fish.y[parent]
        fish.vx[row], fish.vy[row] = INFANT_SPEED * fish.vx[parent], INFANT_SPEED * fish.vy[parent]
        fish.energy[row] = energy
        fish.longevity[row] = 0.75 + 0.5 * kit.uniform(key, fish.id[row], 0)


@kit.kernel
def metabolise(fish: Fish, traits: Traits, cost: float, mature_at: float, tick: int) -> tuple[int, int]:
    """Pay for living, grow, and take the stage that follows. Counts the eaten, and the others that died."""
    per_growth_time = 1 / traits.growth_time
    eaten = died = 0
    for row in range(len(fish)):
        energy = fish.energy[row] = fish.energy[row] - cost
        growth = fish.growth[row] = min(1.0, fish.growth[row] + (0.5 + energy * (1 / FULL)) * per_growth_time)
        fish.busy[row] = max(0, fish.busy[row] - 1)
        fish.cooldown[row] = max(0, fish.cooldown[row] - 1)
        ready = (energy >= mature_at) & (fish.cooldown[row] == 0)
        spent = (energy <= 0) | (tick - fish.born[row] >= fish.longevity[row] * traits.lifespan)
        dies = spent & (not fish.gone[row])
        fish.stage[row] = DEAD if dies else INFANT if growth < 1 else MATURE if ready else ADULT
        eaten += fish.gone[row]
        died += dies
    return eaten, died


@kit.kernel
def dissolve(since: kit.Array, gone: kit.Array, latest: int) -> int:
    """Mark what has lain since tick `latest` or longer. Counts all that is gone."""
    count = 0
    for row in range(len(since)):
        gone[row] |= since[row] <= latest
        count += gone[row]
    return count


@kit.kernel
def scatter(
    pellets: Morsels,
    first: int,
    centres: kit.Array,
    spread: float,
    width: float,
    height: float,
    tick: int,
    key: int,
) -> None:
    """Share the pellets from row `first` on among the centres, in a normal cloud round each."""
    each = (len(pellets) - first) // len(centres)
    for row in range(first, len(pellets)):
        centre = (row - first) // each
        x = centres[centre, 0] + spread * kit.normal(key, pellets.id[row], 0)
        y = centres[centre, 1] + spread * kit.normal(key, pellets.id[row], 1)
        pellets.x[row], pellets.y[row] = _reflect(x, 0.0, width)[0], _reflect(y, 0.0, height)[0]
        pellets.since[row] = tick
