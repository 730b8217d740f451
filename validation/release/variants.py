"""Worlds that change a rule in each way that the release offered. Never adapt these to a later version."""

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank import FishTank, Shoal
from evolarium.worlds.gravitoids import Gravitoids
from evolarium.worlds.strangeworld import Animals, StrangeWorld


class Timid(StrangeWorld):
    """Works on what the built-in phases leave in the columns."""

    name = "timid"
    bites = kit.State(0)

    def grow_food(self) -> None:
        if self.tick % 3:
            super().grow_food()

    def think(self) -> None:
        super().think()
        herbivores = self.herbivores
        herbivores.displacement[herbivores.left_red + herbivores.right_red > 0] *= 0.5

    def eat(self) -> None:
        super().eat()
        self.bites += int(self.herbivores.fed.sum() + self.herbivores.dead.sum())


class Wanderers(Animals):
    path = kit.Column()


class Wandering(StrangeWorld):
    """Replaces a phase outright, and extends the animals' columns."""

    name = "wandering"
    herbivores = kit.Species("herbivore", Wanderers, lambda params: params.genome(params.herbivore))
    carnivores = kit.Species("carnivore", Wanderers, lambda params: params.genome(params.carnivore))

    def think(self) -> None:
        for animals in (self.herbivores, self.carnivores):
            animals.rotation[:] = self.random.uniform("turn", animals.id, -0.1, 0.1)
            animals.displacement[:] = 0.9

    def move(self) -> None:
        super().move()
        self.herbivores.path += self.herbivores.displacement


class Restless(StrangeWorld):
    """Has a tick of its own, made of the built-in phases."""

    name = "restless"

    def step(self) -> None:
        self.starve()
        self.grow_food()
        self.sense()
        self.think()
        self.move()
        if self.tick % 5:
            self.eat()
            self.feed_and_breed()
            self.clear_the_eaten()
        self.rescue_the_extinct()


class Culled(StrangeWorld):
    """Adds to the tick, and to the phases that add and remove rows."""

    name = "culled"

    def step(self) -> None:
        super().step()
        self.remove(self.carnivores, self.random.chance("cull", self.carnivores.id, 0.001))

    def starve(self) -> None:
        self.herbivores.health[::7] -= 0.25
        super().starve()

    def sense(self) -> None:
        super().sense()
        self.carnivores.left_green[:] = 0

    def feed_and_breed(self) -> None:
        born = len(self.herbivores)
        super().feed_and_breed()
        self.herbivores.health[born:] *= 0.75

    def clear_the_eaten(self) -> None:
        self.food.dead[self.random.chance("rot", self.food.id, 0.001)] = True
        super().clear_the_eaten()

    def rescue_the_extinct(self) -> None:
        if self.tick % 10 == 0:
            super().rescue_the_extinct()


class Neverland(FishTank):
    name = "neverland"

    def age(self, shoal: Shoal) -> None:
        if shoal.fish is self.tetras:
            shoal.fish.growth[shoal.fish.growth < 1] = 0
        super().age(shoal)


class Murky(FishTank):
    name = "murky"

    def sense(self, shoal: Shoal) -> None:
        super().sense(shoal)
        shoal.fish.urges[:, :2] *= 0.5

    def feed(self, shoal: Shoal) -> None:
        before = shoal.fish.energy.copy()
        super().feed(shoal)
        shoal.fish.energy[shoal.fish.energy > before] -= 0.5


class Seasonal(FishTank):
    name = "seasonal"

    def swim(self, shoal: Shoal) -> None:
        if shoal.prey is None or self.tick % 4:
            super().swim(shoal)

    def reproduce(self, shoal: Shoal) -> None:
        if self.tick % 100 < 70:
            super().reproduce(shoal)

    def restock(self) -> None:
        if self.tick % 2:
            super().restock()

    def add_food(self) -> None:
        super().add_food()
        if self.tick % 50 == 0:
            self.drop_food(self.width / 2, self.height / 2)


class Windy(Gravitoids):
    name = "windy"

    def step(self) -> None:
        self.ships.vx[self.ships.flying] += 0.01
        super().step()


class Heavy(Gravitoids):
    name = "heavy"

    def place_planets(self) -> None:
        super().place_planets()
        self.planets.mass *= 1.5

    def choose_best(self) -> kit.Array:
        return np.argsort(-self.ships.fitness, kind="stable")[:5]

    def replace_generation(self, best: kit.Array) -> None:
        super().replace_generation(best[:3] if self.generation % 2 else best)
