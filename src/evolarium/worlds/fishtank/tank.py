"""The tank's tick, phase by phase."""

import math
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank import rules, senses, swimming
from evolarium.worlds.fishtank.params import STANDARD_AREA, TankParams, Traits
from evolarium.worlds.fishtank.state import (
    ADULT,
    DEAD,
    FIRST_STRANGER,
    MATURE,
    SPECIES,
    Corpses,
    Edible,
    Fish,
    Morsels,
    Shoal,
    chromosome,
    strangers,
)

_VISIBLE = ("vx", "vy", "stage")
_SMALLEST_CELL = 10.0
_HANDFUL = 50
_BLOCK = kit.lanes.WIDTH


class Tank(kit.World[TankParams]):
    """The rules. In each tick fish sense, swim, eat (sharks first), mate and age, and then food falls."""

    tetras = kit.Species("tetra", Fish, partial(chromosome, "tetra"), colour="#35d0ff")
    angelfish = kit.Species(
        "angelfish", Fish, partial(chromosome, "angelfish"), colour="#f5c451", plural="angelfish"
    )
    sharks = kit.Species("shark", Fish, partial(chromosome, "shark"), colour="#9aa9bd")
    dead_tetras = kit.Things(Corpses)
    dead_angelfish = kit.Things(Corpses)
    dead_sharks = kit.Things(Corpses)
    pellets = kit.Things(Morsels)
    meals = kit.State(np.zeros(len(SPECIES), np.int64))
    """Running totals, in the order of `SPECIES`."""
    eaten = kit.State(np.zeros(len(SPECIES), np.int64))

    def prepare(self) -> None:
        params = self.params
        self.width = params.tank.width * math.sqrt(params.scale)
        self.height = params.tank.height * math.sqrt(params.scale)
        corpses = (self.dead_tetras, self.dead_angelfish, self.dead_sharks)
        self.shoals = {name: self._shoal(name, dead) for name, dead in zip(SPECIES, corpses, strict=True)}
        for prey, predator in pairwise(self.shoals.values()):
            prey.predator, predator.prey = predator, prey
        self.pellet_grid = self._grid(params.tetra.food_sight)
        self.mixed_grid = self._grid(params.tetra.flock_radius, carry=_VISIBLE)

    def _grid(self, radius: float, **arrays: Any) -> kit.Grid:
        reach = max(radius, _SMALLEST_CELL)
        return kit.Grid(self.width, self.height, reach, cell=(reach / 2, 2 * reach), **arrays)

    def _shoal(self, name: str, corpses: Corpses) -> Shoal:
        settings: Traits = getattr(self.params, name)
        fish = self.species[name]
        assert isinstance(fish, Fish)
        return Shoal(
            fish,
            corpses,
            self._grid(settings.flock_radius, blank=_VISIBLE),
            settings,
            traits=Traits(**{field: getattr(settings, field) for field in Traits.model_fields}),
            crowding=settings.crowding * self.width * self.height / STANDARD_AREA,
            floor=self._scaled(settings.floor) if settings.founders else 0,
        )

    def _scaled(self, count: int) -> int:
        return max(min(count, 1), round(count * self.params.scale))

    def populate(self) -> None:
        for shoal in self.shoals.values():
            self.found(shoal.fish, self._scaled(shoal.traits.founders))

    def settle(self, fish: Fish, rows: slice) -> None:
        ids, uniform = fish.id[rows], self.random.uniform
        heading = uniform("heading", ids, 0, 2 * math.pi)
        speed = self.shoals[fish.name].traits.top_speed * (1 + swimming.LEAST_SPEED) / 2
        fish.x[rows], fish.y[rows] = uniform("x", ids, 0, self.width), uniform("y", ids, 0, self.height)
        fish.vx[rows], fish.vy[rows] = speed * kit.cos(heading), speed * kit.sin(heading)
        fish.energy[rows] = uniform("energy", ids, 50, 90)
        fish.longevity[rows] = uniform("longevity", ids, 0.75, 1.25)
        fish.growth[rows] = 1
        fish.stage[rows] = np.where(fish.energy[rows] >= self._mature_at(), MATURE, ADULT)

    def _mature_at(self) -> float:
        return math.inf if self.sterile else self.params.mating.energy

    def step(self) -> None:
        shoals = [shoal for shoal in self.shoals.values() if shoal.fish]
        self.locate()
        for shoal in shoals:
            self.sense(shoal)
            self.swim(shoal)
        for shoal in reversed(shoals):
            if self._has_food(shoal):
                self.feed(shoal)
        for shoal in shoals:
            if shoal.mature > 1:
                self.reproduce(shoal)
            self.age(shoal)
        self.clear_away()
        self.restock()
        self.add_food()

    def locate(self) -> None:
        """Sort everything into the grids, from which fish sense one another's old state.

        The grid of something that there is none of stays as it was, and nobody looks at it.
        """
        # Sorting cannot be split by rows, so a second thread takes the pellets as a block of its own.
        self.parallel(self._fill_grids, 2 * _BLOCK, cost=len(self.pellets) / (10 * _BLOCK))

    def _fill_grids(self, start: int, stop: int) -> None:
        if start == 0:
            for shoal in self.shoals.values():
                if shoal.fish or shoal.corpses:
                    shoal.slots = shoal.grid.fill(shoal.fish, shoal.corpses)
                    shoal.mature = senses.show_in_grid(shoal.fish, shoal.grid, shoal.slots)
            if self.params.neighbours == "any":
                self.mixed_grid.fill(self.tetras, self.angelfish, self.sharks)
        if stop > _BLOCK and self.pellets:
            self.pellet_grid.fill(self.pellets)

    def sense(self, shoal: Shoal) -> None:
        """Fill in the urges. It changes no state, so the inspector may call it too."""
        fish, traits, count, params = shoal.fish, shoal.traits, len(shoal.fish), self.params
        company = self.mixed_grid if params.neighbours == "any" else shoal.grid
        self.parallel(senses.see_neighbours, count, fish, company, traits, cost=2)
        if shoal.mature > 1:
            self.parallel(senses.see_mates, count, fish, shoal.grid, traits, cost=0.3)
        if self._has_food(shoal):
            menu = self._menu(shoal)
            self.parallel(senses.see_food, count, fish, menu[0], traits)
            if params.steering.keep_target:
                stride = shoal.prey.traits.top_speed if shoal.prey else 0.0
                self.parallel(senses.see_target, count, fish, *menu, traits, stride)
        if shoal.predator and shoal.predator.fish:
            grids = shoal.grid, shoal.predator.grid
            self.parallel(senses.see_predators, shoal.slots, fish, *grids, shoal.predator_sight, cost=0.2)
        if params.neighbours == "genes":
            for urge, name in enumerate(strangers(fish.name), FIRST_STRANGER):
                if (other := self.shoals[name]).fish:
                    self.parallel(senses.see_strangers, count, fish, other.grid, params.stranger_sight, urge)

    def _has_food(self, shoal: Shoal) -> bool:
        return bool(shoal.prey.fish or shoal.prey.corpses if shoal.prey else self.pellets)

    def _menu(self, shoal: Shoal) -> tuple[kit.Grid, Edible, Edible]:
        """The grid of a species' food, and the populations of its two kinds."""
        prey = shoal.prey
        return (
            (prey.grid, prey.fish, prey.corpses) if prey else (self.pellet_grid, self.pellets, self.pellets)
        )

    def swim(self, shoal: Shoal) -> None:
        fish, traits, count, steering = shoal.fish, shoal.traits, len(shoal.fish), self.params.steering
        if steering.keep_target and self._has_food(shoal):
            senses.remember_target(fish, *self._menu(shoal))
        manner = steering.noise, steering.controls == "velocity", self.width, self.height
        self.parallel(swimming.swim, count, fish, traits, *manner, self.random.key("steering"), cost=0.2)

    def feed(self, shoal: Shoal) -> None:
        fish, traits, prey, key = shoal.fish, shoal.traits, shoal.prey, self.random.key("meals")
        grid, fresh, dead = self._menu(shoal)
        if prey:
            hunting = shoal.hunting
            chase = (prey.traits.top_speed, hunting.confusion, hunting.miss_ticks, key)
            self.parallel(rules.choose_prey, len(fish), fish, grid, fresh, dead, traits, *chase, cost=0.3)
        else:
            self.parallel(rules.choose_pellet, len(fish), fish, grid, traits, cost=0.1)
        if meals := rules.swallow(fish, grid, fresh, dead, traits, key):
            self.meals[SPECIES.index(fish.name)] += meals

    def reproduce(self, shoal: Shoal) -> None:
        fish, params, key = shoal.fish, self.params, self.random.key("matings")
        self.parallel(rules.choose_mate, len(fish), fish, shoal.grid, shoal.traits, cost=0.05)
        if not (courtships := rules.contest_mates(fish, key)):
            return
        pairs = np.empty((courtships, 2), np.int64)
        terms = params.mating.cost, shoal.traits.cooldown, params.mutation.rate
        crossing, mutating = rules.pair_off(fish, *terms, key, pairs)
        if crossing:
            crossed = pairs[:crossing]
            self._hatch(fish, self.mate(fish, crossed[:, 0], crossed[:, 1], twins=True), crossed)
        if mutating:
            copied = pairs[-mutating:]
            self._hatch(fish, self.breed(fish, copied.ravel()), copied)

    def _hatch(self, fish: Fish, rows: slice, pairs: kit.Array) -> None:
        parents = pairs.ravel()[: rows.stop - rows.start]
        rules.hatch(fish, rows.start, parents, self.params.mating.cost, self.random.key("longevity"))

    def age(self, shoal: Shoal) -> None:
        fish, traits = shoal.fish, shoal.traits
        crowding = len(fish) / shoal.crowding
        cost = traits.metabolism * (1 + crowding * crowding)
        eaten, died = rules.metabolise(fish, traits, cost, self._mature_at(), self.tick)
        if eaten:
            self.eaten[SPECIES.index(fish.name)] += eaten
        if eaten or died:
            self._bury(shoal, died)

    def _bury(self, shoal: Shoal, dead: int) -> None:
        """Remove the eaten and the dead. The dead leave corpses."""
        if dead:
            rules.leave_corpses(shoal.fish, shoal.corpses, self.add(shoal.corpses, dead).start, self.tick)
        self.remove(shoal.fish, shoal.fish.gone)

    def clear_away(self) -> None:
        """Remove the pellets and corpses that were eaten or have lain too long."""
        food = self.params.food
        self._dissolve(self.pellets, food.lifetime)
        for shoal in self.shoals.values():
            self._dissolve(shoal.corpses, food.corpse_lifetime)

    def _dissolve(self, morsels: Morsels, lifetime: int) -> None:
        if morsels and rules.dissolve(morsels, self.tick - lifetime):
            if morsels is self.pellets:
                rules.close_ranks(morsels)
            self.remove(morsels, morsels.gone)

    def restock(self) -> None:
        """Rescue a species that is below its floor, and top up the tank if that is asked for."""
        top_up = self.params.top_up
        for name, shoal in self.shoals.items():
            fish = shoal.fish
            if len(fish) < shoal.floor:
                self.rescue(fish, shoal.floor - len(fish))
            if top_up.enabled and fish:
                due = top_up.rate * shoal.traits.founders * self.params.scale / 1000
                if count := self.random.round(f"{name} top-up", due):
                    donors = self.random.uniform(f"{name} donors", count, 0, len(fish)).astype(np.int64)
                    self.settle(fish, self.breed(fish, donors, mutate=False))

    def add_food(self) -> None:
        food = self.params.food
        size, spread = (food.clump_size, food.clump_spread) if food.layout == "clumps" else (1, 0.0)
        if clumps := self.random.round("clumps", food.rate * self.params.scale / size):
            centres = self.random.uniform("clump places", 2 * clumps).reshape(clumps, 2)
            self._scatter(centres * (self.width, self.height), size, spread)

    def _scatter(self, centres: kit.Array, size: int, spread: float) -> None:
        first, key = self.add(self.pellets, len(centres) * size).start, self.random.key("pellets")
        rules.scatter(self.pellets, first, centres, spread, self.width, self.height, self.tick, key)

    def drop_food(self, x: float, y: float) -> None:
        self._scatter(np.array([[x, y]], np.float64), _HANDFUL, self.params.food.clump_spread / 2)

    def kill(self, fish: Fish, row: int) -> None:
        fish.stage[row] = DEAD
        self._bury(self.shoals[fish.name], 1)
