"""An animal whose brain and body evolve together, in plain NumPy: `evolarium watch examples/grazers.py`."""

import numpy as np

from evolarium import kit

BODY = kit.Traits({"speed": kit.Trait(0.2, 4, by_factor=True), "reach": kit.Trait(2, 30, by_factor=True)})
BRAIN = kit.LinkGenes(["always", "left", "right", "here"], ["go", "turn"], hidden=4, links=12)
GENOME = kit.Parts(body=BODY, brain=BRAIN)


class Animals(kit.Organisms):
    x, y, heading, energy = kit.Column(), kit.Column(), kit.Column(), kit.Column(default=1)
    senses, memory = kit.Column(width=4), kit.Column(width=BRAIN.hidden)


class Land(kit.Patches):
    grass = kit.Column(default=1)


def thrift(genomes, arena):
    """What `verify` measures: the energy that these genomes gain where nobody is born."""
    return (arena.stage({"grazer": genomes}).run(60).animals.energy.sum() - 150) / 150


class Grazers(kit.World[kit.Params]):
    name = "grazers"
    description = "Speed and long feelers cost energy, and pay only with a brain that uses them."
    assays = [kit.Assay("thrift", "grazer", thrift, unit="energy gained in 60 ticks")]
    animals = kit.Species("grazer", Animals, GENOME)
    land = kit.Things(Land)

    def prepare(self):
        self.space = kit.Space(400 * np.sqrt(self.params.scale), 250 * np.sqrt(self.params.scale), wrap=True)
        self.land.cover(self.space, size=5)

    def populate(self):
        self.found(self.animals, round(150 * self.params.scale))

    def settle(self, kind, rows):
        for name, most in (("x", self.space.width), ("y", self.space.height), ("heading", 2 * np.pi)):
            getattr(kind, name)[rows] = self.random.uniform(name, kind.id[rows], 0, most)

    def step(self):
        animals, land = self.animals, self.land
        body, brain = GENOME.split(animals.genes)
        speed, reach = body.T
        animals.senses[:, 0] = 1
        for sense, (angle, far) in enumerate(((-0.7, reach), (0.7, reach), (0, 0)), 1):
            dx, dy = far * kit.cos(animals.heading + angle), far * kit.sin(animals.heading + angle)
            animals.senses[:, sense] = land.grass[land.at(animals.x + dx, animals.y + dy)]
        go, turn = BRAIN.think(brain, animals.senses, animals.memory).T
        stride = speed * (1 + go) / 2
        animals.heading = (animals.heading + 0.6 * turn) % (2 * np.pi)
        animals.x += stride * kit.cos(animals.heading)
        animals.y += stride * kit.sin(animals.heading)
        self.space.confine(animals)
        cells = land.under(animals)
        meals = land.grass[cells] * kit.winners(self.random, "graze", animals.id, cells)
        land.grass[cells] = 0
        land.grass += 0.005 * (1 - land.grass)
        animals.energy += 0.1 * meals - 0.005 - 0.0002 * reach - 0.001 * speed * speed
        self.remove(animals, (animals.energy <= 0) | (self.tick - animals.born > 500))
        parents = animals.energy >= 2
        animals.energy[parents] -= 1
        self.breed(animals, parents, x=animals.x[parents], y=animals.y[parents])

    def inspect(self, kind, row):
        return [BRAIN.circuit(GENOME.split(kind.genes[row])[1], kind.senses[row], kind.memory[row])]

    def scene(self, switches):
        animals, facing = self.animals, (kit.cos(self.animals.heading), kit.sin(self.animals.heading))
        herd = kit.Sprites(animals.x, animals.y, size=2.5, shape=kit.ARROW, facing=facing, ids=animals.id)
        grass = kit.Raster(self.land.grid(self.land.grass), label="Grass")
        return kit.Scene(self.space.width, self.space.height, [grass, herd])
