"""How fish eat, mate and age, and how food comes and goes.

The grids still hold the places from before the move. Meals and matings search them a stride wider,
and then measure the true distance.
"""

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.fishtank.params import Traits
from evolarium.worlds.fishtank.searching import SLACK, living, nearest_item, wants_food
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
from evolarium.worlds.fishtank.swimming import INFANT_SPEED

CONFUSION_RADIUS = 15.0

# Each fish's draws under a phase's key.
_CONTEST, _AIM, _OPERATOR = range(3)


class Fall(kit.Group):
    """How food falls in a tank: in clumps of `size` pellets, each a normal cloud."""

    size: int
    spread: float
    width: float
    height: float


@kit.kernel
def _chance(key: int, identity: int, draw: int) -> float:
    """Draws are rare in these phases, and the generator is slow to compile inline."""
    return kit.uniform(key, identity, draw)


@kit.helper
def _squared_distance(fish: Fish, row: int, others: Edible, other: int) -> float:
    dx, dy = others.x[other] - fish.x[row], others.y[other] - fish.y[row]
    return dx * dx + dy * dy  # type: ignore[no-any-return]


@kit.helper
def _near_food(home: kit.Grid, first: int, stop: int, traits: Traits, food_speed: float) -> kit.Array:
    """Which of sixteen slots hold a fish that may now be within a bite of its food."""
    reach = traits.bite_radius + traits.top_speed + food_speed + SLACK
    return living(home, first, stop) & (lanes.load(home.food_gap, first) <= reach)


@kit.kernel
def choose_pellet(start: int, stop: int, fish: Fish, home: kit.Grid, grid: kit.Grid, traits: Traits) -> None:
    for first in range(start, stop, lanes.WIDTH):
        for lane in lanes.each(_near_food(home, first, stop, traits, 0.0)):
            row = home.row[first + lane]
            if wants_food(fish, row, traits) and not fish.gone[row]:
                pellet = nearest_item(grid, fish.x[row], fish.y[row], traits.bite_radius)
                if pellet != NONE:
                    fish.choice[row] = pellet


@kit.helper
def _nearest_prey(
    fish: Fish, row: int, grid: kit.Grid, prey: Fish, corpses: Corpses, bite_radius: float, prey_speed: float
) -> tuple[int, int]:
    """The slot of the nearest within a bite, living or dead, and the number of living ones around."""
    reach = max(bite_radius, CONFUSION_RADIUS) + prey_speed + SLACK
    x, y = fish.x[row], fish.y[row]
    chosen, least, crowd = NONE, bite_radius * bite_radius, 0
    for band in kit.bands_near(grid, y, reach):
        for first in kit.slots_near(grid, band, x, reach):
            dx, dy = lanes.load(grid.x, first) - x, lanes.load(grid.y, first) - y
            for lane in lanes.each(dx * dx + dy * dy <= reach * reach):
                slot = first + lane
                if grid.kind[slot]:
                    squared = _squared_distance(fish, row, corpses, grid.row[slot])
                else:
                    squared = _squared_distance(fish, row, prey, grid.row[slot])
                    crowd += squared <= CONFUSION_RADIUS * CONFUSION_RADIUS
                if squared <= least:
                    chosen, least = slot, squared
    return chosen, crowd


@kit.kernel
def choose_prey(
    start: int, stop: int, fish: Fish, home: kit.Grid, grid: kit.Grid, prey: Fish, corpses: Corpses,
    traits: Traits, prey_speed: float, confusion: float, miss_ticks: int, key: int,
) -> None:  # fmt: skip
    """Bite at the nearest prey, living or dead. Among many living ones the bite may miss."""
    for first in range(start, stop, lanes.WIDTH):
        for lane in lanes.each(_near_food(home, first, stop, traits, prey_speed)):
            row = home.row[first + lane]
            if not wants_food(fish, row, traits) or fish.gone[row]:
                continue
            chosen, crowd = _nearest_prey(fish, row, grid, prey, corpses, traits.bite_radius, prey_speed)
            if chosen != NONE:
                odds = 1 + confusion * max(crowd - 1, 0)
                if grid.kind[chosen] or _chance(key, fish.id[row], _AIM) * odds < 1:
                    fish.choice[row] = chosen
                else:
                    fish.busy[row] = miss_ticks


