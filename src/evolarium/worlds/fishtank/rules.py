"""The rules of the fish tank, in order."""

import math
from functools import partial
from typing import final

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank import flocking, life, senses, swimming
from evolarium.worlds.fishtank.params import TankParams
from evolarium.worlds.fishtank.shoals import Shoal, make_grid, make_shoal
from evolarium.worlds.fishtank.state import (
    ACTIONS,
    ADULT,
    DEAD,
    FIRST_STRANGER,
    LONGEST_SUM,
    MATURE,
    SENSES,
    SPECIES,
    STEERING,
    VISIBLE,
    Corpses,
    Fish,
    Morsels,
    chromosome,
    strangers,
)

_HANDFUL = 50


def _species(name: str, colour: str, plural: str | None = None) -> kit.Species[Fish]:
    genome = partial(chromosome, name)
    return kit.Species(
        name, Fish, genome, colour=colour, plural=plural, senses=SENSES, actions=ACTIONS, steering=STEERING
    )


class Rules(kit.World[TankParams]):
    """In each tick fish sense, swim, eat (sharks first), mate and age, and then food falls.

    A subclass may override any method that is not final, and may change a `Shoal` as it goes. So phases read
    a shoal through `now`, which gives an attribute as it is when the call is made.
    """

    tetras = _species("tetra", "#35d0ff")
    angelfish = _species("angelfish", "#f5c451", plural="angelfish")
    sharks = _species("shark", "#9aa9bd")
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
        self.pellet_grid = make_grid(self, params.tetra.food_sight)
        self.mixed_grid = make_grid(self, params.tetra.flock_radius, carry=VISIBLE)
        tetras = make_shoal(self, self.tetras, self.dead_tetras, prey=None)
        angelfish = tetras.predator = make_shoal(self, self.angelfish, self.dead_angelfish, prey=tetras)
        sharks = angelfish.predator = make_shoal(self, self.sharks, self.dead_sharks, prey=angelfish)
        self.shoals = {shoal.fish.name: shoal for shoal in (tetras, angelfish, sharks)}
        self._mature_at = math.inf if self.sterile else params.mating.energy

    def populate(self) -> None:
        for shoal in self.shoals.values():
            self.found(shoal.fish, self.scaled(shoal.traits.founders))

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

    @kit.phase
    def step(self) -> kit.Calls:
        live, shoals = self.live, list(self.shoals.values())
        present = {shoal: live.sum(shoal.fish) for shoal in shoals}
        yield from present.values()  # A species that is absent now sits the tick out.
        yield self.locate
        for shoal in shoals:
            yield kit.call(self.sense, shoal, when=present[shoal])
            yield kit.call(self.swim, shoal, when=present[shoal])
        for shoal in reversed(shoals):
            yield kit.call(self.feed, shoal, when=(present[shoal], live.read(shoal, "food_slots")))
        for shoal in shoals:
            yield kit.call(self.reproduce, shoal, when=present[shoal])
            yield kit.call(self.age, shoal, when=present[shoal])
        yield self.clear_away
        yield self.restock
        yield self.add_food

    @final
    @kit.phase
    def locate(self) -> kit.Calls:
        """Sort everything into the grids, from which fish sense one another's old state."""
        live = self.live
        food = live.fill(self.pellet_grid, self.pellets, when=self.pellets)
        yield food
        for shoal in self.shoals.values():
            fish, corpses, slots = shoal.fish, shoal.corpses, live.read(shoal, "slots")
            yield live.sum(food, into=live.read(shoal, "food_slots"))
            food = live.fill(shoal.grid, fish, corpses, when=live.sum(fish, corpses), into=slots)
            yield food
            yield kit.call(senses.show_in_grid, fish, shoal.grid, rows=slots, cost=0.1)
        if self.params.neighbours == "any":
            yield live.fill(self.mixed_grid, self.tetras, self.angelfish, self.sharks)

    @kit.phase
    def sense(self, shoal: Shoal) -> kit.Calls:
        """Fill in the urges. It changes no state, so the inspector may call it too."""
        fish, home, predator, now = shoal.fish, shoal.grid, shoal.predator, partial(self.live.read, shoal)
        threats = (predator.grid, self.live.read(predator, "slots")) if predator else (home, 0)
        yield kit.call(
            senses.sense, fish, home, shoal.company, shoal.menu[0], now("food_slots"), *threats,
            now("predator_sight"), now("traits"), rows=now("slots"), cost=3,
        )  # fmt: skip
        if self.params.steering.keep_target:
            stride = shoal.prey.traits.top_speed if shoal.prey else 0.0
            yield kit.call(
                senses.see_target, fish, *shoal.menu, now("traits"), stride, rows=fish, when=now("food_slots")
            )
        if self.params.neighbours == "genes":
            for urge, name in enumerate(strangers(fish.name), FIRST_STRANGER):
                other, sight = self.shoals[name], self.params.stranger_sight
                yield kit.call(
                    flocking.see_strangers, fish, home, other.grid, sight, urge,
                    rows=now("slots"), when=other.fish,
                )  # fmt: skip

    def perceive(self) -> None:
        self.locate()
        for shoal in self.shoals.values():
            if shoal.fish:
                self.sense(shoal)

    @kit.phase
    def decide(self, fish: Fish) -> kit.Calls:
        yield kit.call(swimming.weigh, fish, rows=fish, cost=0.2)

    def limit_actions(self, fish: Fish, actions: kit.Array) -> kit.Array:
        """Past full steering only a sum's direction counts, and halving keeps that to the last bit."""
        _, halvings = np.frexp(abs(actions).max(axis=1, keepdims=True) / LONGEST_SUM)
        return np.ldexp(actions, -np.maximum(halvings, 0))  # type: ignore[no-any-return]

    @kit.phase
    def swim(self, shoal: Shoal) -> kit.Calls:
        fish, steering, now = shoal.fish, self.params.steering, partial(self.live.read, shoal)
        if steering.keep_target:
            yield kit.call(senses.remember_target, fish, *shoal.menu, when=now("food_slots"))
        yield kit.call(self.decide, fish)
        yield kit.call(
            swimming.swim, fish, now("traits"), steering.noise, steering.controls == "velocity", self.width,
            self.height, self.live.key("steering"), rows=fish, cost=0.2,
        )  # fmt: skip

    @kit.phase
    def feed(self, shoal: Shoal) -> kit.Calls:
        fish, (grid, fresh, dead), now = shoal.fish, shoal.menu, partial(self.live.read, shoal)
        key = self.live.key("meals")
        yield key
        if shoal.prey:
            yield kit.call(
                life.choose_prey, fish, shoal.grid, grid, fresh, dead, now("traits"),
                shoal.prey.traits.top_speed,
                now("confusion"), now("miss_ticks"), key, rows=now("slots"), cost=0.3,
            )  # fmt: skip
        else:
            yield kit.call(
                life.choose_pellet, fish, shoal.grid, grid, now("traits"), rows=now("slots"), cost=0.1
            )
        meals = self.live.meals[SPECIES.index(fish.name)]
        yield kit.call(life.swallow, fish, grid, fresh, dead, now("traits"), key, add_to=meals)

    @kit.phase
    def reproduce(self, shoal: Shoal) -> kit.Calls:
        live, fish, now = self.live, shoal.fish, partial(self.live.read, shoal)
        cost, mutation_rate = self.params.mating.cost, self.params.mutation.rate
        yield kit.call(life.choose_mate, fish, shoal.grid, now("traits"), rows=now("slots"), cost=0.05)
        key = live.key("matings")
        yield key
        courtships = kit.call(life.contest_mates, fish, key)
        yield courtships
        parents = kit.call(life.pair_off, fish, courtships, cost, now("traits"), mutation_rate, key)
        yield parents
        young = live.mate(fish, "crossing", parents[0], twins=True)
        yield young
        yield kit.call(life.hatch, fish, young, True, cost, live.key("longevity"), when=young)
        young = live.breed(fish, "mutating", parents[1])
        yield young
        yield kit.call(life.hatch, fish, young, False, cost, live.key("longevity"), when=young)

    @kit.phase
    def age(self, shoal: Shoal) -> kit.Calls:
        live, now = self.live, partial(self.live.read, shoal)
        gone = kit.call(
            life.metabolise, shoal.fish, now("traits"), now("crowding"), self._mature_at, live.tick
        )
        yield gone
        yield live.sum(gone[0], add_to=live.eaten[SPECIES.index(shoal.fish.name)])
        yield kit.call(self._burial(shoal, gone[1]), when=live.sum(gone[0], gone[1]))

    def _burial(self, shoal: Shoal, dead: object) -> kit.Calls:
        """Remove the eaten and the dead. The dead leave corpses."""
        corpses = self.live.add(shoal.corpses, dead)
        yield corpses
        yield kit.call(life.leave_corpses, shoal.fish, shoal.corpses, corpses, self.live.tick, when=corpses)
        yield self.live.remove(shoal.fish, "gone")

    @final
    @kit.phase
    def clear_away(self) -> kit.Calls:
        """Remove the pellets and corpses that were eaten or have lain too long."""
        food = self.params.food
        lifetimes = {shoal.corpses: food.corpse_lifetime for shoal in self.shoals.values()}
        for morsels, lifetime in ({self.pellets: food.lifetime} | lifetimes).items():
            # In their order, the pellets of a clump stay together in memory, and sort much faster.
            removal = self.live.remove(morsels, "gone", keep_order=morsels is self.pellets)
            yield kit.call(
                [removal], when=(morsels, kit.call(life.dissolve, morsels, lifetime, self.live.tick))
            )

    @kit.phase
    def restock(self) -> kit.Calls:
        """Rescue a species that is below its floor, and top up the tank if that is asked for."""
        live, top_up = self.live, self.params.top_up
        if self.sterile:
            return
        for name, shoal in self.shoals.items():
            missing = kit.call(life.shortfall, shoal.fish, live.read(shoal, "floor"))
            yield missing
            yield kit.call(self.rescue, shoal.fish, missing, when=missing)
            if top_up.enabled:
                count = live.round(
                    f"{name} top-up", top_up.rate * shoal.traits.founders * self.params.scale / 1000
                )
                yield count
                yield kit.call(self._top_up, shoal.fish, count, when=(shoal.fish, count))

    def _top_up(self, fish: Fish, count: int) -> None:
        donors = self.random.uniform(f"{fish.name} donors", count, 0, len(fish)).astype(np.int64)
        self.settle(fish, self.breed(fish, donors, mutate=False))

    @kit.phase
    def add_food(self) -> kit.Calls:
        live, food = self.live, self.params.food
        size, spread = (food.clump_size, food.clump_spread) if food.layout == "clumps" else (1, 0.0)
        fall = life.Fall(size=size, spread=spread, width=self.width, height=self.height)
        clumps = live.round("clumps", food.rate * self.params.scale / size)
        added = live.add(self.pellets, kit.call(life.pellets_in, clumps, fall))
        yield added
        keys = live.key("clump places"), live.key("pellets")
        yield kit.call(life.scatter, self.pellets, added, fall, live.tick, *keys, when=added)

    def drop_food(self, x: float, y: float) -> None:
        fall = life.Fall(
            size=_HANDFUL, spread=self.params.food.clump_spread / 2, width=self.width, height=self.height
        )
        self.add(self.pellets, fall.size)
        life.drop(self.pellets, float(x), float(y), fall, self.tick, self.random.key("pellets"))

    def kill(self, fish: Fish, row: int) -> None:
        fish.stage[row] = DEAD
        self._bury_one(self.shoals[fish.name])

    @kit.phase
    def _bury_one(self, shoal: Shoal) -> kit.Calls:
        return self._burial(shoal, 1)
