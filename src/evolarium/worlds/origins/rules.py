"""The rules of Origins, in order."""

import math

from evolarium import kit
from evolarium.worlds.origins import body, land, mating, senses
from evolarium.worlds.origins.params import ACTIONS, LONGEST_SIGHT, PATCH, SENSES, OriginsParams, genome
from evolarium.worlds.origins.state import Animals, Land

RESCUED = 20


class Rules(kit.World[OriginsParams]):
    """No rule knows of grazers or hunters. A subclass may replace any phase that `step` names."""

    land = kit.Things(Land)
    animals = kit.Species(
        "animal",
        Animals,
        genome,
        colour="#f1e3c3",
        senses=SENSES | {"memory": (-1.0, 1.0)},
        actions=ACTIONS,
        steering=kit.Steering("turn", "pace", turns=True),
    )
    kills = kit.State(0)

    def prepare(self) -> None:
        self.width, self.height = self.params.size
        self.land.cover(kit.Space(self.width, self.height, wrap=True), PATCH)
        land.lay_out(self.land, self.params, self.seed)
        self.grid = kit.Grid(
            self.width, self.height, LONGEST_SIGHT, wrap=True, cell=(PATCH, 80.0), blank=senses.CARRIED
        )
        if self.params.mating.sexual:
            self.mating_grid = kit.Grid(
                self.width, self.height, self.params.mating.radius, cell=(PATCH, 80.0)
            )

    def populate(self) -> None:
        self.land.height = self.land.fertility
        animals = self.animals
        rows = self.found(animals, self.scaled(self.params.founders))
        animals.age[rows] = self.random.uniform("age", animals.id[rows], 0, self.params.lifespan / 2)

    def settle(self, animals: Animals, rows: slice) -> None:
        ids = animals.id[rows]
        animals.x[rows] = self.random.uniform("x", ids, 0, self.width)
        animals.y[rows] = self.random.uniform("y", ids, 0, self.height)
        angle = self.random.uniform("heading", ids, 0, 2 * math.pi)
        animals.heading_x[rows], animals.heading_y[rows] = kit.cos(angle), kit.sin(angle)
        body.build(rows.start, rows.stop, animals)

    @kit.phase
    def step(self) -> kit.Calls:
        yield self.grow
        yield self.perceive
        yield kit.call(self.decide, self.animals)
        yield self.move
        yield self.graze
        yield self.bite
        yield self.die
        yield self.give_birth

    @kit.phase
    def grow(self) -> kit.Calls:
        yield kit.call(land.grow, self.land, self.params.land, self.live.tick)

    @kit.phase
    def perceive(self) -> kit.Calls:
        animals, params = self.animals, self.params.land
        yield kit.call(senses.sense_food, animals, self.land, params, rows=animals, cost=0.2)
        slots = self.live.fill(self.grid, animals)
        yield slots
        yield kit.call(senses.describe, self.grid, slots, animals, self.land, params)
        yield kit.call(senses.sense_animals, animals, self.grid, rows=animals)

    @kit.phase
    def decide(self, animals: Animals) -> kit.Calls:
        yield kit.call(senses.think, animals, rows=animals, cost=0.5)

    @kit.phase
    def move(self) -> kit.Calls:
        key = self.live.key("wobble")
        yield kit.call(body.move, self.animals, self.width, self.height, key, rows=self.animals, cost=0.2)

    @kit.phase
    def graze(self) -> kit.Calls:
        yield kit.call(land.graze, self.animals, self.land, self.params.land)

    @kit.phase
    def bite(self) -> kit.Calls:
        """Mark the killed as `dead`."""
        yield kit.call(
            body.bite, self.animals, self.params.bite, self.width, self.height, self.live.key("bites"),
            add_to=self.live.kills,
        )  # fmt: skip
        if self.animals.are_kills_watched:
            yield kit.call(self._note_kills)

    def _note_kills(self) -> None:
        (prey,) = self.animals.dead.nonzero()
        self.animals.note_kills(self.animals.killer[prey], prey)

    @kit.phase
    def die(self) -> kit.Calls:
        yield kit.call(body.grow_old, self.animals, self.params.lifespan)
        yield self.live.remove(self.animals, "dead")

    @kit.phase
    def give_birth(self) -> kit.Calls:
        live, animals = self.live, self.animals
        if not self.sterile:
            due = kit.call(body.list_due, animals)
            yield due
            if self.params.mating.sexual:
                yield live.fill(self.mating_grid, animals, when=due)
                couples = kit.call(
                    mating.choose_partners,
                    animals,
                    due,
                    self.mating_grid,
                    self.params.mating,
                    live.key("mates"),
                )
                young = live.mate(animals, "due", couples, partners="partner")
            else:
                young = live.breed(animals, "due", due)
            yield young
            yield kit.call(body.deliver, animals, young, live.key("young"), when=young)
            yield kit.call(self.rescue, animals, RESCUED, when=live.deaths(animals), unless=animals)
