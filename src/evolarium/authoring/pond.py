"""Swimmers in a pond evolve to chase their food."""

import numpy as np

from evolarium import kit


class PondParams(kit.Params):
    founders: int = kit.param(100, "Swimmers at the start, at scale 1", low=0, high=10_000)
    food: float = kit.param(5.0, "Crumbs that fall each tick, at scale 1", low=0, high=100, live=True)
    sight: float = kit.param(25.0, "How far a swimmer sees", low=1, high=100, live=True)
    mutation: float = kit.param(0.3, "Chance that a gene shifts at birth", low=0, high=1, live=True)


class Swimmers(kit.Organisms):
    x = kit.Column()
    y = kit.Column()
    energy = kit.Column(default=1.0)


class Crumbs(kit.Population):
    x = kit.Column()
    y = kit.Column()


def genome(params: PondParams) -> kit.Genome:
    """A gene for each direction in which food may lie: 1 swims toward it, -1 away."""
    return kit.RealGenes(["east", "west", "south", "north"], -1, 1, nudge=params.mutation, nudge_by=0.2)


def foraging(genomes: kit.Array, arena: kit.Arena) -> float:
    """What `verify` measures: the meals of these genomes, in a pond where nobody is born."""
    pond: Pond = arena.stage({"swimmer": genomes}, {"founders": 20, "food": 5})
    return pond.run(100).meals / 20


class Pond(kit.World[PondParams]):
    name = "pond"
    description = "Swimmers start with random reflexes. Watch them turn green as they evolve to chase food."
    default_ticks = 3000
    assays = [kit.Assay("foraging", "swimmer", foraging, unit="meals in 100 ticks")]

    # All that lasts from one tick to the next is declared here.
    swimmers = kit.Species("swimmer", Swimmers, genome)
    crumbs = kit.Things(Crumbs)
    meals = kit.State(0)

    def prepare(self) -> None:
        side = np.sqrt(self.params.scale)
        self.space = kit.Space(320 * side, 200 * side, wrap=True)

    def populate(self) -> None:
        self.found(self.swimmers, round(self.params.founders * self.params.scale))

    def settle(self, things: Swimmers | Crumbs, rows: slice) -> None:
        things.x[rows] = self.random.uniform("x", things.id[rows], 0, self.space.width)
        things.y[rows] = self.random.uniform("y", things.id[rows], 0, self.space.height)

    def step(self) -> None:
        self.swim()
        self.eat()
        swimmers, crumbs = self.swimmers, self.crumbs
        swimmers.energy -= 0.01
        self.remove(swimmers, swimmers.energy <= 0)
        parents = swimmers.energy >= 2
        swimmers.energy[parents] -= 1
        self.breed(swimmers, parents, x=swimmers.x[parents], y=swimmers.y[parents])
        self.remove(crumbs, self.random.chance("rot", crumbs.id, 0.01))
        self.settle(crumbs, self.add(crumbs, self.random.round("fall", self.params.food * self.params.scale)))

    def swim(self) -> None:
        swimmers = self.swimmers
        seen = self.space.nearest(swimmers, self.crumbs, self.params.sight)
        east, west, south, north = swimmers.genes[seen.seeker].T
        distance = np.maximum(seen.distance, 1)
        swimmers.x[seen.seeker] += np.where(seen.dx > 0, east, west) * seen.dx / distance
        swimmers.y[seen.seeker] += np.where(seen.dy > 0, south, north) * seen.dy / distance
        swimmers.x += self.random.normal("drift x", swimmers.id, 0, 0.3)
        swimmers.y += self.random.normal("drift y", swimmers.id, 0, 0.3)
        self.space.confine(swimmers)

    def eat(self) -> None:
        eaten = self.space.nearest(self.crumbs, self.swimmers, 1.5)  # A crumb goes to the nearest mouth.
        np.add.at(self.swimmers.energy, eaten.target, 0.5)
        self.meals += self.remove(self.crumbs, eaten.seeker)

    def measure(self) -> dict[str, float]:
        return {"crumbs": len(self.crumbs), "meals": self.meals}

    def scene(self, switches: object) -> kit.Scene:
        swimmers, crumbs = self.swimmers, self.crumbs
        keen = swimmers.genes.mean(axis=1, keepdims=True).clip(0, 1)
        colours = (1 - keen) * [235, 110, 150] + keen * [80, 230, 160]
        layers = [
            kit.Sprites(crumbs.x, crumbs.y, size=0.8, colour="#f2d98c", label="Crumb"),
            kit.Sprites(swimmers.x, swimmers.y, size=1.8, colour=colours, ids=swimmers.id, label="Swimmer"),
        ]
        return kit.Scene(self.space.width, self.space.height, layers, background="#0b2230")
