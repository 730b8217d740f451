"""The tank's tick, phase by phase."""

import math
from functools import partial

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank import flocking, rules, senses, swimming
from evolarium.worlds.fishtank.params import STANDARD_AREA, TankParams, Traits
from evolarium.worlds.fishtank.state import (
    ADULT,
    DEAD,
    FIRST_STRANGER,
    GAPS,
    MATURE,
    SPECIES,
    VISIBLE,
    Corpses,
    Fish,
    Morsels,
    Shoal,
    chromosome,
    strangers,
)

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
        self.pellet_grid = self._grid(params.tetra.food_sight)
        self.mixed_grid = self._grid(params.tetra.flock_radius, carry=VISIBLE)
        tetras = self._shoal(self.tetras, self.dead_tetras, prey=None)
        angelfish = tetras.predator = self._shoal(self.angelfish, self.dead_angelfish, prey=tetras)
        sharks = angelfish.predator = self._shoal(self.sharks, self.dead_sharks, prey=angelfish)
        self.shoals = {shoal.fish.name: shoal for shoal in (tetras, angelfish, sharks)}
        # Parameters are slow to read from Python, and these are needed many times a tick.
        steering = params.steering
        self._neighbours, self._keeps_target = params.neighbours, steering.keep_target
        self._manner = steering.noise, steering.controls == "velocity", self.width, self.height
        self._mature_at = math.inf if self.sterile else params.mating.energy

    def _grid(self, radius: float, carry: tuple[str, ...] = ()) -> kit.Grid:
        """All grids have the same arrays, so that each kernel compiles once."""
        reach, blank = max(radius, _SMALLEST_CELL), (*VISIBLE, *GAPS)[len(carry) :]
        return kit.Grid(self.width, self.height, reach, cell=(reach / 2, 2 * reach), carry=carry, blank=blank)

    def _shoal(self, fish: Fish, corpses: Corpses, prey: Shoal | None) -> Shoal:
        settings: Traits = getattr(self.params, fish.name)
        grid = self._grid(settings.flock_radius)
        return Shoal(
            fish,
            corpses,
            grid,
            traits=Traits(**{field: getattr(settings, field) for field in Traits.model_fields}),
            crowding=settings.crowding * self.width * self.height / STANDARD_AREA,
            floor=self._scaled(settings.floor) if settings.founders else 0,
            company=self.mixed_grid if self.params.neighbours == "any" else grid,
            menu=(prey.grid, prey.fish, prey.corpses)
            if prey
            else (self.pellet_grid, self.pellets, self.pellets),
            predator_sight=getattr(settings, "predator_sight", 0.0),
            confusion=getattr(settings, "confusion", 0.0),
            miss_ticks=getattr(settings, "miss_ticks", 0),
            prey=prey,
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
        fish.stage[rows] = np.where(fish.energy[rows] >= self._mature_at, MATURE, ADULT)

    def step(self) -> None:
        shoals = [shoal for shoal in self.shoals.values() if shoal.fish]
        self.locate()
        for shoal in shoals:
            self.sense(shoal)
            self.swim(shoal)
        for shoal in reversed(shoals):
            if shoal.has_food:
                self.feed(shoal)
        for shoal in shoals:
            self.reproduce(shoal)
            self.age(shoal)
        self.clear_away()
        self.restock()
        self.add_food()

    def locate(self) -> None:
        """Sort everything into the grids, from which fish sense one another's old state."""
        # With the pellets as a block of their own, one thread sorts them while another sorts the fish.
        self.parallel(self._fill_grids, 2 * _BLOCK, cost=len(self.pellets) / (10 * _BLOCK))

    def _fill_grids(self, start: int, stop: int) -> None:
        has_food = bool(self.pellets)
        if start == 0 and has_food:
            self.pellet_grid.fill(self.pellets)
        if stop > _BLOCK:
            for shoal in self.shoals.values():
                fish, corpses, grid = shoal.fish, shoal.corpses, shoal.grid
                shoal.slots = grid.fill(fish, corpses) if fish or corpses else 0
                senses.show_in_grid(fish, grid, shoal.slots)
                shoal.has_food, has_food = has_food, shoal.slots > 0
            if self._neighbours == "any":
                self.mixed_grid.fill(self.tetras, self.angelfish, self.sharks)

    def sense(self, shoal: Shoal) -> None:
        """Fill in the urges. It changes no state, so the inspector may call it too."""
        fish, home, traits, predator = shoal.fish, shoal.grid, shoal.traits, shoal.predator
        threats, sight = (
            (predator.grid, shoal.predator_sight) if predator and predator.slots else (home, -1.0)
        )
        self.parallel(
            senses.sense, shoal.slots, fish, home, shoal.company, shoal.menu[0], shoal.has_food,
            threats, sight, traits, cost=3,
        )  # fmt: skip
        if self._keeps_target and shoal.has_food:
            stride = shoal.prey.traits.top_speed if shoal.prey else 0.0
            self.parallel(senses.see_target, len(fish), fish, *shoal.menu, traits, stride)
        if self._neighbours == "genes":
            for urge, name in enumerate(strangers(fish.name), FIRST_STRANGER):
                if (other := self.shoals[name]).fish:
                    sight = self.params.stranger_sight
                    self.parallel(flocking.see_strangers, shoal.slots, fish, home, other.grid, sight, urge)

    def swim(self, shoal: Shoal) -> None:
        fish, key = shoal.fish, self.random.key("steering")
        if self._keeps_target and shoal.has_food:
            senses.remember_target(fish, *shoal.menu)
        noise, direct, width, height = self._manner
        self.parallel(
            swimming.swim, len(fish), fish, shoal.traits, noise, direct, width, height, key, cost=0.2
        )

    def feed(self, shoal: Shoal) -> None:
        fish, traits, prey, key = shoal.fish, shoal.traits, shoal.prey, self.random.key("meals")
        grid, fresh, dead = shoal.menu
        if prey:
            self.parallel(
                rules.choose_prey, shoal.slots, fish, shoal.grid, grid, fresh, dead, traits,
                prey.traits.top_speed, shoal.confusion, shoal.miss_ticks, key, cost=0.3,
            )  # fmt: skip
        else:
            self.parallel(rules.choose_pellet, shoal.slots, fish, shoal.grid, grid, traits, cost=0.1)
        if meals := rules.swallow(fish, grid, fresh, dead, traits, key):
            self.meals[SPECIES.index(fish.name)] += meals

    def reproduce(self, shoal: Shoal) -> None:
        fish, params, key = shoal.fish, self.params, self.random.key("matings")
        self.parallel(rules.choose_mate, shoal.slots, fish, shoal.grid, shoal.traits, cost=0.05)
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
        eaten, died = rules.metabolise(fish, traits, cost, self._mature_at, self.tick)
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
            gone = morsels.gone
            if morsels is self.pellets:
                rules.close_ranks(morsels, gone.nonzero()[0])
            self.remove(morsels, gone)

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
