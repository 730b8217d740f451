"""The rules of StrangeWorld, in order."""

from typing import Any, final

import numpy as np

from evolarium import kit
from evolarium.worlds.strangeworld import body, brain, meals, senses
from evolarium.worlds.strangeworld.params import AnimalParams, StrangeParams
from evolarium.worlds.strangeworld.state import (
    ACTIONS,
    BLUE,
    CARNIVORE,
    COLOURS,
    HERBIVORE,
    RED,
    SENSES,
    STEERING,
    Animals,
    Food,
)

RESCUED = 3
HANDFUL, HANDFUL_SPREAD = 12, 20.0
"""How much food a person drops, and the standard deviation of where it lands."""


class Rules(kit.World[StrangeParams]):
    """Nobody scores the animals: whoever eats, breeds. A subclass may replace any phase that `step` names."""

    food = kit.Things(Food)
    herbivores = kit.Species(
        "herbivore",
        Animals,
        lambda params: params.genome(params.herbivore),
        colour=COLOURS[BLUE],
        senses=SENSES,
        actions=ACTIONS,
        steering=STEERING,
    )
    carnivores = kit.Species(
        "carnivore",
        Animals,
        lambda params: params.genome(params.carnivore),
        colour=COLOURS[RED],
        senses=SENSES,
        actions=ACTIONS,
        steering=STEERING,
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

    def populate(self) -> None:
        count = self.scaled(self.params.food.initial)
        if count:
            self.add(self.food, count)
            body.scatter(self.food, count, self.field, self.random.key("food places"))
        for animals, traits in self.animals:
            self.found(animals, self.scaled(traits.founders))

    def settle(self, animals: Animals, rows: slice | kit.Array) -> None:
        listed = np.arange(len(animals))[rows]
        animals.due[: len(listed)] = listed
        body.place_anew(
            animals, len(listed), self.traits(animals), self.field, *map(self.random.key, body.PLACING)
        )

    @kit.phase
    def step(self) -> kit.Calls:
        yield self.grow_food
        yield self.starve
        yield self.sense
        yield self.think
        yield self.move
        yield self.eat
        yield self.feed_and_breed
        yield self.clear_the_eaten
        yield self.rescue_the_extinct

    @kit.phase
    def grow_food(self) -> kit.Calls:
        live, food = self.live, self.params.food
        sprouting = live.round("food", food.rate * self.params.scale)
        added = live.add(self.food, kit.call(body.room_for, self.food, sprouting, self.scaled(food.cap)))
        yield added
        yield kit.call(body.scatter, self.food, added, self.field, live.key("food places"), when=added)

    @kit.phase
    def starve(self) -> kit.Calls:
        for animals, traits in self.animals:
            starved = kit.call(body.starve, animals, traits, self.live.selected)
            yield kit.call(self.bury, animals, when=starved)

    @kit.phase
    def sense(self) -> kit.Calls:
        yield self.live.fill(self.grid, self.carnivores, self.food, self.herbivores)
        for (animals, traits), colour in zip(self.animals, (HERBIVORE, CARNIVORE), strict=True):
            yield kit.call(senses.sense, animals, colour, self.grid, traits, self.field, rows=animals)

    def perceive(self) -> None:
        self.sense()

    @kit.phase
    def think(self) -> kit.Calls:
        for animals, _ in self.animals:
            yield kit.call(self.decide, animals)

    @kit.phase
    def decide(self, animals: Animals) -> kit.Calls:
        yield kit.call(brain.think, animals, self.params.brain, self.params.brain.absolute, rows=animals)

    @kit.phase
    def move(self) -> kit.Calls:
        for animals, traits in self.animals:
            yield kit.call(body.move, animals, traits, self.field, rows=animals, cost=0.2)

    @kit.phase
    def eat(self) -> kit.Calls:
        """Mark the `fed` and the `dead`. The eaten stay in their rows until the young are born."""
        params, live, herbivores, carnivores = self.params, self.live, self.herbivores, self.carnivores
        if kit.is_variant(type(self), "step", "sense", "think", "move"):
            # The grid from `sense` will do only while nobody has since gone further than its top speed.
            yield live.fill(self.grid, carnivores, self.food, herbivores)
        key = live.key("meals")
        yield key
        yield kit.call(
            meals.find_prey, carnivores, herbivores, self.grid, params, self.field, params.pounce,
            live.selected, live.tick, key, rows=carnivores, cost=0.5,
        )  # fmt: skip
        touch = params.herbivore.radius + params.food.radius
        yield kit.call(meals.find_food, herbivores, self.grid, touch, rows=herbivores, cost=0.3)
        dead = kit.call(meals.settle, carnivores, herbivores, self.food, key)
        yield dead
        for place, total in enumerate((live.carnivores_eaten, live.herbivores_eaten, live.food_eaten)):
            yield live.sum(dead[place], add_to=total)

    @kit.phase
    def feed_and_breed(self) -> kit.Calls:
        live = self.live
        for animals, traits in self.animals:
            litters = kit.call(meals.feed, animals, traits)
            yield litters
            if not self.sterile:
                young = live.breed(animals, "due", litters, litter=traits.litter)
                yield young
                yield kit.call(
                    body.place_young, animals, young, traits, self.field, live.key("young"), when=young
                )

    @kit.phase
    def clear_the_eaten(self) -> kit.Calls:
        yield self.live.remove(self.food, "dead")
        for animals, _ in self.animals:
            yield kit.call(self.bury, animals)

    @kit.phase
    def rescue_the_extinct(self) -> kit.Calls:
        if self.sterile:
            return
        for animals, _ in self.animals:
            # A species that was never there is not asked after in every tick.
            yield kit.call(self.rescue, animals, RESCUED, when=self.live.deaths(animals), unless=animals)

    @final
    @kit.phase
    def bury(self, animals: Animals) -> kit.Calls:
        """Take away those marked `dead`, starved or eaten."""
        yield self.live.remove(animals, "dead")

    @final
    def traits(self, animals: Animals) -> AnimalParams:
        return self.params.herbivore if animals is self.herbivores else self.params.carnivore

    def act(self, key: str) -> None:
        found = self.find(self.selected)
        if key == "k" and found:
            self.kill(*found)

    def kill(self, animals: Any, row: int) -> None:
        """The selected animal cannot die: it loses all its health, and starves once it is let go."""
        if animals.id[row] == self.selected:
            animals.health[row] = 0
        else:
            self.remove(animals, [row])

    def drop_food(self, x: float, y: float) -> None:
        rows = self.add(self.food, HANDFUL)
        for place, centre, side, axis in (
            (self.food.x, x, self.field.width, "x"),
            (self.food.y, y, self.field.height, "y"),
        ):
            landing = self.random.normal(f"dropped {axis}", self.food.id[rows], centre, HANDFUL_SPREAD)
            place[rows] = np.clip(landing if self.field.walls else np.mod(landing, side), 0, side)
