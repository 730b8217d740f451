"""The order of events in StrangeWorld."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.strangeworld import body, brain, meals, scene, senses
from evolarium.worlds.strangeworld.assays import ASSAYS
from evolarium.worlds.strangeworld.claims import CLAIMS
from evolarium.worlds.strangeworld.params import AnimalParams, StrangeParams
from evolarium.worlds.strangeworld.presets import PRESETS
from evolarium.worlds.strangeworld.state import CARNIVORE, HERBIVORE, Animals, Food

RESCUED = 3
HANDFUL, HANDFUL_SPREAD = 12, 20.0
"""How much food a person drops, and the standard deviation of where it lands."""


class StrangeWorld(kit.World[StrangeParams]):
    """Nobody scores the animals: whoever eats, breeds. A subclass may replace any phase that `step` names."""

    name = "strangeworld"
    title = "StrangeWorld"
    description = (
        "Blue herbivores and red carnivores start with random neural brains, and whoever eats, breeds. "
        "Watch aimless spinning give way to herbivores that sweep the field and swerve toward food."
    )
    default_ticks = 4000
    presets = PRESETS
    assays = ASSAYS
    claims = CLAIMS
    keys = scene.KEYS
    charts = scene.CHARTS

    food = kit.Things(Food)
    herbivores = kit.Species(
        "herbivore", Animals, lambda params: params.genome(params.herbivore), colour=scene.BLUE
    )
    carnivores = kit.Species(
        "carnivore", Animals, lambda params: params.genome(params.carnivore), colour=scene.RED
    )
    food_eaten = kit.State(0)
    herbivores_eaten = kit.State(0)
    carnivores_eaten = kit.State(0)

    def prepare(self) -> None:
        params = self.params
        width, height = params.size
        self.field = body.Field(width=width, height=height, walls=params.field.walls)
        # With bands as tall as an antenna, each reads exactly two, and the CPU predicts the loop.
        band = max(2 * params.sight, 40.0)
        self.grid = kit.Grid(width, height, params.reach, wrap=not params.field.walls, cell=(band, band))
        self.animals: tuple[tuple[Animals, AnimalParams], ...] = (
            (self.herbivores, params.herbivore),
            (self.carnivores, params.carnivore),
        )
        """Each species with its parameters."""
        self._pounce, self._food_cap = params.pounce, self._scaled(params.food.cap)

    def populate(self) -> None:
        self._add_food(self._scaled(self.params.food.initial))
        for animals, traits in self.animals:
            self.found(animals, self._scaled(traits.founders))

    def settle(self, kind: Animals, rows: slice | kit.Array) -> None:
        ids = kind.id[rows]
        kind.x[rows] = self.random.uniform("x", ids, 0, self.field.width)
        kind.y[rows] = self.random.uniform("y", ids, 0, self.field.height)
        kind.heading_x[rows], kind.heading_y[rows] = body.direction(self.random.uniform("heading", ids))
        kind.health[rows] = self.traits(kind).newborn_health
        kind.rotation[rows] = kind.displacement[rows] = 0

    def step(self) -> None:
        self.grow_food()
        self.starve()
        self.sense()
        self.think()
        self.move()
        self.eat()
        self.feed_and_breed()
        self.clear_the_eaten()
        self.rescue_the_extinct()

    def grow_food(self) -> None:
        sprouting = self.random.round("food", self.params.food.rate * self.params.scale)
        self._add_food(min(sprouting, self._food_cap - len(self.food)))

    def starve(self) -> None:
        for animals, traits in self.animals:
            if body.starve(animals, traits, self.selected):
                self.bury(animals)

    def sense(self) -> None:
        self.grid.fill(self.carnivores, self.food, self.herbivores)
        for animals, traits in self.animals:
            kind = HERBIVORE if animals is self.herbivores else CARNIVORE
            self.parallel(senses.sense, len(animals), animals, kind, self.grid, traits, self.field)

    def think(self) -> None:
        network = self.params.brain
        for animals, _ in self.animals:
            self.parallel(brain.think, len(animals), animals, network, network.absolute)

    def move(self) -> None:
        for animals, traits in self.animals:
            self.parallel(body.move, len(animals), animals, traits, self.field, cost=0.05)

    def eat(self) -> None:
        """Mark the `fed` and the `dead`. The eaten stay in their rows until the young are born."""
        params, food, herbivores, carnivores = self.params, self.food, self.herbivores, self.carnivores
        key, touch = self.random.key("meals"), params.herbivore.radius + params.food.radius
        self.parallel(
            meals.find_prey, len(carnivores), carnivores, herbivores, self.grid, params, self.field,
            self._pounce, self.selected, self.tick, key, cost=0.5,
        )  # fmt: skip
        self.parallel(meals.find_food, len(herbivores), herbivores, self.grid, touch, cost=0.3)
        dead_carnivores, dead_herbivores, dead_food = meals.settle(carnivores, herbivores, food, key)
        self.carnivores_eaten += dead_carnivores
        self.herbivores_eaten += dead_herbivores
        self.food_eaten += dead_food

    def feed_and_breed(self) -> None:
        for animals, traits in self.animals:
            if (litters := meals.feed(animals, traits)) and not self.sterile:
                parents, start = animals.due[:litters].repeat(traits.litter), len(animals)
                self.breed(animals, parents)
                body.place_young(animals, start, parents, traits, self.field, self.random.key("young"))

    def clear_the_eaten(self) -> None:
        self.remove(self.food, self.food.dead)
        for animals, _ in self.animals:
            self.bury(animals)

    def rescue_the_extinct(self) -> None:
        for animals, _ in self.animals:
            if not len(animals):
                self.rescue(animals, RESCUED)

    def bury(self, animals: Animals) -> None:
        """Take away those marked `dead`, starved or eaten."""
        self.remove(animals, animals.dead)

    def traits(self, kind: Animals) -> AnimalParams:
        return self.params.herbivore if kind is self.herbivores else self.params.carnivore

    def act(self, key: str) -> None:
        if key == "k" and (found := self.find(self.selected)):
            self.kill(*found)

    def kill(self, kind: Any, row: int) -> None:
        """The selected animal cannot die: it loses all its health, and starves once it is let go."""
        if kind.id[row] == self.selected:
            kind.health[row] = 0
        else:
            self.remove(kind, [row])

    def drop_food(self, x: float, y: float) -> None:
        rows = self.add(self.food, HANDFUL)
        for place, centre, side, axis in (
            (self.food.x, x, self.field.width, "x"),
            (self.food.y, y, self.field.height, "y"),
        ):
            landing = self.random.normal(f"dropped {axis}", self.food.id[rows], centre, HANDFUL_SPREAD)
            place[rows] = np.clip(landing if self.field.walls else np.mod(landing, side), 0, side)

    def measure(self) -> dict[str, float]:
        measures: dict[str, float] = {
            "food": len(self.food),
            "food_eaten": self.food_eaten,
            "herbivores_eaten": self.herbivores_eaten,
            "carnivores_eaten": self.carnivores_eaten,
        }
        for animals, traits in self.animals:
            speed, health, generation = body.means(animals, traits) if len(animals) else (math.nan,) * 3
            measures[f"{animals.name}_speed"] = speed
            measures[f"{animals.name}_health"] = health
            measures[f"{animals.name}_generation"] = generation
        return measures

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        return scene.draw(self, switches)

    def inspect(self, kind: Animals, row: int) -> Sequence[kit.Panel]:
        self.sense()  # It writes to scratch columns alone.
        return scene.panels(kind, row, self.traits(kind), self.params)

    def _scaled(self, count: int) -> int:
        """A count at this scale. However small the world, what is there at scale 1 does not vanish."""
        return max(round(count * self.params.scale), min(count, 1))

    def _add_food(self, count: int) -> None:
        if count > 0:
            rows = self.add(self.food, count)
            body.scatter(self.food, rows.start, self.field, self.random.key("food places"))