@kit.helper
def _list_choosers(fish: Fish) -> int:
    """List the rows that have made a choice, and count them. Few have, so it looks at sixteen at a time."""
    count = 0
    for first in range(0, len(fish), lanes.WIDTH):
        for lane in lanes.each(
            (lanes.load(fish.choice, first) != NONE) & (lanes.index() < len(fish) - first)
        ):
            fish.choosers[count] = first + lane
            count += 1
    return count


@kit.helper
def _draws_better(ids: kit.Array, row: int, rival: int, key: int) -> bool:
    return rival == NONE or _chance(key, ids[row], _CONTEST) < _chance(key, ids[rival], _CONTEST)


@kit.kernel
def swallow(fish: Fish, grid: kit.Grid, fresh: Edible, dead: Edible, traits: Traits, key: int) -> int:
    """Give each bitten item to the biter with the best draw. Counts the meals."""
    biters = fish.choosers[: _list_choosers(fish)]
    for row in biters:
        slot = fish.choice[row]
        winner, item = dead.winner if grid.kind[slot] else fresh.winner, grid.row[slot]
        if _draws_better(fish.id, row, winner[item], key):
            winner[item] = row
    meals = 0
    for row in biters:
        slot, fish.choice[row] = fish.choice[row], NONE
        winner, gone = (dead.winner, dead.gone) if grid.kind[slot] else (fresh.winner, fresh.gone)
        if winner[grid.row[slot]] == row:
            winner[grid.row[slot]], gone[grid.row[slot]] = NONE, True
            fish.energy[row] = min(FULL, fish.energy[row] + traits.meal)
            fish.busy[row] = traits.handling
            fish.meals[row] += 1
            meals += 1
    return meals


@kit.helper
def _court(fish: Fish, row: int, home: kit.Grid, radius: float, reach: float) -> None:
    least = radius * radius
    for band in kit.bands_near(home, fish.y[row], reach):
        for first in kit.slots_near(home, band, fish.x[row], reach):
            for lane in lanes.each(lanes.load(home.stage, first) == MATURE):
                other = home.row[first + lane]
                if other != row and not fish.gone[other]:
                    squared = _squared_distance(fish, row, fish, other)
                    if squared <= least:
                        fish.choice[row], least = other, squared


@kit.kernel
def choose_mate(start: int, stop: int, fish: Fish, home: kit.Grid, traits: Traits) -> None:
    """Each mature fish courts the nearest other one within its mating radius."""
    reach = 2 * traits.bite_radius + traits.top_speed + SLACK
    for first in range(start, stop, lanes.WIDTH):
        near_mate = lanes.load(home.mate_gap, first) <= reach + traits.top_speed
        for lane in lanes.each(
            living(home, first, stop) & (lanes.load(home.stage, first) == MATURE) & near_mate
        ):
            row = home.row[first + lane]
            if fish.stage[row] == MATURE and not fish.gone[row]:
                _court(fish, row, home, 2 * traits.bite_radius, reach)


@kit.kernel
def contest_mates(fish: Fish, key: int) -> int:
    """Let the best draw win among the courtships that involve each fish. Counts the courtships."""
    courtships = _list_choosers(fish)
    for row in fish.choosers[:courtships]:
        for partner in (row, fish.choice[row]):
            if _draws_better(fish.id, row, fish.winner[partner], key):
                fish.winner[partner] = row
    return courtships


