"""A world of your own that people and learning agents can enter: `envs.single("examples/snails.py")`."""

import numpy as np

from evolarium import kit

SIGHT = 40.0


class Snails(kit.Organisms):
    x, y, energy, meals = kit.Column(), kit.Column(), kit.Column(), kit.Column()
    leaf_x, leaf_y = kit.Column(scratch=True), kit.Column(scratch=True)
    go_x, go_y = kit.Column(scratch=True), kit.Column(scratch=True)


class Leaves(kit.Population):
    x, y = kit.Column(), kit.Column()


def grazing(genomes, arena):
    garden = arena.stage({"snail": genomes})
    snails = len(garden.snails)
    return garden.run(300).eaten / snails


class Garden(kit.World[kit.Params]):
    name = "snails"
    description = "Snails smell the nearest leaf, and their genes say which way that makes them crawl."
    episode = kit.Episode(ticks=300, gain=lambda snails: snails.meals, unit="meals")
    assays = [kit.Assay("grazing", "snail", grazing, unit="meals in 300 ticks", episode=episode)]
    snails = kit.Species(
        "snail",
        Snails,
        kit.RealGenes(["x_from_x", "x_from_y", "y_from_x", "y_from_y"], -1, 1, nudge=0.3, nudge_by=0.2),
        senses={"leaf_x": (-1, 1), "leaf_y": (-1, 1)},
        actions={"go_x": (-1, 1), "go_y": (-1, 1)},
        steering=kit.Steering("go_x", "go_y"),
    )
    leaves = kit.Things(Leaves)
    eaten = kit.State(0)

    def prepare(self):
        self.space = kit.Space(200 * np.sqrt(self.params.scale), 140 * np.sqrt(self.params.scale), wrap=True)

    def populate(self):
        self.found(self.snails, self.scaled(30))
        self.settle(self.leaves, self.add(self.leaves, self.scaled(60)))

    def settle(self, things, rows):
        things.x[rows] = self.random.uniform("x", things.id[rows], 0, self.space.width)
        things.y[rows] = self.random.uniform("y", things.id[rows], 0, self.space.height)
        if things is self.snails:
            things.energy[rows] = 1

    def perceive(self):
        snails, seen = self.snails, self.space.nearest(self.snails, self.leaves, SIGHT)
        snails.leaf_x = snails.leaf_y = 0
        snails.leaf_x[seen.seeker] = seen.dx / np.maximum(seen.distance, 1)
        snails.leaf_y[seen.seeker] = seen.dy / np.maximum(seen.distance, 1)

    def decide(self, snails):
        x_from_x, x_from_y, y_from_x, y_from_y = snails.genes.T
        snails.go_x = np.clip(x_from_x * snails.leaf_x + x_from_y * snails.leaf_y, -1, 1)
        snails.go_y = np.clip(y_from_x * snails.leaf_x + y_from_y * snails.leaf_y, -1, 1)

    def step(self):
        snails, leaves = self.snails, self.leaves
        self.perceive()
        self.decide(snails)
        snails.x += snails.go_x
        snails.y += snails.go_y
        self.space.confine(snails)
        bites = self.space.nearest(leaves, snails, 2)
        np.add.at(snails.meals, bites.target, 1)
        np.add.at(snails.energy, bites.target, np.float64(0.3))  # A bare 0.3 rounds by NumPy's version.
        self.eaten += self.remove(leaves, bites.seeker)
        snails.energy -= 0.005
        self.remove(snails, snails.energy <= 0)
        parents = (snails.energy >= 2) & (not self.sterile)
        snails.energy[parents] -= 1
        self.breed(snails, parents, x=snails.x[parents], y=snails.y[parents], energy=1)
        self.settle(leaves, self.add(leaves, self.random.round("fall", self.params.scale)))

    def scene(self, switches):
        snails, leaves = self.snails, self.leaves
        food = kit.Sprites(leaves.x, leaves.y, size=1, colour="#6fd36f", label="Leaf")
        bodies = kit.Sprites(snails.x, snails.y, size=2, colour="#e0b070", ids=snails.id, label="Snail")
        return kit.Scene(self.space.width, self.space.height, [food, bodies])