@kit.kernel
def pair_off(
    fish: Fish, courtships: int, cost: float, traits: Traits, mutation_rate: float, key: int
) -> tuple[int, int]:
    """A courtship that won for both fish is a mating, and they pay for it.

    Lists the parents in `crossing` or in `mutating`, and counts those in each.
    """
    crossing = mutating = 0
    for row in fish.choosers[:courtships]:
        other = fish.choice[row]
        if fish.winner[row] == row and fish.winner[other] == row:
            if _chance(key, fish.id[row], _OPERATOR) < mutation_rate:
                fish.mutating[mutating], fish.mutating[mutating + 1] = other, row
                mutating += 2
            else:
                fish.crossing[crossing], fish.crossing[crossing + 1] = row, other
                crossing += 2
            for parent in (row, other):
                fish.energy[parent] -= cost
                fish.cooldown[parent] = traits.cooldown
    for first in range(mutating // 2):  # The last pair breeds first.
        last = mutating - 1 - first
        fish.mutating[first], fish.mutating[last] = fish.mutating[last], fish.mutating[first]
    for row in fish.choosers[:courtships]:
        fish.winner[row] = fish.winner[fish.choice[row]] = NONE
        fish.choice[row] = NONE
    return crossing, mutating


@kit.kernel
def hatch(fish: Fish, count: int, is_crossed: bool, energy: float, key: int) -> None:
    """Put each of the last `count` rows where its parent swims."""
    for birth in range(count):
        row, parent = len(fish) - count + birth, fish.crossing[birth] if is_crossed else fish.mutating[birth]
        fish.x[row], fish.y[row] = fish.x[parent], fish.y[parent]
        fish.vx[row], fish.vy[row] = INFANT_SPEED * fish.vx[parent], INFANT_SPEED * fish.vy[parent]
        fish.energy[row] = energy
        fish.longevity[row] = 0.75 + 0.5 * _chance(key, fish.id[row], 0)


@kit.kernel
def metabolise(fish: Fish, traits: Traits, crowding: float, mature_at: float, tick: int) -> tuple[int, int]:
    """Pay for living, grow, and take the stage that follows. Counts the eaten, and the others that died."""
    per_growth_time, crowded = 1 / traits.growth_time, len(fish) / crowding
    cost = traits.metabolism * (1 + crowded * crowded)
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
def leave_corpses(fish: Fish, corpses: Corpses, count: int, tick: int) -> None:
    """Fill the last `count` corpses with the fish that are dead."""
    corpse = len(corpses) - count
    for row in range(len(fish)):
        if fish.stage[row] == DEAD and corpse < len(corpses):
            fish.gone[row] = True
            corpses.id[corpse], corpses.since[corpse] = fish.id[row], tick
            corpses.x[corpse], corpses.y[corpse] = fish.x[row], fish.y[row]
            corpses.vx[corpse], corpses.growth[corpse] = fish.vx[row], fish.growth[row]
            corpse += 1


@kit.kernel
def dissolve(morsels: Morsels, lifetime: int, tick: int) -> int:
    """Mark what has lain for `lifetime` or longer. Counts all that is gone."""
    count = 0
    for row in range(len(morsels)):
        morsels.gone[row] |= morsels.since[row] <= tick - lifetime
        count += morsels.gone[row]
    return count


@kit.kernel
def shortfall(fish: Fish, floor: int) -> int:
    return floor - len(fish)


@kit.helper
def _folded(position: float, side: float) -> float:
    """What would fall outside the tank is mirrored back in."""
    return abs((position + side) % (2 * side) - side)


@kit.helper
def _land(pellets: Morsels, row: int, x: float, y: float, fall: Fall, tick: int, key: int) -> None:
    x, y = (
        x + fall.spread * kit.normal(key, pellets.id[row], 0),
        y + fall.spread * kit.normal(key, pellets.id[row], 1),
    )
    pellets.x[row], pellets.y[row], pellets.since[row] = _folded(x, fall.width), _folded(y, fall.height), tick


@kit.kernel
def pellets_in(clumps: int, fall: Fall) -> int:
    return clumps * fall.size


@kit.kernel
def scatter(pellets: Morsels, count: int, fall: Fall, tick: int, places_key: int, key: int) -> None:
    """Put the last `count` pellets in clumps at random places."""
    first, x, y = len(pellets) - count, 0.0, 0.0
    for new in range(count):
        if new % fall.size == 0:
            clump = new // fall.size
            x, y = (
                _chance(places_key, 2 * clump, 0) * fall.width,
                _chance(places_key, 2 * clump + 1, 0) * fall.height,
            )
        _land(pellets, first + new, x, y, fall, tick, key)


@kit.kernel
def drop(pellets: Morsels, x: float, y: float, fall: Fall, tick: int, key: int) -> None:
    """Put the last pellets in one clump round (x, y)."""
    for row in range(len(pellets) - fall.size, len(pellets)):
        _land(pellets, row, x, y, fall, tick, key)
